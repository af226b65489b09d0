//! The arrays and views in a launch's captures: where they let it run, and how their elements get there.

use std::ops::Range;

use amp_compiler::Buffer;

use super::Launch;
use crate::accelerator::{Accelerator, Backend};
use crate::backend::region::Region;
use crate::core::error::{Cause, ErrorKind, Result};
use crate::core::extent::{checked_size, sides_of};
use crate::memory::storage::Storage;

/// What lies behind one of a program's buffers.
#[derive(Clone, Copy)]
pub(crate) struct Captured<'a> {
    pub storage: &'a Storage,
    pub buffer: &'a Buffer,
    /// A view's base, extent and sides; empty for an array.
    layout: &'a [usize],
}

impl<'a> Captured<'a> {
    /// # Safety
    /// `captures` points to those of the buffer's kernel. They and their storages live for `'a`.
    #[inline]
    pub unsafe fn new(buffer: &'a Buffer, captures: *const u8) -> Self {
        let words = if buffer.rank == 0 { 0 } else { 1 + 2 * buffer.rank };
        // SAFETY: the compiler found a pointer to a storage at this offset, and a view's layout lies just before it.
        unsafe {
            let pointer = captures.add(buffer.offset).cast::<*const Storage>();
            let layout = std::slice::from_raw_parts(pointer.cast::<usize>().sub(words), words);
            Self { storage: &*pointer.read(), buffer, layout }
        }
    }

    fn region(&self) -> Option<Region> {
        let (base, rest) = self.layout.split_first()?;
        let (extent, sides) = rest.split_at(self.buffer.rank);
        Some(Region::new(self.buffer.element, *base, extent, sides))
    }

    /// The positions in its storage from its first element to its last.
    pub fn positions(&self) -> Range<usize> {
        let whole = || 0..checked_size(&self.storage.sides).unwrap_or(0);
        self.region().map_or_else(whole, |region| region.hull())
    }

    /// The index of the element at one of its positions, the last axis first.
    pub fn index_of(&self, position: usize) -> Vec<usize> {
        let (mut rest, sides) = match self.layout {
            [base, layout @ ..] => (position - base, Vec::from_iter(layout[self.buffer.rank..].iter().rev().copied())),
            [] => (position, self.storage.sides[..self.storage.rank].to_vec()),
        };
        let digit = |side: &usize| {
            let index = rest % side;
            rest /= side;
            index
        };
        let mut index: Vec<_> = sides[..sides.len() - 1].iter().map(digit).collect();
        index.push(rest);
        index
    }

    /// Whether it is a whole storage, with one element for each thread of the launch at that thread's index.
    #[inline]
    pub fn matches(&self, launch: &Launch) -> bool {
        if self.layout.is_empty() {
            return self.storage.sides == launch.sides;
        }
        sides_of(&self.layout[1..=self.buffer.rank]) == launch.sides
            && self.storage.is_filled_by(self.buffer.element, launch.threads)
    }

    #[inline]
    pub fn is_replaced(&self, launch: &Launch) -> bool {
        launch.count().is_none()
            && (launch.kernel.program.overwrites(self.buffer) && self.matches(launch) || launch.promises.replace(self))
    }

    /// Numbers of elements, of whose multiples the position of each row's start is a sum.
    pub fn row_starts(&self) -> impl Iterator<Item = usize> {
        let (base, width) = match self.layout {
            [] => (0, Some(self.storage.sides[0]).filter(|width| *width != self.storage.len())),
            [base, .., width] => (*base, Some(*width).filter(|_| self.buffer.rank > 1)),
            [_] => unreachable!("a view has an axis"),
        };
        [base].into_iter().chain(width)
    }

    /// Whether it shows all of its storage.
    pub fn is_whole(&self) -> bool {
        let len = || checked_size(&self.layout[1..=self.buffer.rank]).unwrap_or(0);
        self.layout.is_empty() || self.storage.is_filled_by(self.buffer.element, len())
    }
}

impl Launch<'_> {
    /// The accelerator of its arrays, if it has any. Refuses those that are apart, and a written element with two names.
    pub(crate) fn accelerator_of_arrays(&self) -> Result<Option<&Accelerator>> {
        let program = &self.kernel.program;
        let names = |pair: [Captured; 2]| pair.map(|each| each.buffer.name.clone());
        let mut first = None;
        for (k, this) in self.captured().enumerate() {
            if let Some(ours) = this.storage.accelerator()
                && let (other, theirs) = *first.get_or_insert((this, ours))
                && ours != theirs
            {
                let (arrays, accelerators) = (names([other, this]), [theirs, ours].map(|each| each.name().to_owned()));
                return Err(Cause::MixedAccelerators { kernel: program.location, arrays, accelerators }.into());
            }
            let overlaps = |other: &Captured| {
                let [ours, theirs] = [this, *other].map(|each| each.storage.units_in(each.region()));
                ours.start.max(theirs.start) < ours.end.min(theirs.end)
            };
            if let Some(other) = self.rivals(k, this).find(overlaps) {
                return Err(Cause::Aliased { kernel: program.location, arrays: names([other, this]) }.into());
            }
        }
        Ok(first.map(|(_, accelerator)| accelerator))
    }

    /// Whether a storage that it writes is bound twice.
    pub(crate) fn shares_storage(&self) -> bool {
        self.captured().enumerate().any(|(k, this)| self.rivals(k, this).next().is_some())
    }

    /// The buffers before number `k` that have the same storage, where one of the two is written.
    fn rivals<'a>(&'a self, k: usize, this: Captured<'a>) -> impl Iterator<Item = Captured<'a>> {
        let is_same = move |other: &Captured| std::ptr::eq(other.storage, this.storage);
        self.captured().take(k).filter(move |other| is_same(other) && (other.buffer.written || this.buffer.written))
    }

    /// Runs the kernel by `run`, with its elements brought to the backend first.
    ///
    /// # Safety
    /// Access to what the kernel writes is exclusive.
    pub(crate) unsafe fn with_elements_on(&self, backend: Backend, run: impl FnOnce() -> Result<()>) -> Result<()> {
        let prepare = |each: Captured| each.storage.prepare(backend, || each.region(), each.is_replaced(self));
        let prepared = self.captured().try_for_each(prepare);
        let is_prepared = prepared.is_ok();
        let outcome = prepared.and_then(|()| run());
        let has_run = outcome.as_ref().map_or_else(|error| is_prepared && error.kind() == ErrorKind::Fault, |()| true);
        for each in self.captured() {
            if let Err(error) = &outcome {
                each.storage.note_failure(error);
            }
            if has_run && (each.buffer.written || each.buffer.spoils) {
                let region =
                    || if each.buffer.written { each.region() } else { Some(Region::run(each.buffer.element, 0..0)) };
                // SAFETY: the caller has exclusive access to what the kernel writes.
                unsafe { each.storage.commit(backend, region, each.is_replaced(self)) };
            }
        }
        outcome
    }
}
