//! The mirrors of std's traits for scalars, references, tuples and fixed arrays.

use std::cmp::Ordering;
// `#[library]` adds a mirror to a bound by its name, so these aliases mean std's traits alone.
use std::default::Default as StdDefault;
use std::marker::PhantomData;
use std::ops;

use amp_syntax::{Fact, Reflector, Scalar};

use super::cloned_by_copy;
use super::intrinsics::{cast, clone_elements};
use super::math::Remainder;
use super::mirrors::*;
use crate::twin::{any, reflector};

/// A scalar or a vector, or a reference to one.
pub trait Operand {
    type Number;
    /// If it is a vector, this gives the fact for an operator, from whether that is `%`.
    const LANEWISE: Option<fn(bool) -> Fact> = None;
}

/// A scalar or a vector: its `Clone` is a copy, and its `Default` is zeros.
pub trait Simple: Copy {}

/// The fact for an operator if either operand is a vector.
fn lanewise<L: Operand, R: Operand>(is_remainder: bool) -> Option<Fact> {
    Some(const { if L::LANEWISE.is_some() { L::LANEWISE } else { R::LANEWISE } }?(is_remainder))
}

macro_rules! operands {
    ($($ty:ty)*) => {$(
        impl Operand for $ty {
            type Number = $ty;
        }

        impl Operand for &$ty {
            type Number = $ty;
        }

        impl Simple for $ty {}

        built_in!(impl[] PartialEqMirror for $ty);

        #[diagnostic::do_not_recommend]
        impl super::PartialOrdMirror for $ty {
            const IS_SCALAR: bool = true;
        }
    )*};
}

/// A mirror that leaves the operator to the compiler.
macro_rules! built_in {
    (impl[$($parameters:tt)*] $mirror:ident$(<$right:ident>)? for $ty:ty $(, unless $fact:expr)?) => {
        #[diagnostic::do_not_recommend]
        impl<$($parameters)*> $mirror$(<$right>)? for $ty {
            fn fact() -> Fact {
                $(if let Some(fact) = $fact { return fact; })?
                Fact::ThroughTrait
            }
        }
    };
    ($($operator:ident $mirror:ident),*) => {$(
        built_in!(impl[L: Operand + ops::$operator<R>, R: Operand] $mirror<R> for L, unless lanewise::<L, R>(false));
    )*};
}

operands!(bool char i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f32 f64);
built_in!(Add AddMirror, AddAssign AddAssignMirror, Sub SubMirror, SubAssign SubAssignMirror);
built_in!(Mul MulMirror, MulAssign MulAssignMirror, Div DivMirror, DivAssign DivAssignMirror);
built_in!(BitAnd BitAndMirror, BitAndAssign BitAndAssignMirror, BitOr BitOrMirror, BitOrAssign BitOrAssignMirror);
built_in!(BitXor BitXorMirror, BitXorAssign BitXorAssignMirror);
built_in!(Shl ShlMirror, ShlAssign ShlAssignMirror, Shr ShrMirror, ShrAssign ShrAssignMirror);
built_in!(impl[L: Operand + ops::Neg] NegMirror for L, unless lanewise::<L, L>(false));
built_in!(impl[L: Operand + ops::Not] NotMirror for L, unless lanewise::<L, L>(false));
built_in!(impl[L: Operand + ops::Rem<R>, R: Operand] RemMirror<R> for L, unless remainder::<L, R>(false));
built_in!(impl[L: Operand + ops::RemAssign<R>, R: Operand] RemAssignMirror<R> for L, unless remainder::<L, R>(true));

fn remainder<L: Operand, R: Operand>(is_assignment: bool) -> Option<Fact> {
    lanewise::<L, R>(true).or(float_remainder::<L::Number>(is_assignment).map(Fact::Callee))
}

/// The function for `%` or `%=` on a `T`, if that is a float. WGSL's `%` rounds differently from Rust's.
pub fn float_remainder<T>(is_assignment: bool) -> Option<Reflector> {
    remainder_of(Scalar::of::<T>()?, is_assignment)
}

/// Not generic, so that rustc compiles these functions here, and not in every crate that has an operator.
#[inline(never)]
fn remainder_of(ty: Scalar, is_assignment: bool) -> Option<Reflector> {
    Some(match (ty, is_assignment) {
        (Scalar::F32, false) => reflector(|| f32::_amp_remainder(any(), any())),
        (Scalar::F32, true) => reflector(|| f32::_amp_assign_remainder(any(), any())),
        (Scalar::F64, false) => reflector(|| f64::_amp_remainder(any(), any())),
        (Scalar::F64, true) => reflector(|| f64::_amp_assign_remainder(any(), any())),
        _ => return None,
    })
}

