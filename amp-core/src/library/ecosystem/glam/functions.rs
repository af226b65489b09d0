//! Companions for glam's free functions. The macros offer one to a call of that name that finds no other.

use std::any::TypeId;

use glam::{Mat3, Mat4, Quat, Vec2, Vec3, Vec4};

use crate::twin::id_of_value;

macro_rules! constructors {
    ($($name:ident($($parameter:ident)*: $part:ty) -> $ty:ident::$function:ident;)*) => {
        $(#[restrict(cpu, amp)]
        pub fn $name($($parameter: $part),*) -> $ty {
            $ty::$function($($parameter),*)
        })*

        /// Whether `ours` is one of these functions, and `named` is glam's own form of it.
        pub fn stands_for(ours: TypeId, named: TypeId) -> bool {
            [$((id_of_value(&$name), id_of_value(&glam::$name))),*].contains(&(ours, named))
        }
    };
}

constructors! {
    vec2(x y: f32) -> Vec2::new;
    vec3(x y z: f32) -> Vec3::new;
    vec4(x y z w: f32) -> Vec4::new;
    quat(x y z w: f32) -> Quat::from_xyzw;
    mat3(x y z: Vec3) -> Mat3::from_cols;
    mat4(x y z w: Vec4) -> Mat4::from_cols;
}
