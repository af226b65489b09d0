//! Other crates' types and traits, each behind the feature of the crate's name.

#[cfg(any(feature = "glam", feature = "half", feature = "num-complex"))]
#[macro_use]
mod operators;
#[cfg(any(feature = "glam", feature = "half"))]
#[macro_use]
mod foreign;

#[cfg(feature = "glam")]
pub mod glam;
#[cfg(feature = "half")]
mod half;
#[cfg(feature = "num-complex")]
mod num_complex;
#[cfg(feature = "num-traits")]
pub mod num_traits;

/// The traits that hold the siblings of these types' methods.
#[cfg(any(feature = "glam", feature = "half", feature = "num-complex"))]
pub mod siblings {
    #[cfg(feature = "glam")]
    pub use super::glam::siblings::*;
    #[cfg(feature = "half")]
    pub use super::half::F16Methods as _;
    #[cfg(feature = "num-complex")]
    pub use super::num_complex::{ComplexFloatMethods as _, ComplexMethods as _, ComplexSignedMethods as _};
}
