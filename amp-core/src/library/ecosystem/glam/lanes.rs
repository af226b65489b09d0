//! What glam's types are made of, and the operators that treat each `f32` in them alike.

use glam::{Mat3, Mat4, Quat, Vec2, Vec3, Vec4};

use crate::library::ecosystem::operators::Argument;
use crate::library::intrinsics::same;

#[library(foreign)]
#[derive(Clone, Copy)]
struct Vec2 {
    pub x: f32,
    pub y: f32,
}

#[library(foreign)]
#[derive(Clone, Copy)]
struct Vec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// The fields that a SIMD register has through `Deref`.
#[library]
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Xyzw {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

stands_for!(Xyzw => Vec4, Quat);

#[library(foreign)]
#[derive(Clone, Copy)]
struct Mat3 {
    pub x_axis: Vec3,
    pub y_axis: Vec3,
    pub z_axis: Vec3,
}

#[library(foreign)]
#[derive(Clone, Copy)]
struct Mat4 {
    pub x_axis: Vec4,
    pub y_axis: Vec4,
    pub z_axis: Vec4,
    pub w_axis: Vec4,
}

#[library]
pub trait Lanes: Copy {
    fn filled(value: f32) -> Self;

    fn lanewise<F: FnMut(f32, f32) -> f32>(a: Self, b: Self, combine: F) -> Self;

    fn every_lane<F: Fn(f32, f32) -> bool>(a: Self, b: Self, test: F) -> bool;
}

macro_rules! lanes {
    ($ty:ty = $default:ident, $record:ident { $($lane:ident)* }) => {
        #[library]
        impl Lanes for $ty {
            fn filled(value: f32) -> Self {
                same($record { $($lane: value),* })
            }

            fn lanewise<F: FnMut(f32, f32) -> f32>(a: Self, b: Self, mut combine: F) -> Self {
                same($record { $($lane: combine(a.$lane, b.$lane)),* })
            }

            fn every_lane<F: Fn(f32, f32) -> bool>(a: Self, b: Self, test: F) -> bool {
                $(test(a.$lane, b.$lane))&*
            }
        }

        lanes!($ty = $default);
    };
    ($ty:ident = $default:ident, [$column:ident; $($axis:ident)*]) => {
        #[library]
        impl Lanes for $ty {
            fn filled(value: f32) -> Self {
                $ty { $($axis: $column::filled(value)),* }
            }

            fn lanewise<F: FnMut(f32, f32) -> f32>(a: Self, b: Self, mut combine: F) -> Self {
                $ty { $($axis: $column::lanewise(a.$axis, b.$axis, &mut combine)),* }
            }

            fn every_lane<F: Fn(f32, f32) -> bool>(a: Self, b: Self, test: F) -> bool {
                $($column::every_lane(a.$axis, b.$axis, &test))&*
            }
        }

        lanes!($ty = $default);
    };
    ($ty:ty = $default:ident) => {
        #[library]
        impl Default for $ty {
            fn default() -> Self {
                <$ty>::$default
            }
        }

        #[library]
        impl PartialEq for $ty {
            fn eq(&self, other: &Self) -> bool {
                Self::every_lane(*self, *other, |a, b| a == b)
            }
        }

        #[library]
        impl Neg for $ty {
            fn neg(self) -> Self {
                Self::lanewise(self, self, |lane, _| -lane)
            }
        }
    };
}

lanes!(Vec2 = ZERO, Vec2 { x y });
lanes!(Vec3 = ZERO, Vec3 { x y z });
lanes!(Vec4 = ZERO, Xyzw { x y z w });
lanes!(Quat = IDENTITY, Xyzw { x y z w });
lanes!(Mat3 = IDENTITY, [Vec3; x_axis y_axis z_axis]);
lanes!(Mat4 = IDENTITY, [Vec4; x_axis y_axis z_axis w_axis]);

#[library]
impl<V: Lanes> Argument<V> for f32 {
    fn value(argument: f32) -> V {
        V::filled(argument)
    }
}

#[library]
impl<'a, V: Lanes> Argument<V> for &'a f32 {
    fn value(argument: &'a f32) -> V {
        V::filled(*argument)
    }
}

macro_rules! lanewise_traits {
    ($($name:ident $symbol:tt),*) => {$(
        #[library]
        pub trait $name: Lanes {
            fn apply<L: Argument<Self>, R: Argument<Self>>(left: L, right: R) -> Self {
                Self::lanewise(L::value(left), R::value(right), |a, b| a $symbol b)
            }

            fn assign<R: Argument<Self>>(place: &mut Self, right: R) {
                *place = Self::lanewise(*place, R::value(right), |a, b| a $symbol b);
            }
        }

        impl<V: Lanes> $name for V {}
    )*};
}

lanewise_traits!(Sums +, Differences -, Products *, Quotients /, Remainders %);

/// Every form of these operators, between a type and itself or an `f32`.
macro_rules! lanewise {
    ($($module:ident $how:ident),*: (f32, $ty:ty)) => {$(
        forms!(one [] $module(f32, $ty) by $ty: $how);
        forms!(references [] $module(f32, $ty) by $ty: $how);
    )*};
    ($($module:ident $how:ident),*: ($ty:ty, $right:ty)) => {$(
        forms!(one [] $module($ty, $right) by $ty: $how);
        forms!(references [] $module($ty, $right) by $ty: $how);
        forms!(assignments [] $module($ty, $right) by $how);
    )*};
}
