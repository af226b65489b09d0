//! glam's vectors, masks, matrices and quaternion.
//!
//! Every user of the feature builds this, so each method is written once for all types, and the compiler itself has the
//! operators and casts that treat each lane alike.
//!
//! The order of operations is glam's. For the types that it keeps in SIMD registers, that depends on the [`host`].

#[macro_use]
mod lanes;

mod affine;
mod approximations;
mod conversions;
mod euler;
mod floats;
pub mod functions;
mod geometry;
mod host;
mod integers;
mod masks;
mod matrix;
mod quaternion;
mod swizzles;
mod transform;
mod types;
mod vector;

pub use swizzles::{SwizzleName, Swizzled};
pub use types::with_id;
pub use vector::Vector;

pub mod siblings {
    pub use super::affine::Affine2Methods as _;
    pub use super::conversions::{CastsOfFour as _, CastsOfThree as _, CastsOfTwo as _};
    pub use super::floats::{FloatVectorMethods as _, LaneMethods as _};
    pub use super::geometry::{PlaneMethods as _, Vec4Methods as _};
    pub use super::geometry::{SpaceMethods as _, Vec2Methods as _, Vec3AMethods as _, Vec3Methods as _};
    pub use super::integers::{IntegerVectorMethods as _, SignedVectorMethods as _, UnsignedVectorMethods as _};
    pub use super::masks::MaskConstructors as _;
    pub use super::masks::{Mask2Methods as _, Mask3Methods as _, Mask4Methods as _, MaskMethods as _};
    pub use super::matrix::{MatrixConstructors as _, MatrixMethods as _};
    pub use super::quaternion::QuatMethods as _;
    pub use super::transform::{Mat2Methods as _, Mat3Constructors as _, Mat3Methods as _, Mat4Methods as _};
    pub use super::vector::{HasZMethods as _, VectorConstructors as _};
    pub use super::vector::{Vector2Constructors as _, Vector3Constructors as _, Vector4Constructors as _};
    pub use super::vector::{Vector2Methods as _, Vector3Methods as _, Vector4Methods as _, VectorMethods as _};
}
