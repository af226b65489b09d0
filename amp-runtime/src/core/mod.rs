//! What every layer uses: errors, the ledger of faults, completions, the profile and the exit.

pub(crate) mod call;
pub(crate) mod completion;
pub(crate) mod error;
pub(crate) mod exit;
mod extent;
pub(crate) mod info;
pub(crate) mod jit;
pub(crate) mod ledger;
pub(crate) mod panics;
pub(crate) mod profile;
pub(crate) mod stderr;
mod sync;
pub(crate) mod tuning;
pub(crate) mod unreported;

pub(crate) use self::call::{blame, call_site};
pub(crate) use self::completion::{Caller, Completion, block};
pub(crate) use self::error::{Error, ErrorKind, Result};
pub(crate) use self::extent::{checked_size, device_axes, sides_of, size_of_extent};
pub(crate) use self::info::Info;
pub(crate) use self::jit::Jit;
pub(crate) use self::ledger::{Access, ArrayId, Ledger, Poison, RECORD_WORDS, RECORDS};
pub(crate) use self::sync::{AppendList, OnDrop, lock, unique_id};
pub(crate) use self::tuning::Tuning;
