//! What passes from build time to run time: syntax trees, and the facts rustc decided about them.
//!
//! The macros write a [`tree`] as text. Each node that needs a type or a callee holds the
//! number of a [`Fact`], and the compiler joins the two at the first launch.

mod identity;
mod reflect;
mod scalar;
mod text;
pub mod tree;

pub use identity::{Identity, TypeKey, are_counterparts, id_of, is_within};
pub use reflect::*;
pub use scalar::Scalar;
pub use text::BodyText;
