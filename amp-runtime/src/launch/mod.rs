//! What every launch does before it reaches an accelerator.

pub(crate) mod algorithms;
pub(crate) mod cache;
pub(crate) mod captures;
pub(crate) mod placement;

use amp_compiler::{Source, Word};
use amp_syntax::{Kernel, MAX_RANK, Scalar};

use self::algorithms::Promises;
use self::cache::Compiled;
use self::captures::Captured;
use self::placement::Placement;
use crate::accelerator::{Accelerator, Backend};
use crate::core::error::{Cause, Result};
use crate::core::extent::{checked_size, device_axes, sides_of};
use crate::core::ledger::Access;
use crate::core::sync::lock;
use crate::cpu;
use crate::cpu::races::Search;
use crate::cpu::span::Span;
use crate::memory::storage::Storage;
use crate::wgpu::launch::dump;

/// With fewer, finding a stencil's interior takes longer than it saves.
const MIN_THREADS_TO_SLIDE: usize = 1 << 14;

/// Runs a kernel once for each index of `domain`, on the accelerator of its arrays unless it is told where.
///
/// Only the CPU accelerator calls `native`, which should hand its span to [`run_span`](crate::run_span).
///
/// # Safety
/// `describe` describes the kernel that `native` runs, with the rank of `domain`. `captures` points
/// to its captures, and each storage that they point to is alive. Access to each array or view that the
/// kernel writes is exclusive, as [`Storage`](crate::Storage) defines that.
pub unsafe fn launch(
    describe: fn() -> Kernel,
    captures: *const u8,
    domain: &[usize],
    placement: Placement,
    native: &(dyn Fn(&Span) + Sync),
) -> Result<()> {
    // SAFETY: the caller vouches for it.
    unsafe { start((Promises::default(), placement), describe, captures, domain, native) }
}

/// As [`launch`], for a kernel of which the caller knows more than the proofs do.
///
/// # Safety
/// As for [`launch`].
pub unsafe fn launch_with(
    promises: Promises,
    describe: fn() -> Kernel,
    captures: *const u8,
    domain: &[usize],
    native: &(dyn Fn(&Span) + Sync),
) -> Result<()> {
    // SAFETY: the caller vouches for it.
    unsafe { start((promises, Placement::default()), describe, captures, domain, native) }
}

/// # Safety
/// As for [`launch`].
unsafe fn start(
    (promises, placement): (Promises, Placement),
    describe: fn() -> Kernel,
    captures: *const u8,
    domain: &[usize],
    native: &(dyn Fn(&Span) + Sync),
) -> Result<()> {
    let kernel = cache::compiled(describe)?;
    // SAFETY: the caller vouches for `captures`.
    let launch = unsafe { Launch::new(kernel, captures, domain)? };
    let launch = Launch { promises, count: placement.count.map_or(std::ptr::null(), std::ptr::from_ref), ..launch };
    let default;
    let accelerator = match launch.accelerator(placement.accelerator)? {
        Some(theirs) => theirs,
        None => {
            default = crate::accelerator::accelerator()?;
            &default
        }
    };
    let backend = accelerator.backend()?;
    launch.check_tile(accelerator)?;
    if launch.threads == 0 {
        return launch.run_empty();
    }
    if let Some(count) = launch.count() {
        count.prepare(backend, || None, false)?;
    }

    // SAFETY: the caller vouches for `captures`, and has exclusive access to what the kernel writes.
    unsafe { launch.with_elements_on(backend, || run(&launch, backend, native)) }
}

/// # Safety
/// The launch's captures are alive.
unsafe fn run(launch: &Launch<'static>, backend: Backend, native: &(dyn Fn(&Span) + Sync)) -> Result<()> {
    let counted;
    let launch = match (launch.count(), backend) {
        (Some(count), Backend::Cpu(ledger)) => {
            counted = launch.counted_on_host(count, ledger)?;
            let Some(counted) = &counted else { return Ok(()) };
            counted
        }
        _ => launch,
    };
    let kernel = launch.kernel;
    let mut cache = lock(&kernel.cache);
    // SAFETY: the caller vouches for the captures.
    cache.unfit = unsafe { read_words(launch, &mut cache.words) };
    match backend {
        Backend::Device(device) => device.launch(launch, &mut cache),
        Backend::Cpu(ledger) => {
            let reused = &mut *cache;
            if kernel.dump_to.is_some() {
                dump::as_on_a_device(launch, reused)?;
            }
            let contested = kernel.program.contested_buffer(&mut reused.prover, &reused.words, launch.domain);
            let contested = contested.filter(|_| !launch.promises.independent);
            let interior = if launch.threads < MIN_THREADS_TO_SLIDE {
                0..0
            } else {
                kernel.program.interior(&mut reused.prover, &reused.words, launch.domain)
            };
            // A table holds only the low half of a `usize` that is too wide for a device.
            let is_exact = reused.unfit.is_none() || !kernel.program.indexes_words;
            let search = Search::plan(launch, contested.is_some(), &reused.words).filter(|_| is_exact);
            drop(cache);
            cpu::launch(ledger, launch, contested, interior, search, native)
        }
    }
}

