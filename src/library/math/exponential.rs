//! Exponentials, logarithms, powers and hyperbolic functions, with std's special values.
//!
//! The polynomials are minimax fits. The order of operations matters: many sums and products here are exact only as
//! written. A name ending in `_HI` is a constant cut short so that products with it are exact; `_LO` is the rest.

use core::f32::consts;

use amp_macros::library;

const LN_2_HI: f32 = 0.69311523;
const LN_2_LO: f32 = 3.1946183e-5;
const INFINITY_BITS: u32 = 0x7f80_0000;

/// 2^k, for k in -126..=127.
#[library]
pub(super) fn power_of_two(k: i32) -> f32 {
    f32::from_bits((k.wrapping_add(127) as u32) << 23)
}

/// `n as i32` for a whole number below 2^22, without the cost of saturating.
#[library]
pub(super) fn whole(n: f32) -> i32 {
    (n + 12_582_912.0).to_bits().wrapping_sub(0x4b40_0000) as i32
}

/// x * 2^k, in two steps so that the result can overflow and underflow.
#[library]
fn scale(x: f32, k: i32) -> f32 {
    let half = k >> 1;
    x * power_of_two(half) * power_of_two(k.wrapping_sub(half))
}

/// Clamps to ±bound and, unlike `min` and `max`, keeps a NaN.
#[library]
fn limit(x: f32, bound: f32) -> f32 {
    if x.abs() > bound { bound.copysign(x) } else { x }
}

/// The leading 12 bits: the product of two such numbers is exact.
#[library]
fn head(x: f32) -> f32 {
    f32::from_bits(x.to_bits() & 0xffff_f000)
}

/// (k, r) with x = k ln 2 + r and |r| <= ln 2 / 2.
#[library]
fn reduce(x: f32) -> (i32, f32) {
    let n = (x * consts::LOG2_E).round_ties_even();
    (whole(n), (x - n * LN_2_HI) - n * LN_2_LO)
}

/// e^r - 1 - r, for a reduced r.
#[library]
fn exp_tail(r: f32) -> f32 {
    r * r * (0.49999994 + r * (0.16666521 + r * (0.04166828 + r * (0.0083686905 + r * 0.0013819513))))
}

#[library]
pub(crate) fn exp(x: f32) -> f32 {
    let (k, r) = reduce(limit(x, 105.0));
    scale(1.0 + (r + exp_tail(r)), k)
}

#[library]
pub(crate) fn exp2(x: f32) -> f32 {
    let x = limit(x, 152.0);
    let n = x.round_ties_even();
    let r = (x - n) * consts::LN_2;
    scale(1.0 + (r + exp_tail(r)), whole(n))
}

#[library]
pub(crate) fn exp_m1(x: f32) -> f32 {
    let (k, r) = reduce(if x < -20.0 { -20.0 } else { limit(x, 89.0) });
    // Half the result first, since 2^128 is not a float.
    let half = power_of_two(k.wrapping_sub(1));
    let result = 2.0 * (((half - 0.5) + half * r) + half * exp_tail(r));
    if x.abs() < 1e-10 { x } else { result }
}

/// e^a + sign * e^-a, halved. The even and odd parts of e^r give both terms without a division.
#[library]
fn hyperbolic(a: f32, sign: f32) -> f32 {
    let (k, r) = reduce(limit(a, 90.0));
    let z = r * r;
    let even = z * (0.5 + z * (0.04166646 + z * 0.0013935443));
    let odd = r * z * (0.16666543 + z * 0.008366558);
    let mirror = sign * power_of_two(k.min(30).wrapping_mul(-2));
    let (sum, difference) = (1.0 + mirror, 1.0 - mirror);
    scale((sum + difference * r) + (sum * even + difference * odd), k.wrapping_sub(1))
}

#[library]
pub(crate) fn sinh(x: f32) -> f32 {
    hyperbolic(x.abs(), -1.0).copysign(x)
}

#[library]
pub(crate) fn cosh(x: f32) -> f32 {
    hyperbolic(x.abs(), 1.0)
}

#[library]
pub(crate) fn tanh(x: f32) -> f32 {
    let a = limit(x, 10.0).abs();
    let z = a * a;
    let result = if a < 0.625 {
        let p = -0.3333328 + z * (0.13331406 + z * (-0.053736515 + z * (0.020628167 - z * 0.005692296)));
        a + a * (z * p)
    } else {
        let (k, r) = reduce(a + a);
        1.0 - 2.0 / ((1.0 + (r + exp_tail(r))) * power_of_two(k) + 1.0)
    };
    result.copysign(x)
}

