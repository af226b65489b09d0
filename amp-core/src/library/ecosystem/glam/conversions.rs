//! Casts between vectors, and `From`.

// `#[library]` adds a mirror to a bound by its name, so this alias means std's trait alone.
use std::convert::From as StdFrom;

use glam::*;

use super::lanes::{Lanes, generate, lane};
use super::masks::is_set;
use super::vector::{Vector, Vector2, Vector3, Vector4};
use crate::data::Data;
use crate::library::FromMirror;
use crate::library::intrinsics::{cast, same};

/// Conversions from one type, which cast each lane.
macro_rules! lossless {
    ($from:ident: $($to:ident)*) => {$(
        #[diagnostic::do_not_recommend]
        impl FromMirror<$from> for $to {}
    )*};
    ($($two:ident $three:ident $four:ident: $($to_two:ident $to_three:ident $to_four:ident),*;)*) => {$(
        lossless!($two: $($to_two)*);
        lossless!($three: $($to_three)*);
        lossless!($four: $($to_four)*);
    )*};
}

macro_rules! casts {
    ($($group:ident $bound:ident $mask:ident: $($name:ident $ty:ident)*;)*) => {$(
        #[library($group)]
        impl<V: $bound> V {
            $(#[intrinsic(cast_to($ty::TYPE))]
            fn $name(self) -> $ty {})*
        }

        lossless!($mask: $($ty)*);
    )*};
}

casts! {
    CastsOfTwo Vector2 BVec2:
        as_vec2 Vec2 as_i8vec2 I8Vec2 as_u8vec2 U8Vec2 as_i16vec2 I16Vec2 as_u16vec2 U16Vec2 as_ivec2 IVec2
        as_uvec2 UVec2 as_i64vec2 I64Vec2 as_u64vec2 U64Vec2 as_isizevec2 ISizeVec2 as_usizevec2 USizeVec2;
    CastsOfThree Vector3 BVec3:
        as_vec3 Vec3 as_i8vec3 I8Vec3 as_u8vec3 U8Vec3 as_i16vec3 I16Vec3 as_u16vec3 U16Vec3 as_ivec3 IVec3
        as_uvec3 UVec3 as_i64vec3 I64Vec3 as_u64vec3 U64Vec3 as_isizevec3 ISizeVec3 as_usizevec3 USizeVec3
        as_vec3a Vec3A;
    CastsOfFour Vector4 BVec4:
        as_vec4 Vec4 as_i8vec4 I8Vec4 as_u8vec4 U8Vec4 as_i16vec4 I16Vec4 as_u16vec4 U16Vec4 as_ivec4 IVec4
        as_uvec4 UVec4 as_i64vec4 I64Vec4 as_u64vec4 U64Vec4 as_isizevec4 ISizeVec4 as_usizevec4 USizeVec4;
}

lossless! {
    I8Vec2 I8Vec3 I8Vec4: I16Vec2 I16Vec3 I16Vec4, IVec2 IVec3 IVec4, I64Vec2 I64Vec3 I64Vec4, ISizeVec2 ISizeVec3 ISizeVec4;
    I16Vec2 I16Vec3 I16Vec4: IVec2 IVec3 IVec4, I64Vec2 I64Vec3 I64Vec4, ISizeVec2 ISizeVec3 ISizeVec4;
    IVec2 IVec3 IVec4: I64Vec2 I64Vec3 I64Vec4;
    U8Vec2 U8Vec3 U8Vec4: I16Vec2 I16Vec3 I16Vec4, IVec2 IVec3 IVec4, I64Vec2 I64Vec3 I64Vec4, ISizeVec2 ISizeVec3 ISizeVec4,
        U16Vec2 U16Vec3 U16Vec4, UVec2 UVec3 UVec4, U64Vec2 U64Vec3 U64Vec4, USizeVec2 USizeVec3 USizeVec4;
    U16Vec2 U16Vec3 U16Vec4: IVec2 IVec3 IVec4, I64Vec2 I64Vec3 I64Vec4,
        UVec2 UVec3 UVec4, U64Vec2 U64Vec3 U64Vec4, USizeVec2 USizeVec3 USizeVec4;
    UVec2 UVec3 UVec4: I64Vec2 I64Vec3 I64Vec4, U64Vec2 U64Vec3 U64Vec4;
}

lossless!(Vec3: Vec3A);
lossless!(Vec3A: Vec3);
lossless!(Mat3: Mat3A);
lossless!(Mat3A: Mat3);

macro_rules! from_registers {
    ($($mask:ident)*) => {$(
        #[library]
        impl<V: Vector + StdFrom<$mask>> From<$mask> for V {
            fn from(mask: $mask) -> V {
                generate(|k| cast(is_set(lane(mask, k))))
            }
        }
    )*};
}

from_registers!(BVec3A BVec4A);

#[library]
impl<V: Vector<Lane = T> + StdFrom<[T; N]>, T: Copy, const N: usize> From<[T; N]> for V {
    fn from(lanes: [T; N]) -> V {
        generate(|k| lanes[k])
    }
}

#[library]
impl<V: Vector, T, const N: usize> From<V> for [T; N]
where
    Self: StdFrom<V>,
{
    fn from(vector: V) -> [T; N] {
        same(vector.to_array())
    }
}

/// A tuple may hold shorter vectors too, as in `(Vec2, f32)`.
macro_rules! tuples {
    ($(($($position:tt $part:ident [$($earlier:ident)*])*))*) => {$(
        #[library]
        impl<V: Vector + StdFrom<($($part,)*)>, $($part: Lanes),*> From<($($part,)*)> for V {
            fn from(parts: ($($part,)*)) -> V {
                generate(|k| match k {
                    $(_ if k < $($earlier::LANES +)* $part::LANES => same(lane(parts.$position, k $(- $earlier::LANES)*)),)*
                    _ => cast(0u8),
                })
            }
        }

        #[library]
        impl<V: Vector, $($part),*> From<V> for ($($part,)*)
        where
            Self: StdFrom<V>,
        {
            fn from(vector: V) -> ($($part,)*) {
                ($(same(lane(vector, $position)),)*)
            }
        }
    )*};
}

tuples!((0 A [] 1 B [A]) (0 A [] 1 B [A] 2 C [A B]) (0 A [] 1 B [A] 2 C [A B] 3 D [A B C]));
