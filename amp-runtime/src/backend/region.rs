//! Where the elements of a view lie in its storage.

use std::ops::Range;

use amp_syntax::{MAX_RANK, Type};

/// A box of elements. Positions count elements of its own type, which after a cast is not the storage's.
#[derive(Clone, Copy)]
pub struct Region {
    pub(crate) element: &'static Type,
    pub(crate) base: usize,
    /// The last axis first. Those that it lacks have length 1.
    pub(crate) axes: [Axis; MAX_RANK],
}

#[derive(Clone, Copy)]
pub(crate) struct Axis {
    pub len: usize,
    /// The distance between neighbours.
    pub step: usize,
}

impl Region {
    /// The box of size `extent` that starts at `base` in a row-major grid with these `sides`.
    pub fn new(element: &'static Type, base: usize, extent: &[usize], sides: &[usize]) -> Self {
        let mut axes = [Axis { len: 1, step: 0 }; MAX_RANK];
        let mut step = 1usize;
        assert!(extent.len() <= MAX_RANK);
        for (axis, (&len, &side)) in axes.iter_mut().zip(extent.iter().zip(sides).rev()) {
            *axis = Axis { len, step };
            // Only an empty grid's steps can overflow, and they are never taken.
            step = step.wrapping_mul(side);
        }
        Self { element, base: if extent.contains(&0) { 0 } else { base }, axes }
    }

    /// The elements at these positions.
    pub fn run(element: &'static Type, positions: Range<usize>) -> Self {
        Self::new(element, positions.start, &[positions.len()], &[0])
    }

    pub(crate) fn len(&self) -> usize {
        self.axes.iter().fold(1, |size, axis| size.wrapping_mul(axis.len))
    }

    /// The positions from its first element to its last, with any gaps between rows.
    pub(crate) fn hull(&self) -> Range<usize> {
        match self.len() {
            0 => 0..0,
            _ => self.base..self.axes.iter().fold(self.base, |last, axis| last + (axis.len - 1) * axis.step) + 1,
        }
    }

    /// Whether it has no gaps.
    pub(crate) fn is_dense(&self) -> bool {
        self.hull().len() == self.len()
    }

    /// A box of the same shape with no gaps, at the start of a storage.
    pub(crate) fn packed(&self) -> Self {
        let mut step = 1usize;
        let pack = |Axis { len, .. }| {
            let next = step.wrapping_mul(len);
            Axis { len, step: std::mem::replace(&mut step, next) }
        };
        Self { element: self.element, base: 0, axes: self.axes.map(pack) }
    }

    /// A box of the same shape in which every element is a storage's first.
    pub(crate) fn repeating(&self) -> Self {
        Self { element: self.element, base: 0, axes: self.axes.map(|axis| Axis { step: 0, ..axis }) }
    }

    /// The positions of its elements as contiguous runs, in row-major order.
    pub(crate) fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        let mut run = 1usize;
        for axis in &self.axes {
            if axis.len != 1 && axis.step != run {
                break;
            }
            run = run.wrapping_mul(axis.len);
        }
        (0..self.len()).step_by(run.max(1)).map(move |first| self.position(first)).map(move |start| start..start + run)
    }

    /// Cuts it into boxes of at most `most` elements, in row-major order. There is always one.
    pub(crate) fn pieces(self, most: usize) -> impl Iterator<Item = Self> {
        // Each piece has all of the axes before `cut`, which hold `inner` elements, and a part of that axis.
        let mut cut = 0;
        let mut inner = 1;
        while cut + 1 < MAX_RANK && self.axes[cut].len.saturating_mul(inner) <= most && self.len() > 0 {
            inner *= self.axes[cut].len;
            cut += 1;
        }
        let side = self.axes[cut].len;
        let mut done = Some(0);
        std::iter::from_fn(move || {
            let first = done?;
            let mut piece = self;
            if self.len() > 0 {
                piece.base = self.position(first);
                piece.axes[cut].len = (most / inner).clamp(1, side - first / inner % side);
                piece.axes[cut + 1..].iter_mut().for_each(|axis| axis.len = 1);
            }
            done = Some(first + piece.len()).filter(|done| *done < self.len());
            Some(piece)
        })
    }

    /// Where the element that is `number`th in row-major order lies.
    fn position(&self, mut number: usize) -> usize {
        let mut position = self.base;
        for axis in self.axes.iter().filter(|axis| axis.len > 1) {
            position += number % axis.len * axis.step;
            number /= axis.len;
        }
        position
    }
}

#[cfg(test)]
mod tests {
    use amp_syntax::Scalar;

    use super::*;

    #[test]
    fn runs_and_pieces_visit_each_element_in_order() {
        for extent @ [depth, height, width] in [[2, 3, 4], [3, 5, 7], [1, 2, 7], [3, 1, 1], [2, 0, 3], [0, 5, 7]] {
            let region = Region::new(Scalar::U8.as_type(), 9, &extent, &[3, 5, 7]);
            let rows = (0..depth).flat_map(|z| (0..height).map(move |y| 9 + (z * 5 + y) * 7));
            let positions: Vec<_> = rows.flat_map(|start| start..start + width).collect();
            assert!(region.runs().flatten().eq(positions.clone()), "{extent:?}");
            assert!(region.packed().runs().flatten().eq(0..positions.len()));
            assert_eq!(region.is_dense(), region.runs().count() <= 1);
            for most in [1, 3, 8, 40, 1000] {
                let pieces: Vec<_> = region.pieces(most).collect();
                assert!(!pieces.is_empty() && pieces.iter().all(|piece| piece.len() <= most));
                assert!(pieces.iter().flat_map(Region::runs).flatten().eq(positions.clone()), "{extent:?} {most}");
            }
        }
    }
}
