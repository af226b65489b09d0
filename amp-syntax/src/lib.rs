//! What passes from build time to run time: syntax trees, and the facts rustc decided about them.
//!
//! The macros write a [`tree`] as a constant. Each node that needs a type or a callee holds the
//! number of a [`Fact`], and the compiler joins the two at the first launch.

mod facts;
mod identity;
mod scalar;
mod shape;
pub mod tree;
mod types;

pub use facts::{
    AtomicOp, Constant, Definition, Fact, Function, Intrinsic, Iteration, Kernel, Location, MAX_RANK, Reflector, Shown,
};
pub use identity::{Identity, TypeKey, are_counterparts, id_of, is_within};
pub use scalar::Scalar;
pub use shape::{Cloning, Role, Shape, Variant};
pub use types::{Builder, Field, Inspector, Kind, Type, TypeId};
