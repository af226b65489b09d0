//! std's methods, written in amp Rust for a wgpu device. The CPU accelerator runs std's own.
//!
//! `#[library]` makes only siblings, which is all that a device needs:
//!
//! - on a trait, it declares a mirror (see `mirrors.rs`), and on an impl of std's trait, it implements the mirror;
//! - `#[library(Name)]` on an inherent impl of another crate's type declares the trait `Name` for its methods;
//! - `#[library(mem)]` on a function gives a companion to the one of that name in `std::mem`;
//! - `#[library(foreign)]` on a struct or an enum repeats the definition of the one in scope, such as `Option`;
//! - on any other struct, it declares a *stand-in*. We can't see the fields of `iter::Rev<I>`, so on a device it is our
//!   `Reversed<I>`, and `same(value)` changes the type that rustc sees from one to the other. A word, as in
//!   `#[library(Window)]`, gives the stand-in that [`Role`](amp_syntax::Role).
//!
//! A function with `#[intrinsic]` is the compiler's. Faults have the caller's line, and overflow follows the caller's crate.

#![allow(missing_docs, reason = "each item stands for std's of the same name")]

mod access;
mod by_name;
mod character;
mod control_flow;
mod ecosystem;
mod errors;
mod everywhere;
mod float;
mod integer;
pub(crate) mod intrinsics;
#[macro_use]
pub(crate) mod iterator;
mod math;
mod mirrors;
mod number;
mod operators;
mod option;
mod order;
mod ranges;
mod result;
pub(crate) mod slices;
pub mod std_functions;
mod text;
mod wide;
mod wrappers;

pub use access::{
    AsMutMirror, AsRefMirror, DerefMirror, DerefMutMirror, FromMirror, IndexMirror, IndexMutMirror, Indexes,
    IndexesMut, IntoMirror,
};
pub use by_name::{InPrelude, InScope, OutOfScope, Step};
pub use character::{AsciiMethods, CharMethods};
#[cfg(feature = "glam")]
pub use ecosystem::glam::functions as glam_functions;
#[cfg(feature = "glam")]
pub(crate) use ecosystem::glam::{SwizzleName, Swizzled, Vector};
#[cfg(feature = "num-traits")]
pub use ecosystem::num_traits::{functions as num_functions, traits as num_traits};
pub(crate) use everywhere::{cloned_by_copy, everywhere, on_host};
pub use float::{FloatBitMethods, FloatMethods};
pub use integer::{
    BitMethods, IntegerMethods, SignedMethods, StrictMethods, TryFromMirror, TryIntoMirror, UnsignedMethods,
};
pub use intrinsics::{broken_promise, variant_rank};
pub use iterator::{DoubleEndedIteratorMirror, ExactSizeIteratorMirror, IntoIteratorMirror, IteratorMirror};
pub use iterator::{ProductMirror, SumMirror};
pub use math::{ExponentialMethods, FloatMirror, LogarithmMethods, PowerMethods, TrigonometricMethods};
pub use mirrors::*;
pub use number::{Number, Ordered};
pub(crate) use operators::float_remainder;
pub use option::Failure;
pub use order::{OrdMirror, PartialOrdMirror};
pub use ranges::RangeBoundsMirror;
pub(crate) use wide::primitive_type;

/// The traits that hold the siblings of std's methods, and the mirrors of the traits in std's prelude. Every twin
/// imports them.
pub mod siblings {
    pub use super::access::AnyInto as _;
    pub use super::by_name::siblings::*;
    pub use super::control_flow::ControlFlowMethods as _;
    #[cfg(any(feature = "glam", feature = "half", feature = "num-complex"))]
    pub use super::ecosystem::siblings::*;
    pub use super::iterator::ChunksExactMethods as _;
    pub use super::iterator::PeekableMethods as _;
    pub use super::option::{
        BoolMethods as _, BorrowedOptionMethods as _, NestedOptionMethods as _, OptionMethods as _,
    };
    pub use super::option::{BorrowedResultMethods as _, UniqueOptionMethods as _, UniqueResultMethods as _};
    pub use super::option::{FallibleOptionMethods as _, PairOptionMethods as _};
    pub use super::order::OrderingMethods as _;
    pub use super::ranges::{BorrowedBoundMethods as _, BoundMethods as _};
    pub use super::ranges::{InclusiveRangeMethods as _, RangeMethods as _};
    pub use super::ranges::{RangeFromMethods as _, RangeToInclusiveMethods as _, RangeToMethods as _};
    pub use super::result::{NestedResultMethods as _, OptionalResultMethods as _, ResultMethods as _};
    pub use super::slices::siblings::*;
    pub use super::wrappers::siblings::*;
    pub use super::{AsciiMethods as _, CharMethods as _, TryFromMirror as _, TryIntoMirror as _};
    pub use super::{
        BitMethods as _, IntegerMethods as _, SignedMethods as _, StrictMethods as _, UnsignedMethods as _,
    };
    pub use super::{CloneMirror as _, DefaultMirror as _};
    pub use super::{DoubleEndedIteratorMirror as _, ExactSizeIteratorMirror as _, ProductMirror as _, SumMirror as _};
    pub use super::{ExponentialMethods as _, LogarithmMethods as _, PowerMethods as _, TrigonometricMethods as _};
    pub use super::{FloatBitMethods as _, FloatMethods as _};
    pub use super::{FromMirror as _, IntoMirror as _, OrdMirror as _, PartialOrdMirror as _};
    pub use super::{IntoIteratorMirror as _, IteratorMirror as _};
    pub use crate::twin::ClosureClone as _;
}
