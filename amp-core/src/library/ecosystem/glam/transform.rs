//! Matrices as transforms: making, applying and inverting them.

use glam::{Mat3, Mat4, Quat, Vec3, Vec4};

use super::host::{IS_SSE2, in_turn};

#[library(Mat3Methods)]
impl Mat3 {
    fn from_mat4(matrix: Mat4) -> Mat3 {
        Mat3::from_cols(matrix.x_axis.truncate(), matrix.y_axis.truncate(), matrix.z_axis.truncate())
    }

    fn from_quat(rotation: Quat) -> Mat3 {
        let twice = rotation.xyz() + rotation.xyz();
        let (x, y, z, w) = (twice * rotation.x, twice * rotation.y, twice * rotation.z, twice * rotation.w);
        Mat3 {
            x_axis: Vec3::new(1.0 - (y.y + z.z), x.y + w.z, x.z - w.y),
            y_axis: Vec3::new(x.y - w.z, 1.0 - (x.x + z.z), y.z + w.x),
            z_axis: Vec3::new(x.z + w.y, y.z - w.x, 1.0 - (x.x + y.y)),
        }
    }

    fn from_axis_angle(axis: Vec3, angle: f32) -> Mat3 {
        let (sin, cos) = angle.sin_cos();
        let outer = |lane: f32| axis * lane * (1.0 - cos);
        let turn = axis * sin;
        Mat3 {
            x_axis: outer(axis.x) + Vec3::new(cos, turn.z, -turn.y),
            y_axis: outer(axis.y) + Vec3::new(-turn.z, cos, turn.x),
            z_axis: outer(axis.z) + Vec3::new(turn.y, -turn.x, cos),
        }
    }

    fn from_rotation_x(angle: f32) -> Mat3 {
        let (sin, cos) = angle.sin_cos();
        Mat3::from_cols(Vec3::X, Vec3::new(0.0, cos, sin), Vec3::new(0.0, -sin, cos))
    }

    fn from_rotation_y(angle: f32) -> Mat3 {
        let (sin, cos) = angle.sin_cos();
        Mat3::from_cols(Vec3::new(cos, 0.0, -sin), Vec3::Y, Vec3::new(sin, 0.0, cos))
    }

    fn from_rotation_z(angle: f32) -> Mat3 {
        let (sin, cos) = angle.sin_cos();
        Mat3::from_cols(Vec3::new(cos, sin, 0.0), Vec3::new(-sin, cos, 0.0), Vec3::Z)
    }

    fn determinant(&self) -> f32 {
        self.x_axis.dot(self.y_axis.cross(self.z_axis))
    }

    fn inverse(&self) -> Mat3 {
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = *self;
        Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)).transpose() * (1.0 / self.determinant())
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

    fn project_point3(&self, point: Vec3) -> Vec3 {
        let projected = *self * point.extend(1.0);
        projected.truncate() / projected.w
    }
}
