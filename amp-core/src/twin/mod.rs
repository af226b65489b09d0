//! What a twin is made of.
//!
//! A macro sees tokens and not types. So beside each restricted body the macros emit a *twin*: a copy that never runs,
//! in which each expression of interest is tied to a [`Slot`]. rustc infers the slots' types as it checks the twin, and
//! code that does run reads them back as facts. For `x * 2.0`, in outline:
//!
//! ```text
//! let literal = slot();                   // Slot<_>
//! if false {
//!     never();
//!     x * tie(literal, 2.0);              // `x` is an `f32`, so now it is a Slot<f32>
//! }
//! let fact = number(literal);             // Fact::Scalar(F32)
//! ```

#![allow(missing_docs, reason = "most of these are only for generated code, and each file explains its own")]

mod call;
mod hiding;
mod marked;
mod parts;
mod probe;
mod slot;

pub use self::{call::*, hiding::*, marked::*, parts::*, probe::*, slot::*};

pub(crate) mod probes {
    pub use super::Lacks as _;
    pub use super::hiding::probes::*;
}
