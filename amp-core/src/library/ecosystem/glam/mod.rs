//! glam's `f32` vectors, matrices and quaternion.
//!
//! The order of operations is glam's. For `Vec4`, `Mat4` and `Quat` that depends on the [`host`].

#[macro_use]
mod lanes;

mod approximations;
pub mod functions;
mod host;
mod matrix;
mod quaternion;
mod transform;
mod vector;
mod vector_types;

pub mod siblings {
    pub use super::matrix::{Mat3Basics as _, Mat4Basics as _};
    pub use super::quaternion::QuatMethods as _;
    pub use super::transform::{Mat3Methods as _, Mat4Methods as _};
    pub use super::vector::{LaneMethods as _, VectorMethods as _};
    pub use super::vector_types::{Vec2Basics as _, Vec3Basics as _, Vec4Basics as _};
    pub use super::vector_types::{Vec2Methods as _, Vec3Methods as _, Vec4Methods as _};
}
