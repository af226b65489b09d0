//! Reading, writing and copying some of a storage's elements.

use std::ops::Range;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::host::HostMemory;
use super::storage::{Address, Home, Storage, piece_len};
use crate::accelerator::{Accelerator, Backend};
use crate::backend::codec::Codec;
use crate::backend::region::Region;
use crate::core::completion::block;
use crate::core::error::view::ViewError;
use crate::core::error::{Cause, Result};
use crate::core::ledger::Access;
use crate::wgpu::Device;
use crate::wgpu::memory::array::DeviceArray;

/// The elements of an array or a view. `T` *is the element* if the region's `Type` describes it.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub(super) storage: &'a Storage,
    pub(super) region: Region,
}

impl<'a> Part<'a> {
    fn units(&self) -> Range<usize> {
        self.storage.units_of(self.region.element.size, self.region.hull())
    }

    fn is_whole(&self) -> bool {
        self.storage.is_filled_by(self.region.element, self.region.len())
    }

    /// Its memory, if it is part of an array that lives on a device.
    fn at_home(&self) -> Option<&'a DeviceArray> {
        self.storage.replicas().next().filter(|_| matches!(self.storage.home, Home::Device(_)))
    }

    fn pieces(self) -> impl Iterator<Item = Self> {
        self.region.pieces(piece_len(self.region.element)).map(move |region| Self { region, ..self })
    }

    /// Refuses a slice whose length is not the part's.
    pub fn expect_len(&self, slice: usize) -> Result<()> {
        let array = self.region.len();
        if slice == array { Ok(()) } else { Err(Cause::LengthMismatch { array, slice }.into()) }
    }

    /// Overwrites the elements. Overwriting a whole storage clears its fault.
    ///
    /// # Safety
    /// `T` is the element, and access is exclusive.
    pub unsafe fn write<T>(self, elements: &[T]) -> Result<()> {
        self.expect_len(elements.len())?;
        // SAFETY: there are as many, and the caller vouches for the rest.
        unsafe { self.write_from(elements.as_ptr().cast()) }
    }

    /// # Safety
    /// `elements` points to as many as the part has, outside it, and access is exclusive.
    unsafe fn write_from(self, mut elements: *const u8) -> Result<()> {
        let Self { storage, region } = self;
        let size = region.element.size;
        // SAFETY: the caller vouches for `elements`, and every run and piece lies within the part.
        unsafe {
            let Some(array) = self.at_home() else {
                return self.write_runs(|run, len| {
                    ptr::copy_nonoverlapping(elements, run, len * size);
                    elements = elements.add(len * size);
                });
            };
            if region.is_dense() {
                array.upload(region.element, elements, region.hull())?;
                return self.overwritten_at_home();
            }
            Codec::new(region.element).check_range(elements, 0, region.len())?;
            block(storage.upload((0, array), self.units()))?;
            storage.changed_on_device(0, self.units());
            for Self { region, .. } in self.pieces() {
                let staging = array.scratch(region.element, region.len())?;
                staging.upload(region.element, elements, 0..region.len())?;
                staging.copy_to(&region.packed(), array, &region, false)?;
                elements = elements.add(region.len() * size);
            }
        }
        Ok(())
    }

    /// Sets every element.
    ///
    /// # Safety
    /// `T` is the element, and access is exclusive.
    pub unsafe fn fill<T: Copy>(self, value: T) -> Result<()> {
        let (Self { storage, region }, element) = (self, (&raw const value).cast());
        // SAFETY: `value` is an element, each run holds valid ones, and access is exclusive.
        unsafe {
            match self.at_home() {
                None if size_of::<T>() == 0 => self.write_runs(|_, _| {}),
                None => self.write_runs(|run, len| std::slice::from_raw_parts_mut(run.cast(), len).fill(value)),
                Some(array) if self.is_whole() => {
                    array.fill(region.element, element, region.len())?;
                    self.overwritten_at_home()
                }
                Some(array) => {
                    let staging = array.scratch(region.element, 1)?;
                    staging.upload(region.element, element, 0..region.len().min(1))?;
                    block(storage.upload((0, array), self.units()))?;
                    storage.changed_on_device(0, self.units());
                    staging.copy_to(&region.repeating(), array, &region, false)
                }
            }
        }
    }

    /// # Safety
    /// Access is exclusive.
    unsafe fn overwritten_at_home(self) -> Result<()> {
        // SAFETY: the caller vouches for it.
        unsafe { self.storage.changed_on_device(0, self.units()) };
        if self.is_whole() {
            self.storage.heal(true, None);
        }
        Ok(())
    }

    /// Has `write` set each run of a part whose home is the host, given its address and length.
    fn write_runs(self, mut write: impl FnMut(*mut u8, usize)) -> Result<()> {
        let Self { storage, region } = self;
        if !region.is_dense() {
            // The gaps will count as current too.
            block(storage.fetch(self.units(), None))?;
        }
        let host = Address(storage.native_elements());
        region.runs().for_each(|run| write(host.at(run.start * region.element.size), run.len()));
        storage.changed_on_host(self.units());
        if self.is_whole() {
            storage.heal(true, None);
        }
        Ok(())
    }

    /// Waits for the elements and copies them out.
    ///
    /// # Safety
    /// `T` is the element, and `out` is writable for as many as the part has, for as long as the future is polled.
    pub unsafe fn read<T>(self, out: *mut T) -> impl Future<Output = Result<()>> + Send + use<'a, T> {
        // SAFETY: the caller vouches for `out`.
        unsafe { self.read_into(Address(out.cast())) }
    }

    /// # Safety
    /// As for [`Self::read`].
    async unsafe fn read_into(self, mut out: Address) -> Result<()> {
        let (Self { storage, region }, element) = (self, self.region.element);
        let Some(array) = self.at_home().filter(|_| !storage.is_current_on_host(self.units())) else {
            let host = self.readable().await?;
            // SAFETY: the caller vouches for `out`.
            unsafe { gather(host, &region, out) };
            return Ok(());
        };
        storage.upload((0, array), self.units()).await?;
        let codec = Codec::new(element);
        let mut store = |_, bytes: &[u8]| {
            // SAFETY: each of the part's elements arrives once, in order, and the caller has room for them.
            out = Address(out.at(unsafe { codec.decode(bytes, out.at(0)) } * element.size));
        };
        if region.is_dense() {
            return array.download(element, region.hull(), store).await;
        }
        for Self { region, .. } in self.pieces() {
            let staging = array.scratch(element, region.len())?;
            array.copy_to(&region, &staging, &region.packed(), true)?;
            staging.download(element, 0..region.len(), &mut store).await?;
        }
        Ok(())
    }

    /// Waits for the elements and copies them out.
    ///
    /// # Safety
    /// `T` is the element.
    pub async unsafe fn to_vec<T>(self) -> Result<Vec<T>> {
        let (mut elements, len) = (Vec::<T>::new(), self.region.len());
        let bytes = (size_of::<T>() as u64).saturating_mul(len as u64);
        elements.try_reserve_exact(len).map_err(|_| Cause::OutOfMemory { accelerator: "the host".into(), bytes })?;
        let room = Address(elements.as_mut_ptr().cast());
        // SAFETY: there is room for `len` elements, and the read sets them all.
        unsafe {
            self.read_into(room).await?;
            elements.set_len(len);
        }
        Ok(elements)
    }

    /// Waits until host memory has the current elements. A device's array only reports its fault.
    pub async fn synchronize(self) -> Result<()> {
        match self.at_home() {
            Some(array) => array.download(self.region.element, 0..0, |_, _| {}).await,
            None => self.readable().await.map(drop),
        }
    }

    async fn readable(self) -> Result<Address> {
        match self.storage.current_elements().map(Address) {
            Some(elements) => Ok(elements),
            None => self.storage.make_readable(self.units()).await,
        }
    }

    /// Spares the transfers of the present contents, which become unspecified. A part with gaps keeps its own.
    ///
    /// # Safety
    /// Access is exclusive.
    pub unsafe fn discard(self) {
        if self.region.is_dense() {
            self.storage.discard(self.units());
        }
    }

    /// Starts to move the elements to `accelerator`, as a launch would.
    pub fn prefetch(self, accelerator: &Accelerator) -> Result<()> {
        match self.storage.accelerator().filter(|home| *home != accelerator) {
            Some(home) => Err(ViewError::Pinned { home: home.name().into(), wanted: accelerator.name().into() }.into()),
            None => self.storage.prepare(accelerator.backend()?, || Some(self.region), false),
        }
    }

    /// Copies the elements to `to`, whose shape and element are the same. Within an accelerator this does not wait,
    /// and `to` inherits any fault.
    ///
    /// # Safety
    /// Access to `to` is exclusive.
    pub async unsafe fn copy_to(self, to: Part<'_>) -> Result<()> {
        if let Some(device) = self.device_for(to.storage).or_else(|| to.device_for(self.storage)) {
            let (source, sink) = (self.storage.replica(device)?, to.storage.replica(device)?);
            self.storage.send(source, self.units()).await?;
            if !to.is_whole() {
                to.storage.send(sink, if to.region.is_dense() { 0..0 } else { to.units() }).await?;
            }
            source.1.copy_to(&self.region, sink.1, &to.region, to.is_whole())?;
            // SAFETY: the caller has exclusive access.
            unsafe { to.storage.commit(Backend::Device(device), || Some(to.region), to.is_whole()) };
            return Ok(());
        }
        let inherits = matches!((&self.storage.home, &to.storage.home), (Home::Cpu(..), Home::Cpu(..)));
        if !inherits && self.at_home().is_none() {
            self.readable().await?;
        }
        if to.at_home().is_none() && !to.region.is_dense() {
            to.storage.fetch(to.units(), None).await?;
        }
        let (host, mut staging) = (Address(self.storage.native_elements()), None);
        for (from, to) in self.pieces().zip(to.pieces()) {
            let mut elements = Address(host.at(from.region.base * from.region.element.size));
            // SAFETY: the staging area has room for any piece, and the caller has exclusive access to `to`.
            unsafe {
                if self.at_home().is_some() || !from.region.is_dense() {
                    if staging.is_none() {
                        // The first piece is the largest.
                        staging = Some(HostMemory::zeroed(from.region.element, from.region.len())?);
                    }
                    elements = Address(staging.as_ref().map_or(ptr::null_mut(), HostMemory::start));
                    match self.at_home() {
                        Some(_) => from.read_into(elements).await?,
                        None => gather(host, &from.region, elements),
                    }
                }
                if let Some(array) = to.at_home() {
                    array.make_room().await?;
                }
                to.write_from(elements.at(0))?;
            }
        }
        if inherits {
            let accesses = Access::of_copy(self.storage.id, to.storage.id, to.is_whole());
            self.storage.with_cpu_ledger(|ledger| ledger.pass_on(accesses));
            to.storage.readable.store(ptr::null_mut(), Relaxed);
        } else if to.is_whole() {
            to.storage.heal(true, None);
        }
        Ok(())
    }

    /// The device on which this part lives, if `other` has memory there too.
    fn device_for(&self, other: &Storage) -> Option<&'a Arc<Device>> {
        self.at_home().map(DeviceArray::device).filter(|device| other.find_replica(device).is_some())
    }
}

/// Copies a region of the memory at `host` to `out`, with no gaps.
///
/// # Safety
/// The region's elements are valid, and `out` is writable for as many.
unsafe fn gather(host: Address, region: &Region, mut out: Address) {
    for run in region.runs() {
        let bytes = run.len() * region.element.size;
        // SAFETY: the caller vouches for both.
        unsafe { ptr::copy_nonoverlapping(host.at(run.start * region.element.size), out.0, bytes) };
        out = Address(out.at(bytes));
    }
}
