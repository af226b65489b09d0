//! Where an algorithm runs, and how its items are shared out there.

use std::cell::Cell;

use amp_runtime::unsuitable;

use crate::{Accelerator, Array, Element, Extent, Result, restrict};

/// A larger accumulator would not leave a tile within wgpu's default 16 KiB.
const MAX_TILED_WORDS: usize = 6;

/// A few larger items would take all of a thread's registers.
const MAX_HELD_WORDS: usize = 32;

/// How a GPU's kernels share out their work.
#[derive(Clone, Copy)]
pub(super) struct Tuning {
    max_tiles: usize,
    /// How many times a tile finds no total from an earlier one before it works that out itself.
    pub patience: usize,
}

/// It has enough tiles of 256 threads to fill the largest GPUs, and few enough for one tile to combine their results.
const USUAL: Tuning = Tuning { max_tiles: 2048, patience: 64 };

thread_local!(static AS_ON_HARDWARE: Cell<Option<Tuning>> = const { Cell::new(None) });

/// Runs `work` with the kernels of a GPU on a software adapter too, so that tests and benchmarks can reach them.
pub fn as_on_hardware<R>(work: impl FnOnce() -> R) -> R {
    with_tuning(USUAL, work)
}

/// As [`as_on_hardware`], with few tiles that never hear from each other. Short inputs then take the rarest paths.
pub fn as_on_poor_hardware<R>(work: impl FnOnce() -> R) -> R {
    with_tuning(Tuning { max_tiles: 3, patience: 0 }, work)
}

fn with_tuning<R>(tuning: Tuning, work: impl FnOnce() -> R) -> R {
    struct Restore(Option<Tuning>);
    impl Drop for Restore {
        fn drop(&mut self) {
            AS_ON_HARDWARE.set(self.0);
        }
    }
    let _restore = Restore(AS_ON_HARDWARE.replace(Some(tuning)));
    work()
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Machine {
    Cpu,
    /// A wgpu adapter that runs on the CPU, or one that is too small for the tiled kernels.
    Software,
    Gpu,
}

pub(super) struct Plan {
    accelerator: Accelerator,
    pub machine: Machine,
    pub tuning: Tuning,
}

impl Plan {
    /// For `accelerator`, or else the default one.
    pub fn on(accelerator: Option<Accelerator>) -> Result<Self> {
        let accelerator = accelerator.map_or_else(crate::accelerator, Ok)?;
        let info = accelerator.info();
        let has_room = info.max_tile_threads >= 256 && info.max_tile_bytes >= 16 << 10;
        let machine = match () {
            () if info.is_cpu => Machine::Cpu,
            () if has_room && (!info.is_software || AS_ON_HARDWARE.get().is_some()) => Machine::Gpu,
            () => Machine::Software,
        };
        Ok(Self { accelerator, machine, tuning: AS_ON_HARDWARE.get().unwrap_or(USUAL) })
    }

    pub fn zeros<T: Element, const N: usize>(&self, extent: impl Into<Extent<N>>) -> Result<Array<T, N>> {
        Array::zeros_on(&self.accelerator, extent)
    }

    /// An array that is written before it is read, and dropped before the algorithm returns.
    pub fn scratch<T: Element, const N: usize>(&self, extent: impl Into<Extent<N>>) -> Result<Array<T, N>> {
        Array::scratch_on(&self.accelerator, extent.into())
    }

    /// Whether to use the kernels that pass `T`s through tile memory.
    pub fn tiles<T: Element>(&self) -> bool {
        self.machine == Machine::Gpu && words_in_tile(T::TYPE) <= MAX_TILED_WORDS
    }

    /// The same, for the scan of the weights of `T`s, of which a thread holds several.
    pub fn scans_in_tiles<T: Element, Weight: Element>(&self) -> bool {
        self.tiles::<Weight>() && words_in_tile(T::TYPE) <= MAX_HELD_WORDS
    }

    /// Spans for tiles that take `block` items at a time.
    pub fn blocks(&self, [rows, width]: [usize; 2], block: usize) -> Spans {
        let tiles_in_a_row = (self.tuning.max_tiles / rows.max(1)).max(1);
        Spans::new([rows, width], width.div_ceil(block).div_ceil(tiles_in_a_row).max(1) * block)
    }

    /// Runs for single threads. They never depend on the number of cores, so floats don't either.
    pub fn runs(&self, [rows, width]: [usize; 2]) -> Spans {
        let (least, most) = if self.machine == Machine::Cpu { (4096, 1024) } else { (64, 4096) };
        // Neighbouring threads of a device run together, and a power of 2 would put their items in one set of a cache.
        let len = width.div_ceil((most / rows.max(1)).max(1)).max(least).next_multiple_of(32) + 16;
        Spans::new([rows, width], len)
    }
}

/// At most how many words a value takes in tile memory.
fn words_in_tile(ty: &amp_syntax::Type) -> usize {
    let mut words = 0;
    ty.for_each_scalar(0, &mut |_, scalar| words += scalar.device_size().div_ceil(4));
    words
}

/// Refuses an argument whose length is not the one that the others imply.
pub(super) fn expect_len(what: &str, len: usize, needed: usize) -> Result<()> {
    if len == needed { Ok(()) } else { Err(unsuitable(format!("{what} has {len} elements but needs {needed}"))) }
}

/// Refuses more items than a `u32` can number.
pub(super) fn expect_countable(what: &str, len: usize) -> Result<()> {
    let refuse = |_| unsuitable(format!("{what} takes at most {} items but was given {len}", u32::MAX));
    u32::try_from(len).map(drop).map_err(refuse)
}

/// Rows of items, each cut into contiguous spans. A thread or a tile takes one span.
#[restrict(amp)]
#[derive(Clone, Copy)]
pub(super) struct Spans {
    pub rows: usize,
    width: usize,
    /// At least 1, since an empty row has a result too.
    pub per_row: usize,
    len: usize,
}

impl Spans {
    pub fn new([rows, width]: [usize; 2], len: usize) -> Self {
        Self { rows, width, per_row: width.div_ceil(len).max(1), len: len.min(width) }
    }

    /// One for each row.
    pub fn whole([rows, width]: [usize; 2]) -> Self {
        Self { rows, width, per_row: 1, len: width }
    }

    pub fn count(self) -> usize {
        self.rows * self.per_row
    }
}

#[restrict(cpu, amp)]
impl Spans {
    /// The start and the end of a span. Its range shows the proofs that every item is in bounds.
    #[inline(always)]
    pub fn bounds(self, span: usize) -> (usize, usize) {
        let (row, part) = (span / self.per_row, span % self.per_row);
        let (row_start, skipped) = (row * self.width, part * self.len);
        (row_start + skipped, row_start + (skipped + self.len).min(self.width))
    }
}

crate::library::everywhere! {
    impl Spans {
        /// For two numbers of items, whose sum is known to fit.
        #[inline(always)]
        pub(super) fn unchecked_sum(a: usize, b: usize) -> usize {
            plus(a, b)
        }
    }
}
