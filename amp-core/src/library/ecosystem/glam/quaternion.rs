//! `Quat`.

use glam::{EulerRot, Quat, Vec3, Vec3A, Vec4};

use super::approximations::{arc_cosine, sine};
use super::euler;
use super::host::{IS_SCALAR, multiply_add};
use super::lanes::zip;
use crate::library::ecosystem::operators::mul;
use crate::library::intrinsics::{cast, same};

derived!([] mul = (Quat, Quat));
derived!([] mul (Quat, Vec3));
derived!([] mul (Quat, Vec3A));

conversions! {
    rotation: Quat => Vec4 = same(rotation);
}

#[library]
impl Mul for Quat {
    fn mul(self, other: Quat) -> Quat {
        let (x, y, z, w) = (other.x, other.y, other.z, other.w);
        let first = Vec4::new(x, y, z, w) * self.w + Vec4::new(w, -z, y, -x) * self.x;
        let (second, third) = (Vec4::new(z, w, -x, -y) * self.y, Vec4::new(-y, x, w, -z) * self.z);
        same(if IS_SCALAR { first + second + third } else { first + (second + third) })
    }
}

#[library]
impl Mul<Vec3> for Quat {
    fn mul(self, vector: Vec3) -> Vec3 {
        cast(self * cast::<_, Vec3A>(vector))
    }
}

#[library]
impl Mul<Vec3A> for Quat {
    fn mul(self, vector: Vec3A) -> Vec3A {
        let (axis, w): (Vec3A, f32) = (cast(self), self.w);
        vector * (w * w - axis.dot(axis)) + axis * (vector.dot(axis) * 2.0) + axis.cross(vector) * (w * 2.0)
    }
}

#[library(QuatMethods)]
impl Quat {
    fn from_xyzw(x: f32, y: f32, z: f32, w: f32) -> Quat {
        same(Vec4::new(x, y, z, w))
    }

    fn from_vec4(lanes: Vec4) -> Quat {
        same(lanes)
    }

    fn from_array(lanes: [f32; 4]) -> Quat {
        same(Vec4::from_array(lanes))
    }

    fn from_axis_angle(axis: Vec3, angle: f32) -> Quat {
        let (sin, cos) = (angle * 0.5).sin_cos();
        same((axis * sin).extend(cos))
    }

    fn from_scaled_axis(axis: Vec3) -> Quat {
        let angle = axis.length();
        if angle == 0.0 { Quat::IDENTITY } else { Quat::from_axis_angle(axis / angle, angle) }
    }

    // A product with the axis would give some zeros a sign.
    fn from_rotation_x(angle: f32) -> Quat {
        let (sin, cos) = (angle * 0.5).sin_cos();
        Quat::from_xyzw(sin, 0.0, 0.0, cos)
    }

    fn from_rotation_y(angle: f32) -> Quat {
        let (sin, cos) = (angle * 0.5).sin_cos();
        Quat::from_xyzw(0.0, sin, 0.0, cos)
    }

    fn from_rotation_z(angle: f32) -> Quat {
        let (sin, cos) = (angle * 0.5).sin_cos();
        Quat::from_xyzw(0.0, 0.0, sin, cos)
    }

    fn from_euler(order: EulerRot, a: f32, b: f32, c: f32) -> Quat {
        euler::quaternion(order, a, b, c)
    }

    fn from_rotation_arc(start: Vec3, end: Vec3) -> Quat {
        let cos = start.dot(end);
        // Vectors on one line don't say which axis to turn about.
        match cos.abs() > 1.0 - 2.0 * f32::EPSILON {
            false => same(start.cross(end).extend(cos + 1.0).normalize()),
            true if cos < 0.0 => Quat::from_axis_angle(start.any_orthonormal_vector(), std::f32::consts::PI),
            true => Quat::IDENTITY,
        }
    }

    fn from_rotation_arc_colinear(start: Vec3, end: Vec3) -> Quat {
        Quat::from_rotation_arc(start, if start.dot(end) < 0.0 { -end } else { end })
    }

    fn to_array(&self) -> [f32; 4] {
        [self.x, self.y, self.z, self.w]
    }

    fn xyz(self) -> Vec3 {
        Vec3::new(self.x, self.y, self.z)
    }

    fn conjugate(self) -> Quat {
        Quat::from_xyzw(-self.x, -self.y, -self.z, self.w)
    }

    fn inverse(self) -> Quat {
        self.conjugate()
    }

    fn dot(self, other: Quat) -> f32 {
        Vec4::from(self).dot(same(other))
    }

    fn length(self) -> f32 {
        self.dot(self).sqrt()
    }

    fn length_squared(self) -> f32 {
        self.dot(self)
    }

    fn normalize(self) -> Quat {
        same(Vec4::from(self).normalize())
    }

    fn is_normalized(self) -> bool {
        Vec4::from(self).is_normalized()
    }

    fn is_finite(self) -> bool {
        Vec4::from(self).is_finite()
    }

    fn abs_diff_eq(self, other: Quat, most: f32) -> bool {
        Vec4::from(self).abs_diff_eq(same(other), most)
    }

    fn mul_vec3(self, vector: Vec3) -> Vec3 {
        self * vector
    }

    fn mul_vec3a(self, vector: Vec3A) -> Vec3A {
        self * vector
    }

    fn mul_quat(self, other: Quat) -> Quat {
        self * other
    }

    fn lerp(self, end: Quat, share: f32) -> Quat {
        let cos = self.dot(end);
        let is_far = if IS_SCALAR { cos < 0.0 } else { cos.is_sign_negative() };
        let nearer = if is_far { -end } else { end };
        (self * (1.0 - share) + nearer * share).normalize()
    }

    fn slerp(self, end: Quat, share: f32) -> Quat {
        let cos = self.dot(end);
        if cos.abs() > 1.0 - f32::EPSILON {
            return self.lerp(end, share);
        }
        let nearer = if cos < 0.0 { -end } else { end };
        let angle = arc_cosine(cos.abs());
        let start = self * sine(angle * (1.0 - share));
        let weight = sine(angle * share);
        let sum: Quat = zip(nearer, start, |end, start| multiply_add(end, weight, start));
        if IS_SCALAR { sum * (1.0 / sine(angle)) } else { sum / sine(angle) }
    }
}
