//! Companions for glam's free functions. The macros offer one to a call of that name that finds no other.

use glam::{Mat3, Mat4, Quat, Vec2, Vec3, Vec4};

use crate::restrict;

/// Whether a companion is one of these, and the function that a call names is the one in glam.
pub fn stands_for(companion: &str, function: &str) -> bool {
    companion
        .strip_prefix(module_path!())
        .is_some_and(|name| function.starts_with("glam::") && function.ends_with(name))
}

macro_rules! constructors {
    ($($name:ident($($parameter:ident)*: $part:ty) -> $ty:ident::$function:ident;)*) => {$(
        #[restrict(cpu, amp)]
        pub fn $name($($parameter: $part),*) -> $ty {
            $ty::$function($($parameter),*)
        }
    )*};
}

constructors! {
    vec2(x y: f32) -> Vec2::new;
    vec3(x y z: f32) -> Vec3::new;
    vec4(x y z w: f32) -> Vec4::new;
    quat(x y z w: f32) -> Quat::from_xyzw;
    mat3(x y z: Vec3) -> Mat3::from_cols;
    mat4(x y z w: Vec4) -> Mat4::from_cols;
}
