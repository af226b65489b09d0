//! What every layer uses: errors, the ledger of faults, completions, the profile and the exit.

pub(crate) mod call;
pub(crate) mod completion;
pub(crate) mod error;
pub(crate) mod exit;
pub(crate) mod extent;
pub(crate) mod info;
pub(crate) mod ledger;
pub(crate) mod panics;
pub(crate) mod profile;
pub(crate) mod stderr;
pub(crate) mod sync;
pub(crate) mod tuning;
pub(crate) mod unreported;
