//! Matrices as transforms: making, applying and inverting them.

use glam::{EulerRot, Mat2, Mat3, Mat3A, Mat4, Quat, Vec2, Vec3, Vec3A, Vec4};

use super::euler;
use super::host::IS_SSE2;
use super::lanes::{in_turn, lane};
use super::matrix::Matrix3;
use crate::library::intrinsics::cast;

#[library(Mat2Methods)]
impl Mat2 {
    fn from_cols(x_axis: Vec2, y_axis: Vec2) -> Mat2 {
        cast((x_axis, y_axis))
    }

    fn from_angle(angle: f32) -> Mat2 {
        let turned = Vec2::from_angle(angle);
        Mat2::from_cols(turned, turned.perp())
    }

    fn from_scale_angle(scale: Vec2, angle: f32) -> Mat2 {
        Mat2::from_angle(angle).mul_diagonal_scale(scale)
    }

    fn from_mat3(matrix: Mat3) -> Mat2 {
        cast(matrix)
    }

    fn from_mat3a(matrix: Mat3A) -> Mat2 {
        cast(matrix)
    }

    fn mul_vec2(&self, vector: Vec2) -> Vec2 {
        *self * vector
    }

    fn mul_mat2(&self, other: &Mat2) -> Mat2 {
        *self * *other
    }

    fn determinant(&self) -> f32 {
        self.x_axis.perp_dot(self.y_axis)
    }

    fn inverse(&self) -> Mat2 {
        let (x, y) = (self.x_axis, self.y_axis);
        Mat2::from_cols(Vec2::new(y.y, -x.y), Vec2::new(-y.x, x.x)) * (1.0 / self.determinant())
    }
}

/// The matrix that applies a linear map of the plane, and then a translation.
#[library]
pub fn homogeneous(linear: Mat2, translation: Vec2) -> Mat3 {
    Mat3 { x_axis: linear.x_axis.extend(0.0), y_axis: linear.y_axis.extend(0.0), z_axis: translation.extend(1.0) }
}

#[library(Mat3Constructors)]
impl<M: Matrix3> M {
    fn from_cols(x_axis: M::Lane, y_axis: M::Lane, z_axis: M::Lane) -> M {
        cast((x_axis, y_axis, z_axis))
    }

    fn from_mat4(matrix: Mat4) -> M {
        cast(matrix)
    }

    fn from_quat(rotation: Quat) -> M {
        let twice = rotation.xyz() + rotation.xyz();
        let (x, y, z, w) = (twice * rotation.x, twice * rotation.y, twice * rotation.z, twice * rotation.w);
        cast(Mat3 {
            x_axis: Vec3::new(1.0 - (y.y + z.z), x.y + w.z, x.z - w.y),
            y_axis: Vec3::new(x.y - w.z, 1.0 - (x.x + z.z), y.z + w.x),
            z_axis: Vec3::new(x.z + w.y, y.z - w.x, 1.0 - (x.x + y.y)),
        })
    }

    fn from_axis_angle(axis: Vec3, angle: f32) -> M {
        let (sin, cos) = angle.sin_cos();
        let outer = |lane: f32| axis * lane * (1.0 - cos);
        let turn = axis * sin;
        cast(Mat3 {
            x_axis: outer(axis.x) + Vec3::new(cos, turn.z, -turn.y),
            y_axis: outer(axis.y) + Vec3::new(-turn.z, cos, turn.x),
            z_axis: outer(axis.z) + Vec3::new(turn.y, -turn.x, cos),
        })
    }

    fn from_rotation_x(angle: f32) -> M {
        let (sin, cos) = angle.sin_cos();
        cast((Vec3::X, Vec3::new(0.0, cos, sin), Vec3::new(0.0, -sin, cos)))
    }

    fn from_rotation_y(angle: f32) -> M {
        let (sin, cos) = angle.sin_cos();
        cast((Vec3::new(cos, 0.0, -sin), Vec3::Y, Vec3::new(sin, 0.0, cos)))
    }

    fn from_rotation_z(angle: f32) -> M {
        let (sin, cos) = angle.sin_cos();
        cast((Vec3::new(cos, sin, 0.0), Vec3::new(-sin, cos, 0.0), Vec3::Z))
    }

    fn from_euler(order: EulerRot, a: f32, b: f32, c: f32) -> M {
        cast(euler::matrix(order, a, b, c))
    }

    fn from_angle(angle: f32) -> M {
        M::from_rotation_z(angle)
    }

    fn from_mat2(matrix: Mat2) -> M {
        cast(homogeneous(matrix, Vec2::ZERO))
    }

    fn from_scale(scale: Vec2) -> M {
        M::from_mat2(Mat2::from_diagonal(scale))
    }

    fn from_translation(translation: Vec2) -> M {
        cast(homogeneous(Mat2::IDENTITY, translation))
    }

    fn from_scale_angle_translation(scale: Vec2, angle: f32, translation: Vec2) -> M {
        cast(homogeneous(Mat2::from_scale_angle(scale, angle), translation))
    }
}

#[library(Mat3Methods)]
impl<M: Matrix3> M {
    fn transform_vector2(&self, vector: Vec2) -> Vec2 {
        cast::<_, Mat2>(*self) * vector
    }

    fn transform_point2(&self, point: Vec2) -> Vec2 {
        self.transform_vector2(point) + cast::<_, Vec2>(lane(*self, 2))
    }

    fn mul_vec3(&self, vector: Vec3) -> Vec3 {
        cast::<_, Mat3>(*self) * vector
    }

