//! The code around the programs. Each generated crate gets a copy of these files.
//!
//! A program is compiled twice: with the names in `marked`, which are the library's, and with those in `plain`.

// Most of it is used only by the copies.
#![allow(dead_code, unused_imports)]

mod grid;
mod input;
mod judge;
mod marked;
mod plain;
pub mod random;
pub mod runner;
pub mod tiled;
pub mod trace;
mod trial;

/// The modules that plain programs need, by name.
pub const PLAIN: [(&str, &str); 7] = [
    ("grid", include_str!("grid.rs")),
    ("input", include_str!("input.rs")),
    ("plain", include_str!("plain.rs")),
    ("random", include_str!("random.rs")),
    ("tiled", include_str!("tiled.rs")),
    ("trace", include_str!("trace.rs")),
    ("trial", include_str!("trial.rs")),
];

/// The modules that use the library.
pub const MARKED: [(&str, &str); 3] =
    [("judge", include_str!("judge.rs")), ("marked", include_str!("marked.rs")), ("runner", include_str!("runner.rs"))];
