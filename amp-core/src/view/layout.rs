//! The arithmetic of layouts, for the host and for devices.
//!
//! Axes are visited with `from_fn`, which a device unrolls: a loop would hide each length from the proofs.

use std::array;
use std::ops::Range;

use amp_runtime::{Error, Result, bad_argument};

use super::window::{Layout, out_of_bounds};
use crate::library::everywhere;

everywhere! {
    impl<const N: usize> Layout<N> {
        /// All of an array.
        #[inline(always)]
        pub(crate) fn of(extent: [usize; N]) -> Self {
            Layout { base: 0, extent, sides: extent }
        }

        /// How many elements it shows. A partial product may overflow, but only if a later length is 0.
        #[inline(always)]
        pub(crate) fn len(&self) -> usize {
            let mut len = 1;
            let _: [(); N] = array::from_fn(|axis| len = times(len, self.extent[axis]));
            len
        }

        /// Where the element at `index` lies in the storage.
        #[inline(always)]
        pub(crate) fn position(&self, index: [usize; N]) -> usize {
            let mut position = 0;
            let _: [(); N] = array::from_fn(|axis| position = plus(times(position, self.sides[axis]), index[axis]));
            plus(self.base, position)
        }

        /// The index of the element that is `number`th in row-major order, which exists.
        #[inline(always)]
        pub(crate) fn index_of(&self, mut number: usize) -> [usize; N] {
            let backwards: [usize; N] = array::from_fn(|k| {
                if k == N - 1 {
                    return number;
                }
                let len = self.extent[N - 1 - k];
                let at = number % len;
                number /= len;
                at
            });
            array::from_fn(|axis| backwards[N - 1 - axis])
        }

        /// Whether its elements follow one another with no gaps.
        #[inline(always)]
        pub(crate) fn is_dense(&self) -> bool {
            let mut has_rows = false;
            let mut has_gaps = false;
            let _: [(); N] = array::from_fn(|axis| {
                has_gaps |= has_rows & (self.extent[axis] != self.sides[axis]);
                has_rows |= self.extent[axis] > 1;
            });
            !has_gaps | (self.len() == 0)
        }

        #[inline(always)]
        pub(crate) fn section(&self, origin: [usize; N], extent: [usize; N]) -> Result<Self> {
            let mut fits = true;
            let _: [(); N] = array::from_fn(|axis| {
                fits &= (origin[axis] <= self.extent[axis]) & (extent[axis] <= minus(self.extent[axis], origin[axis]));
            });
            if !fits {
                return Err(self.refuse_section(origin, extent));
            }
            Ok(Layout { base: self.position(origin), extent, sides: self.sides })
        }

        #[inline(always)]
        pub(crate) fn reshape<const M: usize>(&self, extent: [usize; M]) -> Result<Layout<M>> {
            // Dividing can't overflow, as multiplying could.
            let mut rest = self.len();
            let mut divides = true;
            let mut is_empty = false;
            let _: [(); M] = array::from_fn(|axis| {
                is_empty |= extent[axis] == 0;
                let remainder = rest % extent[axis].max(1);
                divides &= remainder == 0;
                rest /= extent[axis].max(1);
            });
            let is_as_large = if is_empty { self.len() == 0 } else { divides & (rest == 1) };
            if !(is_as_large & self.is_dense()) {
                return Err(self.refuse_reshape(extent));
            }
            Ok(Layout { base: self.base, extent, sides: extent })
        }

        /// What has the index `row` on the first axis. `M` is `N - 1`.
        #[inline(always)]
        #[track_caller]
        pub(crate) fn row<const M: usize>(&self, row: usize) -> Layout<M> {
            let len = self.extent[0];
            assert!(row < len, "index out of bounds: the len is {len} but the index is {row} on axis 0");
            Layout {
                base: self.position(array::from_fn(|axis| if axis == 0 { row } else { 0 })),
                extent: array::from_fn(|axis| self.extent[axis + 1]),
                sides: array::from_fn(|axis| self.sides[axis + 1]),
            }
        }

        /// The parts before `row` on the first axis, and from it on.
        #[inline(always)]
        #[track_caller]
        pub(crate) fn split_at(&self, row: usize) -> (Self, Self) {
            let len = self.extent[0];
            let sides = self.sides;
            assert!(row <= len, "cannot split a view at {row}: the len is {len}");
            let before = array::from_fn(|axis| if axis == 0 { row } else { self.extent[axis] });
            let after = array::from_fn(|axis| if axis == 0 { minus(len, row) } else { self.extent[axis] });
            let base = self.position(array::from_fn(|axis| if axis == 0 { row } else { 0 }));
            (Layout { base: self.base, extent: before, sides }, Layout { base, extent: after, sides })
        }
    }
}

impl<const N: usize> Layout<N> {
    /// The positions from its first element to its last, with any gaps between rows.
    #[inline(always)]
    pub(super) fn hull(&self) -> Range<usize> {
        if self.len() == 0 { 0..0 } else { self.base..self.position(self.extent.map(|len| len - 1)) + 1 }
    }

    /// [`Self::position`], with each axis checked.
    pub(super) fn checked_position(&self, index: [usize; N]) -> Result<usize> {
        match (0..N).find(|axis| index[*axis] >= self.extent[*axis]) {
            Some(axis) => Err(bad_argument(out_of_bounds(self.extent[axis], index[axis], axis, N))),
            None => Ok(self.position(index)),
        }
    }

    /// Fails if it has gaps. `action` is what the error says can't be done.
    pub(super) fn expect_dense(&self, action: &'static str) -> Result<()> {
        if self.is_dense() { Ok(()) } else { Err(refuse_gaps(self.extent, action)) }
    }

    // These take the layout by value, so that a kernel's own can stay in registers.
    #[cold]
    #[inline(never)]
    fn refuse_section(self, origin: [usize; N], extent: [usize; N]) -> Error {
        bad_argument(format!(
            "the section is out of range: it has origin {origin:?} and extent {extent:?} in a view of {:?}",
            self.extent
        ))
    }

    #[cold]
    #[inline(never)]
    fn refuse_reshape<const M: usize>(self, extent: [usize; M]) -> Error {
        let from = self.extent;
        let problem = "the sizes differ; take a section of it first";
        let mismatch = || bad_argument(format!("cannot reshape a view of extent {from:?} to {extent:?}: {problem}"));
        self.expect_dense("reshape").err().unwrap_or_else(mismatch)
    }
}

#[cold]
fn refuse_gaps<const N: usize>(extent: [usize; N], action: &str) -> Error {
    let problem = "there are gaps between its rows; copy it to an array first";
    bad_argument(format!("cannot {action} a section of extent {extent:?}: {problem}"))
}
