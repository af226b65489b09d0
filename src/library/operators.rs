//! The mirrors of std's traits for scalars, references, tuples and fixed arrays.

// Under another name, a bound gets no mirror.
use std::default::Default as StdDefault;
use std::marker::PhantomData;

use amp_macros::library;
use amp_syntax::Fact;

use super::math::remainder;
use crate::__private::*;
use crate::Extent;

/// Mirrors that leave the operator to the compiler.
macro_rules! built_in {
    ($($mirror:path: $ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl $mirror for $ty {
            fn fact() -> Fact {
                Fact::ThroughTrait
            }
        }
    )*};
}

macro_rules! binary {
    ([$($mirror:ident $assign:ident),*] $operands:tt) => { $(binary!($mirror $assign $operands);)* };
    ($mirror:ident $assign:ident [$($left:ident $right:ident),*]) => {$(
        built_in!($mirror<$right>: $left, $mirror<&$right>: $left, $mirror<$right>: &$left, $mirror<&$right>: &$left);
        built_in!($assign<$right>: $left, $assign<&$right>: $left);
    )*};
}

// `f64` is here so that no bound decides that a float literal is an `f32`. It is refused elsewhere.
binary!([AddMirror AddAssignMirror, SubMirror SubAssignMirror, MulMirror MulAssignMirror, DivMirror DivAssignMirror]
    [i32 i32, u32 u32, usize usize, f32 f32, f64 f64]);
binary!([RemMirror RemAssignMirror] [i32 i32, u32 u32, usize usize, f64 f64]);
binary!([BitAndMirror BitAndAssignMirror, BitOrMirror BitOrAssignMirror, BitXorMirror BitXorAssignMirror]
    [i32 i32, u32 u32, usize usize, bool bool]);
binary!([ShlMirror ShlAssignMirror, ShrMirror ShrAssignMirror]
    [i32 i32, i32 u32, i32 usize, u32 i32, u32 u32, u32 usize, usize i32, usize u32, usize usize]);
built_in!(NegMirror: i32, NegMirror: &i32, NegMirror: f32, NegMirror: &f32, NegMirror: f64, NegMirror: &f64);
built_in!(NotMirror: i32, NotMirror: &i32, NotMirror: u32, NotMirror: &u32);
built_in!(NotMirror: usize, NotMirror: &usize, NotMirror: bool, NotMirror: &bool);

#[library]
impl Rem for f32 {
    fn rem(self, divisor: f32) -> f32 {
        remainder::rem(self, divisor)
    }
}

#[library]
impl RemAssign for f32 {
    fn rem_assign(&mut self, divisor: f32) {
        *self = *self % divisor;
    }
}

/// Mirrors that are another's: the compiler sees through references.
macro_rules! delegated {
    ($(impl$(<$($parameter:ident),*>)? $mirror:ident<$right:ty> for $left:ty => $to:ty, $with:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl$(<$($parameter),*>)? $mirror<$right> for $left where $to: $mirror<$with> {
            fn fact() -> Fact {
                <$to as $mirror<$with>>::fact()
            }
        }
    )*};
}

delegated! {
    impl RemMirror<&f32> for f32 => f32, f32;
    impl RemMirror<f32> for &f32 => f32, f32;
    impl RemMirror<&f32> for &f32 => f32, f32;
    impl RemAssignMirror<&f32> for f32 => f32, f32;
    impl<L, R> PartialEqMirror<&R> for &L => L, R;
    impl<L, R> PartialEqMirror<&mut R> for &L => L, R;
    impl<L, R> PartialEqMirror<&R> for &mut L => L, R;
    impl<L, R> PartialEqMirror<&mut R> for &mut L => L, R;
}

impl<L: PartialOrdMirror<R>, R> PartialOrdMirror<&R> for &L {}
impl<L: PartialOrdMirror<R>, R> PartialOrdMirror<&mut R> for &mut L {}

/// `Clone` as a copy, and `Default` as this value.
macro_rules! plain_data {
    ($(impl$(<$parameter:ident>)? for $ty:ty = $default:expr;)*) => {$(
        #[library]
        impl$(<$parameter>)? Clone for $ty {
            fn clone(&self) -> Self {
                *self
            }
        }

        #[library]
        impl$(<$parameter>)? Default for $ty {
            fn default() -> Self {
                $default
            }
        }
    )*};
}

plain_data! {
    impl for bool = false;
    impl for i32 = 0;
    impl for u32 = 0;
    impl for usize = 0;
    impl for f32 = 0.0;
    impl for () = ();
    impl<T> for PhantomData<T> = PhantomData;
}

// These two, again, only keep a float literal's type open.
impl CloneMirror for f64 {
    type Side = Anywhere;

    fn restrict_amp_clone<'amp: 'amp>(&self) -> Call<Self, impl Reflect + 'amp> {
        no_sibling()
    }
}

impl DefaultMirror for f64 {
    type Side = Anywhere;

    fn restrict_amp_default<'amp: 'amp>() -> Call<Self, impl Reflect + 'amp> {
        no_sibling()
    }
}

macro_rules! ordered {
    ($($ty:ty),*) => {$(
        built_in!(PartialEqMirror: $ty);
        impl PartialOrdMirror for $ty {}
    )*};
}

ordered!(bool, i32, u32, usize, f32, f64);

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
#[intrinsic(CloneElements)]
#[allow(clippy::empty_loop, reason = "the compiler never reads the body")]
fn clone_elements<T, const N: usize>(_array: &[T; N], _clone: impl Fn(&T) -> T) -> [T; N] {
    loop {}
}

#[library]
impl<T: Clone, const N: usize> Clone for [T; N] {
    fn clone(&self) -> Self {
        clone_elements(self, |element| T::clone(element))
    }
}

#[library]
impl<T: Default + Copy, const N: usize> Default for [T; N]
where
    Self: StdDefault,
{
    fn default() -> Self {
        [T::default(); N]
    }
}

#[library]
impl<const N: usize> PartialEq for Extent<N> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

macro_rules! tuples {
    ($(($($position:tt $part:ident)*))*) => {$(
        #[library]
        impl<$($part: PartialEq),*> PartialEq for ($($part,)*) {
            fn eq(&self, other: &Self) -> bool {
                $(self.$position == other.$position)&&*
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
