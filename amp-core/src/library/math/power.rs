//! Powers and roots.

use super::exponential::{exp_tail, scale_normal};
use super::parts::{
    about, head, is_below, is_ordinary, limit, nearest, polynomial, power_of_two, scale, split, split_normal, whole,
};
use super::{Real, own};
use crate::library::float::magnitude;
use crate::library::integer::Integer;
use crate::library::intrinsics::{cast, contracted, is_folded, is_host, loose_div, note_unpredictable};

/// log2 of 2^e (1 + f) as a head and the rest, with about 10 bits more than a float: `powf` magnifies its error.
#[library]
fn wide_log2<F: Real>((e, f): (i32, F)) -> (F, F) {
    // ln(1 + f) = 2 atanh s, where s = f / (2 + f). An exact residual repairs the division.
    let three = about::<F>(3.0);
    let (factor_hi, factor_lo) = F::LOG2_FACTOR_PAIR;
    // AMD's own quotient of `f64`s is no better than that of `f32`s.
    let inverse = if F::Bits::BITS == 32 { loose_div(F::ONE, F::TWO + f) } else { F::ONE / (F::TWO + f) };
    let (f_hi, s_hi) = (head(f, 2), head(f * inverse, 2));
    let s_lo = contracted(s_hi, f_hi - f, contracted(-s_hi, f_hi, contracted(s_hi, -F::TWO, f))) * inverse;
    // w = 3 atanh s = 3s + s³ + ..., where the top of s has an exact cube.
    let s = s_hi + s_lo;
    let top = head(s_hi, 3);
    let z = s * s;
    let square = top * top;
    let of_cube = ((s_hi - top) + s_lo) * (contracted(s, top, z) + square);
    let rest = contracted(s * z * z, polynomial(z, F::ATANH), of_cube);
    let w_hi = head(contracted(square, top, contracted(three, s_hi, rest)), 2);
    let w_lo = contracted(three, s_lo, contracted(square, top, contracted(three, s_hi, -w_hi)) + rest);
    let n = cast::<i32, F>(e);
    let low = contracted(w_hi, factor_lo, w_lo * (factor_hi + factor_lo));
    let sum = head(contracted(w_hi, factor_hi, n) + low, 2);
    (sum, contracted(w_hi, factor_hi, n - sum) + low)
}

/// (x, k) with x 2^k = 2^(high + low). So little error precedes the last rounding that a result which is a float comes
/// out exact.
#[library]
fn wide_exp2<F: Real>(high: F, low: F) -> (F, i32) {
    let (n, k) = nearest(high + low, F::ONE);
    let (ln_2_hi, ln_2_lo) = F::LN_2_PAIR;
    let t = head((high - n) + low, 2);
    let r_lo = contracted(t, ln_2_lo, (((high - n) - t) + low) * F::LN_2);
    let sum = contracted(t, ln_2_hi, F::ONE);
    (sum + exp_tail(contracted(t, ln_2_hi, r_lo), contracted(t, ln_2_hi, F::ONE - sum) + r_lo), k)
}

/// (x, k, estimate) for the power of a number that has been `split`. It is x 2^k, and about 2^estimate.
#[library]
fn power<F: Real>(base: (i32, F), y: F) -> (F, i32, F) {
    let (log_hi, log_lo) = wide_log2(base);
    let y_hi = head(y, 2);
    let high = y_hi * log_hi;
    let (digits, k) = wide_exp2(high, contracted(y - y_hi, log_hi, y * log_lo));
    (digits, k, high)
}

/// x^y, where `size` is |x|^y unless x is 0 or not finite. `is_beyond` says that it overflows or is 0 instead.
#[library]
fn any_power<F: Real>(x: F, exponent: F, size: F, is_beyond: bool) -> F {
    // Every exponent beyond this acts as an infinite one does: even, and enough to saturate any base but ±1.
    let y = limit(exponent, about(1e22));
    let extreme_base = magnitude(x) == F::Bits::ZERO || x.is_infinite();
    let saturated = if (x.abs() > F::ONE) == (y > F::ZERO) { F::INFINITY } else { F::ZERO };
    let size = match () {
        () if x.abs() == F::ONE => F::ONE,
        () if extreme_base || is_beyond => saturated,
        () => size,
    };
    let integer = y.trunc() == y;
    if y == F::ZERO || x == F::ONE {
        F::ONE
    } else if x.is_nan() || y.is_nan() || (x.is_sign_negative() && !integer && !extreme_base) {
        F::NAN
    } else if integer && (F::HALF * y).trunc() * F::TWO != y {
        size.copysign(x)
    } else {
        size
    }
}

#[library(PowerMethods)]
impl<F> F
where
    F: Real,
{
    fn powf(self, exponent: F) -> F {
        // LLVM rewrites it for many constants. These are the usual ones.
        note_unpredictable();
        if is_host() {
            return match () {
                () if is_folded(exponent) && exponent == F::TWO => self * self,
                () if is_folded(exponent) && exponent == -F::ONE => F::ONE / self,
                () if is_folded(exponent) && exponent == F::HALF && self != -F::INFINITY => self.sqrt().abs(),
                () => own::powf(self, exponent),
            };
        }
        if own::is_preferred(self) {
            let size = own::powf(self.abs(), exponent);
            return if is_ordinary(self) { size } else { any_power(self, exponent, size, false) };
        }
        let (digits, k, estimate) = power(split_normal(self.to_bits()), exponent);
        let mut result = scale_normal(digits, k);
        if !(is_ordinary(self) & is_below(estimate, F::NORMAL_EXPONENTS)) {
            let (digits, k, estimate) = power(split(self), exponent);
            result = any_power(self, exponent, scale(digits, k), !is_below(estimate, F::TWO * F::EXP_LIMIT));
        }
        result
    }

    fn cbrt(self) -> F {
        if is_host() {
            return own::cbrt(self);
        }
        let (e, f) = split(self);
        let third = F::ONE / about::<F>(3.0);
        // |x| = 8^thirds * v
        let thirds = whole((e as f32 * (1.0 / 3.0)).round_ties_even());
        let left = e.wrapping_sub(thirds.wrapping_mul(3));
        let v = (F::ONE + f) * power_of_two::<F>(left);
        let n = left as f32;
        // An estimate of v^(-2/3) gives both a first root and the slope for a Newton step.
        let slope = polynomial(f, F::CBRT) * about::<F>(1.0 + n * (-0.47872028 + n * 0.10868079));
        let mut root = v * slope;
        root += (v - root * root * root) * (slope * third);
        if F::Bits::BITS > 32 {
            root += (v - root * root * root) * (slope * third);
            root += (v / (root * root) - root) * third;
        }
        let has_root = self.is_finite() && magnitude(self) != F::Bits::ZERO;
        if has_root { (root * power_of_two::<F>(thirds)).copysign(self) } else { self }
    }

    fn hypot(self, other: F) -> F {
        if is_host() {
            return own::hypot(self, other);
        }
        // Scaling keeps the squares from overflowing or underflowing.
        let size = self.abs() + other.abs();
        let edge = F::BIAS / 3;
        let step = F::BIAS * 7 / 10;
        let k = if size < power_of_two::<F>(-edge) { step } else { 0 };
        let k = if size > power_of_two::<F>(edge) { -step } else { k };
        let (a, b) = (self * power_of_two::<F>(k), other * power_of_two::<F>(k));
        let result = (a * a + b * b).sqrt() * power_of_two::<F>(k.wrapping_neg());
        if self.is_infinite() || other.is_infinite() { F::INFINITY } else { result }
    }
}
