//! The methods that `Vec2`, `Vec3` and `Vec4` share, written once.

use std::ops;

use glam::{Vec2, Vec3, Vec4};

use super::host::{IS_SCALAR, IS_SSE2, in_pairs, in_turn};
use super::lanes::{Differences, Lanes, Products, Quotients, Remainders, Sums};
use crate::library::ecosystem::operators::{add, div, mul, rem, sub};
use crate::library::{AddMirror, DivMirror, MulMirror, SubMirror};

/// These operators between two vectors, and between a vector and an `f32` on either side.
macro_rules! operators {
    ($ty:ty: $($operators:tt)*) => {
        lanewise!($($operators)*: ($ty, $ty));
        lanewise!($($operators)*: ($ty, f32));
        lanewise!($($operators)*: (f32, $ty));
    };
}

operators!(Vec2: add Sums, sub Differences, mul Products, div Quotients, rem Remainders);
operators!(Vec3: add Sums, sub Differences, mul Products, div Quotients, rem Remainders);
// `Vec4` has no `%`: glam floors its quotient on some hosts, and truncates it on others.
operators!(Vec4: add Sums, sub Differences, mul Products, div Quotients);

#[library]
pub trait Vector:
    Lanes
    + AddMirror<Output = Self>
    + SubMirror<Output = Self>
    + MulMirror<f32>
    + ops::Mul<f32, Output = Self>
    + DivMirror<f32>
    + ops::Div<f32, Output = Self>
{
    /// Whether the host keeps it in an SSE2 register.
    const IS_SSE2: bool = false;

    fn reduced<F: Fn(f32, f32) -> f32>(vector: Self, combine: F) -> f32;

    fn lane_sum(vector: Self) -> f32 {
        Self::reduced(vector, |a, b| a + b)
    }

    fn lane_product(vector: Self) -> f32 {
        Self::reduced(vector, |a, b| a * b)
    }

    fn inner_product(a: Self, b: Self) -> f32 {
        Self::lane_sum(Self::lanewise(a, b, |a, b| a * b))
    }

    /// SSE2 rounds by way of an integer, which has no negative zero.
    fn whole(value: f32) -> f32 {
        if Self::IS_SSE2 && value.to_bits() == 0x8000_0000 { 0.0 } else { value }
    }
}

#[library]
impl Vector for Vec2 {
    fn reduced<F: Fn(f32, f32) -> f32>(vector: Self, combine: F) -> f32 {
        combine(vector.x, vector.y)
    }
}

#[library]
impl Vector for Vec3 {
    fn reduced<F: Fn(f32, f32) -> f32>(vector: Self, combine: F) -> f32 {
        combine(combine(vector.x, vector.y), vector.z)
    }
}

#[library]
impl Vector for Vec4 {
    const IS_SSE2: bool = IS_SSE2;

    fn reduced<F: Fn(f32, f32) -> f32>(vector: Self, combine: F) -> f32 {
        in_pairs(vector, combine)
    }

    fn lane_sum(vector: Self) -> f32 {
        if IS_SCALAR { in_turn(vector, |a, b| a + b) } else { in_pairs(vector, |a, b| a + b) }
    }

    fn lane_product(vector: Self) -> f32 {
        if IS_SSE2 { in_pairs(vector, |a, b| a * b) } else { in_turn(vector, |a, b| a * b) }
    }

    fn inner_product(a: Self, b: Self) -> f32 {
        if IS_SSE2 { (a.x * b.x + a.z * b.z) + (a.y * b.y + a.w * b.w) } else { Self::lane_sum(a * b) }
    }
}

#[library(VectorMethods)]
impl<V: Vector> V {
    fn splat(value: f32) -> V {
        V::filled(value)
    }

    fn map<F: FnMut(f32) -> f32>(self, mut change: F) -> V {
        V::lanewise(self, self, |lane, _| change(lane))
    }

    fn dot(self, other: V) -> f32 {
        V::inner_product(self, other)
    }

    // Unlike `f32::min`, this gives the second operand if either is NaN.
    fn min(self, other: V) -> V {
        V::lanewise(self, other, |a, b| if a < b { a } else { b })
    }

    fn max(self, other: V) -> V {
        V::lanewise(self, other, |a, b| if a > b { a } else { b })
    }

    fn clamp(self, min: V, max: V) -> V {
        self.max(min).min(max)
    }

    fn saturate(self) -> V {
        self.clamp(V::filled(0.0), V::filled(1.0))
    }

