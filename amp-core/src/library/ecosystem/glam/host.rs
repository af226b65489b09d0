//! Which of glam's builds the host runs. Each has its own order of operations for the types that fill SIMD registers.

use glam::Vec4;

/// glam's feature `scalar-math` is hidden from `cfg`, but it gives a `Vec4` a mask of four `bool`s.
pub const MAY_USE_SIMD: bool = size_of_result(Vec4::is_nan_mask) == 16;

const fn size_of_result<R>(_: fn(Vec4) -> R) -> usize {
    size_of::<R>()
}

pub const IS_SSE2: bool = MAY_USE_SIMD && cfg!(target_feature = "sse2");
pub const IS_NEON: bool = MAY_USE_SIMD && cfg!(target_arch = "aarch64");
pub const IS_SCALAR: bool = !IS_SSE2 && !IS_NEON;
const HAS_FMA: bool = IS_NEON || IS_SSE2 && cfg!(target_feature = "fma");

/// `a * b + c`, where glam fuses them if it can.
#[library]
pub fn multiply_add(a: f32, b: f32, c: f32) -> f32 {
    if HAS_FMA { a.mul_add(b, c) } else { a * b + c }
}
