//! Steps from an index to its neighbours.

use std::array;

use super::Extent;
use crate::library::everywhere;

everywhere! {
    impl Extent<1> {
        /// `index + by`, if the extent has that index.
        ///
        /// ```
        /// use amp::prelude::*;
        ///
        /// let (line, image) = (Extent::from(4), Extent::from([4, 6]));
        /// assert_eq!((line.offset(0, -1), image.offset([2, 0], [-1, 1])), (None, Some([1, 1])));
        /// assert_eq!((line.offset_clamped(0, -1), line.offset_wrapped(0, -1)), (0, 3));
        /// ```
        #[inline(always)]
        pub fn offset(self, index: usize, by: isize) -> Option<usize> {
            if self.reaches(index, by) { Some(self.offset_clamped(index, by)) } else { None }
        }

        /// The index that is nearest to `index + by`. It panics if the extent is empty.
        #[inline(always)]
        #[track_caller]
        pub fn offset_clamped(self, index: usize, by: isize) -> usize {
            assert!(self[0] > 0, "an empty extent has no index to step to");
            let moved = if by < 0 { index.saturating_sub(by.unsigned_abs()) } else { index + by.unsigned_abs() };
            moved.min(minus(self[0], 1))
        }

        /// `index + by`, counted round from the opposite edge if need be. It panics if the extent is empty.
        #[inline(always)]
        #[track_caller]
        pub fn offset_wrapped(self, index: usize, by: isize) -> usize {
            assert!(self[0] > 0, "an empty extent has no index to step to");
            let distance = by.unsigned_abs() % self[0];
            (index + if by < 0 { minus(self[0], distance) } else { distance }) % self[0]
        }

        #[inline(always)]
        fn reaches(self, index: usize, by: isize) -> bool {
            let distance = by.unsigned_abs();
            if by < 0 {
                (distance <= index) & (index.saturating_sub(distance) < self[0])
            } else {
                index < self[0].saturating_sub(distance)
            }
        }
    }
}

macro_rules! ranks {
    ($($rank:tt)*) => {$(everywhere! {
        impl Extent<$rank> {
            /// `index + by` on each axis, if the extent has that index.
            #[inline(always)]
            pub fn offset(self, index: [usize; $rank], by: [isize; $rank]) -> Option<[usize; $rank]> {
                let mut is_inside = true;
                let _: [(); $rank] = array::from_fn(|axis| is_inside &= Extent([self[axis]]).reaches(index[axis], by[axis]));
                if is_inside { Some(self.offset_clamped(index, by)) } else { None }
            }

            /// The index that is nearest to `index + by`. It panics if the extent is empty.
            #[inline(always)]
            #[track_caller]
            pub fn offset_clamped(self, index: [usize; $rank], by: [isize; $rank]) -> [usize; $rank] {
                assert!(self.contains([0; $rank]), "an empty extent has no index to step to");
                array::from_fn(|axis| Extent([self[axis]]).offset_clamped(index[axis], by[axis]))
            }

            /// `index + by`, counted round from the opposite edge if need be. It panics if the extent is empty.
            #[inline(always)]
            #[track_caller]
            pub fn offset_wrapped(self, index: [usize; $rank], by: [isize; $rank]) -> [usize; $rank] {
                assert!(self.contains([0; $rank]), "an empty extent has no index to step to");
                array::from_fn(|axis| Extent([self[axis]]).offset_wrapped(index[axis], by[axis]))
            }
        }
    })*};
}

ranks!(2 3 4 5 6);
