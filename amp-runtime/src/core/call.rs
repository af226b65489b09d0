//! The user's call of an algorithm. Its launches report that line, and not the library's own.

use std::cell::Cell;

use amp_syntax::Location;

thread_local!(static CURRENT: Cell<Option<CallSite>> = const { Cell::new(None) });

#[derive(Clone, Copy)]
pub(crate) struct CallSite {
    pub at: Location,
}

impl CallSite {
    pub fn current() -> Option<Self> {
        CURRENT.get()
    }

    /// The line to show for a fault at `location`.
    pub fn blame(call: Option<Self>, location: Location) -> Location {
        call.filter(|_| location.in_library).map_or(location, |call| call.at)
    }
}

/// While this lives, the thread's launches belong to one call. Of nested ones, the outermost counts.
pub struct Call(Option<CallSite>);

impl Call {
    /// Starts the caller's call of an algorithm.
    #[track_caller]
    pub fn enter() -> Self {
        let (caller, outer) = (std::panic::Location::caller(), CURRENT.get());
        let at = Location { file: caller.file(), line: caller.line(), in_library: false };
        CURRENT.set(outer.or(Some(CallSite { at })));
        Self(outer)
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        CURRENT.set(self.0);
    }
}
