//! Which of glam's builds the host runs. Each has its own order of operations for `Vec4`, `Mat4` and `Quat`.

use glam::{Quat, Vec4};

/// glam's feature `scalar-math` is hidden from `cfg`, but it lowers this alignment.
const MAY_USE_SIMD: bool = align_of::<Quat>() == 16;

pub const IS_SSE2: bool = MAY_USE_SIMD && cfg!(target_feature = "sse2");
pub const IS_NEON: bool = MAY_USE_SIMD && cfg!(target_arch = "aarch64");
pub const IS_SCALAR: bool = !IS_SSE2 && !IS_NEON;
const HAS_FMA: bool = IS_NEON || IS_SSE2 && cfg!(target_feature = "fma");

/// `a * b + c`, where glam fuses them if it can.
#[library]
pub fn multiply_add(a: f32, b: f32, c: f32) -> f32 {
    if HAS_FMA { a.mul_add(b, c) } else { a * b + c }
}

#[library]
pub fn in_pairs<F: Fn(f32, f32) -> f32>(lanes: Vec4, combine: F) -> f32 {
    combine(combine(lanes.x, lanes.y), combine(lanes.z, lanes.w))
}

#[library]
pub fn in_turn<F: Fn(f32, f32) -> f32>(lanes: Vec4, combine: F) -> f32 {
    combine(combine(combine(lanes.x, lanes.y), lanes.z), lanes.w)
}
