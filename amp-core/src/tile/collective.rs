//! What the threads of a tile work out together.
//!
//! The tile is cut into runs of consecutive threads. A subgroup's shuffles, or else one thread, combine each run,
//! and then each thread, or else the first, combines the runs. Operands keep their order, so an operator need not commute.

use super::{Tile, TileView, TiledIndex};
use crate::data::Element;
use crate::library::everywhere;

/// The subgroups of NVIDIA's, AMD's and Apple's GPUs have at least this many lanes.
pub const WIDE: usize = 32;
/// The subgroups of Intel's GPUs have at least this many lanes.
pub const NARROW: usize = 8;

/// Up to this many runs, each thread combines their totals by itself, which saves a barrier.
const FEW_RUNS: usize = 8;

/// The length of a run that one thread combines. It is odd, so that those threads use different banks.
const fn run_len(threads: usize) -> usize {
    threads.isqrt() | 1
}

everywhere! {
    impl<S: Tile> TiledIndex<S> {
        /// The `value` of the thread whose [`flat_local`](Self::flat_local) is `from`.
        #[track_caller]
        pub fn broadcast<T: Element>(self, value: T, from: usize) -> T {
            self.gather(value, S::THREADS)[from]
        }

        /// Tile memory for `len` values, with each thread's `value` at its own index.
        pub(super) fn gather<T: Element>(self, value: T, len: usize) -> TileView<T> {
            let mut values = self.workspace(len);
            values[self.flat_local()] = value;
            self.tile_memory_barrier();
            values
        }

        /// Combines the values of all the tile's threads, and gives each the result.
        ///
        /// `op` must be associative. Values keep their row-major order, but how they are grouped depends on the
        /// accelerator, and so do the last bits of a sum of floats.
        pub fn reduce<T: Element>(self, value: T, op: impl Fn(T, T) -> T) -> T {
            if self.has_lanes::<WIDE>() {
                self.reduce_by_lanes::<WIDE, T>(value, &op)
            } else if self.has_lanes::<NARROW>() {
                self.reduce_by_lanes::<NARROW, T>(value, &op)
            } else {
                self.reduce_by_runs(value, &op)
            }
        }

        /// Combines the values of the threads up to and including this one. See [`reduce`](Self::reduce) for `op`.
        ///
        /// ```
        /// use amp::prelude::*;
        ///
        /// let mut x = Array::from_slice(&[1, 2, 3, 4, 5, 6])?;
        /// parallel_for_each(x.extent().tile::<3>(), amp!(|t| x[t] = t.inclusive_scan(x[t], |a, b| a + b)))?;
        /// assert_eq!(x.to_vec()?, [1, 3, 6, 4, 9, 15]);
        /// # Ok::<(), amp::Error>(())
        /// ```
        pub fn inclusive_scan<T: Element>(self, value: T, op: impl Fn(T, T) -> T) -> T {
            let before = self.before(value, &op);
            if self.flat_local() == 0 { value } else { op(before, value) }
        }

        /// Combines the values of the threads before this one. The first thread gets `identity`.
        pub fn exclusive_scan<T: Element>(self, value: T, identity: T, op: impl Fn(T, T) -> T) -> T {
            let before = self.before(value, &op);
            if self.flat_local() == 0 { identity } else { before }
        }

        /// An exclusive scan, whose result in the first thread is unspecified.
        fn before<T: Element>(self, value: T, op: &impl Fn(T, T) -> T) -> T {
            if self.has_lanes::<WIDE>() {
                self.before_by_lanes::<WIDE, T>(value, op)
            } else if self.has_lanes::<NARROW>() {
                self.before_by_lanes::<NARROW, T>(value, op)
            } else {
                self.before_by_runs(value, op)
            }
        }

        fn has_lanes<const W: usize>(self) -> bool {
            S::THREADS % W == 0 && self.subgroup::<W>().is_native()
        }

        fn reduce_by_lanes<const W: usize, T: Element>(self, value: T, op: &impl Fn(T, T) -> T) -> T {
            let thread = self.flat_local();
            let own = self.subgroup::<W>().reduce(value, op);
            let mut totals = self.workspace::<T>(S::THREADS / W);
            if thread.is_multiple_of(W) {
                totals[thread / W] = own;
            }
            self.tile_memory_barrier();
            let has_few = const { S::THREADS / W <= FEW_RUNS };
            let mut total = own;
            if has_few || thread == 0 {
                total = totals[0];
                for run in 1..S::THREADS / W {
                    total = op(total, totals[run]);
                }
            }
            if has_few {
                return total;
            }
            if thread == 0 {
                totals[0] = total;
            }
            self.tile_memory_barrier();
            totals[0]
        }

        fn reduce_by_runs<T: Element>(self, value: T, op: &impl Fn(T, T) -> T) -> T {
            let len = const { run_len(S::THREADS) };
            let runs = const { S::THREADS.div_ceil(run_len(S::THREADS)) };
            let thread = self.flat_local();
            let mut values = self.gather(value, runs * len);
            if thread < runs {
                let mut total = values[thread * len];
                for k in 1..len {
                    if thread * len + k < S::THREADS {
                        total = op(total, values[thread * len + k]);
                    }
                }
                values[thread * len] = total;
            }
            self.tile_memory_barrier();
            if thread == 0 {
                let mut total = values[0];
                for run in 1..runs {
                    total = op(total, values[run * len]);
                }
                values[0] = total;
            }
            self.tile_memory_barrier();
            values[0]
        }

        fn before_by_lanes<const W: usize, T: Element>(self, value: T, op: &impl Fn(T, T) -> T) -> T {
            let thread = self.flat_local();
            let lanes = self.subgroup::<W>();
            let own = lanes.inclusive_scan(value, op);
            let in_run = lanes.previous(own);
            let mut totals = self.workspace::<T>(S::THREADS / W);
            if thread % W == W - 1 {
                totals[thread / W] = own;
            }
            self.tile_memory_barrier();
            let earlier = if const { S::THREADS / W <= FEW_RUNS } {
                let mut total = totals[0];
                for run in 1..S::THREADS / W - 1 {
                    let next = totals[run];
                    if run < thread / W {
                        total = op(total, next);
                    }
                }
                total
            } else {
                if thread == 0 {
                    let mut total = totals[0];
                    // No thread needs the last total, which might overflow.
                    for run in 1..S::THREADS / W - 1 {
                        total = op(total, totals[run]);
                        totals[run] = total;
                    }
                }
                self.tile_memory_barrier();
                totals[(thread / W).saturating_sub(1)]
            };
            if thread < W { in_run } else if thread.is_multiple_of(W) { earlier } else { op(earlier, in_run) }
        }

        fn before_by_runs<T: Element>(self, value: T, op: &impl Fn(T, T) -> T) -> T {
            let len = const { run_len(S::THREADS) };
            let runs = const { S::THREADS.div_ceil(run_len(S::THREADS)) };
            let thread = self.flat_local();
            let mut values = self.gather(value, runs * len);
            if thread < runs {
                let mut total = values[thread * len];
                for k in 1..len {
                    if thread * len + k < S::THREADS - 1 {
                        total = op(total, values[thread * len + k]);
                        values[thread * len + k] = total;
                    }
                }
            }
            self.tile_memory_barrier();
            if thread == 0 {
                let mut total = values[len - 1];
                for run in 1..runs - 1 {
                    total = op(total, values[run * len + len - 1]);
                    values[run * len + len - 1] = total;
                }
            }
            self.tile_memory_barrier();
            let in_run = values[thread.saturating_sub(1)];
            let earlier = values[(thread / len * len).saturating_sub(1)];
            if thread < len { in_run } else if thread.is_multiple_of(len) { earlier } else { op(earlier, in_run) }
        }
    }
}
