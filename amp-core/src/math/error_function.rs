//! The error function, its complement and its inverse.

use super::Float;

/// erf x, for |x| <= 1.
#[restrict(cpu, amp)]
fn near_zero<T: Float>(x: T) -> T {
    // Scaled, so that the lesser term is never a subnormal, which a device may flush.
    let scaled = x * T::from_f64(16.0);
    (scaled + scaled * T::amp_polynomial(x * x, T::AMP_ERF)) * T::from_f64(0.0625)
}

/// erfc a, for a >= ½.
#[restrict(cpu, amp)]
fn tail<T: Float>(a: T) -> T {
    let one = T::from_f64(1.0);
    let three = T::from_f64(3.0);
    let end = T::from_f64(28.0);
    let grid = T::from_f64(256.0);
    let a = if a > end { end } else { a };
    // The exponential would magnify the rounding of a². That of `high` is exact.
    let high = (a * grid).round_ties_even() / grid;
    let fit = T::amp_polynomial((a - three) / (a + three), T::AMP_ERFC);
    let repair = ((high - a) * (high + a)).exp_m1();
    (-high * high).exp() * ((one + (fit + (repair + fit * repair))) / (one + (a + a)))
}

/// The error function: the integral of `2 / √π * e^-t²` from 0 to `x`.
#[restrict(cpu, amp)]
pub fn erf<T: Float>(x: T) -> T {
    let one = T::from_f64(1.0);
    if x.abs() < one { near_zero(x) } else { (one - tail(x.abs())).copysign(x) }
}

/// `1 - erf(x)`, accurate where that is tiny.
#[restrict(cpu, amp)]
pub fn erfc<T: Float>(x: T) -> T {
    if x.abs() < T::from_f64(0.5) {
        return T::from_f64(1.0) - near_zero(x);
    }
    let rest = tail(x.abs());
    if x.is_sign_negative() { T::from_f64(2.0) - rest } else { rest }
}

/// The inverse of [`erf()`]. It is infinite at ±1, and NaN beyond.
#[restrict(cpu, amp)]
pub fn erfinv<T: Float>(x: T) -> T {
    let one = T::from_f64(1.0);
    let w = -((one - x) * (one + x)).ln();
    if w < T::from_f64(6.0) {
        x * T::amp_polynomial(w - T::from_f64(3.0), T::AMP_ERFINV)
    } else if w.is_finite() {
        x * T::amp_polynomial(w.sqrt() - T::from_f64(4.0), T::AMP_ERFINV_TAIL)
    } else {
        x * w
    }
}
