//! How the runtime asks for machine code, and runs it.

use std::ops::Range;

use amp_syntax::MAX_RANK;

use crate::back::host::{Inputs, Printer, Stop};

/// How the threads of a launch are grouped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// In gangs, which guess that no lane is at an edge.
    Speculative,
    /// In gangs.
    Lanes,
    /// In gangs that run down a column, for rows that are too short. Its code has the first two axes exchanged.
    Transposed,
    /// One at a time. It never bails out.
    Scalar,
}

/// Which of a kernel's codes to make.
#[derive(Clone, Copy, Debug)]
pub struct CodeVariant<'a> {
    /// Which of the checks to keep.
    pub checks: &'a [bool],
    /// How it groups threads.
    pub style: Style,
    /// Whether a side of the domain may be longer than [`Self::MAX_NARROW_SIDE`].
    pub is_wide: bool,
}

impl CodeVariant<'_> {
    /// Up to this, a thread's index takes a lane of 32 bits.
    pub const MAX_NARROW_SIDE: usize = super::ceilings::MAX_NARROW_SIDE;
}

/// The start of the scratch memory. The operands of a fault or a print follow it, and then the code's own data.
#[repr(C, align(16))]
pub(super) struct Header {
    /// The lanes that are on, at a call.
    pub mask: [u32; 8],
    /// Holds a value's lanes so that one can be chosen. The lanes that are off load and store here too.
    pub spare: [u64; 8],
    /// The index on each axis but the first.
    pub row: [usize; MAX_RANK],
    pub words: *const u64,
    pub arrays: *const *mut u8,
    /// Points to a [`Printer`].
    pub printer: *mut (),
    pub check: usize,
    /// The lane that faulted, plus its gang's place in the tile.
    pub thread: usize,
}

impl Header {
    pub const NO_FAULT: usize = usize::MAX;
    pub const PRINT_FAILED: usize = usize::MAX - 1;
}

/// What the code calls to print.
///
/// # Safety
/// `header` is that of the running code, which has put `count` operands after it.
pub(super) unsafe extern "C" fn print(header: *mut Header, print: usize, count: usize) -> u64 {
    // SAFETY: the caller vouches for it.
    let (printer, words) =
        unsafe { (&mut *(*header).printer.cast::<Printer>(), std::slice::from_raw_parts(header.add(1).cast(), count)) };
    printer(print, words).into()
}

/// Takes the scratch memory and a range of columns, and returns the first that it has not finished.
pub(super) type Entry = unsafe extern "C" fn(*mut Header, usize, usize) -> usize;

/// One variant of a kernel, ready to run. The code is never freed.
#[derive(Debug)]
pub struct MachineCode {
    /// The IR after each stage, if that was kept.
    pub stages: Option<String>,
    /// How many columns it takes at a time.
    pub stride: usize,
    /// Whether it may bail out though no thread faults.
    pub speculates: bool,
    /// How much scratch memory it needs.
    pub scratch_bytes: usize,
    pub(super) tile: Option<[usize; 3]>,
    /// The most operands that a check has.
    pub(super) operands: usize,
    pub(super) entry: Entry,
}

impl MachineCode {
    /// Runs the threads in these columns of one row, or the tiles if the kernel has them.
    ///
    /// # Safety
    /// `inputs` are those of a launch that has this row and these columns, and for which the variant is right. The
    /// number of columns is a multiple of [`Self::stride`], and not 0. `scratch` is this call's own, has
    /// [`Self::scratch_bytes`], and is aligned to 16. While it runs, only machine code uses what the kernel writes, and no
    /// two threads use an element with an enum in it that one of them writes.
    #[inline]
    pub unsafe fn run(
        &self,
        inputs: &mut Inputs<'_>,
        scratch: *mut u8,
        row: [usize; MAX_RANK],
        columns: Range<usize>,
    ) -> Result<(), Stop> {
        let header = scratch.cast::<Header>();
        // SAFETY: the caller vouches for the memory and the inputs.
        unsafe {
            (*header).row = row;
            (*header).words = inputs.words.as_ptr();
            (*header).arrays = inputs.arrays.as_ptr();
            (*header).printer = (&raw mut inputs.printer).cast();
            (*header).check = Header::NO_FAULT;
            match (self.entry)(header, columns.start, columns.end) {
                reached if reached == columns.end => Ok(()),
                reached if (*header).check == Header::NO_FAULT => Err(Stop::Bailed(reached)),
                reached => Err(self.fault(header, reached)),
            }
        }
    }

    /// # Safety
    /// The code has just recorded a fault in this scratch memory.
    #[cold]
    unsafe fn fault(&self, header: *const Header, column: usize) -> Stop {
        // SAFETY: the caller vouches for it, and the operands follow the header.
        let (Header { row, check, thread: within, .. }, operands) =
            unsafe { (header.read(), std::slice::from_raw_parts(header.add(1).cast(), self.operands).to_vec()) };
        let mut thread = row;
        thread[0] = column;
        match self.tile {
            None => thread[0] += within,
            Some(sides) => {
                _ = thread.iter_mut().zip(sides).fold(within, |within, (index, side)| {
                    *index = *index * side + within % side;
                    within / side
                })
            }
        }
        Stop::Faulted { thread, check: Some(check).filter(|check| *check != Header::PRINT_FAILED), operands }
    }
}
