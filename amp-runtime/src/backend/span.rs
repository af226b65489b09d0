//! How a back end calls the closure that rustc compiled.

use std::cell::Cell;
use std::ops::Range;

/// Runs the threads of a span on the calling thread.
pub(crate) type Native<'a> = dyn Fn(&Span) + Sync + 'a;

/// Threads that are consecutive in row-major order, for one worker to run. A tiled launch counts in tiles.
pub struct Span {
    pub(crate) tiling: Option<Tiling>,
    pub(crate) domain: [usize; 3],
    pub(crate) threads: Range<usize>,
    /// The columns whose threads may share one index, as [`Program::interior`](amp_compiler::Program::interior) allows.
    pub(crate) interior: Range<usize>,
    /// The thread that panicked.
    pub(crate) stopped_at: Cell<[usize; 3]>,
}

/// A launch's tiles.
#[derive(Clone, Copy)]
pub(crate) struct Tiling {
    /// The last axis first.
    pub sides: [usize; 3],
    pub has_barriers: bool,
}
