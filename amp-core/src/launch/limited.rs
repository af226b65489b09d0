//! Domains whose size is a count on the accelerator.

use amp_runtime::{Span, Storage};

use crate::array::Array;
use crate::domain::{Domain, Sealed};
use crate::extent::{Extent, Within};
use crate::tile::{Tile, TiledExtent};

/// A domain whose first axis ends at a count on the accelerator. [`Extent::limited_by`] makes one.
#[derive(Clone, Copy, Debug)]
pub struct Limited<'a, D> {
    whole: D,
    /// `None` in one that only carries an index's coordinates.
    count: Option<&'a Array<u32>>,
}

impl<const N: usize> Extent<N> {
    /// The part of this extent whose first index is below `count`, an array of one element.
    ///
    /// The accelerator reads the count when the launch runs, so an earlier kernel can compute it while the host
    /// carries on. The cost of the launch follows the count, not the extent. A count above the first axis's length
    /// is a fault, and no thread runs.
    ///
    /// ```
    /// use amp::prelude::*;
    ///
    /// let (mut count, mut marks) = (Array::<u32>::zeros(1)?, Array::<u32>::zeros(5)?);
    /// parallel_for_each(1, amp!(|i| count[i] = 3))?;
    /// parallel_for_each(marks.extent().limited_by(&count), amp!(|i| marks[i] = 7))?;
    /// assert_eq!(marks.to_vec()?, [7, 7, 7, 0, 0]);
    /// # Ok::<(), amp::Error>(())
    /// ```
    pub fn limited_by(self, count: &Array<u32>) -> Limited<'_, Self> {
        Limited { whole: self, count: Some(count) }
    }
}

impl<S: Tile> TiledExtent<S> {
    /// As [`Extent::limited_by`], with the count rounded up to whole tiles. As after [`pad`](Self::pad), the added
    /// threads must reach each barrier, so the kernel compares `t.global` with the count to guard its work.
    pub fn limited_by(self, count: &Array<u32>) -> Limited<'_, Self> {
        Limited { whole: self, count: Some(count) }
    }
}

impl<D> Sealed for Limited<'_, D> {}

#[diagnostic::do_not_recommend]
impl<'a, D, I: Within<D>> Within<Limited<'a, D>> for I {
    fn coordinates(self) -> Limited<'a, D> {
        Limited { whole: self.coordinates(), count: None }
    }
}

#[diagnostic::do_not_recommend]
impl<D: Domain> Domain for Limited<'_, D> {
    type Index = D::Index;

    #[inline]
    fn lengths(&self) -> &[usize] {
        self.whole.lengths()
    }

    #[inline(always)]
    fn index(&self, axes: [usize; 3]) -> D::Index {
        self.whole.index(axes)
    }

    #[inline]
    fn count(&self) -> Option<&Storage> {
        self.count.map(Array::storage)
    }

    #[inline(always)]
    fn run<R>(self, native: &impl Fn(D::Index) -> R, span: &Span) {
        self.whole.run(native, span);
    }
}
