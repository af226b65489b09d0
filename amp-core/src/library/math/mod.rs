//! The float functions that WGSL lacks, gives wrong special values for, or has no bound on.
//!
//! Each is written once, and `f32` and `f64` differ only in their constants. The order of operations matters: many sums
//! and products here are exact only as written. A `contracted` product and sum is one instruction on a GPU, and each
//! function keeps its bound whether that rounds once or twice.
//!
//! `exp`, `powf` and the sines run straight through for ordinary arguments, and then have one branch for any other.

mod coefficients;
mod exponential;
#[cfg(feature = "libm")]
pub mod libm;
mod logarithm;
mod own;
mod parts;
mod power;
mod real;
mod remainder;
mod trigonometric;

pub use exponential::ExponentialMethods;
pub use logarithm::LogarithmMethods;
pub use parts::FloatMirror;
pub use power::PowerMethods;
pub use real::Real;
pub use remainder::Remainder;
pub use trigonometric::TrigonometricMethods;
