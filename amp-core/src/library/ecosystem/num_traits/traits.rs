//! A module for each trait, with what the macros need for a name that may be that trait's.
//!
//! A bound that is only spelt `Zero` gains `Zero::If<Mark<FLAG>>`. That implies `Zero::Mirror` if the flag is set, and
//! nothing otherwise. rustc finds the flag, by asking `Zero::Test` about a type of which it knows only the written bound.
//!
//! A `where` clause on a trait is not implied by it, but a bound on a supertrait's associated type is. Hence `Names`.

#![allow(non_snake_case, reason = "each module has its trait's name")]

use super::unmirrored;
pub use super::{arithmetic::*, casts::*, floats::*, identities::*, integers::*};
use crate::twin::{Mark, Slot};

/// `T` if the mark is set, or else a `Witness` that is known to have the mirror.
pub trait Subject<T: ?Sized, Witness> {
    type Type;
}

impl<T, Witness> Subject<T, Witness> for Mark<true> {
    type Type = T;
}

impl<T: ?Sized, Witness> Subject<T, Witness> for Mark<false> {
    type Type = Witness;
}

/// Makes `U` an associated type of any type.
pub trait Names<U> {
    type Type;
}

impl<T: ?Sized, U> Names<U> for T {
    type Type = U;
}

/// Where the bound on a test's own constant fails, its path finds this one.
pub trait Otherwise {
    const HOLDS: bool = false;
}

impl<T> Otherwise for T {}

macro_rules! traits {
    ($witness:ty: $($name:ident$(<$($argument:ident $(= $default:ident)? $([$($bounds:tt)*])?),*>)? $mirror:ident $($more:ident)*,)*) => {$(
        pub mod $name {
            use super::*;

            pub use super::$mirror as Mirror;
            pub use unmirrored::$name as Own;

            /// The traits whose siblings stand for its own methods.
            pub mod siblings {
                pub use super::super::{$mirror as _ $(, $more as _)*};
            }

            pub type Witness = $witness;
            type Chosen<M, T> = <M as Subject<T, Witness>>::Type;

            pub struct Test<T>(Slot<T>);

            $($(type $argument<T> = T;)*)?

            impl<T: unmirrored::$name$(<$($argument<T>),*>)?> Test<T> {
                pub const HOLDS: bool = true;
            }

            #[diagnostic::on_unimplemented(
                message = "AMP0002: amp code doesn't have this trait of num-traits for `{Self}`",
                note = "if the impl is yours, mark it `#[restrict(cpu, amp)]`; in generic host code, add the bound \
                        `amp::Number` or `amp::Float`"
            )]
            pub trait If<M: Subject<Self, Witness> $($(+ Subject<$argument, Witness $(, Type: $($bounds)*)?>)*)?, $($($argument $(= $default)?),*)?>:
                Names<Chosen<M, Self>, Type = Chosen<M, Self>>
                + Names<Chosen<M, Self>, Type: Mirror$(<$(Chosen<M, $argument>),*>)?>
            {
            }

            #[diagnostic::do_not_recommend]
            impl<T: ?Sized, M, $($($argument),*)?> If<M, $($($argument),*)?> for T
            where
                M: Subject<T, Witness> $($(+ Subject<$argument, Witness $(, Type: $($bounds)*)?>)*)?,
                Chosen<M, T>: Mirror$(<$(Chosen<M, $argument>),*>)?,
            {
            }
        }
    )*};
}

traits! {
    f32:
    AsPrimitive<B [Copy + 'static]> AsPrimitiveMirror HasAs,
    Bounded BoundedMirror,
    ConstOne ConstOneMirror,
    ConstZero ConstZeroMirror,
    Euclid EuclidMirror,
    Float NumFloatMirror LimitsMirror SpecialValuesMirror ElementaryMirror,
    FloatConst FloatConstMirror,
    FloatCore FloatCoreMirror LimitsMirror SpecialValuesMirror,
    FromPrimitive FromPrimitiveMirror,
    Inv InvMirror,
    MulAdd<A = Self, B = Self> MulAddMirror HasMulAdd,
    MulAddAssign<A = Self, B = Self> MulAddAssignMirror HasMulAdd,
    Num NumMirror,
    NumAssign NumAssignMirror,
    NumAssignOps<R = Self> NumAssignOpsMirror,
    NumAssignRef NumAssignRefMirror,
    NumCast NumCastMirror,
    NumOps<R = Self, O = Self> NumOpsMirror,
    NumRef NumRefMirror,
    One OneMirror,
    Pow<E> PowMirror HasPow,
    Real RealMirror LimitsMirror ElementaryMirror,
    RefNum<B> RefNumMirror,
    Signed SignedMirror,
    ToPrimitive ToPrimitiveMirror,
    Zero ZeroMirror,
}

traits! {
    u32:
    CheckedAdd CheckedAddMirror, CheckedDiv CheckedDivMirror, CheckedMul CheckedMulMirror, CheckedNeg CheckedNegMirror,
    CheckedRem CheckedRemMirror, CheckedShl CheckedShlMirror, CheckedShr CheckedShrMirror, CheckedSub CheckedSubMirror,
    OverflowingAdd OverflowingAddMirror, OverflowingMul OverflowingMulMirror, OverflowingSub OverflowingSubMirror,
    PrimInt PrimIntMirror, Unsigned UnsignedMirror,
    Saturating SaturatingMirror, SaturatingAdd SaturatingAddMirror, SaturatingMul SaturatingMulMirror,
    SaturatingSub SaturatingSubMirror,
    WrappingAdd WrappingAddMirror, WrappingMul WrappingMulMirror, WrappingNeg WrappingNegMirror,
    WrappingShl WrappingShlMirror, WrappingShr WrappingShrMirror, WrappingSub WrappingSubMirror,
}

/// Given the paths of two siblings, `marked` takes the first. A marked trait's own macro calls it.
#[doc(hidden)]
#[macro_export]
macro_rules! restrict_amp_marked_trait {
    ($([$($methods:tt)*])* $open:literal ($own:expr) ($ours:block)) => {
        $own
    };
}

/// Stands in for the macro of a trait that is not marked, and takes the second.
#[doc(hidden)]
#[macro_export]
macro_rules! restrict_amp_unmarked_trait {
    ($callback:path; $own:tt ($ours:block)) => {
        $ours
    };
}

pub use {restrict_amp_marked_trait as marked, restrict_amp_unmarked_trait as unmarked};

#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't call this function by its trait's name, since the trait is not marked",
    note = "mark the trait `#[restrict(cpu, amp)]`, or call the function by its type's name"
)]
pub trait IsSet {}

impl IsSet for Mark<true> {}

pub fn confirm<M: IsSet>() {}
