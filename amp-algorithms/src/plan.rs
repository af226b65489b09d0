//! Where an algorithm runs, and how its items are divided there.

use std::ops::Range;

use amp::plumbing::{self, ElementType, Launch, Tuning, written_array};
use amp::{Accelerator, Array, Element, Extent, Jit, Kernel, Result, restrict};

/// With a larger accumulator, a tile would need more than wgpu's default 16 KiB.
const MAX_TILED_WORDS: usize = 6;

/// A few larger items would take all of a thread's registers.
const MAX_HELD_WORDS: usize = 32;

/// A debug build optimises only kernels. For a longer job, that repays the time to compile them.
const MAX_UNOPTIMISED_STEPS: usize = 1 << 16;

pub struct Plan {
    accelerator: Accelerator,
    pub is_cpu: bool,
    /// Whether it is a device with room for the tiled kernels.
    pub has_tiles: bool,
    pub max_tile_bytes: usize,
    tuning: Tuning,
}

impl Plan {
    /// For `accelerator`, or else the default one.
    pub fn on(accelerator: Option<Accelerator>) -> Result<Self> {
        let accelerator = accelerator.map_or_else(amp::accelerator, Ok)?;
        let info = accelerator.info();
        let tuning = accelerator.tuning();
        let has_room = info.max_tile_threads >= 256 && info.max_tile_bytes >= 16 << 10;
        let has_tiles = !info.is_cpu && has_room && tuning.max_tiles > 0;
        Ok(Self { is_cpu: info.is_cpu, has_tiles, max_tile_bytes: info.max_tile_bytes, tuning, accelerator })
    }

    /// Whether to do a job of this many `steps` in [host code](crate::host), if that can borrow its arrays.
    pub fn suits_host_code(&self, steps: usize) -> bool {
        let has_faster_kernels = cfg!(debug_assertions) && self.accelerator.jit() != Jit::Never;
        self.is_cpu && (steps <= MAX_UNOPTIMISED_STEPS || !has_faster_kernels)
    }

    pub fn zeros<T: Element, const N: usize>(&self, extent: impl Into<Extent<N>>) -> Result<Array<T, N>> {
        Array::zeros_on(&self.accelerator, extent)
    }

    /// An array that is written before it is read, and dropped before the algorithm returns.
    pub fn scratch<T: Element, const N: usize>(&self, extent: impl Into<Extent<N>>) -> Result<Array<T, N>> {
        plumbing::scratch(&self.accelerator, extent)
    }

    /// Whether to use the kernels that pass `T`s through tile memory.
    pub fn reduces_in_tiles<T: Element>(&self) -> bool {
        self.has_tiles && ElementType::of::<T>().tile_words() <= MAX_TILED_WORDS
    }

    /// The same, for a scan with totals of type `A`, in which a thread also holds several items of type `T`.
    pub fn scans_in_tiles<T: Element, A: Element>(&self) -> bool {
        self.reduces_in_tiles::<A>() && ElementType::of::<T>().tile_words() <= MAX_HELD_WORDS
    }

    /// How often a tile looks in vain for another's result. It is small enough that a count of tries fits 32 bits.
    pub fn max_spins(&self) -> usize {
        self.tuning.max_spins.min(1 << 20)
    }

    /// A chunk for each tile, which takes `block` items at a time.
    pub fn tile_chunks(&self, rows: usize, width: usize, block: usize) -> Chunks {
        let tiles_in_a_row = (self.tuning.max_tiles / rows.max(1)).max(1);
        Chunks::new(rows, width, width.div_ceil(block).div_ceil(tiles_in_a_row).max(1) * block)
    }

    /// A chunk for each thread. They never depend on the number of cores, so sums of floats don't either.
    pub fn thread_chunks(&self, rows: usize, width: usize) -> Chunks {
        let (min_len, max_threads) = if self.is_cpu { (4096, 1024) } else { (64, 4096) };
        let threads_in_a_row = (max_threads / rows.max(1)).max(1);
        Chunks::staggered(rows, width, width.div_ceil(threads_in_a_row).max(min_len))
    }
}

/// A launch that uses every core of the CPU, unless `calls`, which calls each of the user's closures, writes to an array.
///
/// # Safety
/// Apart from those closures, no thread of the kernel uses an element that another writes.
pub unsafe fn independent_if_pure(calls: impl Kernel<usize>) -> Result<Launch> {
    // SAFETY: the closures write nothing, and the caller vouches for the rest.
    Ok(if written_array(calls)?.is_none() { unsafe { Launch::new().independent() } } else { Launch::race_free() })
}

/// Rows of items, each cut into contiguous chunks. A thread or a tile takes one chunk.
#[restrict(amp)]
#[derive(Clone, Copy)]
pub struct Chunks {
    pub rows: usize,
    width: usize,
    /// At least 1, since an empty row has a result too.
    pub per_row: usize,
    len: usize,
}

impl Chunks {
    pub fn new(rows: usize, width: usize, len: usize) -> Self {
        Self { rows, width, per_row: width.div_ceil(len).max(1), len: len.min(width) }
    }

    /// One chunk of all the items.
    pub fn whole(len: usize) -> Self {
        Self::new(1, len, len.max(1))
    }

    /// Rounds `len` up to an odd multiple of 16. A power of 2 would start every chunk in the same set of a cache.
    pub fn staggered(rows: usize, width: usize, len: usize) -> Self {
        Self::new(rows, width, len.next_multiple_of(32) + 16)
    }

    pub fn count(self) -> usize {
        self.rows * self.per_row
    }
}

#[restrict(cpu, amp)]
impl Chunks {
    /// The positions of a chunk's items, in a form that lets the compiler prove them in bounds.
    #[inline(always)]
    pub fn range(self, chunk: usize) -> Range<usize> {
        let (row, part) = (chunk / self.per_row, chunk % self.per_row);
        let row_start = row * self.width;
        let skipped = part * self.len;
        row_start + skipped..row_start + (skipped + self.len).min(self.width)
    }
}
