//! Functions on floats that std lacks, for kernels and for the host.
//!
//! Each takes `f32` or `f64`. `docs/numbers.md` has their measured errors.
//!
//! ```
//! use amp::math::{erf, tgamma};
//! use amp::prelude::*;
//!
//! #[restrict(cpu, amp)]
//! fn gelu(x: f32) -> f32 {
//!     0.5 * x * (1.0 + erf(x * std::f32::consts::FRAC_1_SQRT_2))
//! }
//!
//! fn main() -> amp::Result<()> {
//!     let mut values = Array::from_slice(&[0.0f32, 1.0])?;
//!     parallel_for_each(values.extent(), amp!(|i| values[i] = gelu(values[i])))?;
//!     assert!((values.get(1)? - 0.841_344_7).abs() < 1e-6);
//!     assert_eq!(tgamma(5.0), 24.0);
//!     Ok(())
//! }
//! ```

mod coefficients;
mod error_function;
pub(crate) mod float;
mod gamma;
#[cfg(feature = "libm")]
pub(crate) mod libm;

pub use error_function::{erf, erfc, erfinv};
pub use gamma::{lgamma, tgamma};

use self::float::Float;
use self::sealed::Sealed;

mod sealed {
    /// What the functions here need of a float. A polynomial has its highest term first.
    pub trait Sealed: crate::library::Number {
        /// erf x / x - 1, in x² for |x| <= 1.
        const AMP_ERF: &[Self];
        /// (1 + 2x) e^x² erfc x - 1, in (x - 3) / (x + 3) for x from ½ to 28.
        const AMP_ERFC: &[Self];
        /// erfinv x / x, in w - 3 for w = -ln(1 - x²) <= 6.
        const AMP_ERFINV: &[Self];
        /// The same in √w - 4, for the rest.
        const AMP_ERFINV_TAIL: &[Self];
        /// ln Γ(2 + f) / f, for |f| <= ½.
        const AMP_LGAMMA: &[Self];
        /// x times what Stirling's formula leaves of ln Γ(x), in 1 / x² for x >= 20.
        const AMP_STIRLING: &[Self];
        /// From here on, Γ(x) has overflowed and Γ(-x) is 0.
        const AMP_GAMMA_LIMIT: Self;

        /// A device unrolls this.
        #[inline]
        fn amp_polynomial(x: Self, terms: &[Self]) -> Self {
            terms[1..].iter().fold(terms[0], |sum, term| *term + x * sum)
        }
    }
}

/// The reciprocal of the square root, `1 / x.sqrt()`.
#[restrict(cpu, amp)]
#[inline]
pub fn rsqrt<T: Float>(x: T) -> T {
    x.sqrt().recip()
}

/// The logistic function, `1 / (1 + e^-x)`, accurate for large negative `x` too.
#[restrict(cpu, amp)]
#[inline]
pub fn sigmoid<T: Float>(x: T) -> T {
    let small = (-x.abs()).exp();
    let one = T::from_f64(1.0);
    (if x.is_sign_negative() { small } else { one }) / (one + small)
}

/// The point a fraction `t` of the way from `start` to `end`: `start * (1 - t) + end * t`, which is exact at both ends.
#[restrict(cpu, amp)]
#[inline]
pub fn lerp<T: Float>(start: T, end: T, t: T) -> T {
    start * (T::from_f64(1.0) - t) + end * t
}

/// 0 if `x < edge`, and otherwise 1.
#[restrict(cpu, amp)]
#[inline]
pub fn step<T: Float>(edge: T, x: T) -> T {
    if x < edge { T::from_f64(0.0) } else { T::from_f64(1.0) }
}

/// Goes from 0 at `start` to 1 at `end` along `3t² - 2t³`, and is constant beyond them. `end` may be the lesser.
#[restrict(cpu, amp)]
#[inline]
pub fn smoothstep<T: Float>(start: T, end: T, x: T) -> T {
    let t = ((x - start) / (end - start)).clamp(T::from_f64(0.0), T::from_f64(1.0));
    t * t * (T::from_f64(3.0) - (t + t))
}
