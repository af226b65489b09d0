//! Companions for glam's free functions. The macros offer one to a call of that name that finds no other.

use std::any::TypeId;

use crate::twin::id_of_value;

macro_rules! constructors {
    ($($name:ident($($parameter:ident)*: $part:ty) -> $ty:ident::$function:ident;)*) => {
        $(#[restrict(cpu, amp)]
        pub fn $name($($parameter: $part),*) -> glam::$ty {
            glam::$ty::$function($($parameter),*)
        })*

        /// Whether `ours` is one of these functions, and `named` is glam's own form of it.
        pub fn stands_for(ours: TypeId, named: TypeId) -> bool {
            [$((id_of_value(&$name), id_of_value(&glam::$name))),*].contains(&(ours, named))
        }
    };
}

macro_rules! vectors {
    ($($lane:ty: $two:ident $of_two:ident, $three:ident $of_three:ident, $four:ident $of_four:ident;)*) => {
        constructors! {
            $($two(x y: $lane) -> $of_two::new;
            $three(x y z: $lane) -> $of_three::new;
            $four(x y z w: $lane) -> $of_four::new;)*
            vec3a(x y z: f32) -> Vec3A::new;
            bvec3a(x y z: bool) -> BVec3A::new;
            bvec4a(x y z w: bool) -> BVec4A::new;
            quat(x y z w: f32) -> Quat::from_xyzw;
            mat2(x y: glam::Vec2) -> Mat2::from_cols;
            mat3(x y z: glam::Vec3) -> Mat3::from_cols;
            mat3a(x y z: glam::Vec3A) -> Mat3A::from_cols;
            mat4(x y z w: glam::Vec4) -> Mat4::from_cols;
        }
    };
}

vectors! {
    f32: vec2 Vec2, vec3 Vec3, vec4 Vec4;
    bool: bvec2 BVec2, bvec3 BVec3, bvec4 BVec4;
    i8: i8vec2 I8Vec2, i8vec3 I8Vec3, i8vec4 I8Vec4;
    u8: u8vec2 U8Vec2, u8vec3 U8Vec3, u8vec4 U8Vec4;
    i16: i16vec2 I16Vec2, i16vec3 I16Vec3, i16vec4 I16Vec4;
    u16: u16vec2 U16Vec2, u16vec3 U16Vec3, u16vec4 U16Vec4;
    i32: ivec2 IVec2, ivec3 IVec3, ivec4 IVec4;
    u32: uvec2 UVec2, uvec3 UVec3, uvec4 UVec4;
    i64: i64vec2 I64Vec2, i64vec3 I64Vec3, i64vec4 I64Vec4;
    u64: u64vec2 U64Vec2, u64vec3 U64Vec3, u64vec4 U64Vec4;
    isize: isizevec2 ISizeVec2, isizevec3 ISizeVec3, isizevec4 ISizeVec4;
    usize: usizevec2 USizeVec2, usizevec3 USizeVec3, usizevec4 USizeVec4;
}
