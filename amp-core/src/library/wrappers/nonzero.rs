//! `NonZero`.
//!
//! On a device it holds its number less 1, so that zeroed memory has a valid one. That is the field of an enum with one
//! variant, since only an enum has its own code to pass between the host and a device.

use std::cmp::Ordering;
use std::num::{NonZero, TryFromIntError};
use std::ops;

use amp_syntax::{Kind, Type};

use crate::data::{Data, built};
use crate::library::cloned_by_copy;
use crate::library::errors::UnitError;
use crate::library::integer::{Integer, Signed, Unsigned};
use crate::library::intrinsics::{require, same};
use crate::library::mirrors::*;
use crate::twin::{Marked, any, in_one_part, marked};

#[library]
pub enum Biased<T> {
    LessOne(T),
}

/// `NonZero<T>`, which generic code can't name: its bound is unstable.
pub trait NonZeroOf<T>: Copy {
    /// The `NonZero` of the integer of the other sign.
    type Cast;
}

/// The `N` that holds a value which is not 0.
#[library]
fn wrap<T: Integer, N>(value: T) -> N {
    same(Biased::LessOne(value.wrapping_sub(T::ONE)))
}

/// Methods of `NonZero`, each written as the way to its result from the number `$this`.
macro_rules! methods {
    ($name:ident $bound:ident, $this:ident: $($method:ident($($parameters:tt)*) -> $result:ty = $body:expr;)*) => {
        #[library($name)]
        impl<T: $bound, N: NonZeroOf<T>> N {
            $(fn $method(self, $($parameters)*) -> $result {
                let $this: T = number(self);
                $body
            })*
        }
    };
}

#[library]
fn number<T: Integer, N>(nonzero: N) -> T {
    let Biased::LessOne(stored) = same::<_, Biased<T>>(nonzero);
    stored.wrapping_add(T::ONE)
}

methods! {
    NonZeroMethods Integer, n:
    get() -> T = n;
    leading_zeros() -> u32 = n.leading_zeros();
    trailing_zeros() -> u32 = n.trailing_zeros();
    count_ones() -> NonZero<u32> = wrap(n.count_ones());
    checked_mul(other: N) -> Option<N> = Some(wrap(n.checked_mul(number(other))?));
    checked_pow(exponent: u32) -> Option<N> = Some(wrap(n.checked_pow(exponent)?));
    saturating_mul(other: N) -> N = wrap(n.saturating_mul(number(other)));
    saturating_pow(exponent: u32) -> N = wrap(n.saturating_pow(exponent));
}

/// These have no blanket impl, which would keep rustc from giving our error for a `new` that is host code.
#[library]
pub trait NonZeroConstructors<T: Integer>: Sized {
    fn new(value: T) -> Option<Self> {
        if value == T::ZERO { None } else { Some(wrap(value)) }
    }

    fn new_unchecked(value: T) -> Self {
        require(value != T::ZERO, "`NonZero::new_unchecked` of 0");
        wrap(value)
    }
}

methods! {
    NonZeroSignedMethods Signed, n:
    is_negative() -> bool = n.is_negative();
    is_positive() -> bool = n.is_positive();
    cast_unsigned() -> N::Cast = wrap(n.cast_unsigned());
    unsigned_abs() -> N::Cast = wrap(n.unsigned_abs());
    abs() -> N = wrap(n.abs());
    checked_abs() -> Option<N> = Some(wrap(n.checked_abs()?));
    checked_neg() -> Option<N> = Some(wrap(n.checked_neg()?));
    overflowing_abs() -> (N, bool) = (wrap(n.wrapping_abs()), n.overflowing_abs().1);
    overflowing_neg() -> (N, bool) = (wrap(n.wrapping_neg()), n.overflowing_neg().1);
    saturating_abs() -> N = wrap(n.saturating_abs());
    saturating_neg() -> N = wrap(n.saturating_neg());
    wrapping_abs() -> N = wrap(n.wrapping_abs());
    wrapping_neg() -> N = wrap(n.wrapping_neg());
}

methods! {
    NonZeroUnsignedMethods Unsigned, n:
    is_power_of_two() -> bool = n.is_power_of_two();
    cast_signed() -> N::Cast = wrap(n.cast_signed());
    ilog2() -> u32 = n.ilog2();
    ilog10() -> u32 = n.ilog10();
    isqrt() -> N = wrap(n.isqrt());
    checked_add(other: T) -> Option<N> = Some(wrap(n.checked_add(other)?));
    checked_next_power_of_two() -> Option<N> = Some(wrap(n.checked_next_power_of_two()?));
    saturating_add(other: T) -> N = wrap(n.saturating_add(other));
    div_ceil(divisor: N) -> N = wrap(n.div_ceil(number(divisor)));
    midpoint(other: N) -> N = wrap(n.midpoint(number(other)));
}

/// An operand of a `NonZero`'s operators: one of those, or a bare `T`.
#[library]
pub trait Operators<T: Integer>: Copy {
    const IS_BARE: bool;

    fn value(this: Self) -> T {
        if Self::IS_BARE { same(this) } else { number(this) }
    }

    fn equal(this: &Self, other: &Self) -> bool {
        Self::value(*this) == Self::value(*other)
    }

