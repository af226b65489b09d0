//! Which copies of a storage are current, and the transfers that make one so.
//!
//! The host and each device have a set of *stale* units, and every unit is current somewhere. A view stands for its
//! hull: views that may be written together come from cuts across the first axis, so their hulls never meet.

use std::ops::Range;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, OnceLock};

use super::host::HostMemory;
use super::ranges::Ranges;
use super::storage::{Address, Home, Storage, piece_len};
use crate::backend::codec::Codec;
use crate::core::completion::block;
use crate::core::error::{Error, ErrorKind, Result};
use crate::core::sync::lock;
use crate::core::unreported;
use crate::wgpu::Device;
use crate::wgpu::memory::array::DeviceArray;

/// A storage's memory on one device. They form a list that only grows, so a launch finds one with no lock.
pub(super) struct Replica {
    pub array: DeviceArray,
    next: OnceLock<Box<Replica>>,
}

/// Nothing waits, and no device is locked, while this is.
#[derive(Default)]
pub(super) struct State {
    /// The host's copy of a device's array, once host code has indexed it.
    mirror: Option<HostMemory>,
    stale_on_host: Ranges,
    /// One for each replica, in their order.
    tracks: Vec<Track>,
    /// The units whose contents are unspecified, so that a new replica need not be sent them.
    discarded: Ranges,
    /// Whether a caller has been told that a device of this storage is lost.
    pub loss_is_known: bool,
}

struct Track {
    stale: Ranges,
    /// How often the device has written the replica, and how many of those writes are known not to have faulted.
    writes: u64,
    vetted: u64,
}

impl State {
    /// What the host lacks of `units` and the replica has.
    fn newer(&self, replica: usize, units: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        self.stale_on_host.within(units).flat_map(move |part| self.tracks[replica].stale.outside(part))
    }

    /// Whether every replica but `except` is known to have no fault.
    fn is_vetted(&self, except: Option<usize>) -> bool {
        self.tracks.iter().enumerate().all(|(k, track)| track.vetted == track.writes || Some(k) == except)
    }
}

impl Storage {
    pub(super) fn replicas(&self) -> impl Iterator<Item = &DeviceArray> {
        std::iter::successors(self.first_replica.get(), |replica| replica.next.get().map(Box::as_ref))
            .map(|replica| &replica.array)
    }

    /// Its memory on `device`, and that one's place among the replicas.
    pub(super) fn find_replica(&self, device: &Device) -> Option<(usize, &DeviceArray)> {
        self.replicas().enumerate().find(|(_, array)| ptr::eq(&**array.device(), device))
    }

    /// As [`Self::find_replica`], but allocates it at first.
    pub(super) fn replica(&self, device: &Arc<Device>) -> Result<(usize, &DeviceArray)> {
        if self.find_replica(device).is_none() {
            self.add_replica(DeviceArray::zeroed(device, self.id, self.element, self.len)?);
        }
        Ok(self.find_replica(device).expect("it was just added"))
    }

    /// The replica of an array that lives on a device holds its elements. Any other starts stale.
    pub(super) fn add_replica(&self, array: DeviceArray) {
        let mut state = lock(&self.state);
        if self.find_replica(array.device()).is_some() {
            // Another thread was first, and its replica has the same id.
            drop(state);
            return array.drop_unused();
        }
        let mut all = Ranges::of(0..self.units);
        if matches!(self.home, Home::Device(_)) {
            state.stale_on_host = all;
            state.tracks.push(Track { stale: Ranges::default(), writes: 1, vetted: 0 });
        } else {
            state.discarded.within(0..self.units).for_each(|units| all.remove(units));
            state.tracks.push(Track { stale: all, writes: 0, vetted: 0 });
            self.is_tracked.store(true, Release);
        }
        let replica = Replica { array, next: OnceLock::new() };
        match std::iter::successors(self.first_replica.get(), |replica| replica.next.get().map(Box::as_ref)).last() {
            Some(last) => _ = last.next.set(Box::new(replica)),
            None => _ = self.first_replica.set(replica),
        }
    }

    #[inline]
    pub(super) fn is_tracked(&self) -> bool {
        self.is_tracked.load(Acquire)
    }

    /// Its memory on the host, current or not. A device's array gets a mirror.
    fn host_memory(&self) -> Result<*mut u8> {
        if !matches!(self.home, Home::Device(_)) {
            return Ok(self.native_elements());
        }
        self.expect_unshared()?;
        let start = match &mut lock(&self.state).mirror {
            Some(mirror) => mirror.start(),
            absent => absent.insert(HostMemory::zeroed(self.element, self.len)?).start(),
        };
        self.is_tracked.store(true, Release);
        Ok(start)
    }

    /// Whether the host's memory has these units, and no device may have spoiled them.
    pub(super) fn is_current_on_host(&self, units: Range<usize>) -> bool {
        if !self.is_tracked() {
            return !matches!(self.home, Home::Device(_));
        }
        let state = lock(&self.state);
        state.is_vetted(None) && state.stale_on_host.within(units).next().is_none()
    }

