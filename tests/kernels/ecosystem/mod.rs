//! Other crates' types in kernels, against those crates' own code.

#![allow(clippy::op_ref, reason = "operators on references are under test")]
#![allow(clippy::type_complexity, reason = "a case returns all that it computes")]

#[cfg(any(feature = "glam", feature = "libm", feature = "num-traits"))]
#[macro_use]
#[allow(dead_code, unused_macros, reason = "each feature uses only some")]
mod approximate;

#[cfg(feature = "glam")]
mod glam;
#[cfg(feature = "glam")]
mod glam_lanes;
#[cfg(feature = "half")]
mod half;
#[cfg(feature = "libm")]
mod libm;
#[cfg(feature = "num-traits")]
mod num_bounds;
#[cfg(feature = "num-complex")]
mod num_complex;
#[cfg(feature = "num-traits")]
mod num_traits;
mod own_float;
