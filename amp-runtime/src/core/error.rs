//! The one error type. Each message is worded where its cause is found.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use amp_compiler::{CompileError, show_index};
use amp_syntax::{Location, MAX_RANK};

/// The result of anything that uses an accelerator.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A fault in a kernel, an exceeded limit, or a failure of the accelerator.
///
/// The message names the cause and its numbers. `Debug` prints the same text as `Display`, so the
/// error reads well when `main` returns it. A program tells errors apart by their [`kind`](Self::kind).
#[derive(Clone)]
pub struct Error(Arc<Inner>);

struct Inner {
    kind: ErrorKind,
    /// Lazy, since a fault's message may call the user's `Display`, which must not run under our locks.
    message: LazyLock<String, Box<dyn FnOnce() -> String + Send>>,
    location: Option<Location>,
    thread: Option<Vec<usize>>,
    /// The id of the device that was lost, since two may have one name.
    lost_device: Option<u64>,
    /// How often a fault has been returned to the program. One that never is gets printed at exit.
    reports: AtomicUsize,
}

impl Inner {
    fn new(kind: ErrorKind, message: Box<dyn FnOnce() -> String + Send>) -> Self {
        let message = LazyLock::new(message);
        Self { kind, message, location: None, thread: None, lost_device: None, reports: AtomicUsize::new(0) }
    }
}

/// The sort of an [`Error`], for a program that recovers from some.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A kernel did what panics in Rust, had a data race, or was given too large a count. The arrays that it wrote
    /// report that until they are overwritten, and all else still works.
    Fault,
    /// A kernel breaks a rule or a limit of the language that only its first launch can see.
    Compile,
    /// The arguments of a call don't fit, as with lengths that differ or arrays on two accelerators.
    InvalidInput,
    /// The call needs more than this accelerator allows, or a feature that it lacks. Another may do.
    Unsupported,
    /// The accelerator or the host has no memory left. Drop arrays, and try again.
    OutOfMemory,
    /// No accelerator is the one that was asked for, or it can't be opened.
    Unavailable,
    /// The device has stopped working, and its arrays are gone.
    DeviceLost,
    /// A file could not be written.
    Io,
    /// A bug in this library.
    Internal,
}

impl Error {
    /// What sort of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The source file of a fault, as `file!()` gives it. `None` for another kind of error.
    pub fn file(&self) -> Option<&str> {
        self.0.location.map(|location| location.file)
    }

    /// The line of a fault. `None` for another kind of error.
    pub fn line(&self) -> Option<u32> {
        self.0.location.map(|location| location.line)
    }

    /// The index of the thread that faulted, with a number for each axis of the domain. `None` if no thread did.
    ///
    /// In an algorithm it is the algorithm's own thread, and not the position of an item.
    pub fn thread(&self) -> Option<&[usize]> {
        self.0.thread.as_deref()
    }

    #[cold]
    fn lazy(
        kind: ErrorKind,
        location: Option<Location>,
        thread: Option<Vec<usize>>,
        message: Box<dyn FnOnce() -> String + Send>,
    ) -> Self {
        Self(Arc::new(Inner { location, thread, ..Inner::new(kind, message) }))
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self::lazy(kind, None, None, Box::new(|| message))
    }

    pub(crate) fn loss(device: u64, message: String) -> Self {
        Self(Arc::new(Inner { lost_device: Some(device), ..Inner::new(ErrorKind::DeviceLost, Box::new(|| message)) }))
    }

    pub(crate) fn lost_device(&self) -> Option<u64> {
        self.0.lost_device
    }

    pub(crate) fn invalid(message: String) -> Self {
        Self::new(ErrorKind::InvalidInput, message)
    }

    pub(crate) fn unsupported(message: String) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    pub(crate) fn bug(kernel: Option<Location>, reason: String) -> Self {
        let prefix = kernel.map(|kernel| format!("{kernel}: ")).unwrap_or_default();
        let message = format!("{prefix}this is a bug in restrict-amp, not in your code; please report it: {reason}");
        Self::new(ErrorKind::Internal, message)
    }

    pub(crate) fn out_of_memory(accelerator: &str, bytes: u64) -> Self {
        Self::new(ErrorKind::OutOfMemory, format!("out of memory: cannot allocate {bytes} bytes on {accelerator}"))
    }

    pub(crate) fn array_too_large(accelerator: &str, bytes: u128, limit: u64) -> Self {
        Self::unsupported(format!(
            "an array of {bytes} bytes is too large for {accelerator}, whose limit is {limit} bytes; \
             split it into smaller arrays"
        ))
    }

    pub(crate) fn extent_overflow(extent: &[usize]) -> Self {
        Self::invalid(format!("the extent {extent:?} is too large: its size overflows `usize`"))
    }

    /// What would panic in Rust, in the thread whose index is `axes`, last axis first.
    pub(crate) fn fault(
        location: Location,
        message: impl FnOnce() -> String + Send + 'static,
        axes: [usize; MAX_RANK],
        rank: usize,
    ) -> Self {
        let thread = axes[..rank].iter().rev().copied().collect();
        let message = move || format!("{location}: {} (in thread {})", message(), show_index(&axes[..rank]));
        Self::lazy(ErrorKind::Fault, Some(location), Some(thread), Box::new(message))
    }

    pub(crate) fn count_too_large(kernel: Location, count: u32, bound: usize) -> Self {
        let message = format!("{kernel}: the count in `limited_by` is {count} but the domain's length is {bound}");
        Self::lazy(ErrorKind::Fault, Some(kernel), None, Box::new(|| message))
    }

    /// Marks it as reported, and gives the clone to return to the program.
    pub(crate) fn report(&self) -> Self {
        self.0.reports.fetch_add(1, Relaxed);
        self.clone()
    }

    /// Undoes one [`report`](Self::report), whose clone has not reached the program.
    pub(crate) fn retract_report(&self) {
        _ = self.0.reports.try_update(Relaxed, Relaxed, |count| count.checked_sub(1));
    }

    pub(crate) fn is_reported(&self) -> bool {
        self.0.reports.load(Relaxed) > 0
    }

    pub(crate) fn compile(error: CompileError) -> Self {
        Self::new(if error.is_bug { ErrorKind::Internal } else { ErrorKind::Compile }, error.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
