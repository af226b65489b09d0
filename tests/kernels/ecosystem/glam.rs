//! glam's vectors, matrices and quaternion.

use amp::prelude::*;
use glam::{EulerRot, Mat3, Mat4, Quat, Vec2, Vec3, Vec3A, Vec4, mat3, quat, vec2, vec3};

use super::approximate::samples;
use crate::harness::{assert_says, on_each, pairs};

/// Whether the current accelerator rounds `/` and `sqrt` as the host does, and also `mul_add` if `with_fma`.
fn rounds_exactly(with_fma: bool) -> amp::Result<bool> {
    #[restrict(cpu, amp)]
    fn operations([a, b, c]: [f32; 3], with_fma: bool) -> [f32; 3] {
        [a / b, c.abs().sqrt(), if with_fma { a.mul_add(b, c) } else { 0.0 }]
    }

    let (inputs, mut outputs) = (Array::from_slice(&samples(500))?, Array::zeros(500)?);
    parallel_for_each(500, amp!(|i| outputs[i] = operations(inputs[i], with_fma)))?;
    Ok(outputs.to_vec()?.into_iter().eq(samples(500).into_iter().map(|input| operations(input, with_fma))))
}

/// Whether glam's code for `Quat` is SIMD code, and whether that uses `mul_add`.
const IS_SIMD: bool = align_of::<Quat>() == 16 && cfg!(any(target_feature = "sse2", target_arch = "aarch64"));
const IS_FUSED: bool = IS_SIMD && cfg!(any(target_feature = "fma", target_arch = "aarch64"));

fn two<V, const N: usize>(make: impl Fn(&[f32; N]) -> V) -> Vec<(V, V)> {
    samples(50).windows(2).map(|pair| (make(&pair[0]), make(&pair[1]))).collect()
}

fn rotations() -> Vec<(Quat, Quat)> {
    two(|lanes| Quat::from_array(*lanes).normalize())
}

