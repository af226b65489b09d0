//! The free functions of num-traits. Each name is that crate's own function, with a companion that holds our body.

use std::ops::Mul;

/// A power by squaring, in num-traits' order of operations. It is `None` if the exponent is 0 or a product fails.
#[library]
pub fn power<T: Clone, F: Fn(T, T) -> Option<T>>(base: T, exponent: usize, multiply: F) -> Option<T> {
    let (mut square, mut rest, mut product) = (base, exponent, None);
    while rest > 0 {
        if rest & 1 == 1 {
            product = Some(match product {
                Some(lower) => multiply(lower, square.clone())?,
                None => square.clone(),
            });
        }
        rest >>= 1;
        if rest > 0 {
            square = multiply(square.clone(), square)?;
        }
    }
    product
}

#[library(num_traits)]
pub fn pow<T: Clone + num_traits::One + Mul<T, Output = T>>(base: T, exponent: usize) -> T {
    power(base, exponent, |a, b| Some(a * b)).unwrap_or_else(|| T::one())
}

#[library(num_traits)]
pub fn checked_pow<T: Clone + num_traits::One + num_traits::CheckedMul>(base: T, exponent: usize) -> Option<T> {
    if exponent == 0 { Some(T::one()) } else { power(base, exponent, |a, b| a.checked_mul(&b)) }
}

#[library(num_traits)]
pub fn zero<T: num_traits::Zero>() -> T {
    T::zero()
}

#[library(num_traits)]
pub fn one<T: num_traits::One>() -> T {
    T::one()
}

#[library(num_traits)]
pub fn cast<T: num_traits::NumCast, U: num_traits::NumCast>(number: T) -> Option<U> {
    <U as num_traits::NumCast>::from(number)
}

#[library(num_traits)]
pub fn abs<T: num_traits::Signed>(number: T) -> T {
    number.abs()
}

#[library(num_traits)]
pub fn abs_sub<T: num_traits::Signed>(number: T, other: T) -> T {
    number.abs_sub(&other)
}

#[library(num_traits)]
pub fn signum<T: num_traits::Signed>(number: T) -> T {
    number.signum()
}

#[library(num_traits)]
pub fn clamp<T: PartialOrd>(value: T, min: T, max: T) -> T {
    debug_assert!(min <= max, "min must be less than or equal to max");
    match () {
        () if value < min => min,
        () if value > max => max,
        () => value,
    }
}

#[library(num_traits)]
#[allow(clippy::eq_op, reason = "only NaN differs from itself")]
pub fn clamp_min<T: PartialOrd>(value: T, min: T) -> T {
    debug_assert!(min == min, "min must not be NAN");
    if value < min { min } else { value }
}

#[library(num_traits)]
#[allow(clippy::eq_op, reason = "only NaN differs from itself")]
pub fn clamp_max<T: PartialOrd>(value: T, max: T) -> T {
    debug_assert!(max == max, "max must not be NAN");
    if value > max { max } else { value }
}
