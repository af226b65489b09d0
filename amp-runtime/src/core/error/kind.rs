//! What a program can ask of an error.

/// The sort of an [`Error`](crate::Error), for a program that recovers from some.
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