    fn either<R: Operators<T>>(this: Self, other: R) -> Biased<T> {
        wrap(Self::value(this) | R::value(other))
    }

    fn assign_either<R: Operators<T>>(this: &mut Self, other: R) {
        *this = same(Self::either(*this, other));
    }

    fn negated(this: Self) -> Self
    where
        T: Signed,
    {
        wrap(-Self::value(this))
    }

    fn divide<const IS_REMAINDER: bool>(dividend: T, this: Self) -> T {
        if const { IS_REMAINDER } { dividend % Self::value(this) } else { dividend / Self::value(this) }
    }

    fn assign_divide<const IS_REMAINDER: bool>(dividend: &mut T, this: Self) {
        *dividend = Self::divide::<IS_REMAINDER>(*dividend, this);
    }
}

impl<T: Integer> Operators<T> for T {
    const IS_BARE: bool = true;
}

macro_rules! nonzero {
    ($($signed:ty, $unsigned:ty;)*) => {$(
        nonzero!($signed as $unsigned);
        nonzero!($unsigned as $signed);

        operators_by! {
            [] NegMirror, ops::Neg, for NonZero<$signed> = Self::_amp_negated(any());
            [] DivMirror<NonZero<$unsigned>>, Copy, for $unsigned
                = NonZero::<$unsigned>::_amp_divide::<false>(any(), any());
            [] RemMirror<NonZero<$unsigned>>, Copy, for $unsigned
                = NonZero::<$unsigned>::_amp_divide::<true>(any(), any());
            [] DivAssignMirror<NonZero<$unsigned>>, Copy, for $unsigned
                = NonZero::<$unsigned>::_amp_assign_divide::<false>(any(), any());
            [] RemAssignMirror<NonZero<$unsigned>>, Copy, for $unsigned
                = NonZero::<$unsigned>::_amp_assign_divide::<true>(any(), any());
        }
    )*};
    ($ty:ty as $cast:ty) => {
        impl NonZeroOf<$ty> for NonZero<$ty> {
            type Cast = NonZero<$cast>;
        }

        impl NonZeroConstructors<$ty> for NonZero<$ty> {}

        impl Operators<$ty> for NonZero<$ty> {
            const IS_BARE: bool = false;
        }

        #[diagnostic::do_not_recommend]
        // SAFETY: `inspect` and `build` go through std's methods, and give a valid value for any bits.
        unsafe impl Data for NonZero<$ty> {
            const TYPE: &'static Type = &Type::marked::<Self>(
                Kind::Enum {
                    fields: const { &[amp_syntax::Field { name: "0", offset: 0, ty: <$ty>::TYPE }] },
                    inspect: |value, visit| {
                        // SAFETY: the caller vouches for the value.
                        let stored = unsafe { *value.cast::<Self>() }.get().wrapping_sub(1);
                        visit(0, 0, &[std::ptr::from_ref(&stored).cast()]);
                    },
                    // SAFETY: the caller vouches for the room, and `fill` for the field.
                    build: |room, _, fill| unsafe {
                        let value = Self::new(built::<$ty>(0, fill).wrapping_add(1));
                        room.cast::<Self>().write(value.unwrap_or(Self::MAX));
                    },
                },
                <Self as Marked>::shape,
            );
        }

        marked!([] NonZero<$ty> = Biased::<$ty>::shape());
        cloned_by_copy!([] NonZero<$ty>);
        in_one_part!([] NonZero<$ty>);

        operators_by! {
            [] PartialEqMirror, Copy, for NonZero<$ty> = Self::_amp_equal(any(), any());
            [R: Operators<$ty>] BitOrMirror<R>, ops::BitOr<R>, for NonZero<$ty>
                = Self::_amp_either::<R>(any(), any());
            [R: Operators<$ty>] BitOrAssignMirror<R>, ops::BitOrAssign<R>, for NonZero<$ty>
                = Self::_amp_assign_either::<R>(any(), any());
            [] BitOrMirror<NonZero<$ty>>, Copy, for $ty = Self::_amp_either::<NonZero<$ty>>(any(), any());
        }

        #[library]
        impl PartialOrd for NonZero<$ty> {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(compare::<$ty, Self>(self, other))
            }
        }

        #[library]
        impl Ord for NonZero<$ty> {
            fn cmp(&self, other: &Self) -> Ordering {
                compare::<$ty, Self>(self, other)
            }
        }

        #[library]
        impl From<NonZero<$ty>> for $ty {
            fn from(nonzero: NonZero<$ty>) -> $ty {
                number(nonzero)
            }
        }

        #[library]
        impl TryFrom<$ty> for NonZero<$ty> {
            fn try_from(value: $ty) -> Result<Self, TryFromIntError> {
                converted(value)
            }
        }
    };
}

#[library]
fn compare<T: Integer, N: Copy>(a: &N, b: &N) -> Ordering {
    Ord::cmp(&number::<T, N>(*a), &number(*b))
}

#[library]
fn converted<T: Integer, N>(value: T) -> Result<N, TryFromIntError> {
    if value == T::ZERO { Err(same(UnitError(()))) } else { Ok(wrap(value)) }
}

nonzero!(i8, u8; i16, u16; i32, u32; i64, u64; i128, u128; isize, usize;);