macro_rules! vectors {
    ($($module:ident: $ty:ident, $n:literal;)*) => {$(
        mod $module {
            use super::*;

            fn inputs() -> Vec<($ty, $ty)> {
                two(|lanes| $ty::from_array(*lanes))
            }

            fn edges() -> Vec<($ty, $ty)> {
                let lanes = [0.0, -0.0, -0.3, 2.5, -1.5, 1e9, f32::INFINITY, f32::NAN];
                let vectors: Vec<_> = (0..8).map(|k| $ty::from_array(std::array::from_fn(|j| lanes[(k + j) % 8]))).collect();
                pairs(&vectors, &vectors)
            }

            same!(arithmetic_is_exact((a, b): ($ty, $ty)) -> ([$ty; 7], [f32; 4]) {
                let (mut c, s) = (a, &b.x);
                c += b;
                c *= s;
                c -= &a;
                c *= b;
                (
                    [c, 2.0 * a - b * 0.3 + 1.0, s - -a, &a * &b + s, a.lerp(b, 0.3), a.midpoint(b), a.reflect(b)],
                    [a.dot(b), a.element_sum(), a.element_product(), a.distance_squared(b)],
                )
            } for inputs());

            same!(special_values_follow_glam((a, b): ($ty, $ty)) -> ([$ty; 8], [$ty; 5], [f32; 2], [bool; 4]) {
                (
                    [a.min(b), a.max(b), a.saturate(), a.abs(), a.signum(), a.copysign(b), -a, $ty::default()],
                    [a.floor(), a.ceil(), a.round(), a.trunc(), a.clone().map(|lane| lane + b.y)],
                    [a.min_element(), a.max_element()],
                    [a == b, a.is_finite(), a.is_nan(), a.abs_diff_eq(b, 3.0)],
                )
            } for edges());

            same!(masks_select((a, b): ($ty, $ty)) -> ([$ty; 2], [u32; 4], [usize; 2], [bool; 2]) {
                let mut mask = a.cmplt(b) | !a.is_finite_mask();
                mask ^= b.cmpge($ty::ONE) & a.cmpne(b);
                mask.set(1, mask.test(0));
                (
                    [$ty::select(mask, a, b), mask.into()],
                    [mask.bitmask(), a.is_nan_mask().bitmask(), a.cmpeq(b).bitmask(), (a.signum() * 0.0 - 1.0).cmple(b).bitmask()],
                    [a.min_position(), a.max_position()],
                    [mask.any(), mask.all() || mask == a.cmpgt(b)],
                )
            } for edges());

            near!(geometry((a, b): ($ty, $ty)) -> ([$ty; 7], [$ty; 3], [f32; 2], bool, Option<$ty>) {
                let (unit, normal) = (a.normalize(), b.normalize_or_zero());
                (
                    [a / b, 1.0 / b, unit, unit.refract(normal, 1.3), a.reject_from(b), a.clamp_length(2.0, 3.0), a.fract_gl()],
                    [a.recip(), a.abs().sqrt(), a.fract()],
                    [a.distance(b), a.length_recip()],
                    unit.is_normalized(),
                    (a * b.x.max(0.0)).try_normalize(),
                )
            } for inputs(), exact if || rounds_exactly(false));

            near!(elementary_functions((a, _): ($ty, $ty)) -> [$ty; 8] {
                [a.exp2(), a.abs().log2(), a.sin_cos().1.mul_add(a, a), a.exp(), a.abs().ln(), a.sin(), a.cos(), a.abs().powf(2.2)]
            } for inputs());

            near!(steps_and_ramps((a, b): ($ty, $ty)) -> [$ty; 11] {
                [
                    a.step(b), a.smoothstep(b - 1.0, b + 2.0), a.rem_euclid(b), a.move_towards(b, 3.0), a % b, 7.0 % b,
                    a.div_euclid(b), a.clamp_length_min(4.0), a.reject_from_normalized(b), a.lerp_monotonic(b, 0.3),
                    a.normalize_and_length().0,
                ]
            } for inputs(), exact if || rounds_exactly(false));

            same!(iterators_sum_them((a, b): ($ty, $ty)) -> [$ty; 2] {
                [[a, b, a].iter().sum(), (0..3).map(|k| a * k as f32 - b).sum()]
            } for inputs());

            same!(lanes_are_indexed(k: usize) -> ($ty, f32, [f32; $n]) {
                let mut v = $ty::from([2.0; $n]).with_y(5.0) + $ty::X;
                v[k] += 10.0;
                let mut raise = || v.x += 1.0;
                raise();
                (v, $ty::splat(v.y)[k], v.into())
            } for [0, 1, 2, 3, 4]);
        }
    )*};
}

vectors! {
    of_vec2: Vec2, 2;
    of_vec3: Vec3, 3;
    of_vec3a: Vec3A, 3;
    of_vec4: Vec4, 4;
}

same!(vectors_convert_and_cross((a, b): (Vec3, Vec3)) -> ([Vec3; 4], [Vec2; 2], Vec4, f32, (f32, f32, f32)) {
    let (Vec3 { x, y, .. }, flat) = (a, b.truncate());
    let turned = Vec2::new(x, y).rotate(flat);
    let vectors = [a.cross(b), a % b, Vec3::from((flat, x)), Vec3 { z: 1.0, ..Vec4::from((x, y, x, y)).truncate() }];
    (vectors, [turned, flat.perp()], a.extend(y), turned.perp_dot(flat), a.into())
} for two(|lanes| Vec3::from_array(*lanes)));

near!(angles_and_bases((a, b): (Vec3, Vec3)) -> ((Vec3, Vec3), [f32; 3]) {
    let angles = [a.angle_between(b), Vec3::X.angle_between(Vec3::Y * b), a.angle_between(Vec3::ZERO)];
    (a.normalize().any_orthonormal_pair(), angles)
} for two(|lanes| Vec3::from_array(*lanes)), exact if || rounds_exactly(false));

near!(angles_in_the_plane(a: Vec2) -> (Vec2, f32) {
    (Vec2::from_angle(a.x), a.to_angle())
} for samples(50).into_iter().map(Vec2::from_array).collect::<Vec<_>>());

