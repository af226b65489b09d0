//! What all matrices share: columns, rows and products.

use glam::{Mat2, Mat3, Mat3A, Mat4, Vec2, Vec3, Vec3A, Vec4};

use super::floats::FloatVector;
use super::lanes::{Lanes, every, fold, generate, lane, lane_mut, zip};
use super::vector::Vector3;
use crate::library::ecosystem::operators::mul;
use crate::library::intrinsics::{array_from, cast, same};

pub trait Matrix: Lanes<Lane: FloatVector> {
    type Array;
    type Columns;
}

pub trait Matrix3: Matrix<Lane: Vector3> {}

/// The matrix with this entry at each column and row.
#[library]
fn tabulate<M: Matrix, F: Fn(usize, usize) -> f32>(entry: F) -> M {
    generate(|column| generate(|row| entry(column, row)))
}

#[library(MatrixConstructors)]
impl<M: Matrix> M {
    fn from_cols_slice(entries: &[f32]) -> M {
        tabulate(|column, row| entries[column * M::LANES + row])
    }

    fn from_cols_array(entries: &M::Array) -> M {
        M::from_cols_slice(same(entries))
    }

    fn from_cols_array_2d(columns: &M::Columns) -> M {
        let columns: &[[f32; 0]] = same(columns);
        tabulate(|column, row| columns[column][row])
    }

    fn from_rows_array(entries: &M::Array) -> M {
        M::from_cols_array(entries).transpose()
    }

    fn from_diagonal(diagonal: M::Lane) -> M {
        tabulate(|column, row| if column == row { lane(diagonal, row) } else { 0.0 })
    }
}

#[library(MatrixMethods)]
impl<M: Matrix> M {
    // The compiler takes an array's length from its value, and not from its type.
    fn to_cols_array(&self) -> M::Array {
        let mut entry = |k: usize| lane(self.col(k / M::LANES), k % M::LANES);
        same::<[f32; 0], _>(array_from(&mut entry, M::LANES * M::LANES))
    }

    fn to_cols_array_2d(&self) -> M::Columns {
        same::<[f32; 0], _>(array_from(&mut |k: usize| self.col(k).to_array(), M::LANES))
    }

    fn to_rows_array(&self) -> M::Array {
        self.transpose().to_cols_array()
    }

    fn col(&self, index: usize) -> M::Lane {
        lane(*self, index)
    }

    fn col_mut(&mut self, index: usize) -> &mut M::Lane {
        lane_mut(self, index)
    }

    fn row(&self, index: usize) -> M::Lane {
        generate(|column| lane(self.col(column), index))
    }

    fn diagonal(&self) -> M::Lane {
        generate(|k| lane(self.col(k), k))
    }

    fn transpose(&self) -> M {
        generate(|k| self.row(k))
    }

    fn abs(&self) -> M {
        generate(|k| self.col(k).abs())
    }

    fn mul_scalar(&self, factor: f32) -> M {
        generate(|k| self.col(k) * factor)
    }

    fn div_scalar(&self, divisor: f32) -> M {
        generate(|k| self.col(k) / divisor)
    }

    fn mul_diagonal_scale(&self, scale: M::Lane) -> M {
        zip(*self, scale, |column, factor| column * factor)
    }

    fn is_finite(&self) -> bool {
        every(*self, |k| self.col(k).is_finite())
    }

    fn is_nan(&self) -> bool {
        !every(*self, |k| !self.col(k).is_nan())
    }

    fn abs_diff_eq(&self, other: M, most: f32) -> bool {
        every(*self, |k| self.col(k).abs_diff_eq(other.col(k), most))
    }
}

#[library]
fn apply<M: Matrix>(matrix: M, vector: M::Lane) -> M::Lane {
    fold(matrix, |k| lane(matrix, k) * lane(vector, k), |a, b| a + b)
}

macro_rules! products {
    ($($ty:ident: $($vector:ident)*;)*) => {$(
        #[library]
        impl Mul for $ty {
            fn mul(self, other: $ty) -> $ty {
                zip(other, other, |column, _| apply(self, column))
            }
        }

        derived!([] mul = ($ty, $ty));

        $(#[library]
        impl Mul<$vector> for $ty {
            fn mul(self, vector: $vector) -> $vector {
                cast(apply(self, cast(vector)))
            }
        }

        derived!([] mul ($ty, $vector));)*
    )*};
}

products! {
    Mat2: Vec2;
    Mat3: Vec3 Vec3A;
    Mat3A: Vec3 Vec3A;
    Mat4: Vec4;
}
