//! `Wrapping` and `Saturating`.

// `#[library]` adds a mirror to a bound by its name, so these aliases mean std's traits alone.
use std::iter::{Product as StdProduct, Sum as StdSum};
use std::num::{Saturating, Wrapping};
use std::ops;

use crate::library::integer::{Integer, Signed, Unsigned};
use crate::library::intrinsics::{cast, same, sub_overflows};
use crate::library::mirrors::*;
use crate::library::operators::Operand;
use crate::twin::any;

#[library(foreign)]
#[derive(Clone, Copy, Default, PartialEq, PartialOrd, Ord)]
struct Wrapping<T>(pub T);

#[library(foreign)]
#[derive(Clone, Copy, Default, PartialEq, PartialOrd, Ord)]
struct Saturating<T>(pub T);

/// What their operators take: a number, bare or wrapped, or a reference to that.
pub trait Argument: Copy {
    const IS_BARE: bool = false;
}

impl<A: Operand + Copy> Argument for A {
    const IS_BARE: bool = true;
}

#[library]
fn number<A: Argument, T>(argument: A) -> T {
    // The compiler finds a field behind any references.
    if A::IS_BARE { cast(argument) } else { cast(same::<_, Wrapping<T>>(argument).0) }
}

/// An operator, as a constant.
mod op {
    pub const ADD: u8 = 0;
    pub const SUB: u8 = 1;
    pub const MUL: u8 = 2;
    pub const DIV: u8 = 3;
    pub const REM: u8 = 4;
    pub const AND: u8 = 5;
    pub const OR: u8 = 6;
    pub const XOR: u8 = 7;
    pub const SHL: u8 = 8;
    pub const SHR: u8 = 9;
}

#[library]
pub trait Overflowing<T: Integer>: Argument {
    const SATURATES: bool;

    fn wrap(value: T) -> Self {
        if Self::SATURATES { same(Saturating(value)) } else { same(Wrapping(value)) }
    }

    fn apply<const OP: u8, L: Argument, R: Argument>(left: L, right: R) -> Self {
        let a: T = number(left);
        if const { OP >= op::SHL } {
            let count: u32 = number(right);
            return Self::wrap(if const { OP == op::SHL } { a.wrapping_shl(count) } else { a.wrapping_shr(count) });
        }
        let b: T = number(right);
        Self::wrap(match const { (OP, Self::SATURATES) } {
            (op::ADD, false) => a.wrapping_add(b),
            (op::SUB, false) => a.wrapping_sub(b),
            (op::MUL, false) => a.wrapping_mul(b),
            (op::DIV, false) => a.wrapping_div(b),
            (op::REM, false) => a.wrapping_rem(b),
            (op::ADD, true) => a.saturating_add(b),
            (op::SUB, true) => saturating_difference(a, b),
            (op::MUL, true) => a.saturating_mul(b),
            (op::DIV, true) => a.saturating_div(b),
            (op::REM, true) => a % b,
            (op::AND, _) => a & b,
            (op::OR, _) => a | b,
            _ => a ^ b,
        })
    }

    fn assign<const OP: u8, R: Argument>(place: &mut Self, right: R) {
        *place = Self::apply::<OP, Self, R>(*place, right);
    }

    fn negated<A: Argument>(value: A) -> Self {
        Self::apply::<{ op::SUB }, Self, A>(Self::wrap(T::ZERO), value)
    }

    fn inverted<A: Argument>(value: A) -> Self {
        Self::wrap(!number::<A, T>(value))
    }
}

/// `saturating_sub`, which signed and unsigned integers have each in their own way.
#[library]
fn saturating_difference<T: Integer>(a: T, b: T) -> T {
    match () {
        () if !sub_overflows(a, b) => a.wrapping_sub(b),
        () if a < b => T::MIN,
        () => T::MAX,
    }
}

