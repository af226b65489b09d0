//! Rust's `%` on floats. WGSL's is `x - y * trunc(x / y)`, which rounds; this one works on the bits and is exact,
//! subnormals included.

use super::{Real, own};
use crate::library::float::magnitude;
use crate::library::integer::Integer;
use crate::library::intrinsics::{cast, greatest, is_host};

/// (m, e) such that |x| is m * 2^e times the least subnormal.
#[library]
fn unpack<F: Real>(x: F) -> (F::Bits, u32) {
    let exponent = (magnitude(x) >> F::FRACTION_BITS).saturating_sub(F::Bits::ONE);
    (magnitude(x).wrapping_sub(exponent << F::FRACTION_BITS), cast(exponent))
}

#[library]
pub trait Remainder: Copy {
    fn remainder(x: Self, y: Self) -> Self;

    fn assign_remainder(&mut self, divisor: Self) {
        *self = Self::remainder(*self, divisor);
    }
}

#[library]
impl<F: Real> Remainder for F {
    fn remainder(x: F, y: F) -> F {
        if is_host() {
            return own::rem(x, y);
        }
        if !x.is_finite() || y.is_nan() || magnitude(y) == F::Bits::ZERO {
            return F::NAN;
        }
        if magnitude(x) < magnitude(y) {
            return x;
        }
        let ((dividend, x_exponent), (divisor, y_exponent)) = (unpack(x), unpack(y));
        // Never zero, but this lets the compiler see it.
        let divisor = greatest(divisor, F::Bits::ONE);
        // Long division, 8 bits at a time: all that a word has to spare beside the mantissa of an `f32`.
        let gap = x_exponent.wrapping_sub(y_exponent);
        let mut rest = (dividend << (gap & 7)) % divisor;
        for _ in 0..gap >> 3 {
            rest = (rest << 8) % divisor;
        }
        // Normalise as far as the exponent allows. A leading bit in its place adds the missing 1 to the exponent.
        let shift = rest.leading_zeros().wrapping_sub(F::Bits::BITS - F::FRACTION_BITS - 1).min(y_exponent);
        let exponent = cast::<u32, F::Bits>(y_exponent.wrapping_sub(shift)) << F::FRACTION_BITS;
        let bits = if rest == F::Bits::ZERO { rest } else { rest.wrapping_shl(shift).wrapping_add(exponent) };
        F::from_bits(bits).copysign(x)
    }
}