    fn mul_vec3a(&self, vector: Vec3A) -> Vec3A {
        cast(self.mul_vec3(cast(vector)))
    }

    fn mul_mat3(&self, other: &M) -> M {
        cast(cast::<_, Mat3>(*self) * cast::<_, Mat3>(*other))
    }

    fn determinant(&self) -> f32 {
        lane(*self, 0).dot(lane(*self, 1).cross(lane(*self, 2)))
    }

    fn inverse(&self) -> M {
        let (x, y, z) = (lane(*self, 0), lane(*self, 1), lane(*self, 2));
        let cofactors: Mat3 = cast((y.cross(z), z.cross(x), x.cross(y)));
        cast(cofactors.transpose() * (1.0 / self.determinant()))
    }
}

/// The transposed matrix of cofactors.
#[library]
fn adjugate(matrix: &Mat4) -> Mat4 {
    // Lane `k` leaves out column `k`, and these are the three columns that remain.
    let first = |row: Vec4| Vec4::new(row.y, row.x, row.x, row.x);
    let second = |row: Vec4| Vec4::new(row.z, row.z, row.y, row.y);
    let third = |row: Vec4| Vec4::new(row.w, row.w, row.w, row.z);
    let pair = |a: Vec4, b: Vec4| second(a) * third(b) - third(a) * second(b);
    let minors = |a: Vec4, b: Vec4, c: Vec4| first(a) * pair(b, c) - first(b) * pair(a, c) + first(c) * pair(a, b);
    let Mat4 { x_axis: a, y_axis: b, z_axis: c, w_axis: d } = matrix.transpose();
    let signs = Vec4::new(1.0, -1.0, 1.0, -1.0);
    Mat4::from_cols(
        minors(b, c, d) * signs,
        minors(a, c, d) * -signs,
        minors(a, b, d) * signs,
        minors(a, b, c) * -signs,
    )
}

#[library(Mat4Methods)]
impl Mat4 {
    fn from_cols(x_axis: Vec4, y_axis: Vec4, z_axis: Vec4, w_axis: Vec4) -> Mat4 {
        Mat4 { x_axis, y_axis, z_axis, w_axis }
    }

    fn mul_vec4(&self, vector: Vec4) -> Vec4 {
        *self * vector
    }

    fn mul_mat4(&self, other: &Mat4) -> Mat4 {
        *self * *other
    }

    fn from_mat3(matrix: Mat3) -> Mat4 {
        Mat4::from_cols(matrix.x_axis.extend(0.0), matrix.y_axis.extend(0.0), matrix.z_axis.extend(0.0), Vec4::W)
    }

    fn from_quat(rotation: Quat) -> Mat4 {
        Mat4::from_mat3(Mat3::from_quat(rotation))
    }

    fn from_axis_angle(axis: Vec3, angle: f32) -> Mat4 {
        Mat4::from_mat3(Mat3::from_axis_angle(axis, angle))
    }

    fn from_rotation_x(angle: f32) -> Mat4 {
        Mat4::from_mat3(Mat3::from_rotation_x(angle))
    }

    fn from_rotation_y(angle: f32) -> Mat4 {
        Mat4::from_mat3(Mat3::from_rotation_y(angle))
    }

    fn from_rotation_z(angle: f32) -> Mat4 {
        Mat4::from_mat3(Mat3::from_rotation_z(angle))
    }

    fn from_euler(order: EulerRot, a: f32, b: f32, c: f32) -> Mat4 {
        Mat4::from_mat3(Mat3::from_euler(order, a, b, c))
    }

    fn from_scale(scale: Vec3) -> Mat4 {
        Mat4::from_diagonal(scale.extend(1.0))
    }

    fn from_translation(translation: Vec3) -> Mat4 {
        Mat4 { w_axis: translation.extend(1.0), ..Mat4::IDENTITY }
    }

    fn from_rotation_translation(rotation: Quat, translation: Vec3) -> Mat4 {
        Mat4 { w_axis: translation.extend(1.0), ..Mat4::from_quat(rotation) }
    }

    fn from_scale_rotation_translation(scale: Vec3, rotation: Quat, translation: Vec3) -> Mat4 {
        let Mat4 { x_axis, y_axis, z_axis, .. } = Mat4::from_quat(rotation);
        Mat4::from_cols(x_axis * scale.x, y_axis * scale.y, z_axis * scale.z, translation.extend(1.0))
    }

    fn determinant(&self) -> f32 {
        let cofactors = adjugate(self).row(0);
        if IS_SSE2 { self.x_axis.dot(cofactors) } else { in_turn(self.x_axis * cofactors, |a, b| a + b) }
    }

    fn inverse(&self) -> Mat4 {
        let adjugate = adjugate(self);
        adjugate * (1.0 / self.x_axis.dot(adjugate.row(0)))
    }

    fn transform_vector3(&self, vector: Vec3) -> Vec3 {
        Mat3::from_mat4(*self) * vector
    }

    fn transform_point3(&self, point: Vec3) -> Vec3 {
        self.transform_vector3(point) + self.w_axis.truncate()
    }

    fn transform_vector3a(&self, vector: Vec3A) -> Vec3A {
        cast(self.transform_vector3(cast(vector)))
    }

    fn transform_point3a(&self, point: Vec3A) -> Vec3A {
        cast(self.transform_point3(cast(point)))
    }

    fn project_point3(&self, point: Vec3) -> Vec3 {
        let projected = *self * point.extend(1.0);
        projected.truncate() / projected.w
    }
}
