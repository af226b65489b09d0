//! Why a kernel that passed `cargo check` could not be compiled.

use std::fmt;

use amp_syntax::Location;

/// A mistake or a limit that shows only once a kernel's generic parameters are known.
#[derive(Clone, Debug)]
pub struct CompileError {
    /// The user's line.
    pub location: Location,
    /// Its entry in the catalogue of errors, if it has one.
    pub code: Option<Code>,
    /// What is wrong, and what to do.
    pub message: String,
    /// Whether the mistake is this library's.
    pub is_bug: bool,
}

/// The entries of the catalogue (`docs/errors.md`) that the compiler reports. Each has its number as its discriminant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    /// A call from amp code to host code.
    HostCall = 2,
    /// A value whose `Clone` is for the host.
    HostClone = 14,
    /// A value whose `Drop` is for the host.
    HostDrop = 15,
    /// A barrier that only some threads of a tile may reach, or that has no tile.
    MissedBarrier = 17,
    /// A reference into shared memory that lives across a barrier.
    ReferenceAcrossBarrier = 18,
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let code = self.code.map(|code| format!("AMP{:04}: ", code as u16)).unwrap_or_default();
        write!(f, "{}: {code}{}", self.location, self.message)
    }
}

impl std::error::Error for CompileError {}

impl CompileError {
    pub(crate) fn new(location: Location, message: impl Into<String>) -> Self {
        Self { location, code: None, message: message.into(), is_bug: false }
    }

    pub(crate) fn coded(code: Code, location: Location, message: impl Into<String>) -> Self {
        Self { code: Some(code), ..Self::new(location, message) }
    }

    /// A fault of ours, which the user can only report.
    pub(crate) fn bug(location: Location, what: impl fmt::Display) -> Self {
        Self { is_bug: true, ..Self::new(location, format!("{what}; this is a bug in restrict-amp, please report it")) }
    }
}
