//! `Affine2`.

use glam::{Affine2, Mat2, Mat3, Vec2};

use super::transform::homogeneous;
use crate::library::ecosystem::operators::mul;

#[library(foreign)]
#[derive(Clone, Copy, PartialEq)]
struct Affine2 {
    pub matrix2: Mat2,
    pub translation: Vec2,
}

#[library]
impl Default for Affine2 {
    fn default() -> Affine2 {
        Affine2::IDENTITY
    }
}

#[library]
impl Mul for Affine2 {
    fn mul(self, other: Affine2) -> Affine2 {
        Affine2 { matrix2: self.matrix2 * other.matrix2, translation: self.transform_point2(other.translation) }
    }
}

derived!([] mul = (Affine2, Affine2));

conversions! {
    affine: Affine2 => Mat3 = homogeneous(affine.matrix2, affine.translation);
}

#[library(Affine2Methods)]
impl Affine2 {
    fn from_mat2_translation(matrix2: Mat2, translation: Vec2) -> Affine2 {
        Affine2 { matrix2, translation }
    }

    fn from_cols(x_axis: Vec2, y_axis: Vec2, translation: Vec2) -> Affine2 {
        Affine2 { matrix2: Mat2::from_cols(x_axis, y_axis), translation }
    }

    fn from_mat2(matrix2: Mat2) -> Affine2 {
        Affine2 { matrix2, translation: Vec2::ZERO }
    }

    fn from_mat3(matrix: Mat3) -> Affine2 {
        Affine2 { matrix2: Mat2::from_mat3(matrix), translation: matrix.z_axis.truncate() }
    }

    fn from_scale(scale: Vec2) -> Affine2 {
        Affine2::from_mat2(Mat2::from_diagonal(scale))
    }

    fn from_angle(angle: f32) -> Affine2 {
        Affine2::from_mat2(Mat2::from_angle(angle))
    }

    fn from_translation(translation: Vec2) -> Affine2 {
        Affine2 { matrix2: Mat2::IDENTITY, translation }
    }

    fn from_angle_translation(angle: f32, translation: Vec2) -> Affine2 {
        Affine2 { matrix2: Mat2::from_angle(angle), translation }
    }

    fn from_scale_angle_translation(scale: Vec2, angle: f32, translation: Vec2) -> Affine2 {
        Affine2 { matrix2: Mat2::from_scale_angle(scale, angle), translation }
    }

    fn transform_vector2(&self, vector: Vec2) -> Vec2 {
        self.matrix2 * vector
    }

    fn transform_point2(&self, point: Vec2) -> Vec2 {
        self.matrix2 * point + self.translation
    }

    fn inverse(&self) -> Affine2 {
        let matrix2 = self.matrix2.inverse();
        Affine2 { matrix2, translation: -(matrix2 * self.translation) }
    }
}