/// (e, f) with |x| = 2^e (1 + f) and 1 + f between √½ and √2, for a finite nonzero x.
#[library]
fn split(x: f32) -> (i32, f32) {
    const ROOT_HALF_BITS: u32 = 0x3f35_04f3;
    let bits = x.abs().to_bits();
    // Converting the bits normalises a subnormal, which arithmetic would flush.
    let (bits, bias) = if bits < 0x0080_0000 { ((bits as f32).to_bits(), 149) } else { (bits, 0) };
    let offset = bits.wrapping_sub(ROOT_HALF_BITS);
    let mantissa = f32::from_bits((offset & 0x007f_ffff).wrapping_add(ROOT_HALF_BITS));
    (((offset as i32) >> 23).wrapping_sub(bias), mantissa - 1.0)
}

/// ln(1 + f) - f, for an f from `split`.
#[library]
fn ln_tail(f: f32) -> f32 {
    let p = 0.14201263 + f * (-0.13160148 + f * (0.12764892 - f * 0.07638549));
    f * f * (-0.5 + f * (0.3333333 + f * (-0.25000823 + f * (0.2000125 + f * (-0.16623317 + f * p)))))
}

/// ln(2^e (1 + f)).
#[library]
fn ln_of_parts(e: i32, f: f32) -> f32 {
    let n = e as f32;
    (n * LN_2_HI + f) + (ln_tail(f) + n * LN_2_LO)
}

/// `result` if x is positive and finite, or else what every logarithm gives for x.
#[library]
fn logarithm_or_special(x: f32, result: f32) -> f32 {
    let bits = x.to_bits();
    if bits.wrapping_sub(1) < INFINITY_BITS - 1 {
        result
    } else if bits << 1 == 0 {
        f32::NEG_INFINITY
    } else if bits == INFINITY_BITS {
        x
    } else {
        f32::NAN
    }
}

#[library]
pub(crate) fn ln(x: f32) -> f32 {
    let (e, f) = split(x);
    logarithm_or_special(x, ln_of_parts(e, f))
}

#[library]
pub(crate) fn log2(x: f32) -> f32 {
    const LOG2_E_MINUS_1: f32 = 0.44269505;
    let (e, f) = split(x);
    logarithm_or_special(x, (e as f32 + f) + (f * LOG2_E_MINUS_1 + ln_tail(f) * consts::LOG2_E))
}

#[library]
pub(crate) fn log10(x: f32) -> f32 {
    const LOG10_2_HI: f32 = 0.3010254;
    const LOG10_2_LO: f32 = 4.605039e-6;
    const LOG10_E_HI: f32 = 0.43432617;
    const LOG10_E_LO: f32 = -3.168997e-5;
    let (e, f) = split(x);
    let (n, f_hi) = (e as f32, head(f));
    let low = ((f - f_hi) + ln_tail(f)) * consts::LOG10_E + (f_hi * LOG10_E_LO + n * LOG10_2_LO);
    logarithm_or_special(x, n * LOG10_2_HI + (f_hi * LOG10_E_HI + low))
}

/// ln(1 + x) + doublings * ln 2.
#[library]
fn ln_1p_doubled(x: f32, doublings: i32) -> f32 {
    let (e, _) = split(1.0 + x);
    // 1 + x has lost low bits of x, so f comes from x itself. The factor 4 keeps 2^-e normal.
    let unit = power_of_two(2_i32.wrapping_sub(e));
    let f = (x * unit + (unit - 4.0)) * 0.25;
    logarithm_or_special(1.0 + x, ln_of_parts(e.wrapping_add(doublings), f))
}

#[library]
pub(crate) fn ln_1p(x: f32) -> f32 {
    ln_1p_doubled(x, 0).copysign(x)
}

#[library]
pub(crate) fn asinh(x: f32) -> f32 {
    let a = x.abs();
    let z = a * a;
    // For large a the result is ln 2a, and the square could overflow.
    let (t, doublings) = if a < 4096.0 { (a + z / (1.0 + (1.0 + z).sqrt()), 0) } else { (a - 1.0, 1) };
    ln_1p_doubled(t, doublings).copysign(x)
}

#[library]
pub(crate) fn acosh(x: f32) -> f32 {
    let d = x - 1.0;
    let (t, doublings) = if x < 4096.0 { (d + (d * d + (d + d)).sqrt(), 0) } else { (d, 1) };
    if x < 1.0 { f32::NAN } else { ln_1p_doubled(t, doublings) }
}

#[library]
pub(crate) fn atanh(x: f32) -> f32 {
    let a = x.abs();
    // The leading term stays out of the division, which is less accurate.
    let result = 0.5 * ln_1p_doubled(2.0 * (a + a * a / (1.0 - a)), 0);
    let edge = if a == 1.0 { f32::INFINITY } else { f32::NAN };
    (if a < 1.0 { result } else { edge }).copysign(x)
}

