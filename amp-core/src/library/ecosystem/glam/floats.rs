//! The methods that `Vec2`, `Vec3`, `Vec3A` and `Vec4` share.

use std::ops;

use amp_syntax::Reflector;
use glam::Vec4;

use super::host::{IS_SCALAR, IS_SSE2};
use super::lanes::{Lanes, every, generate, in_pairs, in_turn, lane, zip};
use super::vector::{Vector, mask};
use crate::library::intrinsics::cast;
use crate::library::{DivMirror, MulMirror};
use crate::twin::{any, reflector};

pub trait FloatVector:
    Vector
    + Lanes<Lane = f32>
    + MulMirror<f32>
    + ops::Mul<f32, Output = Self>
    + DivMirror<f32>
    + ops::Div<f32, Output = Self>
{
    /// Whether glam's SIMD builds keep it in a register.
    const HAS_REGISTER: bool = false;
    const IS_SSE2: bool = Self::HAS_REGISTER && IS_SSE2;
}

/// SSE2 rounds by way of an integer, which has no negative zero.
#[library]
pub fn whole<V: FloatVector>(value: f32) -> f32 {
    if V::IS_SSE2 && value.to_bits() == 0x8000_0000 { 0.0 } else { value }
}

#[library]
trait Floored {
    fn floored_remainder(a: f32, b: f32) -> f32 {
        a - whole::<Vec4>((a / b).floor()) * b
    }
}

impl Floored for f32 {}

/// The `%` of each lane of a register, which rounds the quotient down.
pub fn simd_remainder() -> Reflector {
    reflector(|| f32::_amp_floored_remainder(any(), any()))
}

#[library(FloatVectorMethods)]
impl<V: FloatVector> V {
    fn dot(self, other: V) -> f32 {
        let terms = self * other;
        match V::LANES {
            4 if V::IS_SSE2 => (lane(terms, 0) + lane(terms, 2)) + (lane(terms, 1) + lane(terms, 3)),
            4 => terms.element_sum(),
            _ => in_turn(terms, |a, b| a + b),
        }
    }

    fn dot_into_vec(self, other: V) -> V {
        cast(self.dot(other))
    }

    fn element_sum(self) -> f32 {
        if IS_SCALAR || !V::HAS_REGISTER {
            in_turn(self, |a, b| a + b)
        } else if V::LANES == 3 {
            // The spare lane adds 0, which takes the sign from a zero.
            (lane(self, 0) + lane(self, 1)) + (lane(self, 2) + 0.0)
        } else {
            in_pairs(self, |a, b| a + b)
        }
    }

    fn element_product(self) -> f32 {
        if V::IS_SSE2 { in_pairs(self, |a, b| a * b) } else { in_turn(self, |a, b| a * b) }
    }

    fn is_finite(self) -> bool {
        every(self, |k| lane(self, k).is_finite())
    }

    fn is_nan(self) -> bool {
        !every(self, |k| !lane(self, k).is_nan())
    }

    fn is_finite_mask(self) -> V::Mask {
        mask(self, self, |lane, _| lane.is_finite())
    }

    fn is_nan_mask(self) -> V::Mask {
        self.cmpne(self)
    }

    fn is_negative_mask(self) -> V::Mask {
        mask(self, self, |lane, _| lane.is_sign_negative())
    }

    fn is_negative_bitmask(self) -> u32 {
        self.is_negative_mask().bitmask()
    }

    fn abs_diff_eq(self, other: V, most: f32) -> bool {
        (self - other).abs().cmple(cast(most)).all()
    }

    fn mul_add(self, factors: V, addends: V) -> V {
        generate(|k| lane(self, k).mul_add(lane(factors, k), lane(addends, k)))
    }

    fn sin_cos(self) -> (V, V) {
        (self.sin(), self.cos())
    }

    fn div_euclid(self, divisors: V) -> V {
        zip(self, divisors, f32::div_euclid)
    }

    fn smoothstep(self, start: V, end: V) -> V {
        zip::<_, _, V, _>(self - start, end - start, |a, b| a / b).saturate().map(|t| t * t * (3.0 - 2.0 * t))
    }

    fn saturate(self) -> V {
        self.clamp(V::splat(0.0), V::splat(1.0))
    }

    fn step(self, values: V) -> V {
        zip(self, values, |edge, value| if value < edge { 0.0 } else { 1.0 })
    }

    fn rem_euclid(self, divisors: V) -> V {
        zip(self, divisors, f32::rem_euclid)
    }

    fn copysign(self, signs: V) -> V {
        zip(self, signs, f32::copysign)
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
        self.normalize_or(V::splat(0.0))
    }

    fn normalize_and_length(self) -> (V, f32) {
        match self.try_normalize() {
            Some(unit) => (unit, self.length()),
            None => (V::splat(0.0).with_x(1.0), 0.0),
        }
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

    fn clamp_length_min(self, min: f32) -> V {
        if self.length_squared() < min * min { self / self.length() * min } else { self }
    }

    fn project_onto_normalized(self, unit: V) -> V {
        unit * self.dot(unit)
    }

    fn reject_from_normalized(self, unit: V) -> V {
        self - self.project_onto_normalized(unit)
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

    fn lerp_monotonic(self, end: V, share: f32) -> V {
        self + (end - self) * share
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
        if square >= 0.0 { self * ratio - normal * (ratio * incidence + square.sqrt()) } else { V::splat(0.0) }
    }
}

/// The methods that apply `f32`'s method of the same name to each lane.
macro_rules! lane_methods {
    (plain: $($plain:ident)*; rounding: $($rounding:ident)*;) => {
        #[library(LaneMethods)]
        impl<V: FloatVector> V {
            $(fn $plain(self) -> V {
                self.map(f32::$plain)
            })*

            $(fn $rounding(self) -> V {
                self.map(|lane| whole::<V>(lane.$rounding()))
            })*
        }
    };
}

lane_methods! {
    plain: abs signum recip sqrt exp exp2 ln log2 sin cos;
    rounding: round floor ceil trunc;
}
