//! A differential fuzzer: generated programs must do on a wgpu device what they do under plain rustc.
//!
//! A program is one function of four numbers that reports what it computes, clones and drops to a log.
//! `generate` expands the rules in `grammar/`, `batch` builds many programs into one executable around
//! `runner`, and `shrink` reduces those that differ.

mod batch;
mod campaign;
mod family;
mod generate;
mod prelude;
mod random;
mod rules;
pub mod runner;
mod rustc;
mod scope;
mod shrink;
mod tree;
mod types;

pub use campaign::{Campaign, Summary};
pub use family::{FAMILIES, Families};
