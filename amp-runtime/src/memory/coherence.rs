//! Keeps a storage's replicas coherent, by moving only what is stale where it is needed.
//!
//! A view counts as its *hull*: all units from its first element to its last, gaps included. That is safe, since views
//! that may be written together come from cuts across the first axis, so their hulls never meet.

use std::ops::Range;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::host::HostMemory;
use super::ranges::Ranges;
use super::state::ReplicaState;
use super::storage::{Home, Replica, Storage, piece_len};
use crate::backend::{Address, Device, DeviceMemory, codec};
use crate::core::{Error, Result, block, lock, unreported};

impl Storage {
    pub(super) fn find_replica(&self, device: &dyn Device) -> Option<Replica<'_>> {
        self.replicas().find(|replica| replica.memory.device().id() == device.id())
    }

    /// As [`Self::find_replica`], but allocates it at first.
    pub(super) fn replica(&self, device: &dyn Device) -> Result<Replica<'_>> {
        if let Some(replica) = self.find_replica(device) {
            return Ok(replica);
        }
        self.add_replica(device.allocate(self.id(), self.array.element, self.array.len)?);
        Ok(self.find_replica(device).expect("it was just added"))
    }

    /// The replica of an array that lives on a device holds its elements. Any other starts stale.
    pub(super) fn add_replica(&self, memory: Box<dyn DeviceMemory>) {
        let mut state = lock(&self.state);
        if self.find_replica(memory.device()).is_some() {
            // Another thread was first.
            drop(state);
            return memory.drop_duplicate();
        }
        let mut all = Ranges::default();
        all.insert(0..self.units);
        if self.lives_on_device() {
            state.stale_on_host = all;
            state.replicas.push(ReplicaState { stale: Ranges::default(), writes: 1, checked_writes: 0 });
        } else {
            state.discarded.within(0..self.units).for_each(|units| all.remove(units));
            state.replicas.push(ReplicaState { stale: all, writes: 0, checked_writes: 0 });
            self.is_tracked.store(true, Release);
        }
        self.array.on_devices.push(memory);
    }

    #[inline]
    pub(super) fn is_tracked(&self) -> bool {
        self.is_tracked.load(Acquire)
    }

    /// Its memory on the host, current or not. A device's array gets a replica there.
    fn host_memory(&self) -> Result<*mut u8> {
        if !self.lives_on_device() {
            return Ok(self.native_elements());
        }
        if self.units > 0 && self.replicas().any(|replica| replica.memory.is_shared()) {
            let message =
                "host code can't index or iterate an array whose buffer is shared with wgpu; use `get` or `to_vec`";
            return Err(Error::invalid(message.into()));
        }
        let start = match &mut lock(&self.state).host_replica {
            Some(host_replica) => host_replica.start(),
            absent => absent.insert(HostMemory::zeroed(self.array.element, self.array.len)?).start(),
        };
        self.is_tracked.store(true, Release);
        Ok(start)
    }

    /// Whether the host's memory has these units, and no device may have poisoned them.
    pub(super) fn is_current_on_host(&self, units: Range<usize>) -> bool {
        if !self.is_tracked() {
            return !self.lives_on_device();
        }
        let state = lock(&self.state);
        state.is_checked(None) && state.stale_on_host.within(units).next().is_none()
    }

    /// Brings `units` up to date on the host. Fails if any replica but number `except` is poisoned.
    pub(super) async fn fetch(&self, units: Range<usize>, except: Option<usize>) -> Result<()> {
        let host = Address(self.host_memory()?);
        for Replica { index, memory } in self.replicas().filter(|replica| Some(replica.index) != except) {
            let (wanted, writes) = {
                let state = lock(&self.state);
                let wanted = state.newer(index, units.clone()).reduce(|first, last| first.start..last.end);
                let ReplicaState { writes, checked_writes, .. } = state.replicas[index];
                if wanted.is_none() && checked_writes == writes {
                    continue;
                }
                (wanted.unwrap_or_default(), writes)
            };
            let unit = self.unit;
            let size = unit.device_size;
            let mut store = |arrived: Range<usize>, bytes: codec::Encoded| {
                let mut state = lock(&self.state);
                // Another reader may have fetched some of them meanwhile, and be using those.
                for part in state.newer(index, arrived.clone()).collect::<Vec<_>>() {
                    let bytes = bytes.part((part.start - arrived.start) * size..(part.end - arrived.start) * size);
                    // SAFETY: they lie within the host's memory, and nothing refers to a stale unit.
                    unsafe { codec::decode(unit, bytes, host.at(part.start * unit.size)) };
                    state.stale_on_host.remove(part);
                }
            };
            memory.download(unit, wanted, &mut store).await.map_err(|error| self.note_failure(&error))?;
            let tracked = &mut lock(&self.state).replicas[index];
            tracked.checked_writes = tracked.checked_writes.max(writes);
        }
        Ok(())
    }

    /// Makes `units` current in host memory, and returns the start of that. Fails if the storage is poisoned.
    pub(super) async fn make_readable(&self, units: Range<usize>) -> Result<Address> {
        self.fetch(units, None).await?;
        let host = self.host_memory()?;
        let state = lock(&self.state);
        // `readable` is set under the ledger's lock, so that a launch that faults later is sure to clear it.
        let ledger = self.host_ledger();
        ledger.as_ref().map_or(Ok(()), |ledger| ledger.check(self.id()))?;
        if state.stale_on_host.is_empty() && state.is_checked(None) {
            self.readable.store(host, Release);
        }
        Ok(Address(host))
    }

    /// Makes `units` current in a replica. Poison does not travel between accelerators, so it is reported here.
    pub(super) async fn send(&self, replica: Replica<'_>, units: Range<usize>) -> Result<()> {
        self.host_ledger().map_or(Ok(()), |ledger| ledger.check(self.id()))?;
        if !self.can_upload(replica.index, units.clone()) {
            self.fetch(units.clone(), Some(replica.index)).await?;
        }
        self.upload(replica, units).await
    }

    /// Makes the home replica the only one, as before its buffer is shared. Fails if it is poisoned.
    ///
    /// # Safety
    /// Access to all of the storage is exclusive.
    pub(crate) async unsafe fn make_only_replica(&self, home: Replica<'_>) -> Result<()> {
        self.upload(home, 0..self.units).await?;
        // SAFETY: the caller has exclusive access.
        unsafe { self.changed_on_device(home.index, 0..self.units) };
        home.memory.download(self.unit, 0..0, &mut |_, _| {}).await
    }

    /// Whether `units` can go to this replica straight from the host, with no poison left behind on another device.
    fn can_upload(&self, replica: usize, units: Range<usize>) -> bool {
        if self.replicas().nth(1).is_none() {
            return true;
        }
        let state = lock(&self.state);
        let is_elsewhere = |part| state.stale_on_host.within(part).next().is_some();
        state.is_checked(Some(replica)) && !state.replicas[replica].stale.within(units).any(is_elsewhere)
    }

    /// Sends a replica what it lacks of `units`, which the host must have.
    pub(super) async fn upload(&self, Replica { index, memory }: Replica<'_>, units: Range<usize>) -> Result<()> {
        while self.is_tracked() {
            let Some(part) = lock(&self.state).replicas[index].stale.within(units.clone()).next() else { break };
            let part = part.start..part.end.min((part.start & !3).saturating_add(piece_len(self.unit)));
            if let Some(backpressure) = memory.device().backpressure() {
                backpressure.await?;
            }
            // SAFETY: they lie within the host's memory, and the caller's borrow keeps them from changing.
            unsafe { memory.upload(self.unit, self.host_memory()?.add(part.start * self.unit.size), part.clone())? };
            lock(&self.state).replicas[index].stale.remove(part);
        }
        Ok(())
    }

    /// Notes that host memory has new contents for `units`.
    #[inline]
    pub(super) fn changed_on_host(&self, units: Range<usize>) {
        if self.is_tracked() {
            let state = &mut *lock(&self.state);
            state.stale_on_host.remove(units.clone());
            state.discarded.remove(units.clone());
            state.replicas.iter_mut().for_each(|tracked| tracked.stale.insert(units.clone()));
        }
    }

    /// Notes that a replica has new contents for `units`, once the work that is queued has run.
    ///
    /// # Safety
    /// Access to those units is exclusive.
    #[inline]
    pub(super) unsafe fn changed_on_device(&self, replica: usize, units: Range<usize>) {
        if !self.is_tracked() {
            return;
        }
        let state = &mut *lock(&self.state);
        self.readable.store(ptr::null_mut(), Relaxed);
        state.stale_on_host.insert(units.clone());
        for (k, tracked) in state.replicas.iter_mut().enumerate() {
            if k == replica { tracked.stale.remove(units.clone()) } else { tracked.stale.insert(units.clone()) }
        }
        state.replicas[replica].writes += 1;
        state.discarded.remove(units.clone());
        if !units.is_empty() && units == (0..self.units) && state.host_replica.take().is_some() {
            self.is_tracked.store(false, Relaxed);
        }
    }

    /// Counts `units` of borrowed memory as current everywhere, whatever each replica holds.
    pub(super) fn discard(&self, units: Range<usize>) {
        if matches!(self.home, Home::Borrowed) {
            let state = &mut *lock(&self.state);
            state.stale_on_host.remove(units.clone());
            state.replicas.iter_mut().for_each(|tracked| tracked.stale.remove(units.clone()));
            state.discarded.insert(units);
            self.is_tracked.store(true, Release);
        }
    }

    /// For a storage that was overwritten whole: clears the poison in each replica but `except`, and perhaps the host's.
    pub(super) fn clear_poison(&self, on_host: bool, except: Option<usize>) {
        if on_host && let Some(mut ledger) = self.host_ledger() {
            ledger.forget(self.id());
        }
        for Replica { index, memory } in self.replicas().filter(|replica| Some(replica.index) != except) {
            memory.clear_poison();
            if matches!(self.home, Home::Borrowed) {
                let tracked = &mut lock(&self.state).replicas[index];
                tracked.checked_writes = tracked.writes;
            }
        }
    }

    /// Notes an error that a caller is about to be given. A completion can retract the report of what this returns.
    pub(crate) fn note_failure(&self, error: &Error) -> Error {
        let Some(device) = error.lost_device() else { return error.clone() };
        let losses = &mut lock(&self.state).losses;
        match losses.iter().find(|loss| loss.lost_device() == Some(device)) {
            Some(loss) => loss.report(),
            None => losses.push_mut(Error::loss(device, error.to_string())).report(),
        }
    }

    /// Brings all of the user's memory up to date, for the last time. It fails only with an unreported error,
    /// and never while the thread unwinds.
    pub fn write_back(&self) -> Result<()> {
        // The host's ledger is not asked, since a fault there was returned by its launch.
        let is_known_poisoned = self.replicas().any(|replica| replica.memory.has_reported_fault());
        let Err(error) = block(self.fetch(0..self.units, None)) else { return Ok(()) };
        // This retracts the fetch's own report, so that only earlier ones count.
        unreported::keep_for_exit(&error);
        if is_known_poisoned || error.is_reported() || std::thread::panicking() { Ok(()) } else { Err(error.report()) }
    }
}
