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
    pub use super::half::{Bf16Conversions as _, Bf16Methods as _, F16Conversions as _, F16Methods as _};
    #[cfg(feature = "num-complex")]
    pub use super::num_complex::{ComplexFloatMethods as _, ComplexMethods as _, ComplexSignedMethods as _};
}

/// The layout of a vector or a matrix that `cast` can make.
#[cfg(feature = "glam")]
pub use self::glam::with_id as vector_with_id;

#[cfg(not(feature = "glam"))]
pub fn vector_with_id(_: std::any::TypeId) -> Option<&'static amp_syntax::Type> {
    None
}
