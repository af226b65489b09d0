//! The user's call of an algorithm. Its launches report that line, and not the library's own.

use std::cell::Cell;

use amp_syntax::Location;

thread_local!(static CURRENT: Cell<Option<CallSite>> = const { Cell::new(None) });

#[derive(Clone, Copy)]
pub(crate) struct CallSite {
    pub at: Location,
    /// How the path of each of the algorithms' files starts.
    library: &'static str,
}

impl CallSite {
    pub fn current() -> Option<Self> {
        CURRENT.get()
    }

    /// The line to show for a fault at `file` and `line`.
    pub fn blame(call: Option<Self>, file: &str, line: u32) -> (&str, u32) {
        call.filter(|call| file.starts_with(call.library)).map_or((file, line), |call| (call.at.file, call.at.line))
    }
}

/// While this lives, the thread's launches belong to one call. Of nested ones, the outermost counts.
pub struct Call(Option<CallSite>);

impl Call {
    /// Starts the caller's call of an algorithm whose files' paths start with `library`.
    #[track_caller]
    pub fn enter(library: &'static str) -> Self {
        let (caller, outer) = (std::panic::Location::caller(), CURRENT.get());
        CURRENT.set(outer.or(Some(CallSite { at: Location { file: caller.file(), line: caller.line() }, library })));
        Self(outer)
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        CURRENT.set(self.0);
    }
}
