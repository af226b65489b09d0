//! The methods that belong to the plane, or to space.

use std::f32::consts::PI;

use glam::{Quat, Vec2, Vec3, Vec3A, Vec4};

use super::approximations::arc_cosine;
use super::floats::FloatVector;
use super::lanes::{Lanes, lane};
use super::vector::{Vector2, Vector3};
use crate::library::NegMirror;
use crate::library::intrinsics::cast;

#[library(PlaneMethods)]
impl<V: Vector2<Lane: NegMirror<Output = <V as Lanes>::Lane>>> V {
    fn perp(self) -> V {
        V::new(-lane(self, 1), lane(self, 0))
    }

    fn perp_dot(self, other: V) -> V::Lane {
        lane(self, 0) * lane(other, 1) - lane(self, 1) * lane(other, 0)
    }

    fn rotate(self, other: V) -> V {
        let (x, y, cos, sin) = (lane(self, 0), lane(self, 1), lane(other, 0), lane(other, 1));
        V::new(x * cos - y * sin, y * cos + x * sin)
    }
}

#[library(Vec2Methods)]
impl Vec2 {
    fn from_angle(angle: f32) -> Vec2 {
        let (y, x) = angle.sin_cos();
        Vec2 { x, y }
    }

    fn to_angle(self) -> f32 {
        self.y.atan2(self.x)
    }

    fn angle_to(self, other: Vec2) -> f32 {
        arc_cosine(self.dot(other) / (self.length() * other.length())) * self.perp_dot(other).signum()
    }

    fn rotate_angle(self, angle: f32) -> Vec2 {
        self.rotate(Vec2::from_angle(angle))
    }

    fn rotate_towards(self, goal: Vec2, most: f32) -> Vec2 {
        let whole = self.angle_to(goal);
        self.rotate_angle(most.clamp(whole.abs() - PI, whole.abs()) * whole.signum())
    }
}

#[library(SpaceMethods)]
impl<V: Vector3 + FloatVector> V {
    fn from_homogeneous(point: Vec4) -> V {
        cast(point / point.w)
    }

    fn to_homogeneous(self) -> Vec4 {
        cast::<_, Vec3>(self).extend(1.0)
    }

    fn angle_between(self, other: V) -> f32 {
        arc_cosine(self.dot(other) / (self.length() * other.length()))
    }

    fn angle_to(self, other: V, axis: V) -> f32 {
        self.cross(other).dot(axis).atan2(self.dot(other))
    }

    fn rotate_x(self, angle: f32) -> V {
        let Vec2 { x: y, y: z } = Vec2::new(lane(self, 1), lane(self, 2)).rotate_angle(angle);
        V::new(lane(self, 0), y, z)
    }

    fn rotate_y(self, angle: f32) -> V {
        let Vec2 { x: z, y: x } = Vec2::new(lane(self, 2), lane(self, 0)).rotate_angle(angle);
        V::new(x, lane(self, 1), z)
    }

    fn rotate_z(self, angle: f32) -> V {
        cast(cast::<_, Vec2>(self).rotate_angle(angle).extend(lane(self, 2)))
    }

    fn rotate_axis(self, axis: V, angle: f32) -> V {
        cast(Quat::from_axis_angle(cast(axis), angle) * cast::<_, Vec3A>(self))
    }

    fn any_orthogonal_vector(self) -> V {
        let Vec3 { x, y, z } = cast(self);
        if f32::abs(x) > f32::abs(y) { V::new(-z, 0.0, x) } else { V::new(0.0, z, -y) }
    }

    fn any_orthonormal_vector(self) -> V {
        self.any_orthonormal_pair().1
    }

    // The branchless basis of Duff and others.
    fn any_orthonormal_pair(self) -> (V, V) {
        let Vec3 { x, y, z } = cast(self);
        let sign = f32::signum(z);
        let scale = -1.0 / (sign + z);
        let mixed = x * y * scale;
        (V::new(1.0 + sign * x * x * scale, sign * mixed, -sign * x), V::new(mixed, sign + y * y * scale, -y))
    }
}

#[library(Vec3Methods)]
impl Vec3 {
    fn to_vec3a(self) -> Vec3A {
        cast(self)
    }
}

#[library(Vec3AMethods)]
impl Vec3A {
    fn from_vec4(vector: Vec4) -> Vec3A {
        cast(vector)
    }

    fn to_vec3(self) -> Vec3 {
        cast(self)
    }
}

#[library(Vec4Methods)]
impl Vec4 {
    fn project(self) -> Vec3 {
        Vec3::from_homogeneous(self)
    }
}
