//! What `Mat3` and `Mat4` share: columns, rows and products.

use glam::{Mat3, Mat4, Vec3, Vec4};

use super::lanes::{Differences, Lanes, Products, Quotients, Sums};
use crate::library::ecosystem::operators::{add, div, mul, sub};

macro_rules! matrix {
    ($basics:ident for $ty:ident of $n:literal $column:ident, $mul_vector:ident, $mul_matrix:ident:
     $($position:tt $lane:ident $axis:ident),*) => {
        #[library($basics)]
        impl $ty {
            fn from_cols($($axis: $column),*) -> $ty {
                $ty { $($axis),* }
            }

            fn from_cols_array(lanes: &[f32; $n * $n]) -> $ty {
                let column = |first: usize| $column::new($(lanes[first + $position]),*);
                $ty { $($axis: column($position * $n)),* }
            }

            fn from_cols_array_2d(columns: &[[f32; $n]; $n]) -> $ty {
                $ty { $($axis: $column::from_array(columns[$position])),* }
            }

            fn to_cols_array(&self) -> [f32; $n * $n] {
                std::array::from_fn(|k| self.col(k / $n)[k % $n])
            }

            fn to_cols_array_2d(&self) -> [[f32; $n]; $n] {
                [$(self.$axis.to_array()),*]
            }

            fn from_diagonal(diagonal: $column) -> $ty {
                let mut matrix = $ty::ZERO;
                $(matrix.$axis.$lane = diagonal.$lane;)*
                matrix
            }

            fn col(&self, index: usize) -> $column {
                match index {
                    $($position => self.$axis,)*
                    _ => panic!("index out of bounds"),
                }
            }

            fn row(&self, index: usize) -> $column {
                $column::new($(self.$axis[index]),*)
            }

            fn transpose(&self) -> $ty {
                $ty { $($axis: self.row($position)),* }
            }

            fn $mul_vector(&self, vector: $column) -> $column {
                *self * vector
            }

            fn $mul_matrix(&self, other: &$ty) -> $ty {
                *self * *other
            }

            fn is_finite(&self) -> bool {
                $(self.$axis.is_finite())&*
            }

            fn abs_diff_eq(&self, other: $ty, most: f32) -> bool {
                $ty::every_lane(*self, other, |a, b| (a - b).abs() <= most)
            }
        }

        #[library]
        impl Mul for $ty {
            fn mul(self, other: $ty) -> $ty {
                $ty { $($axis: self * other.$axis),* }
            }
        }

        derived!([] mul = ($ty, $ty));
        derived!([] mul ($ty, $column));
        lanewise!(add Sums, sub Differences: ($ty, $ty));
        lanewise!(mul Products, div Quotients: ($ty, f32));
        lanewise!(mul Products, div Quotients: (f32, $ty));
    };
}

matrix!(Mat3Basics for Mat3 of 3 Vec3, mul_vec3, mul_mat3: 0 x x_axis, 1 y y_axis, 2 z z_axis);
matrix!(Mat4Basics for Mat4 of 4 Vec4, mul_vec4, mul_mat4: 0 x x_axis, 1 y y_axis, 2 z z_axis, 3 w w_axis);

#[library]
impl Mul<Vec3> for Mat3 {
    fn mul(self, vector: Vec3) -> Vec3 {
        self.x_axis * vector.x + self.y_axis * vector.y + self.z_axis * vector.z
    }
}

#[library]
impl Mul<Vec4> for Mat4 {
    fn mul(self, vector: Vec4) -> Vec4 {
        self.x_axis * vector.x + self.y_axis * vector.y + self.z_axis * vector.z + self.w_axis * vector.w
    }
}
