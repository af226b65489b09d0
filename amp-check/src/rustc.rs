//! rustc's arguments, which a macro has because it runs in that process. An editor runs macros with none.

use std::sync::LazyLock;
use std::{env, fs};

/// Each of them, with those of an `@file` in its place.
pub static ALL: LazyLock<Vec<String>> = LazyLock::new(|| {
    let arguments = env::args_os().map(|argument| argument.to_string_lossy().into_owned());
    Vec::from_iter(arguments.flat_map(|argument| match argument.strip_prefix('@').map(fs::read_to_string) {
        Some(Ok(file)) => file.lines().map(String::from).collect(),
        _ => vec![argument],
    }))
});

/// Each value of a long option.
pub fn values(name: &str) -> impl Iterator<Item = &'static str> {
    ALL.iter().enumerate().filter_map(move |(at, argument)| match argument.strip_prefix(name)? {
        "" => ALL.get(at + 1).map(String::as_str),
        rest => rest.strip_prefix('='),
    })
}

/// The crate's edition.
pub fn edition() -> u16 {
    values("--edition").find_map(|year| year.parse().ok()).unwrap_or(2021)
}
