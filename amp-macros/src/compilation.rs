//! What the macros know of the crate that rustc is compiling.

use std::env;
use std::sync::LazyLock;

use amp_check::rustc;
use proc_macro2::TokenStream;
use quote::quote;

/// Whether a name may be a dependency's. Under an editor, any may.
pub fn may_be_dependency(name: &str) -> bool {
    // One is `options:name=path`, or a part of that.
    let names = rustc::values("--extern").filter_map(|it| it.split('=').next()?.rsplit(':').next());
    let names: Vec<_> = names.collect();
    names.is_empty() || names.contains(&name)
}

/// Tells this crate from its dependencies, one of which may be the library of the same package.
pub fn crate_identity() -> String {
    let name = rustc::values("--crate-name").next().map(String::from).or(env::var("CARGO_CRATE_NAME").ok());
    format!("{} {}", name.unwrap_or_default(), rustc::values("--crate-type").next().unwrap_or_default())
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
    static GIVEN: LazyLock<Option<bool>> = LazyLock::new(|| overflow_checks(rustc::ALL.iter().cloned()));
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
