//! What each of glam's types is made of, and which traits it has.

use std::any::TypeId;

use amp_syntax::{Fact, Reflector, Type, id_of};
use glam::*;

use super::floats::{FloatVector, simd_remainder};
use super::host::{IS_SCALAR, MAY_USE_SIMD};
use super::integers::{IntegerVector, SignedVector, UnsignedVector};
use super::lanes::{Lanes, lane_mut, lane_ref};
use super::masks::{Mask, Mask2, Mask3, Mask4};
use super::matrix::{Matrix, Matrix3};
use super::vector::{HasZ, Vector, Vector2, Vector3, Vector4};
use crate::data::Data;
use crate::library::operators::{Operand, Simple};
use crate::library::{Indexes, IndexesMut, float_remainder};
use crate::twin::{If, any, reflector};

macro_rules! stand_ins {
    ($($name:ident: $($field:ident)*;)*) => {$(
        #[library]
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct $name<T> {
            $(pub $field: T),*
        }
    )*};
}

stand_ins! {
    Xy: x y;
    Xyz: x y z;
    Xyzw: x y z w;
    Padded: x y z _w;
    TwoAxes: x_axis y_axis;
    ThreeAxes: x_axis y_axis z_axis;
    FourAxes: x_axis y_axis z_axis w_axis;
}

macro_rules! lanes {
    ($($ty:ident: $stand_in:ident of $count:literal $lane:ty;)*) => {$(
        stands_for!($stand_in<$lane> => $ty);

        impl Lanes for $ty {
            type Lane = $lane;
            const LANES: usize = $count;
        }

        lanewise!($ty: PartialEqMirror);
    )*};
}

/// Types all of whose operators go lane by lane, as do `Clone`, `Default`, `Sum` and `Product`. The function is for `%`.
macro_rules! operands {
    ($($ty:ident)*: $remainder:expr) => {$(
        impl Simple for $ty {}

        impl Operand for $ty {
            type Number = $ty;
            const LANEWISE: Option<fn(bool) -> Fact> =
                Some(|is_remainder| Fact::Lanewise(if is_remainder { $remainder } else { None }));
        }

        impl Operand for &$ty {
            type Number = $ty;
            const LANEWISE: Option<fn(bool) -> Fact> = $ty::LANEWISE;
        }
    )*};
}

macro_rules! vector {
    ($ty:ident: $($marker:ident)*, $stand_in:ident of $count:literal $lane:ty, $mask:ty, $two:ty, $three:ty, $four:ty) => {
        lanes!($ty: $stand_in of $count $lane;);

        $(impl $marker for $ty {})*

        impl Vector for $ty {
            type Mask = $mask;
            type Two = $two;
            type Three = $three;
            type Four = $four;
            type Array = [$lane; $count];
        }
    };
}

type Vec4Mask = If<MAY_USE_SIMD, BVec4A, BVec4>;
/// Outside a register, the fourth word of a `BVec3A` is not initialised.
type MaybePadded<T> = If<IS_SCALAR, Xyz<T>, Padded<T>>;

vector!(Vec2: Vector2, Xy of 2 f32, BVec2, Vec2, Vec3, Vec4);
vector!(Vec3: Vector3 HasZ, Xyz of 3 f32, BVec3, Vec2, Vec3, Vec4);
vector!(Vec3A: Vector3 HasZ, Padded of 3 f32, BVec3A, Vec2, Vec3A, Vec4);
vector!(Vec4: Vector4 HasZ, Xyzw of 4 f32, Vec4Mask, Vec2, Vec3, Vec4);
operands!(Vec2 Vec3: float_remainder::<f32>(false));
operands!(Vec3A Vec4: register_remainder());

macro_rules! float_indices {
    ($($ty:ident)*) => {$(
        #[library]
        impl Index<usize> for $ty {
            fn index(&self, index: usize) -> &f32 {
                lane_ref(self, index)
            }
        }

        #[library]
        impl IndexMut<usize> for $ty {
            fn index_mut(&mut self, index: usize) -> &mut f32 {
                lane_mut(self, index)
            }
        }
    )*};
}

float_indices!(Vec2 Vec3 Vec3A Vec4);

impl FloatVector for Vec2 {}
impl FloatVector for Vec3 {}

impl FloatVector for Vec3A {
    const HAS_REGISTER: bool = true;
}

impl FloatVector for Vec4 {
    const HAS_REGISTER: bool = true;
}

fn register_remainder() -> Option<Reflector> {
    if IS_SCALAR { float_remainder::<f32>(false) } else { Some(simd_remainder()) }
}

