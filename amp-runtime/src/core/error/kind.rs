//! What a program can ask of an error.

use super::view::ViewError;
use super::{Cause, Error};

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
        use Cause::*;
        match &self.0.cause {
            Fault { .. } | CountTooLarge { .. } => ErrorKind::Fault,
            Compile(error) if error.is_bug => ErrorKind::Internal,
            Compile(_) => ErrorKind::Compile,
            Bug { .. } => ErrorKind::Internal,
            Dump { .. } => ErrorKind::Io,
            NoAdapter | UnknownAccelerator { .. } | CannotOpen { .. } | CutsLoops { .. } => ErrorKind::Unavailable,
            Lost { .. } => ErrorKind::DeviceLost,
            OutOfMemory { .. } | NoMemoryForKernel { .. } => ErrorKind::OutOfMemory,
            ArrayTooLarge { .. }
            | RefusedByFxc { .. }
            | NoDoubles { .. }
            | NoFma { .. }
            | WideElement { .. }
            | WideCapture { .. }
            | WideDomain { .. }
            | CapturesTooLarge { .. }
            | TooManyBuffers { .. }
            | PrintedTooMuch { .. }
            | TileTooLarge { .. }
            | NoBarriers { .. }
            | TooMuchTileMemory { .. } => ErrorKind::Unsupported,
            ExtentOverflow { .. }
            | LengthMismatch { .. }
            | ViewError(_)
            | Unsuitable(_)
            | Indivisible { .. }
            | MixedAccelerators { .. }
            | Misplaced { .. }
            | CountLength { .. }
            | Unshareable(_)
            | IndexedShared
            | Aliased { .. } => ErrorKind::InvalidInput,
        }
    }

    /// The source file of a fault, as `file!()` gives it. `None` for another kind of error.
    pub fn file(&self) -> Option<&str> {
        self.place().map(|(file, _)| file)
    }

    /// The line of a fault. `None` for another kind of error.
    pub fn line(&self) -> Option<u32> {
        self.place().map(|(_, line)| line)
    }

    /// The index of the thread that faulted, with a number for each axis of the domain. `None` if no thread did.
    ///
    /// In an algorithm it is the algorithm's own thread, and not the position of an item.
    pub fn thread(&self) -> Option<&[usize]> {
        if let Cause::Fault { thread, .. } = &self.0.cause { Some(thread) } else { None }
    }

    fn place(&self) -> Option<(&str, u32)> {
        match &self.0.cause {
            Cause::Fault { location, .. } | Cause::CountTooLarge { kernel: location, .. } => {
                Some((location.file, location.line))
            }
            _ => None,
        }
    }
}