/// A kernel, with its captures and its domain.
#[derive(Clone, Copy)]
pub(crate) struct Launch<'k> {
    pub kernel: &'k Compiled,
    captures: *const u8,
    /// Null, or [`Placement::count`].
    count: *const Storage,
    /// In the device's order.
    pub domain: [usize; 3],
    /// The same, with no axes folded into the third.
    pub sides: [usize; MAX_RANK],
    pub threads: usize,
    pub promises: Promises,
}

impl<'k> Launch<'k> {
    /// # Safety
    /// `captures` points to the kernel's captures. They and their arrays outlive the launch.
    pub unsafe fn new(kernel: &'k Compiled, captures: *const u8, domain: &[usize]) -> Result<Self> {
        let threads = checked_size(domain).ok_or_else(|| Cause::ExtentOverflow { extent: domain.to_vec() })?;
        let sides = sides_of(domain);
        Ok(Self {
            kernel,
            captures,
            count: std::ptr::null(),
            domain: device_axes(domain),
            sides,
            threads,
            promises: Promises::default(),
        })
    }

    /// Refuses a tile that is too large, that does not divide the domain, or whose threads could not wait.
    fn check_tile(&self, accelerator: &Accelerator) -> Result<()> {
        let (Some(tile), kernel, rank) = (self.kernel.program.tile, self.kernel.program.location, self.kernel.rank)
        else {
            return Ok(());
        };
        let shown = |axes: &[usize]| axes[..rank].iter().rev().copied().collect::<Vec<_>>();
        let (threads, limit) = (tile.iter().product(), accelerator.info().max_tile_threads);
        let padded = |axis: usize| self.domain[axis].checked_next_multiple_of(tile[axis]);
        let refusal = if threads > limit {
            Cause::TileTooLarge { kernel, accelerator: accelerator.name().to_owned(), threads, limit }
        } else if (0..3).any(|axis| padded(axis).is_none()) {
            Cause::ExtentOverflow { extent: shown(&self.domain) }
        } else if (0..3).any(|axis| padded(axis) != Some(self.domain[axis])) {
            Cause::Indivisible { kernel, extent: shown(&self.domain), tile: shown(&tile) }
        } else if !cfg!(has_coroutines) && accelerator.info().is_cpu && self.kernel.program.has_barriers {
            Cause::NoBarriers { kernel }
        } else {
            return Ok(());
        };
        Err(refusal.into())
    }

    /// What lies behind each of the program's buffers.
    pub fn captured(&self) -> impl Iterator<Item = Captured<'_>> {
        // SAFETY: the captures and their storages outlive the launch.
        self.kernel.program.buffers.iter().map(|buffer| unsafe { Captured::new(buffer, self.captures) })
    }

    /// The array that holds the real length of the first axis, if one does.
    #[inline]
    pub fn count(&self) -> Option<&Storage> {
        // SAFETY: `launch` has borrowed it for longer than this lives.
        unsafe { self.count.as_ref() }
    }

    pub fn accesses(&self) -> impl Iterator<Item = Access> {
        let count = self.count().map(|count| Access { array: count.id, read: true, written: false, replaced: false });
        let captured = self.captured().map(|each| Access {
            array: each.storage.id,
            read: each.buffer.read,
            written: each.buffer.written || each.buffer.spoils,
            replaced: each.is_replaced(self),
        });
        captured.chain(count)
    }
}

/// Reads the value of each of the program's words. Returns the first that a device can't hold, and its value.
///
/// # Safety
/// The launch's captures are alive.
pub(crate) unsafe fn read_words(launch: &Launch, values: &mut [u64]) -> Option<(usize, i128)> {
    let (program, captures, mut unfit) = (&launch.kernel.program, launch.captures, None);
    for (place, word) in program.words.iter().enumerate() {
        let mut checked = |scalar: Scalar, bits| {
            unfit = unfit.or((!scalar.fits_device(bits)).then(|| (place, scalar.integer(bits))));
            bits
        };
        match word.source {
            Source::Capture(offset) => {
                // SAFETY: the compiler found a scalar of this type at this offset.
                values[place] = checked(word.scalar, unsafe { word.scalar.read(captures.add(offset)) })
            }
            Source::Encoded(offset, ty) => {
                let words = &mut values[place..][..ty.words()];
                words.fill(0);
                let mut pack = |at, scalar, bits| Word::pack(words, at, scalar, checked(scalar, bits));
                // SAFETY: the compiler found a value of this type at this offset.
                unsafe { ty.read(captures.add(offset), 0, &mut pack) };
            }
            Source::Continued => {}
            Source::Side(axis) => values[place] = launch.sides[axis] as u64,
            Source::Constant(bits) => values[place] = bits.into(),
        }
    }
    unfit
}
