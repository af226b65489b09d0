//! A differential fuzzer: generated programs must do on every accelerator what they do under plain rustc.
//!
//! `generate` expands the rules in `grammar/` into a program of some `form`. `source` writes a marked and a plain copy
//! of many programs around the `harness`, `batch` builds that, `execute` runs it, and `shrink` reduces those that differ.
//! `ahead` keeps the executables for a machine with no rustc.

mod ahead;
mod batch;
mod campaign;
mod execute;
mod family;
mod form;
mod generate;
mod harness;
mod jobs;
mod names;
mod prelude;
mod program;
mod rules;
mod rustc;
mod scope;
mod shrink;
mod source;
mod summary;
mod tree;
mod types;

pub use ahead::run_folder;
pub use campaign::Campaign;
pub use family::{FAMILIES, Families};
pub use form::{FORMS, Form, Forms};
pub use harness::runner::devices;
pub use summary::{Counts, Summary};