/// log2 |x| to about 32 bits, as a 12-bit head and the rest: `powf` magnifies its error up to 128 times.
#[library]
fn wide_log2(x: f32) -> (f32, f32) {
    // 2 / (3 ln 2)
    const FACTOR_HI: f32 = 0.96191406;
    const FACTOR_LO: f32 = -1.17368574e-4;
    // ln(1 + f) = 2 atanh s, where s = f / (2 + f). An exact residual repairs the division.
    let (e, f) = split(x);
    let inverse = 1.0 / (2.0 + f);
    let (f_hi, s_hi) = (head(f), head(f * inverse));
    let s_lo = (((f - 2.0 * s_hi) - s_hi * f_hi) - s_hi * (f - f_hi)) * inverse;
    let s = s_hi + s_lo;
    // w = 3 atanh s = 3s + s³ + ..., where the leading 8 bits of s have an exact cube.
    let top = f32::from_bits(s_hi.to_bits() & 0xffff_0000);
    let (z, square) = (s * s, top * top);
    let (triple, cube) = (3.0 * s_hi, square * top);
    let rest =
        ((s_hi - top) + s_lo) * (z + s * top + square) + s * z * z * (0.6000023 + z * (0.4282064 + z * 0.35129213));
    let w_hi = head(triple + cube);
    let w_lo = ((triple - w_hi) + cube) + (3.0 * s_lo + rest);
    let (n, high, low) = (e as f32, w_hi * FACTOR_HI, w_hi * FACTOR_LO + w_lo * (FACTOR_HI + FACTOR_LO));
    let sum = head(n + high + low);
    (sum, ((n - sum) + high) + low)
}

/// 2^(high + low), with so little error before the last rounding that a result which is a float comes out exact.
#[library]
fn wide_exp2(high: f32, low: f32) -> f32 {
    let n = (high + low).round_ties_even();
    let t = head((high - n) + low);
    let (r_hi, r_lo) = (t * LN_2_HI, t * LN_2_LO + (((high - n) - t) + low) * consts::LN_2);
    let sum = 1.0 + r_hi;
    scale(sum + ((((1.0 - sum) + r_hi) + r_lo) + exp_tail(r_hi + r_lo)), whole(n))
}

#[library]
pub(crate) fn powf(x: f32, y: f32) -> f32 {
    // Every exponent beyond this acts as an infinite one does: even, and enough to saturate any base but ±1.
    let y = limit(y, 1e12);
    let (log_hi, log_lo) = wide_log2(x);
    let y_hi = head(y);
    let (high, low) = (y_hi * log_hi, (y - y_hi) * log_hi + y * log_lo);
    let extreme_base = x.to_bits() << 1 == 0 || x.is_infinite();
    let saturated = if (x.abs() > 1.0) == (y > 0.0) { f32::INFINITY } else { 0.0 };
    let size = if extreme_base || high.abs() > 160.0 { saturated } else { wide_exp2(high, low) };
    let integer = y.trunc() == y;
    if y == 0.0 || x == 1.0 {
        1.0
    } else if x.is_nan() || y.is_nan() || (x.is_sign_negative() && !integer && !extreme_base) {
        f32::NAN
    } else if integer && (0.5 * y).trunc() * 2.0 != y {
        size.copysign(x)
    } else {
        size
    }
}

#[library]
pub(crate) fn cbrt(x: f32) -> f32 {
    let (e, f) = split(x);
    // |x| = 8^thirds * v
    let thirds = (e as f32 * (1.0 / 3.0)).round_ties_even();
    let left = e.wrapping_sub(whole(thirds).wrapping_mul(3));
    let v = (1.0 + f) * power_of_two(left);
    // An estimate of v^(-2/3) gives both a first root and the slope for one Newton step.
    let n = left as f32;
    let p = 1.0000122 + f * (-0.66638964 + f * (0.5534858 + f * (-0.5050968 + f * (0.5101529 - f * 0.35959965))));
    let slope = p * (1.0 + n * (-0.47872028 + n * 0.10868079));
    let root = v * slope;
    let root = root + (v - root * root * root) * (slope * (1.0 / 3.0));
    if x.is_finite() && x.to_bits() << 1 != 0 { (root * power_of_two(whole(thirds))).copysign(x) } else { x }
}

#[library]
pub(crate) fn hypot(x: f32, y: f32) -> f32 {
    // Scaling keeps the squares from overflowing or underflowing.
    let size = x.abs() + y.abs();
    let k: i32 = if size < 1e-12 { 90 } else { 0 };
    let k = if size > 1e15 { -70 } else { k };
    let (a, b) = (x * power_of_two(k), y * power_of_two(k));
    let result = (a * a + b * b).sqrt() * power_of_two(0_i32.wrapping_sub(k));
    if x.is_infinite() || y.is_infinite() { f32::INFINITY } else { result }
}
