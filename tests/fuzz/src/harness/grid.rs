//! Plain stand-ins for `Extent`, and for arrays and views.

use std::array;
use std::convert::Infallible;
use std::ops::{Deref, DerefMut, Index, IndexMut, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo};

#[derive(Clone, Copy)]
pub struct Extent<const N: usize>(pub [usize; N]);

impl<const N: usize> From<[usize; N]> for Extent<N> {
    fn from(sides: [usize; N]) -> Self {
        Self(sides)
    }
}

impl<const N: usize> Extent<N> {
    pub fn contains(self, index: [usize; N]) -> bool {
        (0..N).all(|axis| index[axis] < self.0[axis])
    }
}

impl Extent<1> {
    pub fn offset(self, index: usize, by: isize) -> Option<usize> {
        index.checked_add_signed(by).filter(|moved| *moved < self.0[0])
    }

    pub fn offset_clamped(self, index: usize, by: isize) -> usize {
        index.saturating_add_signed(by).min(self.0[0] - 1)
    }

    pub fn offset_wrapped(self, index: usize, by: isize) -> usize {
        (index as isize + by).rem_euclid(self.0[0] as isize) as usize
    }
}

impl Extent<2> {
    fn each<T>(self, index: [usize; 2], by: [isize; 2], step: fn(Extent<1>, usize, isize) -> T) -> [T; 2] {
        array::from_fn(|axis| step(Extent([self.0[axis]]), index[axis], by[axis]))
    }

    pub fn offset(self, index: [usize; 2], by: [isize; 2]) -> Option<[usize; 2]> {
        let [row, column] = self.each(index, by, Extent::<1>::offset);
        Some([row?, column?])
    }

    pub fn offset_clamped(self, index: [usize; 2], by: [isize; 2]) -> [usize; 2] {
        self.each(index, by, Extent::<1>::offset_clamped)
    }

    pub fn offset_wrapped(self, index: [usize; 2], by: [isize; 2]) -> [usize; 2] {
        self.each(index, by, Extent::<1>::offset_wrapped)
    }
}

/// An index or a domain: a `usize` at rank 1, else an array.
pub trait Point: Copy {
    /// The row and the column. Rank 1 has one row, which is `only_row`.
    fn axes(self, only_row: usize) -> [usize; 2];
    fn from_axes(axes: [usize; 2]) -> Self;
}

impl Point for usize {
    fn axes(self, only_row: usize) -> [usize; 2] {
        [only_row, self]
    }

    fn from_axes(axes: [usize; 2]) -> Self {
        axes[1]
    }
}

impl Point for [usize; 2] {
    fn axes(self, _: usize) -> [usize; 2] {
        self
    }

    fn from_axes(axes: [usize; 2]) -> Self {
        axes
    }
}

/// The row and the column of an index as an error shows it.
pub fn parse_index(index: &str) -> Option<[usize; 2]> {
    let index = index.trim_matches(['[', ']']);
    let (row, column) = index.split_once(", ").unwrap_or(("0", index));
    Some([row.parse().ok()?, column.parse().ok()?])
}

/// Elements in row-major order, with nothing around them.
pub struct Array<T, const N: usize = 1> {
    pub extent: [usize; N],
    pub elements: Vec<T>,
}

pub type ViewMut<'a, T> = &'a mut Array<T>;

impl<T: Copy> Array<T> {
    pub fn from_slice(elements: &[T]) -> Result<Self, Infallible> {
        Ok(Self { extent: [elements.len()], elements: elements.into() })
    }
}

impl<T> Array<T, 2> {
    pub fn row(&mut self, row: usize) -> &mut [T] {
        &mut self.elements[row * self.extent[1]..][..self.extent[1]]
    }
}

impl<T: Copy, const N: usize> Array<T, N> {
    pub fn extent(&self) -> Extent<N> {
        Extent(self.extent)
    }

    pub fn len(&self) -> usize {
        self.elements.len()
    }

    pub fn view(&self) -> &Self {
        self
    }

    pub fn view_mut(&mut self) -> &mut Self {
        self
    }

    pub fn to_vec(&self) -> Result<Vec<T>, Infallible> {
        Ok(self.elements.clone())
    }
}

impl<T, const N: usize> Array<T, N> {
    fn position(&self, index: impl Point) -> usize {
        let ([row, column], width) = (index.axes(0), self.extent[N - 1]);
        if N == 2 {
            check(row, self.extent[0]);
        }
        check(column, width);
        row * width + column
    }
}

fn check(index: usize, len: usize) {
    assert!(index < len, "index out of bounds: the len is {len} but the index is {index}");
}

impl<T, I: Point, const N: usize> Index<I> for Array<T, N> {
    type Output = T;

    fn index(&self, index: I) -> &T {
        &self.elements[self.position(index)]
    }
}

impl<T, I: Point, const N: usize> IndexMut<I> for Array<T, N> {
    fn index_mut(&mut self, index: I) -> &mut T {
        let position = self.position(index);
        &mut self.elements[position]
    }
}

impl<T> Deref for Array<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.elements
    }
}

impl<T> DerefMut for Array<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.elements
    }
}

macro_rules! ranges {
    ($($range:ty),*) => {$(
        impl<T> Index<$range> for Array<T> {
            type Output = [T];

            fn index(&self, range: $range) -> &[T] {
                &self.elements[range]
            }
        }

        impl<T> IndexMut<$range> for Array<T> {
            fn index_mut(&mut self, range: $range) -> &mut [T] {
                &mut self.elements[range]
            }
        }
    )*};
}

ranges!(Range<usize>, RangeFrom<usize>, RangeFull, RangeInclusive<usize>, RangeTo<usize>);