macro_rules! integers {
    ($kind:ident of $lane:ty: $two:ident $three:ident $four:ident, $($other:ident)*) => {
        vector!($two: Vector2, Xy of 2 $lane, BVec2, $two, $three, $four);
        vector!($three: Vector3 HasZ, Xyz of 3 $lane, BVec3, $two, $three, $four);
        vector!($four: Vector4 HasZ, Xyzw of 4 $lane, BVec4, $two, $three, $four);
        operands!($two $three $four: None);
        integers!($kind: $two $three $four, $($other)*);
    };
    ($kind:ident: $($ty:ident)*, $($other:ident)*) => {$(
        impl $kind for $ty {}

        impl IntegerVector for $ty {
            type Opposite = $other;
        }

        // Impls of `Index` itself would take seconds to build, and only generic code needs those.
        impl Indexes<usize> for $ty {
            fn shared() -> Reflector {
                reflector(|| Self::_amp_shared_lane(any(), any()))
            }
        }

        impl IndexesMut<usize> for $ty {
            fn unique() -> Reflector {
                reflector(|| Self::_amp_unique_lane(any(), any()))
            }
        }
    )*};
}

macro_rules! types {
    ($($signed:ty: $($with_sign:ident)*, $unsigned:ty: $($without:ident)*;)* + $($other:ident)*) => {
        $(integers!(SignedVector of $signed: $($with_sign)*, $($without)*);
        integers!(UnsignedVector of $unsigned: $($without)*, $($with_sign)*);)*

        /// The layout of one of these types, for `cast`.
        pub fn with_id(id: TypeId) -> Option<&'static Type> {
            let all = [
                $($((id_of::<$with_sign>(), $with_sign::TYPE), (id_of::<$without>(), $without::TYPE),)*)*
                $((id_of::<$other>(), $other::TYPE),)*
            ];
            all.into_iter().find(|it| it.0 == id).map(|it| it.1)
        }
    };
}

types! {
    i8: I8Vec2 I8Vec3 I8Vec4, u8: U8Vec2 U8Vec3 U8Vec4;
    i16: I16Vec2 I16Vec3 I16Vec4, u16: U16Vec2 U16Vec3 U16Vec4;
    i32: IVec2 IVec3 IVec4, u32: UVec2 UVec3 UVec4;
    i64: I64Vec2 I64Vec3 I64Vec4, u64: U64Vec2 U64Vec3 U64Vec4;
    isize: ISizeVec2 ISizeVec3 ISizeVec4, usize: USizeVec2 USizeVec3 USizeVec4;
    + Vec2 Vec3 Vec3A Vec4 BVec2 BVec3 BVec4 BVec3A BVec4A Quat Mat2 Mat3 Mat3A Mat4
}

macro_rules! masks {
    ($($ty:ident: $marker:ident, $stand_in:ident of $count:literal $lane:ty;)*) => {$(
        lanes!($ty: $stand_in of $count $lane;);
        operands!($ty: None);

        impl $marker for $ty {}

        impl Mask for $ty {
            type Array = [bool; $count];
        }
    )*};
}

masks! {
    BVec2: Mask2, Xy of 2 bool;
    BVec3: Mask3, Xyz of 3 bool;
    BVec4: Mask4, Xyzw of 4 bool;
    BVec3A: Mask3, MaybePadded of 3 u32;
    BVec4A: Mask4, Xyzw of 4 u32;
}

/// Types that have the identity as their default, and that can be added and scaled lane by lane.
macro_rules! transforms {
    ($($ty:ident: $stand_in:ident of $count:literal $lane:ty;)*) => {$(
        lanes!($ty: $stand_in of $count $lane;);
        lanewise!($ty: NegMirror);
        lanewise!(&$ty: NegMirror);
        lanewise_forms!($ty, $ty: AddMirror AddAssignMirror, SubMirror SubAssignMirror);
        lanewise_forms!($ty, f32: MulMirror MulAssignMirror, DivMirror DivAssignMirror);
        crate::library::cloned_by_copy!([] $ty);

        #[library]
        impl Default for $ty {
            fn default() -> $ty {
                $ty::IDENTITY
            }
        }
    )*};
}

macro_rules! matrices {
    ($($ty:ident: $stand_in:ident of $count:literal $column:ty;)*) => {$(
        transforms!($ty: $stand_in of $count $column;);
        lanewise_forms!(f32, $ty: MulMirror, DivMirror);

        impl Matrix for $ty {
            type Array = [f32; $count * $count];
            type Columns = [[f32; $count]; $count];
        }
    )*};
}

transforms!(Quat: Xyzw of 4 f32;);

matrices! {
    Mat2: TwoAxes of 2 Vec2;
    Mat3: ThreeAxes of 3 Vec3;
    Mat3A: ThreeAxes of 3 Vec3A;
    Mat4: FourAxes of 4 Vec4;
}

impl Matrix3 for Mat3 {}
impl Matrix3 for Mat3A {}
