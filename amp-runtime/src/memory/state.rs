//! Which parts of a storage are stale on the host and on each device. Every unit is current somewhere.

use std::ops::Range;

use super::host::HostMemory;
use super::ranges::Ranges;
use crate::core::Error;

/// While this is locked, nothing waits and no device is locked.
#[derive(Default)]
pub(super) struct State {
    /// The host's replica of an array that lives on a device, once host code has indexed it.
    pub host_replica: Option<HostMemory>,
    pub stale_on_host: Ranges,
    /// One for each device's replica, in their order.
    pub replicas: Vec<ReplicaState>,
    /// The units whose contents are unspecified, so that a new replica need not be sent them.
    pub discarded: Ranges,
    /// One for each lost device that it has met. Each copies the device's error, to count only this storage's reports.
    pub losses: Vec<Error>,
}

pub(super) struct ReplicaState {
    pub stale: Ranges,
    /// How often the device has written the replica.
    pub writes: u64,
    /// How many of those writes are known not to have faulted.
    pub checked_writes: u64,
}

impl State {
    /// What the host lacks of `units` and the replica has.
    pub fn newer(&self, replica: usize, units: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        self.stale_on_host.within(units).flat_map(move |part| self.replicas[replica].stale.outside(part))
    }

    /// Whether every replica but `except` is known not to be poisoned.
    pub fn is_checked(&self, except: Option<usize>) -> bool {
        self.replicas.iter().enumerate().all(|(k, each)| each.checked_writes == each.writes || Some(k) == except)
    }
}