    fn step(self, values: V) -> V {
        V::lanewise(self, values, |edge, value| if value < edge { 0.0 } else { 1.0 })
    }

    fn smoothstep(self, start: V, end: V) -> V {
        V::lanewise(self - start, end - start, |a, b| a / b).saturate().map(|t| t * t * (3.0 - 2.0 * t))
    }

    fn rem_euclid(self, divisors: V) -> V {
        V::lanewise(self, divisors, f32::rem_euclid)
    }

    fn min_element(self) -> f32 {
        V::reduced(self, |a, b| if a < b { a } else { b })
    }

    fn max_element(self) -> f32 {
        V::reduced(self, |a, b| if a > b { a } else { b })
    }

    fn element_sum(self) -> f32 {
        V::lane_sum(self)
    }

    fn element_product(self) -> f32 {
        V::lane_product(self)
    }

    fn copysign(self, signs: V) -> V {
        V::lanewise(self, signs, f32::copysign)
    }

    fn fract(self) -> V {
        self - self.trunc()
    }

    fn fract_gl(self) -> V {
        self - self.floor()
    }

    fn powf(self, exponent: f32) -> V {
        self.map(|lane| lane.powf(exponent))
    }

    fn is_finite(self) -> bool {
        V::every_lane(self, self, |lane, _| lane.is_finite())
    }

    fn is_nan(self) -> bool {
        !V::every_lane(self, self, |lane, _| !lane.is_nan())
    }

    fn abs_diff_eq(self, other: V, most: f32) -> bool {
        V::every_lane(self, other, |a, b| (a - b).abs() <= most)
    }

    fn length(self) -> f32 {
        self.dot(self).sqrt()
    }

    fn length_squared(self) -> f32 {
        self.dot(self)
    }

    fn length_recip(self) -> f32 {
        1.0 / self.length()
    }

    fn distance(self, other: V) -> f32 {
        (self - other).length()
    }

    fn distance_squared(self, other: V) -> f32 {
        (self - other).length_squared()
    }

    fn normalize(self) -> V {
        if V::IS_SSE2 { self / self.length() } else { self * self.length_recip() }
    }

    fn try_normalize(self) -> Option<V> {
        let scale = self.length_recip();
        if scale.is_finite() && scale > 0.0 { Some(self * scale) } else { None }
    }

    fn normalize_or(self, fallback: V) -> V {
        if let Some(unit) = self.try_normalize() { unit } else { fallback }
    }

    fn normalize_or_zero(self) -> V {
        self.normalize_or(V::filled(0.0))
    }

    fn is_normalized(self) -> bool {
        (self.length_squared() - 1.0).abs() <= 2e-4
    }

    fn clamp_length(self, min: f32, max: f32) -> V {
        if self.length_squared() < min * min { self / self.length() * min } else { self.clamp_length_max(max) }
    }

    fn clamp_length_max(self, max: f32) -> V {
        if self.length_squared() > max * max { self / self.length() * max } else { self }
    }

    fn project_onto(self, other: V) -> V {
        other * (self.dot(other) / other.dot(other))
    }

    fn reject_from(self, other: V) -> V {
        self - self.project_onto(other)
    }

    fn lerp(self, end: V, share: f32) -> V {
        self * (1.0 - share) + end * share
    }

    fn move_towards(self, goal: V, step: f32) -> V {
        let gap = goal.distance(self);
        if gap <= step || gap <= 1e-4 { goal } else { self + (goal - self) / gap * step }
    }

    fn midpoint(self, other: V) -> V {
        (self + other) * 0.5
    }

    fn reflect(self, normal: V) -> V {
        self - normal * (2.0 * self.dot(normal))
    }

    fn refract(self, normal: V, ratio: f32) -> V {
        let incidence = normal.dot(self);
        let square = 1.0 - ratio * ratio * (1.0 - incidence * incidence);
        if square >= 0.0 { self * ratio - normal * (ratio * incidence + square.sqrt()) } else { V::filled(0.0) }
    }
}

/// The methods that apply `f32`'s method of the same name to each lane.
macro_rules! lane_methods {
    (plain: $($plain:ident)*; rounding: $($rounding:ident)*;) => {
        #[library(LaneMethods)]
        impl<V: Vector> V {
            $(fn $plain(self) -> V {
                self.map(f32::$plain)
            })*

            $(fn $rounding(self) -> V {
                self.map(|lane| V::whole(lane.$rounding()))
            })*
        }
    };
}

lane_methods! {
    plain: abs signum recip sqrt exp ln sin cos;
    rounding: round floor ceil trunc;
}
