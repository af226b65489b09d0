//! Trigonometric functions and their inverses, over the whole range.

use super::parts::{about, is_below, nearest, polynomial, power_of_two};
use super::{Real, own};
use crate::library::integer::{Integer, Unsigned};
use crate::library::intrinsics::{cast, contracted, element, is_host};

/// The high word of a * b.
#[library]
fn multiply_high<W: Unsigned>(a: W, b: W) -> W {
    let half = W::BITS / 2;
    let mask = W::MAX >> (W::BITS / 2);
    let (a_hi, a_lo, b_hi, b_lo) = (a >> half, a & mask, b >> half, b & mask);
    let first = a_hi.wrapping_mul(b_lo).wrapping_add(a_lo.wrapping_mul(b_lo) >> half);
    let second = a_lo.wrapping_mul(b_hi).wrapping_add(first & mask);
    a_hi.wrapping_mul(b_hi).wrapping_add(first >> half).wrapping_add(second >> half)
}

/// The high word of the pair shifted left by `count` modulo the width.
#[library]
fn shift_pair<W: Unsigned>(high: W, low: W, count: u32) -> W {
    high.wrapping_shl(count) | (low >> 1).wrapping_shr(!count)
}

/// Three words of the bits of 2/π, after this many.
#[library]
fn two_over_pi<F: Real>(skip: u32) -> (F::Bits, F::Bits, F::Bits) {
    let word = |k: u32| *element(F::TWO_OVER_PI, (skip / F::Bits::BITS).wrapping_add(k) as usize);
    let (a, b, c, d) = (word(0), word(1), word(2), word(3));
    (shift_pair(a, b, skip), shift_pair(b, c, skip), shift_pair(c, d, skip))
}

/// `reduce` for a large finite a, in fixed point.
#[library]
fn reduce_large<F: Real>(a: F) -> (u32, F) {
    let width = F::Bits::BITS;
    let mantissa = a.to_bits() & F::FRACTION_MASK | F::Bits::ONE << F::FRACTION_BITS;
    // Earlier bits add only whole turns, and three words are enough for the float closest to a multiple of π/2.
    let exponent: u32 = cast(a.to_bits() >> F::FRACTION_BITS);
    let skip = exponent.saturating_sub(F::BIAS as u32 + F::LARGE_ANGLE_EXPONENT);
    let (first, second, third) = two_over_pi::<F>(skip);
    // Quarter turns in two words, with 2 whole bits.
    let (low, carry) = mantissa.wrapping_mul(second).overflowing_add(multiply_high(mantissa, third));
    let high = mantissa.wrapping_mul(first).wrapping_add(multiply_high(mantissa, second)).wrapping_add(cast(carry));
    // A fraction past a half counts back from the next quadrant.
    let quadrant: u32 = cast(high.wrapping_add(F::SIGN_BIT >> 2) >> (width - 2));
    let backwards: F::Bits = cast((high << 2).cast_signed() >> (width - 1));
    let (high, low) = (shift_pair(high, low, 2) ^ backwards, (low << 2) ^ backwards);
    let zeros = high.leading_zeros();
    let radians: F = cast(multiply_high(shift_pair(high, low, zeros), F::QUARTER_TURN));
    (quadrant, negate_if(radians * power_of_two::<F>((1 - width as i32).wrapping_sub(zeros as i32)), cast(backwards)))
}

/// (q, r) with a = q π/2 + r modulo 2π and |r| <= π/4, for a >= 0. If a is not finite, r is NaN.
#[library]
fn reduce<F: Real>(a: F) -> (u32, F) {
    let (n, quadrant) = nearest(a, F::FRAC_2_PI);
    let pieces = F::FRAC_PI_2_PIECES;
    let exact = contracted(n, -pieces.1, contracted(n, -pieces.0, a));
    let r = contracted(n, -pieces.2, exact);
    let mut reduced = (quadrant as u32, r + contracted(n, -pieces.3, contracted(n, -pieces.2, exact - r)));
    if !is_below(a, power_of_two(F::LARGE_ANGLE_EXPONENT as i32)) {
        reduced = if a.is_finite() { reduce_large(a) } else { (0, F::NAN) };
    }
    reduced
}

/// -x if the lowest bit of `flag` is set.
#[library]
fn negate_if<F: Real>(x: F, flag: u32) -> F {
    F::from_bits(x.to_bits() ^ cast::<u32, F::Bits>(flag) << (F::Bits::BITS - 1))
}

/// sin(quadrant * π/2 + r)
#[library]
fn sine_in_quadrant<F: Real>(quadrant: u32, r: F) -> F {
    let z = r * r;
    let (sine, cosine) = (contracted(r, z * polynomial(z, F::SIN), r), contracted(z, polynomial(z, F::COS), F::ONE));
    negate_if(if quadrant & 1 == 0 { sine } else { cosine }, quadrant >> 1)
}

