//! What passes from build time to run time: syntax trees, and the facts rustc decided about them.
//!
//! The macros write a [`tree`] as a constant. Each node that needs a type or a callee holds the
//! number of a [`Fact`], and the compiler joins the two at the first launch.

mod facts;
pub mod tree;
mod types;

pub use facts::{Constant, Definition, Fact, Function, Intrinsic, Kernel, Location, Receiver, Reflector};
pub use types::{Cloning, Field, Kind, Scalar, Shape, Type};
