//! What machine code and the interpreter share.

pub(super) mod elementary;
pub(super) mod elements;

use amp_syntax::MAX_RANK;

/// Writes one of the module's prints, given its words. It returns `false` to stop the kernel, and never unwinds.
pub type Printer<'a> = &'a mut dyn FnMut(usize, &[u64]) -> bool;

/// What a launch gives to its code.
pub struct Inputs<'a> {
    /// The value of each of the module's words.
    pub words: &'a [u64],
    /// The first element of the storage behind each of its buffers.
    pub arrays: &'a [*mut u8],
    /// What it prints with.
    pub printer: Printer<'a>,
}

/// Why the code did not reach the end of its columns.
#[derive(Debug, PartialEq, Eq)]
pub enum Stop {
    /// The gang or the tile at this column must run again, one thread at a time.
    Bailed(usize),
    /// A thread has faulted.
    Faulted {
        /// Its index on each device axis.
        thread: [usize; MAX_RANK],
        /// An index into the module's checks, or `None` if the printer stopped it.
        check: Option<usize>,
        /// What completes the check's message.
        operands: Vec<u64>,
    },
}
