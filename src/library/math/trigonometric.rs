//! Trigonometric functions and their inverses, over the whole range and with std's special values.
//!
//! The polynomials are minimax fits. The order of operations matters: many sums and products here are exact only as
//! written.

use amp_macros::library;

use super::exponential::{power_of_two, whole};
use core::f32::consts;

/// What rounding took from `FRAC_PI_2`.
const FRAC_PI_2_LO: f32 = -4.371139e-8;

/// The high word of a * b.
#[library]
fn multiply_high(a: u32, b: u32) -> u32 {
    let (a_hi, a_lo, b_hi, b_lo) = (a >> 16, a & 0xffff, b >> 16, b & 0xffff);
    let first = a_hi.wrapping_mul(b_lo).wrapping_add(a_lo.wrapping_mul(b_lo) >> 16);
    let second = a_lo.wrapping_mul(b_hi).wrapping_add(first & 0xffff);
    a_hi.wrapping_mul(b_hi).wrapping_add(first >> 16).wrapping_add(second >> 16)
}

/// The high word of the pair shifted left by `count` modulo 32.
#[library]
fn shift_pair(high: u32, low: u32, count: u32) -> u32 {
    (high << (count & 31)) | ((low >> 1) >> (!count & 31))
}

/// `reduce` for a finite a >= 2^12, in fixed point.
#[library]
fn reduce_large(a: f32) -> (u32, f32) {
    // The bits of 2/π, from the place worth 2^12 down.
    const TWO_OVER_PI: [u32; 8] =
        [0x0005_17cc, 0x1b72_7220, 0xa94f_e13a, 0xbe8f_a9a6, 0xee06_db14, 0xacc9_e21c, 0x820f_f28b, 0x1d5e_f5de];
    // π/2 * 2^31
    const QUARTER_TURN: u32 = 0xc90f_daa2;
    let mantissa = (a.to_bits() & 0x007f_ffff) | 0x0080_0000;
    // Earlier bits add only whole turns, and 96 from here are enough for the float closest to a multiple of π/2.
    let skip = (a.to_bits() >> 23).wrapping_sub(139);
    let word = skip >> 5;
    let w0 = TWO_OVER_PI[(word & 7) as usize];
    let w1 = TWO_OVER_PI[(word.wrapping_add(1) & 7) as usize];
    let w2 = TWO_OVER_PI[(word.wrapping_add(2) & 7) as usize];
    let w3 = TWO_OVER_PI[(word.wrapping_add(3) & 7) as usize];
    let (first, second, third) = (shift_pair(w0, w1, skip), shift_pair(w1, w2, skip), shift_pair(w2, w3, skip));
    // Quarter turns, with 2 whole bits and 62 of fraction.
    let partial = mantissa.wrapping_mul(second);
    let low = partial.wrapping_add(multiply_high(mantissa, third));
    let carry = (low < partial) as u32;
    let high = mantissa.wrapping_mul(first).wrapping_add(multiply_high(mantissa, second)).wrapping_add(carry);
    // A fraction past a half counts back from the next quadrant.
    let quadrant = high.wrapping_add(0x2000_0000) >> 30;
    let backwards = (((high << 2) as i32) >> 31) as u32;
    let (high, low) = (shift_pair(high, low, 2) ^ backwards, (low << 2) ^ backwards);
    let zeros = high.leading_zeros();
    let radians = multiply_high(shift_pair(high, low, zeros), QUARTER_TURN) as f32;
    (quadrant, negate_if(radians * power_of_two((-31_i32).wrapping_sub(zeros as i32)), backwards))
}

/// (q, r) with a = q π/2 + r modulo 2π and |r| <= π/4, for a >= 0. If a is not finite, r is NaN.
#[library]
fn reduce(a: f32) -> (u32, f32) {
    // π/2 in pieces, of which the first three are short enough for exact products.
    const PIECE_1: f32 = 1.5708008;
    const PIECE_2: f32 = -4.4703484e-6;
    const PIECE_3: f32 = 1.5890691e-8;
    const PIECE_4: f32 = 2.563344e-12;
    if a < 4096.0 {
        let n = (a * consts::FRAC_2_PI).round_ties_even();
        let (exact, third) = ((a - n * PIECE_1) - n * PIECE_2, n * PIECE_3);
        let r = exact - third;
        (whole(n) as u32, r + (((exact - r) - third) - n * PIECE_4))
    } else if a.is_finite() {
        reduce_large(a)
    } else {
        (0, f32::NAN)
    }
}

/// -x if the lowest bit of `flag` is set.
#[library]
fn negate_if(x: f32, flag: u32) -> f32 {
    f32::from_bits(x.to_bits() ^ (flag << 31))
}