/// Comparisons `left == right` that are the same as those of the two types after the `=>`.
macro_rules! compared_as {
    ($([$($parameters:tt)*] $left:ty, $right:ty => $to:ty, $with:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($parameters)*> PartialEqMirror<$right> for $left {
            fn fact() -> Fact {
                <$to as PartialEqMirror<$with>>::fact()
            }

            fn negated_fact() -> Fact {
                <$to as PartialEqMirror<$with>>::negated_fact()
            }
        }
    )*};
}

compared_as! {
    [L: ?Sized + PartialEqMirror<R>, R: ?Sized] &L, &R => L, R;
    [L: ?Sized + PartialEqMirror<R>, R: ?Sized] &L, &mut R => L, R;
    [L: ?Sized + PartialEqMirror<R>, R: ?Sized] &mut L, &R => L, R;
    [L: ?Sized + PartialEqMirror<R>, R: ?Sized] &mut L, &mut R => L, R;
    // The compiler sees any sequence as a slice.
    [T: PartialEqMirror, const N: usize] [T], [T; N] => [T], [T];
    [T: PartialEqMirror, const N: usize] &[T], [T; N] => [T], [T];
    [T: PartialEqMirror, const N: usize] &mut [T], [T; N] => [T], [T];
    [T: PartialEqMirror, const N: usize] [T; N], [T] => [T], [T];
    [T: PartialEqMirror, const N: usize] [T; N], &[T] => [T], [T];
    [T: PartialEqMirror, const N: usize] [T; N], &mut [T] => [T], [T];
}

cloned_by_copy!([T: Simple] T);

/// The traits of a type that has only one value.
macro_rules! units {
    ($([$($parameters:tt)*] $ty:ty = $value:expr;)*) => {$(
        cloned_by_copy!([$($parameters)*] $ty);

        #[library]
        impl<$($parameters)*> Default for $ty {
            fn default() -> Self {
                $value
            }
        }

        #[library]
        impl<$($parameters)*> PartialEq for $ty {
            fn eq(&self, _other: &Self) -> bool {
                true
            }
        }

        #[library]
        impl<$($parameters)*> PartialOrd for $ty {
            fn partial_cmp(&self, _other: &Self) -> Option<Ordering> {
                Some(Ordering::Equal)
            }
        }

        #[library]
        impl<$($parameters)*> Ord for $ty {
            fn cmp(&self, _other: &Self) -> Ordering {
                Ordering::Equal
            }
        }
    )*};
}

units! {
    [] () = ();
    [T: ?Sized] PhantomData<T> = PhantomData;
}

#[library]
impl<T: Simple + StdDefault> Default for T {
    fn default() -> Self {
        cast(0u8)
    }
}

#[library]
impl<T: PartialEq, const N: usize> PartialEq for [T; N] {
    fn eq(&self, other: &Self) -> bool {
        for k in 0..N {
            if self[k] != other[k] {
                return false;
            }
        }
        true
    }
}

#[library]
impl<T: Clone, const N: usize> Clone for [T; N] {
    fn clone(&self) -> Self {
        clone_elements(self, |element: &T| T::clone(element))
    }

    fn clone_from(&mut self, source: &Self) {
        self.clone_from_slice(source);
    }
}

#[library]
impl<T: Default, const N: usize> Default for [T; N]
where
    Self: StdDefault,
{
    fn default() -> Self {
        array::from_fn(|_| T::default())
    }
}

macro_rules! tuples {
    ($(($($position:tt $part:ident)*))*) => {$(
        #[library]
        impl<$($part: PartialEq),*> PartialEq for ($($part,)*) {
            fn eq(&self, other: &Self) -> bool {
                $(self.$position == other.$position)&&*
            }

            fn ne(&self, other: &Self) -> bool {
                $(self.$position != other.$position)||*
            }
        }

        #[library]
        impl<$($part: Clone),*> Clone for ($($part,)*) {
            fn clone(&self) -> Self {
                ($(self.$position.clone(),)*)
            }
        }

        #[library]
        impl<$($part: Default),*> Default for ($($part,)*) {
            fn default() -> Self {
                ($($part::default(),)*)
            }
        }
    )*};
}

tuples!((0 A) (0 A 1 B) (0 A 1 B 2 C) (0 A 1 B 2 C 3 D) (0 A 1 B 2 C 3 D 4 E) (0 A 1 B 2 C 3 D 4 E 5 F));
