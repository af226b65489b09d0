//! The user's call of an algorithm. Its launches report that line, and not the library's own.

use std::cell::Cell;

use amp_syntax::Location;

thread_local!(static CURRENT: Cell<Option<Location>> = const { Cell::new(None) });

/// The user's line that called the algorithm which this thread is running, if it is running one.
pub(crate) fn call_site() -> Option<Location> {
    CURRENT.get()
}

/// The line to show for a fault at `location`: the call site, if the fault is in the library's code.
pub(crate) fn blame(call_site: Option<Location>, location: Location) -> Location {
    call_site.filter(|_| location.in_library).unwrap_or(location)
}

/// While this lives, the thread's launches belong to the user's call of an algorithm. Of nested ones, the outermost counts.
///
/// The profile lists them under the line of that call. So do faults and races in the kernels of a crate whose build script
/// sets `AMP_LIBRARY` to the crate's name. A fault in the user's own closure keeps its line.
#[must_use = "the call ends when this is dropped"]
pub struct Call(Option<Location>);

impl Call {
    /// Starts a call. Mark the function that does this `#[track_caller]`, so that the line is its caller's.
    #[track_caller]
    pub fn enter() -> Self {
        let caller = std::panic::Location::caller();
        let outer = CURRENT.get();
        let at = Location { file: caller.file(), line: caller.line(), in_library: false };
        CURRENT.set(outer.or(Some(at)));
        Self(outer)
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        CURRENT.set(self.0);
    }
}