macro_rules! wrappers {
    ($($wrapper:ident $saturates:literal),*) => {$(
        impl<T: Copy> Argument for $wrapper<T> {}
        impl<T: Copy> Argument for &$wrapper<T> {}

        impl<T: Integer> Overflowing<T> for $wrapper<T> {
            const SATURATES: bool = $saturates;
        }

        operators_by! {
            [T: Integer] NegMirror, ops::Neg, for $wrapper<T> = Self::_amp_negated(any::<Self>());
            [T: Integer] NegMirror, ops::Neg, for &$wrapper<T> = $wrapper::<T>::_amp_negated(any::<Self>());
            [T: Integer] NotMirror, ops::Not, for $wrapper<T> = Self::_amp_inverted(any::<Self>());
            [T: Integer] NotMirror, ops::Not, for &$wrapper<T> = $wrapper::<T>::_amp_inverted(any::<Self>());
        }

        binary! {
            $wrapper:
            ADD Add AddMirror AddAssign AddAssignMirror, SUB Sub SubMirror SubAssign SubAssignMirror,
            MUL Mul MulMirror MulAssign MulAssignMirror, DIV Div DivMirror DivAssign DivAssignMirror,
            REM Rem RemMirror RemAssign RemAssignMirror, AND BitAnd BitAndMirror BitAndAssign BitAndAssignMirror,
            OR BitOr BitOrMirror BitOrAssign BitOrAssignMirror, XOR BitXor BitXorMirror BitXorAssign BitXorAssignMirror
        }

        #[library]
        impl<T: Integer, A: Argument> Sum<A> for $wrapper<T>
        where
            Self: StdSum<A>,
        {
            fn sum<I: Iterator<Item = A>>(items: I) -> Self {
                items.fold($wrapper(T::ZERO), |sum, item| Self::apply::<{ op::ADD }, Self, A>(sum, item))
            }
        }

        #[library]
        impl<T: Integer, A: Argument> Product<A> for $wrapper<T>
        where
            Self: StdProduct<A>,
        {
            fn product<I: Iterator<Item = A>>(items: I) -> Self {
                items.fold($wrapper(T::ONE), |product, item| Self::apply::<{ op::MUL }, Self, A>(product, item))
            }
        }
    )*};
}

macro_rules! binary {
    ($wrapper:ident: $($op:ident $operator:ident $mirror:ident $assign:ident $assign_mirror:ident),*) => {$(
        operators_by! {
            [T: Integer, R: Argument] $mirror<R>, ops::$operator<R>, for $wrapper<T>
                = Self::_amp_apply::<{ op::$op }, Self, R>(any(), any());
            [T: Integer, R: Argument] $mirror<R>, ops::$operator<R>, for &$wrapper<T>
                = $wrapper::<T>::_amp_apply::<{ op::$op }, Self, R>(any(), any());
            [T: Integer, R: Argument] $assign_mirror<R>, ops::$assign<R>, for $wrapper<T>
                = Self::_amp_assign::<{ op::$op }, R>(any(), any());
        }
    )*};
}

wrappers!(Wrapping false, Saturating true);
binary!(Wrapping: SHL Shl ShlMirror ShlAssign ShlAssignMirror, SHR Shr ShrMirror ShrAssign ShrAssignMirror);

#[library(WrappingMethods)]
impl<T: Integer> Wrapping<T> {
    fn reverse_bits(self) -> Wrapping<T> {
        Wrapping(self.0.reverse_bits())
    }
}

/// Methods of `Saturating` that call one of the number's. Those after the first `;` wrap its result.
macro_rules! saturating {
    (
        $name:ident $bound:ident: $($plain:ident -> $result:ty),*;
        $($wrapped:ident($($count:ident)?) = $method:ident),*; $($more:tt)*
    ) => {
        #[library($name)]
        impl<T: $bound> Saturating<T> {
            $(fn $plain(self) -> $result {
                self.0.$plain()
            })*

            $(fn $wrapped(self $(, $count: u32)?) -> Saturating<T> {
                Saturating(self.0.$method($($count)?))
            })*

            $($more)*
        }
    };
}

saturating! {
    SaturatingMethods Integer: count_ones -> u32, count_zeros -> u32, leading_zeros -> u32, trailing_zeros -> u32;
    rotate_left(count) = rotate_left, rotate_right(count) = rotate_right, swap_bytes() = swap_bytes,
    reverse_bits() = reverse_bits, to_be() = to_be, to_le() = to_le, pow(exponent) = saturating_pow;

    fn from_be(value: Saturating<T>) -> Saturating<T> {
        value.to_be()
    }

    fn from_le(value: Saturating<T>) -> Saturating<T> {
        value
    }
}

saturating! {
    SaturatingSignedMethods Signed: is_negative -> bool, is_positive -> bool; abs() = saturating_abs, signum() = signum;
}

saturating!(SaturatingUnsignedMethods Unsigned: is_power_of_two -> bool; ;);
