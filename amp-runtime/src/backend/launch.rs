//! A launch as a back end sees it.

use std::ptr;

use amp_compiler::{Buffer, ShadowWord};
use amp_syntax::MAX_RANK;

use super::array::{Array, Binding};
use super::kernel::Compiled;
use super::shadow::Loan;
use crate::core::{Access, ArrayId, Jit, Result, device_axes, sides_of, size_of_extent};

/// Which of a launch's races are not looked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Waiver {
    #[default]
    None,
    /// Those in memory that only a library's code writes.
    Library,
    All,
}

/// A kernel, with its captures and its domain.
#[derive(Clone, Copy)]
pub(crate) struct Launch<'k> {
    pub kernel: &'k Compiled,
    pub captures: *const u8,
    /// The domain's `x`, `y` and `z`, as [`device_axes`] gives them.
    pub domain: [usize; 3],
    /// The domain's extent, with the last axis first.
    pub sides: [usize; MAX_RANK],
    pub threads: usize,
    /// Null, or the one-element array that holds the real length of the first axis. It outlives the launch.
    pub count: *const Array,
    /// The caller's promise that no thread uses an element that another writes.
    pub is_independent: bool,
    /// An array of which the caller promises that the kernel writes every element, and reads none.
    pub overwritten: Option<ArrayId>,
    pub waiver: Waiver,
    /// Null, unless the kernel is one that looks for races. It outlives the launch.
    pub loan: *const Loan<'k>,
    /// Whether it runs beside the user's launch, and not in its place.
    pub is_extra: bool,
    pub jit: Jit,
}

impl<'k> Launch<'k> {
    /// # Safety
    /// `captures` points to the kernel's captures. They and their arrays outlive the launch.
    #[inline]
    pub unsafe fn new(kernel: &'k Compiled, captures: *const u8, extent: &[usize]) -> Result<Self> {
        Ok(Self {
            kernel,
            captures,
            domain: device_axes(extent),
            sides: sides_of(extent),
            threads: size_of_extent(extent)?,
            count: ptr::null(),
            is_independent: false,
            overwritten: None,
            waiver: Waiver::None,
            loan: ptr::null(),
            is_extra: false,
            jit: Jit::WhereFaster,
        })
    }

    /// What lies behind each of the program's buffers.
    pub fn bindings(&self) -> impl Iterator<Item = Binding<'_>> {
        self.kernel.program.buffers.iter().map(|buffer| self.binding(buffer))
    }

    /// What lies behind a buffer of the kernel's program for any target.
    #[inline]
    pub fn binding<'a>(&'a self, buffer: &'a Buffer) -> Binding<'a> {
        // SAFETY: the captures and their arrays outlive the launch.
        let captured = || unsafe { Binding::new(buffer, self.captures) };
        let Some(loan) = self.loan() else { return captured() };
        if buffer.offset == Buffer::SHADOW {
            return Binding::whole(buffer, loan.shadow);
        }
        let mut binding = captured();
        binding.array =
            loan.copies.iter().find(|(offset, _)| *offset == buffer.offset).map_or(binding.array, |(_, copy)| copy);
        binding
    }

    #[inline]
    pub fn loan(&self) -> Option<&Loan<'k>> {
        // SAFETY: it outlives the launch.
        unsafe { self.loan.as_ref() }
    }

    pub fn shadow_word(&self, word: ShadowWord) -> usize {
        let region = |buffer: usize| self.binding(&self.kernel.program.buffers[buffer]).region();
        match word {
            ShadowWord::Floor => self.loan().map_or(0, |loan| loan.floor as usize),
            // A second or so for the whole launch, and less for any one thread.
            ShadowWord::Trips => ((1 << 28) / self.threads).clamp(1 << 10, 1 << 20),
            ShadowWord::First(buffer) => region(buffer).hull().start,
            ShadowWord::Len(buffer) => region(buffer).hull().len(),
            ShadowWord::Step(buffer, axis) => region(buffer).axes[axis].step,
        }
    }

    #[inline]
    pub fn count(&self) -> Option<&Array> {
        // SAFETY: it outlives the launch.
        unsafe { self.count.as_ref() }
    }

    /// Whether the launch leaves nothing of the old contents of this binding's array.
    #[inline]
    pub fn replaces(&self, binding: &Binding) -> bool {
        let is_proved = || self.kernel.program.overwrites(binding.buffer) && binding.matches(&self.sides, self.threads);
        let is_named = self.overwritten == Some(binding.array.id);
        self.count.is_null() && (is_proved() || is_named && binding.buffer.written && binding.is_whole())
    }

    /// What it does with each binding's array, and then with its count.
    pub fn accesses(&self) -> impl Iterator<Item = Access> {
        let bound = self.bindings().map(|binding| Access {
            array: binding.array.id,
            read: binding.buffer.read,
            written: binding.buffer.written || binding.buffer.poisons,
            replaced: self.replaces(&binding),
        });
        bound.chain(self.count().map(|count| Access::reading(count.id)))
    }

    /// Whether an array that it writes is bound twice.
    pub fn binds_twice(&self) -> bool {
        self.bindings().enumerate().any(|(k, this)| self.bindings().take(k).any(|other| this.conflicts_with(&other)))
    }

    /// The length of the first axis, which a count may not exceed.
    pub fn bound(&self) -> usize {
        self.sides[self.kernel.rank - 1]
    }

    /// Which of `x`, `y` and `z` covers the first axis, and how many of its steps one step of the first axis takes.
    pub fn counted_axis(&self) -> (usize, usize) {
        let last = self.kernel.rank - 1;
        (last.min(2), self.sides[last.min(2)..last].iter().product())
    }
}
