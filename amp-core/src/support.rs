//! Gathers the names that the macros' output uses. None of it is public API, and nothing in this crate imports from it.

pub use amp_macros::{conditions, expand_closure as closure, resume, trait_impl, unmarked_trait};
pub use amp_runtime::{ExecutionSpace, ReadingConstant, Shift, in_kernel, skips_drops};
pub use amp_syntax::{
    AtomicOp, BodyText, Cloning, Composite, Definition, Fact, Field, Function, Identity, Intrinsic, Kind, Location,
    Reflector, Role, Shape, Type, TypeId, TypeKey, Variant,
};

pub use crate::atomic::AtomicOperand;
pub use crate::data::{Data, Primitive, built};
pub use crate::launch::wgsl;
pub use crate::tile::Tiled;
pub use crate::unsized_types::TakenAsSized;
pub use crate::{closure::*, facts::*, library::*, twin::*};

/// The functions of the crate `libm`, with their companions.
#[cfg(feature = "libm")]
pub mod libm_functions {
    pub use crate::math::libm::*;
}

/// Every level of every autoref probe. `twin/probe.rs` explains them.
pub mod probes {
    pub use crate::{array::probes::*, closure::probes::*, facts::probes::*, tile::probes::*, twin::probes::*};
}

/// The macros, modules and traits of std that amp code knows by their names.
pub mod std_names {
    pub use std::hash::Hasher;
    pub use std::iter::{Product, Sum};
    pub use std::ops::{
        Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Deref, DerefMut,
    };
    pub use std::ops::{Div, DivAssign, Index, IndexMut, Mul, MulAssign, Neg, Not, Rem, RemAssign};
    pub use std::ops::{Shl, ShlAssign, Shr, ShrAssign, Sub, SubAssign};
    pub use std::prelude::rust_2024::{
        AsMut, AsRef, Clone, Copy, Default, Drop, From, Into, Ord, PartialEq, PartialOrd, TryFrom, TryInto,
    };
    pub use std::prelude::rust_2024::{DoubleEndedIterator, ExactSizeIterator, IntoIterator, Iterator};
    pub use std::{array, char, cmp, convert, hint, iter, mem};
    pub use std::{assert, assert_eq, assert_ne, cfg, column, dbg, debug_assert, debug_assert_eq, debug_assert_ne};
    pub use std::{eprint, eprintln, line, matches, panic, print, println, todo, unimplemented, unreachable};
}
