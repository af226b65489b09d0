//! What the macros know of the crate that rustc is compiling.

use std::sync::LazyLock;
use std::{env, fs};

use proc_macro2::TokenStream;
use quote::quote;

/// rustc's arguments, which a macro has because it runs in that process.
static ARGUMENTS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let arguments = env::args_os().map(|argument| argument.to_string_lossy().into_owned());
    Vec::from_iter(arguments.flat_map(|argument| match argument.strip_prefix('@').map(fs::read_to_string) {
        Some(Ok(file)) => file.lines().map(String::from).collect(),
        _ => vec![argument],
    }))
});

/// The value of one of rustc's long options.
fn option(name: &str) -> Option<&'static str> {
    ARGUMENTS.iter().enumerate().find_map(|(at, argument)| match argument.strip_prefix(name)? {
        "" => ARGUMENTS.get(at + 1).map(String::as_str),
        rest => rest.strip_prefix('='),
    })
}

/// The crate's edition. An editor runs macros with no arguments.
pub fn edition() -> u16 {
    option("--edition").and_then(|year| year.parse().ok()).unwrap_or(2021)
}

/// Tells this crate from its dependencies, one of which may be the library of the same package.
pub fn crate_identity() -> String {
    let name = option("--crate-name").map(String::from).or(env::var("CARGO_CRATE_NAME").ok());
    format!("{} {}", name.unwrap_or_default(), option("--crate-type").unwrap_or_default())
}

/// Whether a fault in this crate's code names the line that called the algorithm, as `plumbing::Call` describes.
///
/// A library of algorithms asks for that in its build script. The compiler trusts a `transparent` function that is in a
/// library not to coerce the user's types, so only the core's may be.
pub fn is_in_library(transparent: bool) -> bool {
    env::var_os("CARGO_CRATE_NAME")
        .is_some_and(|name| name == "amp_core" || !transparent && env::var_os("AMP_LIBRARY") == Some(name))
}

/// An expression for whether the crate has overflow checks.
///
/// `cfg(overflow_checks)` is unstable, and to try an overflow would abort some programs.
pub fn checks_overflow() -> TokenStream {
    static GIVEN: LazyLock<Option<bool>> = LazyLock::new(|| overflow_checks(ARGUMENTS.iter().cloned()));
    GIVEN.map_or(quote!(::core::cfg!(debug_assertions)), |given| quote!(#given))
}

/// The last setting of `-C overflow-checks` among rustc's arguments.
fn overflow_checks(mut arguments: impl Iterator<Item = String>) -> Option<bool> {
    let mut setting = None;
    while let Some(argument) = arguments.next() {
        let option = match &*argument {
            "-C" | "--codegen" => arguments.next(),
            other => other.strip_prefix("-C").or(other.strip_prefix("--codegen=")).map(String::from),
        };
        let option = option.unwrap_or_default().replace('_', "-");
        let (name, value) = option.split_once('=').unwrap_or((&option, "on"));
        if name == "overflow-checks" {
            setting = Some(matches!(value, "y" | "yes" | "on" | "true"));
        }
    }
    setting
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_of_the_flag_is_read_and_the_last_wins() {
        let read = |line: &str| overflow_checks(line.split(' ').map(String::from));
        assert_eq!(read("rustc -O overflow-checks.rs -C debug-assertions=on"), None);
        for on in [
            "-Coverflow-checks",
            "-C overflow-checks=yes",
            "--codegen overflow_checks=y",
            "--codegen=overflow-checks=true",
        ] {
            assert_eq!(read(on), Some(true), "{on}");
            assert_eq!(read(&format!("{on} -C overflow-checks=off")), Some(false), "{on}");
        }
    }
}