same!(mat3_is_exact((a, b): (Mat3, Mat3)) -> ([Mat3; 5], Vec3, f32, [f32; 9], bool) {
    let mut c = Mat3::from_diagonal(a.row(1));
    c *= b;
    c += Mat3::default();
    let matrices = [c, a * b - 2.0 * -a, a.transpose(), a.mul_mat3(&b), Mat3::from_cols_array_2d(&b.to_cols_array_2d())];
    (matrices, &a * b.col(2), a.determinant(), a.to_cols_array(), a == b.transpose())
} for two(Mat3::from_cols_array));

same!(mat4_is_exact((a, b): (Mat4, Mat4)) -> ([Mat4; 4], Vec4, [Vec3; 2], f32) {
    let (v, moved) = (b.x_axis.truncate(), Mat4::from_translation(a.w_axis.truncate()));
    (
        [a * b, a.transpose() * 0.3 + Mat4::IDENTITY, moved * Mat4::from_scale(v), Mat4::from_cols_array(&a.to_cols_array())],
        a.mul_vec4(b.row(3)),
        [a.transform_point3(v), a.transform_vector3(v)],
        a.determinant(),
    )
} for two(Mat4::from_cols_array));

same!(a_missing_column_is_a_fault(k: usize) -> (Vec3, Vec4) {
    (Mat3::IDENTITY.col(k / 2), Mat4::IDENTITY.row(k % 5))
} for [0, 3, 4, 6]);

near!(matrices_invert((a, b): (Mat4, Mat4)) -> (Mat4, Mat3, Vec3) {
    (a.inverse(), Mat3::from_mat4(a).inverse(), a.project_point3(b.x_axis.truncate()))
} for two(Mat4::from_cols_array), exact if || rounds_exactly(false));

same!(quaternions_are_exact((p, q): (Quat, Quat)) -> ([Quat; 4], f32, Mat4) {
    let mut r = p.conjugate();
    r *= q;
    let v = q.xyz();
    ([r, p * q, p * 0.3 + -q, Quat::default()], p.dot(q), Mat4::from_scale_rotation_translation(v, p, v))
} for two(|lanes| Quat::from_array(*lanes)));

near!(quaternions_turn_vectors((p, q): (Quat, Quat)) -> (Vec3, [Quat; 3]) {
    // These two have a product of -0.
    let (from, to) = (Quat::from_xyzw(1.0, 0.0, 0.0, 0.0), Quat::from_xyzw(-0.0, -1.0, -0.0, -0.0));
    (p * q.xyz(), [(p * 3.0).normalize(), p.lerp(q, 0.3), from.lerp(to, p.x)])
} for rotations(), exact if || rounds_exactly(IS_FUSED));

near!(slerp_has_glams_polynomials((p, q): (Quat, Quat)) -> [Quat; 6] {
    [p.slerp(q, 0.3), p.slerp(q, 0.0), p.slerp(q, 1.0), p.slerp(q, -2.5), p.slerp(q, 7.0), p.slerp(-p, 0.5).inverse()]
} for rotations(), exact if || Ok(IS_SIMD && rounds_exactly(IS_FUSED)?));

near!(rotations_agree((p, q): (Quat, Quat)) -> ([Quat; 2], [Mat4; 2]) {
    let (axis, angle) = (p.xyz().normalize(), q.w * 3.0);
    let turns = Quat::from_rotation_x(angle) * Quat::from_rotation_y(p.x) * Quat::from_rotation_z(p.y);
    let matrices = Mat4::from_rotation_x(angle) * Mat4::from_rotation_y(p.x) * Mat4::from_rotation_z(p.y);
    (
        [turns, Quat::from_scaled_axis(q.xyz())],
        [Mat4::from_axis_angle(axis, angle), matrices * Mat4::from_rotation_translation(p, axis)],
    )
} for rotations());

/// Every order of Euler angles, each with several sets of them.
fn euler_angles() -> Vec<(EulerRot, [f32; 3])> {
    use EulerRot::*;
    let intrinsic = [ZYX, ZXY, YXZ, YZX, XYZ, XZY, ZYZ, ZXZ, YXY, YZY, XYX, XZX];
    let extrinsic = [ZYXEx, ZXYEx, YXZEx, YZXEx, XYZEx, XZYEx, ZYZEx, ZXZEx, YXYEx, YZYEx, XYXEx, XZXEx];
    let angles = [vec![[0.0, -0.0, 0.0]; 24], samples(240)].concat();
    [intrinsic, extrinsic].concat().into_iter().cycle().zip(angles).collect()
}

