//! Why a kernel that passed `cargo check` could not be compiled.

use std::fmt;

use amp_syntax::Location;

/// A mistake or a limit that shows only once a kernel's generic parameters are known.
#[derive(Clone, Debug)]
pub struct CompileError {
    /// The user's line.
    pub location: Location,
    /// What is wrong, and what to do.
    pub message: String,
    /// Whether the mistake is this library's.
    pub is_bug: bool,
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.location, self.message)
    }
}

impl std::error::Error for CompileError {}

impl CompileError {
    pub(crate) fn new(location: Location, message: impl Into<String>) -> Self {
        Self { location, message: message.into(), is_bug: false }
    }

    /// A fault of ours, which the user can only report.
    pub(crate) fn bug(location: Location, what: impl fmt::Display) -> Self {
        Self { location, message: format!("{what}; this is a bug in restrict-amp, please report it"), is_bug: true }
    }
}