    /// Brings the host's copy of `units` up to date, and reports a fault on any device but that of `except`.
    pub(super) async fn fetch(&self, units: Range<usize>, except: Option<usize>) -> Result<()> {
        let (host, codec) = (Address(self.host_memory()?), Codec::new(self.unit));
        for (k, array) in self.replicas().enumerate().filter(|(k, _)| Some(*k) != except) {
            let (wanted, writes, vetted) = {
                let state = lock(&self.state);
                let wanted = state.newer(k, units.clone()).reduce(|first, last| first.start..last.end);
                (wanted, state.tracks[k].writes, state.tracks[k].vetted)
            };
            if wanted.is_none() && vetted == writes {
                continue;
            }
            // Another reader may have fetched some of them meanwhile, and be using those.
            let store = |arrived: Range<usize>, bytes: &[u8]| {
                let (mut state, Codec { element: unit, .. }) = (lock(&self.state), codec);
                for part in state.newer(k, arrived.clone()).collect::<Vec<_>>() {
                    let bytes = &bytes[(part.start - arrived.start) * unit.device_size..];
                    // SAFETY: they lie within the host's memory, and nothing refers to a stale unit.
                    unsafe { codec.decode(&bytes[..part.len() * unit.device_size], host.at(part.start * unit.size)) };
                    state.stale_on_host.remove(part);
                }
            };
            array
                .download(self.unit, wanted.unwrap_or_default(), store)
                .await
                .inspect_err(|error| self.note_failure(error))?;
            let track = &mut lock(&self.state).tracks[k];
            track.vetted = track.vetted.max(writes);
        }
        Ok(())
    }

    /// Makes `units` current and free of faults in host memory, and returns the start of that.
    pub(super) async fn make_readable(&self, units: Range<usize>) -> Result<Address> {
        self.fetch(units, None).await?;
        let (host, state) = (self.host_memory()?, lock(&self.state));
        let publish = || {
            if state.stale_on_host.is_empty() && state.is_vetted(None) {
                self.readable.store(host, Release);
            }
        };
        // Under the ledger's lock, so that a launch that faults later sees what it must take back.
        self.with_cpu_ledger(|ledger| ledger.check(self.id).map(|()| publish())).unwrap_or_else(|| {
            publish();
            Ok(())
        })?;
        Ok(Address(host))
    }

    /// Whether `units` can go to this replica straight from the host, with no fault left behind on another device.
    pub(super) fn can_upload(&self, replica: usize, units: Range<usize>) -> bool {
        if self.replicas().nth(1).is_none() {
            return true;
        }
        let state = lock(&self.state);
        let is_elsewhere = |part| state.stale_on_host.within(part).next().is_some();
        state.is_vetted(Some(replica)) && !state.tracks[replica].stale.within(units).any(is_elsewhere)
    }

    /// Sends a replica what it lacks of `units`, which the host must have.
    pub(super) async fn upload(&self, (k, array): (usize, &DeviceArray), units: Range<usize>) -> Result<()> {
        while self.is_tracked() {
            let Some(part) = lock(&self.state).tracks[k].stale.within(units.clone()).next() else { break };
            let part = part.start..part.end.min((part.start & !3).saturating_add(piece_len(self.unit)));
            array.make_room().await?;
            // SAFETY: they lie within the host's memory, and the caller's borrow keeps them from changing.
            unsafe { array.upload(self.unit, self.host_memory()?.add(part.start * self.unit.size), part.clone())? };
            lock(&self.state).tracks[k].stale.remove(part);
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
            state.tracks.iter_mut().for_each(|track| track.stale.insert(units.clone()));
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
        for (k, track) in state.tracks.iter_mut().enumerate() {
            if k == replica { track.stale.remove(units.clone()) } else { track.stale.insert(units.clone()) }
        }
        state.tracks[replica].writes += 1;
        state.discarded.remove(units.clone());
        if !units.is_empty() && units == (0..self.units) && state.mirror.take().is_some() {
            self.is_tracked.store(false, Relaxed);
        }
    }

    /// Counts `units` of borrowed memory as current everywhere, whatever each copy holds.
    pub(super) fn discard(&self, units: Range<usize>) {
        if matches!(self.home, Home::Borrowed(_)) {
            let state = &mut *lock(&self.state);
            state.stale_on_host.remove(units.clone());
            state.tracks.iter_mut().for_each(|track| track.stale.remove(units.clone()));
            state.discarded.insert(units);
            self.is_tracked.store(true, Release);
        }
    }

    /// Forgets any fault in the host's memory, and in each replica but `except`: it was overwritten whole.
    pub(super) fn heal(&self, on_host: bool, except: Option<usize>) {
        if on_host {
            self.with_cpu_ledger(|ledger| ledger.forget(self.id));
        }
        for (k, array) in self.replicas().enumerate().filter(|(k, _)| Some(*k) != except) {
            array.forget_faults();
            if matches!(self.home, Home::Borrowed(_)) {
                let track = &mut lock(&self.state).tracks[k];
                track.vetted = track.writes;
            }
        }
    }

    /// Notes an error that a caller is about to be given.
    pub(crate) fn note_failure(&self, error: &Error) {
        lock(&self.state).loss_is_known |= error.kind() == ErrorKind::DeviceLost;
    }

    /// Brings all of the user's memory up to date, for the last time. It fails only with what nobody has been told,
    /// and not while the thread unwinds.
    pub fn write_back(&self) -> Result<()> {
        // A fault on the CPU accelerator came from its launch.
        let loss_is_known = lock(&self.state).loss_is_known;
        let is_known = loss_is_known || self.replicas().any(DeviceArray::has_reported_fault);
        match block(self.fetch(0..self.units, None)) {
            Err(error) if !is_known && !std::thread::panicking() => return Err(error),
            Err(error) => unreported::withhold(&error),
            Ok(()) => {}
        }
        Ok(())
    }
}
