//! `u128` and `i128`. Each is a record of two `u64`s, the low one first, and the library has their operations.

#![allow(unpredictable_function_pointer_comparisons, reason = "two addresses for one function only cost sharing")]

use super::{Intrinsic, Kind, Reflector, Role, Type, TypeId};
use crate::scalar::Scalar;

/// One of the two integer types of 128 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Wide {
    /// Whether it is `i128`.
    pub is_signed: bool,
    /// Finds the library's function for an operation. That takes each wide operand as a `u128`, and then
    /// [`Self::is_signed`] if it needs to know.
    pub library: fn(WideOp) -> Option<Reflector>,
}

/// An operation that the library has for a [`Wide`] integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WideOp {
    /// What the intrinsic does for narrower integers. `Unchecked` stands for `/`, `%` and the shifts too. The first two
    /// make their own checks, and a shift's count is a `u32` below 128.
    Like(Intrinsic),
    /// A cast from this float.
    FromFloat(Scalar),
}

impl Type {
    /// What `of_scalar` or `of_wide` gives for this type, which is a number, a `bool` or a `char`.
    pub fn as_number<R>(&self, of_scalar: fn(Scalar) -> R, of_wide: fn(Wide) -> R) -> R {
        match (self.kind, self.role) {
            (Kind::Scalar(scalar), _) => of_scalar(scalar),
            (_, Role::Wide(wide)) => of_wide(wide),
            _ => unreachable!("`{}` is no number", (self.name)()),
        }
    }
}

impl Intrinsic {
    /// The cast to a number, a `bool`, a `char` or a vector.
    pub fn cast_to(ty: &'static Type) -> Self {
        if ty.shape.is_some() { Self::CastLanes(TypeId(ty)) } else { ty.as_number(Self::Cast, Self::Widen) }
    }
}
