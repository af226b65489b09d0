//! What differs between `Vec2`, `Vec3` and `Vec4`: constructors, conversions, indexing and geometry.

// `#[library]` adds a mirror to a bound by its name, so these aliases mean std's traits alone.
use std::iter::Sum as StdSum;

use glam::{Vec2, Vec3, Vec4};

use super::approximations::arc_cosine;
use super::lanes::Xyzw;
use crate::library::ecosystem::operators::Argument;
use crate::library::intrinsics::same;

macro_rules! basics {
    ($basics:ident for $ty:ident as $record:ident, $array:ty, $tuple:ty: $($position:tt $lane:ident $with:ident),*) => {
        #[library($basics)]
        impl $ty {
            fn new($($lane: f32),*) -> $ty {
                same($record { $($lane),* })
            }

            fn from_array(lanes: $array) -> $ty {
                $ty::new($(lanes[$position]),*)
            }

            fn to_array(&self) -> $array {
                [$(self.$lane),*]
            }

            $(fn $with(mut self, value: f32) -> $ty {
                self.$lane = value;
                self
            })*
        }

        #[library]
        impl Index<usize> for $ty {
            fn index(&self, index: usize) -> &f32 {
                match index {
                    $($position => &self.$lane,)*
                    _ => panic!("index out of bounds"),
                }
            }
        }

        #[library]
        impl IndexMut<usize> for $ty {
            fn index_mut(&mut self, index: usize) -> &mut f32 {
                match index {
                    $($position => &mut self.$lane,)*
                    _ => panic!("index out of bounds"),
                }
            }
        }

        #[library]
        impl<A: Argument<$ty>> Sum<A> for $ty
        where
            Self: StdSum<A>,
        {
            fn sum<I: Iterator<Item = A>>(items: I) -> $ty {
                items.fold($ty::ZERO, |sum: $ty, item| sum + A::value(item))
            }
        }

        conversions! {
            lanes: $array => $ty = $ty::from_array(lanes);
            lanes: $tuple => $ty = $ty::new($(lanes.$position),*);
            vector: $ty => $array = vector.to_array();
            vector: $ty => $tuple = ($(vector.$lane),*);
        }
    };
}

basics!(Vec2Basics for Vec2 as Vec2, [f32; 2], (f32, f32): 0 x with_x, 1 y with_y);
basics!(Vec3Basics for Vec3 as Vec3, [f32; 3], (f32, f32, f32): 0 x with_x, 1 y with_y, 2 z with_z);
basics!(Vec4Basics for Vec4 as Xyzw, [f32; 4], (f32, f32, f32, f32): 0 x with_x, 1 y with_y, 2 z with_z, 3 w with_w);

conversions! {
    parts: (Vec2, f32) => Vec3 = parts.0.extend(parts.1);
    parts: (Vec3, f32) => Vec4 = parts.0.extend(parts.1);
}

#[library(Vec2Methods)]
impl Vec2 {
    fn extend(self, z: f32) -> Vec3 {
        Vec3::new(self.x, self.y, z)
    }

    fn from_angle(angle: f32) -> Vec2 {
        let (y, x) = angle.sin_cos();
        Vec2 { x, y }
    }

    fn to_angle(self) -> f32 {
        self.y.atan2(self.x)
    }

    fn perp(self) -> Vec2 {
        Vec2::new(-self.y, self.x)
    }

    fn perp_dot(self, other: Vec2) -> f32 {
        self.x * other.y - self.y * other.x
    }

    fn rotate(self, other: Vec2) -> Vec2 {
        self * other.x + self.perp() * other.y
    }
}

#[library(Vec3Methods)]
impl Vec3 {
    fn extend(self, w: f32) -> Vec4 {
        Vec4::new(self.x, self.y, self.z, w)
    }

    fn truncate(self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }

    fn cross(self, other: Vec3) -> Vec3 {
        let (a, b) = (self, other);
        Vec3::new(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)
    }

    fn angle_between(self, other: Vec3) -> f32 {
        arc_cosine(self.dot(other) / (self.length() * other.length()))
    }

    fn any_orthonormal_vector(self) -> Vec3 {
        self.any_orthonormal_pair().1
    }

    // The branchless basis of Duff and others.
    fn any_orthonormal_pair(self) -> (Vec3, Vec3) {
        let Vec3 { x, y, z } = self;
        let sign = self.z.signum();
        let scale = -1.0 / (sign + z);
        let mixed = x * y * scale;
        (Vec3::new(1.0 + sign * x * x * scale, sign * mixed, -sign * x), Vec3::new(mixed, sign + y * y * scale, -y))
    }
}

#[library(Vec4Methods)]
impl Vec4 {
    fn truncate(self) -> Vec3 {
        Vec3::new(self.x, self.y, self.z)
    }
}
