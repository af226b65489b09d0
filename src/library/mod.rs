//! std's methods, written in amp Rust for a wgpu device. The CPU accelerator runs std's own.
//!
//! `#[library]` on an impl makes only the siblings. A method with `#[intrinsic]` is the compiler's,
//! and `require(condition, "message")` faults as `assert!` does. Faults have the caller's line.

mod containers;
mod float;
mod integer;
mod math;
mod operators;

pub use containers::{InclusiveRangeMethods, RangeMethods, SliceMethods};
pub use float::F32Methods;
pub use integer::{I32Methods, OrdMethods, U32Methods, UsizeMethods};
