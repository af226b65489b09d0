//! Taking floats apart, and putting them together.

use super::Real;
use crate::library::float::magnitude;
use crate::library::integer::Integer;
use crate::library::intrinsics::{array_from, cast, contracted, element};

/// What `amp::Float` has beyond std's methods. No twin imports it, so its names never clash with those of a user's trait.
#[library]
pub trait FloatMirror: Sized {
    fn from_f64(value: f64) -> Self;

    fn amp_polynomial(x: Self, terms: &[Self]) -> Self;
}

#[library]
impl<F: Real> FloatMirror for F {
    fn from_f64(value: f64) -> F {
        cast(value)
    }

    fn amp_polynomial(x: F, terms: &[F]) -> F {
        polynomial(x, terms)
    }
}

/// A constant that need be no more precise than an `f32`.
#[library]
pub(super) fn about<F>(value: f32) -> F {
    cast(value)
}

/// Horner's rule on a constant table, unrolled.
#[library]
pub(super) fn polynomial<F: Real>(x: F, terms: &[F]) -> F {
    let mut sum = *element(terms, 0);
    let _: [(); 0] = array_from(&mut |k: usize| sum = contracted(x, sum, *element(terms, k + 1)), terms.len() - 1);
    sum
}

/// 2^k, where that is a normal number.
#[library]
pub(super) fn power_of_two<F: Real>(k: i32) -> F {
    F::from_bits(cast::<u32, F::Bits>(k.wrapping_add(F::BIAS) as u32) << F::FRACTION_BITS)
}

/// `n as i32` for a whole number below 2^22, without the cost of saturating.
#[library]
pub(super) fn whole<F: Real>(n: F) -> i32 {
    unshifted(n + F::SHIFTER)
}

/// The whole number that was added to `SHIFTER`.
#[library]
fn unshifted<F: Real>(shifted: F) -> i32 {
    cast(shifted.to_bits().wrapping_sub(F::SHIFTER.to_bits()))
}

/// The nearest whole number to a * b: as a float, and as an integer. From 2^22 on, both are garbage.
#[library]
pub(super) fn nearest<F: Real>(a: F, b: F) -> (F, i32) {
    let shifted = contracted(a, b, F::SHIFTER);
    (shifted - F::SHIFTER, unshifted(shifted))
}

/// x * 2^k, in two steps so that the result can overflow and underflow.
#[library]
pub(super) fn scale<F: Real>(x: F, k: i32) -> F {
    let half = k >> 1;
    x * power_of_two::<F>(half) * power_of_two::<F>(k.wrapping_sub(half))
}

/// Whether |x| < bound. It compares the bits, which no driver can get wrong for a NaN.
#[library]
pub(super) fn is_below<F: Real>(x: F, bound: F) -> bool {
    magnitude(x) < bound.to_bits()
}

/// Clamps to ±bound and, unlike `min` and `max`, keeps a NaN.
#[library]
pub(super) fn limit<F: Real>(x: F, bound: F) -> F {
    if x.abs() > bound { bound.copysign(x) } else { x }
}

/// The leading bits of x: so few that a product of `factors` such numbers is exact.
#[library]
pub(super) fn head<F: Real>(x: F, factors: u32) -> F {
    let digits = F::FRACTION_BITS + 1;
    F::from_bits(x.to_bits() & F::Bits::MAX << (digits - digits / factors))
}

/// (e, f) with |x| = 2^e (1 + f) and 1 + f between √½ and √2, for a finite nonzero x.
#[library]
pub(super) fn split<F: Real>(x: F) -> (i32, F) {
    let bits = x.abs().to_bits();
    // Converting the bits normalises a subnormal, which arithmetic would flush.
    let (normal, bias) = match bits <= F::FRACTION_MASK {
        true => (cast::<F::Bits, F>(bits).to_bits(), F::BIAS + F::FRACTION_BITS as i32 - 1),
        false => (bits, 0),
    };
    let (exponent, fraction) = split_normal::<F>(normal);
    (exponent.wrapping_sub(bias), fraction)
}

/// The same for the bits of a positive normal number.
#[library]
pub(super) fn split_normal<F: Real>(bits: F::Bits) -> (i32, F) {
    let root_half = F::FRAC_1_SQRT_2.to_bits();
    let offset = bits.wrapping_sub(root_half);
    let exponent: i32 = cast(offset.cast_signed() >> F::FRACTION_BITS);
    (exponent, F::from_bits((offset & F::FRACTION_MASK).wrapping_add(root_half)) - F::ONE)
}

/// Whether x is positive, normal and finite.
#[library]
pub(super) fn is_ordinary<F: Real>(x: F) -> bool {
    let least = F::FRACTION_MASK + F::Bits::ONE;
    x.to_bits().wrapping_sub(least) < F::INFINITY_BITS - least
}
