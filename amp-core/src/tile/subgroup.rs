//! Runs of threads that exchange values without tile memory, where the hardware can.

use super::{Tile, TiledIndex};
use crate::data::Element;
use crate::library::everywhere;
use crate::library::intrinsics::{ballot, has_subgroups, shuffle};

/// The run of `W` consecutive threads of a tile that a thread lies in. See [`TiledIndex::subgroup`].
#[restrict(amp)]
#[derive(Clone, Copy)]
pub struct Subgroup<S: Tile, const W: usize> {
    thread: TiledIndex<S>,
}

everywhere! {
    impl<S: Tile> TiledIndex<S> {
        /// This thread's run of `W` lanes, in row-major order. `W` is a power of 2 that divides the tile.
        ///
        /// Where the hardware's subgroups are that wide, values pass between registers. Elsewhere they pass through
        /// tile memory, with the same results. So all threads of the tile must reach each of its operations.
        ///
        /// ```
        /// use amp::prelude::*;
        ///
        /// let mut x = Array::from_slice(&[3, 1, 4, 1, 5, 9, 2, 6])?;
        /// parallel_for_each(x.extent().tile::<8>(), amp!(|t| x[t] = t.subgroup::<4>().reduce(x[t], i32::max)))?;
        /// assert_eq!(x.to_vec()?, [4, 4, 4, 4, 9, 9, 9, 9]);
        /// # Ok::<(), amp::Error>(())
        /// ```
        #[inline]
        pub fn subgroup<const W: usize>(self) -> Subgroup<S, W> {
            Subgroup { thread: self }
        }
    }

    impl<S: Tile, const W: usize> Subgroup<S, W> {
        /// The thread's index in the run.
        pub fn lane(self) -> usize {
            self.thread.flat_local() % W
        }

        /// The `value` of the thread at `lane`, which each thread chooses for itself.
        #[track_caller]
        pub fn shuffle<T: Element>(self, value: T, lane: usize) -> T {
            assert!(lane < W, "a subgroup of {} lanes has no lane {lane}", W);
            self.exchange(value, lane)
        }

        /// The `value` of the thread at `lane`, for all.
        #[track_caller]
        pub fn broadcast<T: Element>(self, value: T, lane: usize) -> T {
            self.shuffle(value, lane)
        }

        /// Each lane's `vote` as a bit, with the first lane's lowest. With a `W` above 32, the build fails.
        ///
        /// ```
        /// use amp::prelude::*;
        ///
        /// let mut x = Array::from_slice(&[3, 1, 4, 1, 5, 9, 2, 6])?;
        /// parallel_for_each(x.extent().tile::<8>(), amp!(|t| x[t] = t.subgroup::<4>().ballot(x[t] > 2)))?;
        /// assert_eq!(x.to_vec()?, [0b0101, 0b0101, 0b0101, 0b0101, 0b1011, 0b1011, 0b1011, 0b1011]);
        /// # Ok::<(), amp::Error>(())
        /// ```
        pub fn ballot(self, vote: bool) -> u32 {
            const { assert!(W <= 32, "a ballot has a bit for each lane, so its subgroup has at most 32") };
            self.votes(vote)
        }

        /// Combines the run's values, in order, and gives each thread the result. `op` must be associative.
        pub fn reduce<T: Element>(self, mut value: T, op: impl Fn(T, T) -> T) -> T {
            for level in 0..const { W.trailing_zeros() } {
                let other = self.exchange(value, self.lane() ^ (1 << level));
                let (left, right) = if self.lane() & (1 << level) == 0 { (value, other) } else { (other, value) };
                value = op(left, right);
            }
            value
        }

        /// Combines the values of the lanes up to and including this one.
        pub fn inclusive_scan<T: Element>(self, mut value: T, op: impl Fn(T, T) -> T) -> T {
            for level in 0..const { W.trailing_zeros() } {
                let earlier = self.exchange(value, self.lane().saturating_sub(1 << level));
                if self.lane() >= 1 << level {
                    value = op(earlier, value);
                }
            }
            value
        }

        /// Combines the values of the lanes before this one. The first lane gets `identity`.
        pub fn exclusive_scan<T: Element>(self, value: T, identity: T, op: impl Fn(T, T) -> T) -> T {
            let before = self.previous(self.inclusive_scan(value, op));
            if self.lane() == 0 { identity } else { before }
        }

        /// The `value` of the lane before. The first lane gets its own.
        pub(super) fn previous<T: Element>(self, value: T) -> T {
            self.exchange(value, self.lane().saturating_sub(1))
        }

        fn votes_through_memory(self, vote: bool) -> u32 {
            let all = self.thread.gather(vote as u32, S::THREADS);
            let mut votes = 0;
            for lane in 0..W {
                votes |= all[self.thread.flat_local() / W * W + lane] << lane;
            }
            votes
        }

        fn through_memory<T: Element>(self, value: T, lane: usize) -> T {
            self.thread.broadcast(value, self.thread.flat_local() / W * W + lane % W)
        }
    }
}

impl<S: Tile, const W: usize> Subgroup<S, W> {
    pub(crate) fn is_native(self) -> bool {
        false
    }

    fn exchange<T: Element>(self, value: T, lane: usize) -> T {
        self.through_memory(value, lane)
    }

    fn votes(self, vote: bool) -> u32 {
        self.votes_through_memory(vote)
    }
}

#[library]
impl<S: Tile, const W: usize> Subgroup<S, W> {
    pub(crate) fn is_native(self) -> bool {
        has_subgroups(W)
    }

    fn exchange<T: Element>(self, value: T, lane: usize) -> T {
        if self.is_native() { shuffle(value, lane, W) } else { self.through_memory(value, lane) }
    }

    fn votes(self, vote: bool) -> u32 {
        if self.is_native() { ballot(vote, W) } else { self.votes_through_memory(vote) }
    }
}
