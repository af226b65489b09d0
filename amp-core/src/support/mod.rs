//! What the macros' output calls. None of it is public API.

#![allow(missing_docs, reason = "only generated code uses these, and each module explains its own")]

mod boundary;
mod callee;
mod capture;
mod closures;
mod constants;
mod detours;
mod exits;
mod facts;
mod format;
mod host_call;
mod indexing;
mod marks;
mod methods;
mod mirrors;
mod mistaken;
mod named;
mod ownership;
mod sides;
mod slot;
mod tiles;
mod variants;

pub use amp_macros::{closure, trait_impl, unmarked_trait};
pub use amp_runtime::{ExecutionSpace, ReadingConstant, Shift, in_kernel, skips_drops};
pub use amp_syntax::{
    AtomicOp, Cloning, Definition, Fact, Field, Function, Identity, Intrinsic, Kind, Location, Reflector, Role, Shape,
    Type, TypeId, TypeKey, Variant, tree,
};

pub use self::{boundary::*, detours::*, exits::*, host_call::*, variants::*};
pub use self::{callee::*, capture::*, closures::*, constants::*, facts::*, format::*, indexing::*, marks::*};
pub use self::{methods::*, mirrors::*, mistaken::*, named::*, ownership::*, sides::*, slot::*};
pub use crate::algorithms::{as_on_hardware, as_on_poor_hardware};
pub use crate::data::{Data, Primitive};
pub use crate::kernel::Lambda;
pub use crate::library::*;

/// The traits that hold the siblings of std's methods. Every twin imports them.
pub mod siblings {
    pub use super::{CloneMirror as _, ClosureClone as _, DefaultMirror as _};
    pub use crate::library::siblings::*;
}

/// The macros, modules and traits of std that amp code knows by their names.
pub mod std_names {
    pub use std::iter::{Product, Sum};
    pub use std::ops::{
        Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Deref, DerefMut,
    };
    pub use std::ops::{Div, DivAssign, Index, IndexMut, Mul, MulAssign, Neg, Not, Rem, RemAssign};
    pub use std::ops::{Shl, ShlAssign, Shr, ShrAssign, Sub, SubAssign};
    pub use std::prelude::rust_2024::{
        Clone, Copy, Default, Drop, From, Into, Ord, PartialEq, PartialOrd, TryFrom, TryInto,
    };
    pub use std::prelude::rust_2024::{DoubleEndedIterator, ExactSizeIterator, IntoIterator, Iterator};
    pub use std::{array, char, cmp, convert, iter, mem};
    pub use std::{assert, assert_eq, assert_ne, cfg, column, dbg, debug_assert, debug_assert_eq, debug_assert_ne};
    pub use std::{eprint, eprintln, line, matches, panic, print, println, todo, unimplemented, unreachable};
}

/// The rungs of each ladder of probes.
///
/// Method lookup removes one `&` at a time and takes the first impl that applies, so a call such as
/// `(&&slot).verdict()` branches on what rustc knows of a type. The rung with most `&`s is tried first.
pub mod probes {
    pub use super::{boundary::rungs::*, detours::rungs::*, exits::rungs::*, variants::rungs::*};
    pub use super::{callee::rungs::*, capture::rungs::*, closures::rungs::*, constants::rungs::*, format::rungs::*};
    pub use super::{indexing::rungs::*, marks::rungs::*, methods::rungs::*, named::rungs::*};
    pub use super::{mirrors::rungs::*, ownership::rungs::*, sides::rungs::*, tiles::rungs::*};
}

/// Declares one rung: a trait of one method, and its impl. It is exported with no name, which could hide one of the user's.
macro_rules! rung {
    ($name:ident::$method:ident[$($parameters:tt)*] for $receiver:ty => $verdict:ty = $value:expr) => {
        pub use $name::Rung as _;

        #[allow(non_snake_case)]
        mod $name {
            use super::*;

            pub trait Rung {
                type Outcome;
                fn $method(&self) -> Self::Outcome;
            }

            impl<$($parameters)*> Rung for $receiver {
                type Outcome = $verdict;

                #[inline(always)]
                fn $method(&self) -> $verdict {
                    $value
                }
            }
        }
    };
}
use rung;

/// Implements `Copy` with these bounds, and not those that a derive would add.
macro_rules! copy_impls {
    ($([$($parameters:tt)*] $ty:ty;)*) => {$(
        impl<$($parameters)*> Clone for $ty {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$($parameters)*> Copy for $ty {}
    )*};
}
pub(crate) use copy_impls;

/// Compiles a kernel afresh, and returns the WGSL that a device would run over this domain.
pub fn wgsl<D: crate::Domain>(domain: D, mut kernel: impl crate::Kernel<D::Index>) -> crate::Result<String> {
    let parts = kernel.parts();
    // SAFETY: the parts belong to one kernel, which outlives the call.
    unsafe { amp_runtime::wgsl(parts.describe, parts.captures, domain.lengths()) }
}