/// sin(quadrant * π/2 + r)
#[library]
fn sine_in_quadrant(quadrant: u32, r: f32) -> f32 {
    let z = r * r;
    let value = if quadrant & 1 == 0 {
        r + r * (z * (-0.16666655 + z * (0.008332188 - z * 1.9518085e-4)))
    } else {
        1.0 + z * (-0.5 + z * (0.041666646 + z * (-0.0013887311 + z * 2.4432544e-5)))
    };
    negate_if(value, quadrant >> 1)
}

#[library]
pub(crate) fn sin(x: f32) -> f32 {
    let (quadrant, r) = reduce(x.abs());
    negate_if(sine_in_quadrant(quadrant, r), x.to_bits() >> 31)
}

#[library]
pub(crate) fn cos(x: f32) -> f32 {
    let (quadrant, r) = reduce(x.abs());
    sine_in_quadrant(quadrant.wrapping_add(1), r)
}

#[library]
pub(crate) fn sin_cos(x: f32) -> (f32, f32) {
    let (quadrant, r) = reduce(x.abs());
    let (sine, cosine) = (sine_in_quadrant(0, r), sine_in_quadrant(1, r));
    let (sine, cosine) = if quadrant & 1 == 0 { (sine, cosine) } else { (cosine, sine) };
    (negate_if(sine, (quadrant >> 1) ^ (x.to_bits() >> 31)), negate_if(cosine, quadrant.wrapping_add(1) >> 1))
}

#[library]
pub(crate) fn tan(x: f32) -> f32 {
    let (quadrant, r) = reduce(x.abs());
    let z = r * r;
    let p = 0.021284387 + z * (0.010832974 + z * (9.038909e-5 + z * 0.0043769307));
    let t = r + r * (z * (0.3333335 + z * (0.13332674 + z * (0.05405919 + z * p))));
    negate_if(if quadrant & 1 == 0 { t } else { -1.0 / t }, x.to_bits() >> 31)
}

/// (s, tail) whose sum is asin a for a <= ½, and half of acos a above, where asin is too steep for a polynomial.
#[library]
fn arcsine_parts(a: f32) -> (f32, f32) {
    let z = if a > 0.5 { 0.5 - 0.5 * a } else { a * a };
    let s = if a > 0.5 { z.sqrt() } else { a };
    let p = 0.16666752 + z * (0.074953094 + z * (0.04546915 + z * (0.024184778 + z * 0.042158306)));
    (if a > 1.0 { f32::NAN } else { s }, s * (z * p))
}

#[library]
pub(crate) fn asin(x: f32) -> f32 {
    let (s, tail) = arcsine_parts(x.abs());
    let result = if x.abs() > 0.5 { (consts::FRAC_PI_2 - 2.0 * s) - (2.0 * tail - FRAC_PI_2_LO) } else { s + tail };
    result.copysign(x)
}

#[library]
pub(crate) fn acos(x: f32) -> f32 {
    let (s, tail) = arcsine_parts(x.abs());
    let angle = s + tail;
    if x > 0.5 {
        2.0 * angle
    } else if x < -0.5 {
        consts::PI - 2.0 * (angle - FRAC_PI_2_LO)
    } else {
        consts::FRAC_PI_2 - (angle.copysign(x) - FRAC_PI_2_LO)
    }
}

/// quarters * π/2 + atan t, for |t| <= 1.
#[library]
fn arctangent_from(quarters: f32, t: f32) -> f32 {
    let z = t * t;
    let p = -0.083999395 + z * (0.05789356 + z * (-0.031110168 + z * (0.010876211 - z * 0.0017845777)));
    let tail = t * (z * (-0.333333 + z * (0.19998531 + z * (-0.14264043 + z * (0.10951064 + z * p)))));
    quarters * consts::FRAC_PI_2 + (t + (tail + quarters * FRAC_PI_2_LO))
}

#[library]
pub(crate) fn atan(x: f32) -> f32 {
    let a = x.abs();
    // The cap keeps the divisor in the range where division is reliable.
    let (quarters, t): (f32, f32) = if a > 1.0 { (1.0, -1.0 / a.min(1e30)) } else { (0.0, a) };
    arctangent_from(quarters, t).copysign(x)
}

#[library]
pub(crate) fn atan2(y: f32, x: f32) -> f32 {
    let steep = y.abs() > x.abs();
    let (small, large) = if steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    // Scaling keeps the divisor in the range where division is reliable.
    let factor: f32 = if large > 1e30 { 0.25 } else { 16_777_216.0 };
    let t = if large == 0.0 {
        0.0
    } else if small == large {
        1.0
    } else if large.is_infinite() {
        0.0
    } else {
        (small * factor) / (large * factor)
    };
    let left = x.is_sign_negative();
    let axis: f32 = if left { 2.0 } else { 0.0 };
    let angle = arctangent_from(if steep { 1.0 } else { axis }, if steep == left { t } else { -t });
    if x.is_nan() || y.is_nan() { f32::NAN } else { angle.copysign(y) }
}
