//! The kernels for a GPU. Each stays within wgpu's default limits: 256 threads and 16 KiB in a tile.

mod histogram;
mod look_back;
mod matrix;
mod reduce;
mod scan;
mod sort;

pub(super) use histogram::{MAX_BINS, count_bins};
pub(super) use look_back::{is_word, scan_once};
pub(super) use matrix::{can_transpose, multiply, transpose};
pub(super) use reduce::{reduce_blocks, reduce_segments, reduce_spans};
pub(super) use scan::{block_len, scan_spans, totals_to_starts};
pub(super) use sort::{SORT_BLOCK, count_digits, distribute};

use crate::{Extent, Tile1, TiledExtent, TiledIndex};

pub(super) const THREADS: usize = 256;

type Thread = TiledIndex<Tile1<THREADS>>;

/// For rows and segments, which are often too short to keep more busy.
pub(super) const FEW_THREADS: usize = 64;

/// One thread reduces fewer items than this sooner than a tile does.
pub(super) const MIN_ITEMS: usize = 48;

fn tiles<const N: usize>(count: usize) -> TiledExtent<Tile1<N>> {
    Extent::from(count * N).tile::<N>()
}
