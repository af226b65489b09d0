//! Catches a panic with its message and line, and keeps it off the terminal.

use std::cell::Cell;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use super::error::Result;

/// A panic that was caught.
pub(crate) struct Panic {
    pub message: String,
    /// Its file and line. Unknown if the program has since replaced our hook.
    pub location: Option<(String, u32)>,
}

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    static LOCATION: Cell<Option<(String, u32)>> = const { Cell::new(None) };
}

/// Runs `work`. The caller must not trust what a panic left half done.
pub(crate) fn catch<R>(work: impl FnOnce() -> R) -> Result<R, Panic> {
    chain_hook();
    let outer = CATCHING.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    CATCHING.set(outer);
    outcome.map_err(|payload| {
        let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
        let location = LOCATION.try_with(Cell::take).ok().flatten();
        Panic { message: text.unwrap_or("a panic with no message").to_owned(), location }
    })
}

fn chain_hook() {
    static CHAINED: Once = Once::new();
    // A panic that aborts must still be printed, and a panicking thread may not set the hook.
    if cfg!(panic = "abort") || CHAINED.is_completed() || std::thread::panicking() {
        return;
    }
    CHAINED.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if CATCHING.get() {
                let location = info.location().map(|location| (location.file().to_owned(), location.line()));
                _ = LOCATION.try_with(|cell| cell.set(location));
            } else {
                previous(info);
            }
        }));
    });
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.location {
            Some((file, line)) => write!(f, "panicked at {file}:{line}: {}", self.message),
            None => write!(f, "panicked: {}", self.message),
        }
    }
}