/// (s, tail) whose sum is asin a for a <= ½, and half of acos a above, where asin is too steep for a polynomial.
#[library]
fn arcsine_parts<F: Real>(a: F) -> (F, F) {
    let z = if a > F::HALF { F::HALF - F::HALF * a } else { a * a };
    let s = if a > F::HALF { z.sqrt() } else { a };
    (if a > F::ONE { F::NAN } else { s }, s * (z * polynomial(z, F::ASIN)))
}

/// quarters * π/2 + atan t, for |t| <= 1.
#[library]
fn arctangent_from<F: Real>(quarters: F, t: F) -> F {
    let z = t * t;
    quarters * F::FRAC_PI_2 + (t + (t * (z * polynomial(z, F::ATAN)) + quarters * F::FRAC_PI_2_REST))
}

#[library(TrigonometricMethods)]
impl<F> F
where
    F: Real,
{
    fn sin(self) -> F {
        if own::is_preferred(self) {
            return own::sin(self);
        }
        let (quadrant, r) = reduce(self.abs());
        negate_if(sine_in_quadrant(quadrant, r), self.is_sign_negative() as u32)
    }

    fn cos(self) -> F {
        if own::is_preferred(self) {
            return own::cos(self);
        }
        let (quadrant, r) = reduce(self.abs());
        sine_in_quadrant(quadrant.wrapping_add(1), r)
    }

    fn sin_cos(self) -> (F, F) {
        if own::is_preferred(self) {
            return (own::sin(self), own::cos(self));
        }
        let (quadrant, r) = reduce(self.abs());
        let sign = self.is_sign_negative() as u32;
        let (sine, cosine) = (sine_in_quadrant(0, r), sine_in_quadrant(1, r));
        let (sine, cosine) = if quadrant & 1 == 0 { (sine, cosine) } else { (cosine, sine) };
        (negate_if(sine, (quadrant >> 1) ^ sign), negate_if(cosine, quadrant.wrapping_add(1) >> 1))
    }

    fn tan(self) -> F {
        if own::is_preferred(self) {
            return own::tan(self);
        }
        let (quadrant, r) = reduce(self.abs());
        let z = r * r;
        let t = contracted(r, z * polynomial(z, F::TAN), r);
        negate_if(if quadrant & 1 == 0 { t } else { -F::ONE / t }, self.is_sign_negative() as u32)
    }

    fn asin(self) -> F {
        if is_host() {
            return own::asin(self);
        }
        let (s, tail) = arcsine_parts(self.abs());
        let steep = (F::FRAC_PI_2 - F::TWO * s) - (F::TWO * tail - F::FRAC_PI_2_REST);
        (if self.abs() > F::HALF { steep } else { s + tail }).copysign(self)
    }

    fn acos(self) -> F {
        if is_host() {
            return own::acos(self);
        }
        let (s, tail) = arcsine_parts(self.abs());
        let angle = s + tail;
        if self > F::HALF {
            F::TWO * angle
        } else if self < -F::HALF {
            F::TWO * (F::FRAC_PI_2 - (angle - F::FRAC_PI_2_REST))
        } else {
            F::FRAC_PI_2 - (angle.copysign(self) - F::FRAC_PI_2_REST)
        }
    }

    fn atan(self) -> F {
        if is_host() {
            return own::atan(self);
        }
        let a = self.abs();
        // The cap keeps the divisor in the range where division is reliable.
        let (quarters, t) = if a > F::ONE { (F::ONE, -F::ONE / a.min(about(1e30))) } else { (F::ZERO, a) };
        arctangent_from(quarters, t).copysign(self)
    }

    fn atan2(self, x: F) -> F {
        if is_host() {
            return own::atan2(self, x);
        }
        let steep = self.abs() > x.abs();
        let left = x.is_sign_negative();
        let (small, large) = if steep { (x.abs(), self.abs()) } else { (self.abs(), x.abs()) };
        // Scaling keeps the divisor in the range where division is reliable.
        let factor: F = if large > about::<F>(1e30) { about(0.25) } else { about(16_777_216.0) };
        let t = if large == F::ZERO {
            F::ZERO
        } else if small == large {
            F::ONE
        } else if large.is_infinite() {
            F::ZERO
        } else {
            (small * factor) / (large * factor)
        };
        let axis = if left { F::TWO } else { F::ZERO };
        let angle = arctangent_from(if steep { F::ONE } else { axis }, if steep == left { t } else { -t });
        if x.is_nan() || self.is_nan() { F::NAN } else { angle.copysign(self) }
    }
}
