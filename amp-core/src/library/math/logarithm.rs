//! Logarithms and inverse hyperbolic functions.

use super::parts::{about, head, polynomial, power_of_two, split};
use super::{Real, own};
use crate::library::float::magnitude;
use crate::library::integer::Integer;
use crate::library::intrinsics::{cast, contracted, is_host};

/// ln(1 + f) - f, for an f from `split`.
#[library]
fn ln_tail<F: Real>(f: F) -> F {
    f * f * polynomial(f, F::LN)
}

/// ln(2^e (1 + f)).
#[library]
fn ln_of_parts<F: Real>(e: i32, f: F) -> F {
    let n = cast::<i32, F>(e);
    let (high, low) = F::LN_2_PAIR;
    contracted(n, high, f) + contracted(n, low, ln_tail(f))
}

/// `result` if x is positive and finite, or else what every logarithm gives for x.
#[library]
fn or_special<F: Real>(x: F, result: F) -> F {
    if x.to_bits().wrapping_sub(F::Bits::ONE) < F::INFINITY_BITS - F::Bits::ONE {
        result
    } else if magnitude(x) == F::Bits::ZERO {
        -F::INFINITY
    } else if x.to_bits() == F::INFINITY_BITS {
        x
    } else {
        F::NAN
    }
}

/// ln(1 + x) + doublings * ln 2.
#[library]
fn ln_1p_doubled<F: Real>(x: F, doublings: i32) -> F {
    let (e, _) = split(F::ONE + x);
    // 1 + x has lost low bits of x, so f comes from x itself. The factor 4 keeps 2^-e normal.
    let unit: F = power_of_two(2_i32.wrapping_sub(e));
    let f = (x * unit + (unit - about::<F>(4.0))) * about::<F>(0.25);
    or_special(F::ONE + x, ln_of_parts(e.wrapping_add(doublings), f))
}

#[library(LogarithmMethods)]
impl<F> F
where
    F: Real,
{
    fn ln(self) -> F {
        if own::is_preferred(self) {
            return own::ln(self);
        }
        let (e, f) = split(self);
        or_special(self, ln_of_parts(e, f))
    }

    fn log(self, base: F) -> F {
        if is_host() {
            return own::log(self, base);
        }
        self.ln() / base.ln()
    }

    fn log2(self) -> F {
        if own::is_preferred(self) {
            return own::log2(self);
        }
        let (e, f) = split(self);
        or_special(self, (cast::<i32, F>(e) + f) + (f * F::LOG2_E_MINUS_1 + ln_tail(f) * F::LOG2_E))
    }

    fn log10(self) -> F {
        if is_host() {
            return own::log10(self);
        }
        let (e, f) = split(self);
        let (two_hi, two_lo) = F::LOG10_2_PAIR;
        let (e_hi, e_lo) = F::LOG10_E_PAIR;
        let n = cast::<i32, F>(e);
        let f_hi = head(f, 2);
        let low = ((f - f_hi) + ln_tail(f)) * F::LOG10_E + (f_hi * e_lo + n * two_lo);
        or_special(self, n * two_hi + (f_hi * e_hi + low))
    }

    fn ln_1p(self) -> F {
        if is_host() {
            return own::ln_1p(self);
        }
        ln_1p_doubled(self, 0).copysign(self)
    }

    fn asinh(self) -> F {
        if is_host() {
            return own::asinh(self);
        }
        let a = self.abs();
        let z = self * self;
        // For large a the result is ln 2a, and the square could overflow.
        let (t, doublings) = if a < F::LARGE { (a + z / (F::ONE + (F::ONE + z).sqrt()), 0) } else { (a - F::ONE, 1) };
        ln_1p_doubled(t, doublings).copysign(self)
    }

    fn acosh(self) -> F {
        if is_host() {
            return own::acosh(self);
        }
        let d = self - F::ONE;
        let (t, doublings) = if self < F::LARGE { (d + (d * d + (d + d)).sqrt(), 0) } else { (d, 1) };
        if self < F::ONE { F::NAN } else { ln_1p_doubled(t, doublings) }
    }

    fn atanh(self) -> F {
        if is_host() {
            return own::atanh(self);
        }
        let a = self.abs();
        // The leading term stays out of the division, which is less accurate.
        let result = F::HALF * ln_1p_doubled(F::TWO * (a + a * a / (F::ONE - a)), 0);
        let edge = if a == F::ONE { F::INFINITY } else { F::NAN };
        (if a < F::ONE { result } else { edge }).copysign(self)
    }
}