near!(euler_angles_turn_in_every_order((order, [a, b, c]): (EulerRot, [f32; 3])) -> (Mat4, Quat) {
    (Mat4::from_euler(order, a, b, c), Quat::from_euler(order, a, b, c))
} for euler_angles(), exact if || Ok(amp::accelerator()?.info().is_cpu));

near!(arcs_join_directions((p, q): (Quat, Quat)) -> [Quat; 2] {
    let start = p.xyz().normalize();
    [Quat::from_rotation_arc(Vec3::Y, Vec3::Y * q.x.signum()), Quat::from_rotation_arc_colinear(start, q.xyz().normalize())]
} for rotations(), exact if || Ok(amp::accelerator()?.info().is_cpu));

same!(functions_construct(x: f32) -> (Vec2, Vec4, Quat, Mat3) {
    (vec2(x, 1.0), glam::vec4(1.0, x, 3.0, 4.0), quat(x, 0.0, 0.0, 1.0), mat3(vec3(1.0, 2.0, x), Vec3::Z, Vec3::Y))
} for [0.5]);

#[test]
fn a_function_of_the_same_name_is_not_taken_for_glams() {
    #[restrict(cpu, amp)]
    fn vec2(x: f32) -> f32 {
        x + 1.0
    }

    fn quat(_: f32, _: f32, _: f32, _: f32) -> Quat {
        Quat::NAN
    }

    on_each(|| {
        let vec4 = amp!(|x: f32| x * 2.0);
        assert_eq!(amp::eval(amp!(|| vec3(vec2(1.0), vec4(2.0), 0.0)))?, Vec3::new(2.0, 4.0, 0.0));
        assert_says(amp::eval(amp!(|| quat(0.0, 0.0, 0.0, 1.0))), &["AMP0002", "quat"]);
        Ok(())
    });
}

#[test]
fn three_floats_layout() {
    #[restrict(amp)]
    #[derive(Clone, Copy)]
    #[repr(C)]
    struct Body {
        id: u32,
        at: Vec3,
        mass: f32,
    }

    let body = |id, at, mass| Body { id, at: Vec3::from_array(at), mass };
    let x = [body(1, [2.0, 3.0, 4.0], 5.0), body(6, [7.0, 8.0, 9.0], 10.0)];
    on_each(|| {
        assert_eq!(amp::eval(amp!(|| (x[1].id, x[0].at[2] + x[1].at[0], x[1].mass)))?, (6, 11.0, 10.0));
        let x = Array::from_slice(&x)?;
        assert_eq!(amp::eval(amp!(|| (x[1].id, x[0].at[2] + x[1].at[0], x[1].mass)))?, (6, 11.0, 10.0));
        Ok(())
    });
}

#[test]
fn simd_types_are_captures_fields_and_elements() {
    #[restrict(amp)]
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    struct Pose {
        id: u8,
        colour: Vec4,
        turn: Quat,
    }

    let (tint, view) = (Vec4::new(1.0, 2.0, 3.0, 4.0), Mat4::from_scale(Vec3::splat(2.0)));
    on_each(|| {
        let mut poses = Array::filled(2, Pose { id: 7, colour: Vec4::ONE, turn: Quat::IDENTITY })?;
        parallel_for_each(
            2,
            amp!(|i| {
                poses[i].colour += if i == 0 { view * tint } else { Pose::default().colour };
                poses[i].colour[i] = tint.w;
                poses[i].turn.y = view.y_axis.y;
            }),
        )?;
        let pose = |colour| Pose { id: 7, colour: Vec4::from_array(colour), turn: Quat::from_xyzw(0.0, 2.0, 0.0, 1.0) };
        assert_eq!(poses.to_vec()?, [pose([4.0, 5.0, 7.0, 5.0]), pose([1.0, 4.0, 1.0, 1.0])]);
        Ok(())
    });
}
