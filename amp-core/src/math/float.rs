//! The bound for code that is generic over `f32` and `f64`.

use std::cmp::Ordering;
use std::num::FpCategory;
use std::ops::{Neg, Rem, RemAssign};

use super::Sealed;
use crate::library::{self as mirror, Number};

/// Declares the trait and its impls, from groups of std's methods that share a signature.
macro_rules! float {
    ($($parameters:tt -> $result:ty: $($name:ident)*;)*) => {
        /// `f32` or `f64`: the bound that gives generic code the methods of floats, in a kernel and on the host.
        ///
        /// It adds `-x`, `%` and the functions of [`math`](crate::math) to what a [`Number`] has. No other type can
        /// implement it.
        ///
        /// ```
        /// use amp::prelude::*;
        ///
        /// fn bell<T: amp::Float>(values: &mut Array<T>) -> amp::Result<()> {
        ///     parallel_for_each(values.extent(), amp!(|i| values[i] = (T::from_f64(-0.5) * values[i].powi(2)).exp()))
        /// }
        ///
        /// let mut values = Array::from_slice(&[0.0f32, 100.0])?;
        /// bell(&mut values)?;
        /// assert_eq!(values.to_vec()?, [1.0, 0.0]);
        /// # Ok::<(), amp::Error>(())
        /// ```
        pub trait Float:
            Number + Neg<Output = Self> + Rem<Output = Self> + RemAssign + Sealed
            + mirror::NegMirror + mirror::RemMirror + mirror::RemAssignMirror + mirror::FloatMirror
            + mirror::FloatMethods<Self> + mirror::ExponentialMethods<Self> + mirror::LogarithmMethods<Self>
            + mirror::PowerMethods<Self> + mirror::TrigonometricMethods<Self>
        {
            /// `value as Self`. A constant is converted before the kernel runs, so the device needs no `f64` for it.
            fn from_f64(value: f64) -> Self;

            $($(
                #[allow(clippy::needless_arbitrary_self_type, reason = "the macro needs `self` to come first")]
                #[doc = concat!("As [`f64::", stringify!($name), "`].")]
                fn $name $parameters -> $result;
            )*)*
        }

        float!(impl f32 { $($(float!($name $parameters -> $result);)*)* });
        float!(impl f64 { $($(float!($name $parameters -> $result);)*)* });
    };
    (impl $float:ty { $($methods:tt)* }) => {
        impl Float for $float {
            #[inline]
            fn from_f64(value: f64) -> Self {
                value as _
            }

            $($methods)*
        }
    };
    ($name:ident($this:ident $(: $receiver:ty)? $(, $argument:ident: $ty:ty)*) -> $result:ty) => {
        #[inline]
        #[allow(clippy::needless_arbitrary_self_type, reason = "the macro needs `self` to come first")]
        fn $name($this $(: $receiver)? $(, $argument: $ty)*) -> $result {
            Self::$name($this $(, $argument)*)
        }
    };
}

float! {
    (self) -> Self:
        abs signum floor ceil trunc round round_ties_even fract recip next_up next_down to_degrees to_radians
        sqrt cbrt exp exp2 exp_m1 ln ln_1p log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh;
    (self) -> bool: is_nan is_infinite is_finite is_normal is_subnormal is_sign_positive is_sign_negative;
    (self) -> FpCategory: classify;
    (self) -> (Self, Self): sin_cos;
    (self, other: Self) -> Self: min max midpoint copysign div_euclid rem_euclid hypot atan2;
    (self, base: Self) -> Self: log;
    (self, exponent: Self) -> Self: powf;
    (self, exponent: i32) -> Self: powi;
    (self, a: Self, b: Self) -> Self: mul_add;
    (self, min: Self, max: Self) -> Self: clamp;
    (self: &Self, other: &Self) -> Ordering: total_cmp;
}
