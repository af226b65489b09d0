//! The gamma function and its logarithm.

use std::f64::consts::PI;

use super::Float;

/// Where Stirling's formula takes over.
const LARGE: f64 = 20.0;
const ROOT_TWO_PI: f64 = 2.506_628_274_631_000_7;
/// ln √(2π) - ½
const STIRLING_CONSTANT: f64 = 0.418_938_533_204_672_7;

/// (s, p) with Γ(x) = p e^s, for x from ½ to `LARGE`. From -½ to ½, that is Γ(x + 1).
#[restrict(cpu, amp)]
fn by_recurrence<T: Float>(x: T) -> (T, T) {
    let n = x.round_ties_even();
    let one = T::from_f64(1.0);
    let two = T::from_f64(2.0);
    let f = x - n;
    let mut product = one;
    let mut factor = two;
    for _ in 2..LARGE as u32 {
        if factor >= n {
            break;
        }
        product *= factor + f;
        factor += one;
    }
    let logarithm = f * T::amp_polynomial(f, T::AMP_LGAMMA);
    (if n < two { logarithm - f.ln_1p() } else { logarithm }, product)
}

/// What Stirling's formula leaves of ln Γ(x).
#[restrict(cpu, amp)]
fn stirling_rest<T: Float>(x: T) -> T {
    let inverse = x.recip();
    inverse * T::amp_polynomial(inverse * inverse, T::AMP_STIRLING)
}

/// 1 / (Γ(a) Γ(-a)), which is -a sin(πa) / π.
#[restrict(cpu, amp)]
fn reflection<T: Float>(a: T) -> T {
    let n = a.round_ties_even();
    let pi = T::from_f64(PI);
    let size = a * ((a - n) * pi).sin() / pi;
    if (n * T::from_f64(0.5)).fract() == T::from_f64(0.0) { -size } else { size }
}

/// The gamma function, which is `(x - 1)!` for a whole `x`. It is ±∞ at ±0, and NaN at the negative integers.
#[restrict(cpu, amp)]
pub fn tgamma<T: Float>(x: T) -> T {
    let a = x.abs();
    let half = T::from_f64(0.5);
    // Γ(a) as two factors, since Γ(-a) may be a float where their product is not.
    let (first, second) = if a < T::from_f64(LARGE) {
        let (logarithm, product) = by_recurrence(if a <= half { x } else { a });
        (logarithm.exp(), product)
    } else {
        let a = if a > T::AMP_GAMMA_LIMIT { T::AMP_GAMMA_LIMIT } else { a };
        let root = a.powf((a - half) * half);
        let rest = stirling_rest(a).exp_m1();
        let leading = root * (-a).exp() * T::from_f64(ROOT_TWO_PI);
        (leading + leading * rest, root)
    };
    if a <= half {
        first / x
    } else if x.is_sign_positive() {
        first * second
    } else if x == x.trunc() {
        T::from_f64(f64::NAN)
    } else {
        (reflection(a) * first).recip() / second
    }
}

/// The natural logarithm of `tgamma(x).abs()`, also where that overflows. It is ∞ at 0 and the negative integers.
#[restrict(cpu, amp)]
pub fn lgamma<T: Float>(x: T) -> T {
    let a = x.abs();
    let half = T::from_f64(0.5);
    let one = T::from_f64(1.0);
    let (logarithm, product) = if a < T::from_f64(LARGE) {
        by_recurrence(if a <= half { x } else { a })
    } else {
        ((a - half) * (a.ln() - one) + (T::from_f64(STIRLING_CONSTANT) + stirling_rest(a)), one)
    };
    if a <= half {
        logarithm - a.ln()
    } else if x.is_sign_positive() {
        logarithm + product.ln()
    } else if x == x.trunc() {
        T::from_f64(f64::INFINITY)
    } else {
        -(logarithm + (product * reflection(a).abs()).ln())
    }
}
