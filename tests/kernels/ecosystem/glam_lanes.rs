//! glam's swizzles, its vectors of integers, and its smaller matrices.

use amp::prelude::*;
use glam::*;

use super::approximate::samples;
use crate::harness::{on_each, pairs};

same!(swizzles_pick_and_place(v: Vec4) -> ([Vec2; 3], [Vec3; 4], [Vec4; 4], [Vec3A; 2], IVec3, U8Vec4) {
    let (flat, aligned) = (&v.wx(), Vec3A::from_vec4(v));
    (
        [flat.yx(), v.zyx().xz(), aligned.zy()],
        [flat.xyx(), v.yww(), v.xyz().with_zx(*flat), v.wzy()],
        [flat.yyxy(), aligned.zxyz(), v.with_wyx(v.xzz()), v.wzyx().with_yw(*flat)],
        [aligned.yzx(), aligned.with_yz(*flat)],
        (v * 9.0).as_ivec4().wyz(),
        v.abs().as_u8vec4().xy().yxxy(),
    )
} for samples(5).into_iter().map(Vec4::from_array).collect::<Vec<_>>());

const SIGNED: [IVec3; 5] = [
    IVec3::new(3, -7, 2),
    IVec3::new(-2, 5, 31),
    IVec3::new(1, 0, -1),
    IVec3::NEG_ONE,
    IVec3::new(i32::MIN, 1, i32::MAX),
];

same!(integer_operators_fault_as_in_rust((op, (a, b)): (u32, (IVec3, IVec3))) -> IVec3 {
    let mut c = a;
    match op {
        0 => c += b * 2,
        1 => c = 5 - &a / b,
        2 => c %= &b,
        3 => c = -a << b,
        4 => c >>= b.y as u8,
        5 => c = !a & b | a ^ 6,
        6 => c = a.cross(b),
        7 => c = IVec3::splat(a.dot(b)),
        8 => c = a.div_euclid(b).abs() * a.rem_euclid(b).signum(),
        _ => c[b.z as u8 as usize] = [a, b].iter().sum::<IVec3>().element_product(),
    }
    c
} for pairs(&Vec::from_iter(0..10), &pairs(&SIGNED, &SIGNED)));

same!(integer_methods((a, b): (IVec3, IVec3)) -> ([IVec3; 6], [Option<IVec3>; 3], [UVec3; 3], [Option<u32>; 3], BVec3) {
    let (p, q) = (a.as_uvec3(), b.as_uvec3());
    (
        [a.wrapping_mul(b), a.saturating_sub(b), a.clamp(b.min(a), IVec3::MAX), a.saturating_add_unsigned(q),
            IVec3::select(a.cmpgt(b), a, IVec3::default()), a.cmple(b).into()],
        [a.checked_add(b), a.checked_div(b), a.checked_sub_unsigned(q)],
        [p.saturating_sub(q), p.wrapping_add_signed(b), p >> 3u32 ^ q.max(p)],
        [a.checked_manhattan_distance(b), Some(a.chebyshev_distance(b)), Some(a.is_negative_bitmask())],
        BVec3::new(a == b, a != b.with_z(2), a.max_element() > 3) & !BVec3::from_array([false, false, a.x > 2]),
    )
} for pairs(&SIGNED, &SIGNED));

same!(every_width_converts(x: f32) -> ((I8Vec2, U16Vec3, I16Vec4, I64Vec2), (U64Vec4, USizeVec2, ISizeVec3), (u8, u8), [Vec4; 3], [u32; 2]) {
    let (v, bytes) = (vec2(x, -x), u8vec2(x as u8, 7));
    let mut all = [0; 3];
    UVec2::from(bytes).write_to_slice(&mut all[1..]);
    (
        (v.as_i8vec2(), v.extend(9.5).as_u16vec3(), I16Vec4::from((bytes.into(), I16Vec2::NEG_Y)), I64Vec2::from(bytes).perp()),
        (u64vec4(1, 2, 3, u64::MAX) / u64::from(bytes.x | 1), usizevec2(1, 2) * bytes.as_usizevec2(), ISizeVec3::from([1, -2, 3])),
        bytes.into(),
        [(v, 1.0, 2.0).into(), (x, vec3a(1.0, 2.0, x)).into(), ivec4(1, 2, 3, x as i32).as_vec4()],
        UVec2::from_slice(&all).to_array(),
    )
} for [0.0, 1.9, 200.5, 1e10, f32::NAN]);

same!(small_matrices_are_exact([a, b, c, d, e, f]: [f32; 6]) -> ([Mat2; 4], [Vec2; 4], [Mat3A; 2], Affine2, [f32; 2], [f32; 4], bool) {
    let (mut m, v) = (mat2(vec2(a, b), vec2(c, d)), vec2(e, f));
    m *= Mat2::from_cols_array(&[f, e, d, a]);
    m.col_mut(1).x += m.x_axis.y;
    let affine = Affine2::from_mat2_translation(m, v) * Affine2::from_scale(v);
    let big = Mat3A::from(Mat3::from(affine)) * mat3a(vec3a(a, c, e), Vec3A::ONE, vec3a(f, d, b));
    (
        [m, 2.0 * m.transpose() - Mat2::default(), -m.abs() * m, Mat2::from_mat3a(big)],
        [m * v, m.row(1) + m.diagonal(), affine.transform_point2(v), big.transform_point2(v)],
        [big, Mat3A::from_translation(big.mul_vec3(v.xyx()).xz()) + Mat3A::from_scale(v)],
        affine,
        [m.determinant(), big.determinant()],
        m.to_rows_array(),
        m == m.transpose().transpose() && affine != Affine2::default(),
    )
} for samples(20));

near!(turns_and_inverses([a, b, c, d]: [f32; 4]) -> ([Mat2; 2], Mat3A, Affine2, [Vec2; 2], [Vec3A; 5], [f32; 2]) {
    let (u, v, p) = (vec2(a, b), vec2(c, d), vec3a(a, b, c));
    let turn = Quat::from_rotation_y(d);
    (
        [Mat2::from_angle(a), mat2(u, v).inverse()],
        (Mat3A::from_quat(turn) * Mat3A::from_scale_angle_translation(u.abs() + 1.0, c, v)).inverse(),
        Affine2::from_scale_angle_translation(u.abs() + 1.0, c, v).inverse(),
        [u.rotate_angle(c), u.rotate_towards(v, 0.5)],
        [p.rotate_x(d).rotate_y(a).rotate_z(b), p.rotate_axis(Vec3A::Z, d), turn * p, p.any_orthogonal_vector(),
            Mat4::from_rotation_x(a).transform_point3a(p)],
        [u.angle_to(v), p.angle_to(Vec3A::X, Vec3A::Y)],
    )
} for samples(20));

#[test]
fn small_vectors_and_masks_are_elements_and_captures() {
    let (step, chosen) = (U8Vec3::new(1, 2, 3), Vec3A::X.cmpgt(Vec3A::ZERO));
    on_each(|| {
        let mut pixels = Array::filled(5, U8Vec3::ONE)?;
        let mut masks = Array::filled(5, (BVec3A::FALSE, BVec2::FALSE))?;
        parallel_for_each(
            5,
            amp!(|i| (pixels[i], masks[i]) = (pixels[i] + step * i as u8, (!chosen, bvec2(true, i == 2)))),
        )?;
        assert_eq!(pixels.to_vec()?, [0, 1, 2, 3, 4].map(|k| step * k + 1));
        assert_eq!(masks.get(2)?, (!chosen, BVec2::TRUE));
        Ok(())
    });
}
