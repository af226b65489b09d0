//! Exponentials and hyperbolic functions.

use super::parts::{about, is_below, limit, nearest, polynomial, power_of_two, scale, whole};
use super::{Real, own};
use crate::library::intrinsics::{cast, contracted, is_host};

/// (k, r) with x = k ln 2 + r and |r| <= ln 2 / 2.
#[library]
fn reduce<F: Real>(x: F) -> (i32, F) {
    let (n, k) = nearest(x, F::LOG2_E);
    let (high, low) = F::LN_2_PAIR;
    (k, contracted(n, -low, contracted(n, -high, x)))
}

/// e^r - 1 - r + more, for a reduced r.
#[library]
pub(super) fn exp_tail<F: Real>(r: F, more: F) -> F {
    contracted(r * r, polynomial(r, F::EXP), more)
}

/// x * 2^k, where both are normal numbers.
#[library]
pub(super) fn scale_normal<F: Real>(x: F, k: i32) -> F {
    F::from_bits(x.to_bits().wrapping_add(cast::<i32, F::Bits>(k) << F::FRACTION_BITS))
}

/// e^a + sign * e^-a, halved. The even and odd parts of e^r give both terms without a division.
#[library]
fn hyperbolic<F: Real>(a: F, sign: F) -> F {
    let (k, r) = reduce(limit(a, F::EXP_LIMIT));
    let z = r * r;
    let (even, odd) = (z * polynomial(z, F::COSH), r * z * polynomial(z, F::SINH));
    let reflected = sign * power_of_two::<F>(k.min(30).wrapping_mul(-2));
    let (sum, difference) = (F::ONE + reflected, F::ONE - reflected);
    scale((sum + difference * r) + (sum * even + difference * odd), k.wrapping_sub(1))
}

#[library(ExponentialMethods)]
impl<F> F
where
    F: Real,
{
    fn exp(self) -> F {
        if own::is_preferred(self) {
            return own::exp(self);
        }
        let (k, r) = reduce(self);
        let digits = F::ONE + exp_tail(r, r);
        let mut result = scale_normal(digits, k);
        if !is_below(self, F::NORMAL_EXPONENTS * F::LN_2) {
            let saturated = if self > F::ZERO { F::INFINITY } else { F::ZERO };
            result = if self.abs() > F::EXP_LIMIT { saturated } else { scale(digits, k) };
        }
        result
    }

    fn exp2(self) -> F {
        if own::is_preferred(self) {
            return own::exp2(self);
        }
        let x = limit(self, F::TWO * F::EXP_LIMIT);
        let n = x.round_ties_even();
        let r = (x - n) * F::LN_2;
        scale(F::ONE + exp_tail(r, r), whole(n))
    }

    fn exp_m1(self) -> F {
        if is_host() {
            return own::exp_m1(self);
        }
        let floor: F = about(-40.0);
        let (k, r) = reduce(if self < floor { floor } else { limit(self, F::EXP_OVERFLOW) });
        // Half the result first, since 2^k may be too large for a float.
        let half: F = power_of_two(k.wrapping_sub(1));
        let result = F::TWO * (((half - F::HALF) + half * r) + half * exp_tail(r, F::ZERO));
        if self.abs() < about::<F>(1e-20) { self } else { result }
    }

    fn sinh(self) -> F {
        if is_host() {
            return own::sinh(self);
        }
        hyperbolic(self.abs(), -F::ONE).copysign(self)
    }

    fn cosh(self) -> F {
        if is_host() {
            return own::cosh(self);
        }
        hyperbolic(self.abs(), F::ONE)
    }

    fn tanh(self) -> F {
        if is_host() {
            return own::tanh(self);
        }
        let a = limit(self, about(20.0)).abs();
        let z = a * a;
        let result = if a < about::<F>(0.625) {
            a + a * (z * polynomial(z, F::TANH))
        } else {
            let (k, r) = reduce(a + a);
            F::ONE - F::TWO / ((F::ONE + exp_tail(r, r)) * power_of_two::<F>(k) + F::ONE)
        };
        result.copysign(self)
    }
}
