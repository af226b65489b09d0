//! What rustc decided about functions and types, as values that the compiler reads at run time.
//!
//! These definitions are recursive: a function's facts describe types, and a type has functions such as its `drop`.

mod facts;
mod shape;
mod types;
mod wide;

pub use facts::{
    AtomicOp, Composite, Constant, Definition, Fact, Function, Intrinsic, Iteration, Kernel, Location, MAX_RANK,
    Reflector, Shown, SliceOp, TileUse,
};
pub use shape::{Cloning, Role, Shape, Variant};
pub use types::{Builder, Field, Inspector, Kind, Type, TypeId};
pub use wide::{Wide, WideOp};
