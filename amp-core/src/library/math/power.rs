//! Powers and roots.

use super::exponential::exp_tail;
use super::parts::{about, head, limit, polynomial, power_of_two, scale, split, whole};
use super::{Real, own};
use crate::library::float::magnitude;
use crate::library::integer::Integer;
use crate::library::intrinsics::{cast, is_folded, is_host, note_unpredictable};

/// log2 |x| as a head and the rest, with about 10 bits more than a float: `powf` magnifies its error.
#[library]
fn wide_log2<F: Real>(x: F) -> (F, F) {
    // ln(1 + f) = 2 atanh s, where s = f / (2 + f). An exact residual repairs the division.
    let (e, f) = split(x);
    let three = about::<F>(3.0);
    let (factor_hi, factor_lo) = F::LOG2_FACTOR_PAIR;
    let inverse = F::ONE / (F::TWO + f);
    let (f_hi, s_hi) = (head(f, 2), head(f * inverse, 2));
    let s_lo = (((f - F::TWO * s_hi) - s_hi * f_hi) - s_hi * (f - f_hi)) * inverse;
    // w = 3 atanh s = 3s + s³ + ..., where the top of s has an exact cube.
    let s = s_hi + s_lo;
    let top = head(s_hi, 3);
    let z = s * s;
    let square = top * top;
    let triple = three * s_hi;
    let cube = square * top;
    let rest = ((s_hi - top) + s_lo) * (z + s * top + square) + s * z * z * polynomial(z, F::ATANH);
    let w_hi = head(triple + cube + rest, 2);
    let w_lo = (((triple - w_hi) + cube) + rest) + three * s_lo;
    let n = cast::<i32, F>(e);
    let high = w_hi * factor_hi;
    let low = w_hi * factor_lo + w_lo * (factor_hi + factor_lo);
    let sum = head(n + high + low, 2);
    (sum, ((n - sum) + high) + low)
}

/// 2^(high + low), with so little error before the last rounding that a result which is a float comes out exact.
#[library]
fn wide_exp2<F: Real>(high: F, low: F) -> F {
    let n = (high + low).round_ties_even();
    let (ln_2_hi, ln_2_lo) = F::LN_2_PAIR;
    let t = head((high - n) + low, 2);
    let (r_hi, r_lo) = (t * ln_2_hi, t * ln_2_lo + (((high - n) - t) + low) * F::LN_2);
    let sum = F::ONE + r_hi;
    scale(sum + ((((F::ONE - sum) + r_hi) + r_lo) + exp_tail(r_hi + r_lo)), whole(n))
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
        // Every exponent beyond this acts as an infinite one does: even, and enough to saturate any base but ±1.
        let y = limit(exponent, about(1e22));
        let (log_hi, log_lo) = wide_log2(self);
        let y_hi = head(y, 2);
        let (high, low) = (y_hi * log_hi, (y - y_hi) * log_hi + y * log_lo);
        let extreme_base = magnitude(self) == F::Bits::ZERO || self.is_infinite();
        let saturated = if (self.abs() > F::ONE) == (y > F::ZERO) { F::INFINITY } else { F::ZERO };
        let size = match () {
            () if extreme_base => saturated,
            () if own::is_preferred(self) => own::powf(self.abs(), y),
            () if high.abs() > F::TWO * F::EXP_LIMIT => saturated,
            () => wide_exp2(high, low),
        };
        let integer = y.trunc() == y;
        if y == F::ZERO || self == F::ONE {
            F::ONE
        } else if self.is_nan() || y.is_nan() || (self.is_sign_negative() && !integer && !extreme_base) {
            F::NAN
        } else if integer && (F::HALF * y).trunc() * F::TWO != y {
            size.copysign(self)
        } else {
            size
        }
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
        let is_ordinary = self.is_finite() && magnitude(self) != F::Bits::ZERO;
        if is_ordinary { (root * power_of_two::<F>(thirds)).copysign(self) } else { self }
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
