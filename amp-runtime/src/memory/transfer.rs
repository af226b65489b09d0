//! Reading, writing and copying some of a storage's elements.

use std::ops::Range;
use std::ptr;

use std::sync::atomic::Ordering::Relaxed;

use amp_syntax::Type;

use super::host::HostMemory;
use super::storage::{Home, Replica, Storage, piece_len};
use crate::accelerator::Accelerator;
use crate::backend::{Address, Device, DeviceMemory, Region, codec};
use crate::core::{Error, Result, block, ledger, unique_id};

/// The elements of an array or a view. `T` *is the element* if the region's `Type` describes it.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    storage: &'a Storage,
    region: Region,
}

impl Storage {
    /// Some of its elements.
    ///
    /// # Safety
    /// The region lies within the storage. Its element is the storage's, or both are plain bytes and the host's
    /// memory is aligned for it. While the part is used, only the part itself changes anything in its hull.
    pub unsafe fn part(&self, region: Region) -> Part<'_> {
        Part { storage: self, region }
    }
}

impl<'a> Part<'a> {
    fn units(&self) -> Range<usize> {
        self.storage.units_in(self.region)
    }

    fn is_whole(&self) -> bool {
        self.storage.array.is_filled_by(self.region.element, self.region.len())
    }

    fn clear_poison_if_whole(&self) {
        if self.is_whole() {
            self.storage.clear_poison(true, None);
        }
    }

    fn pieces(self) -> impl Iterator<Item = Self> {
        self.region.pieces(piece_len(self.region.element)).map(move |region| Self { region, ..self })
    }

    /// Refuses a slice whose length is not the part's.
    pub fn expect_len(&self, slice: usize) -> Result<()> {
        let array = self.region.len();
        if slice != array {
            return Err(Error::invalid(format!("the array has {array} elements but the slice has {slice}")));
        }
        Ok(())
    }

    /// Overwrites the elements. Overwriting a whole storage clears its poison.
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
            let Some(home) = self.storage.home_replica() else {
                return self.write_runs(|run, len| {
                    ptr::copy_nonoverlapping(elements, run, len * size);
                    elements = elements.add(len * size);
                });
            };
            if region.is_dense() {
                home.memory.upload(region.element, elements, region.hull())?;
                return self.overwritten_at_home();
            }
            block(storage.upload(home, self.units()))?;
            storage.changed_on_device(0, self.units());
            for Self { region, .. } in self.pieces() {
                let staging = staging_beside(home, region.element, region.len())?;
                staging.upload(region.element, elements, 0..region.len())?;
                staging.copy_to(&region.packed(), home.memory, &region, false)?;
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
        let Self { storage, region } = self;
        let element = (&raw const value).cast();
        // SAFETY: `value` is an element, each run holds valid ones, and access is exclusive.
        unsafe {
            match self.storage.home_replica() {
                None if size_of::<T>() == 0 => self.write_runs(|_, _| {}),
                None => self.write_runs(|run, len| std::slice::from_raw_parts_mut(run.cast(), len).fill(value)),
                Some(home) if self.is_whole() => {
                    home.memory.fill(region.element, element, region.len())?;
                    self.overwritten_at_home()
                }
                Some(home) => {
                    let staging = staging_beside(home, region.element, 1)?;
                    staging.upload(region.element, element, 0..region.len().min(1))?;
                    block(storage.upload(home, self.units()))?;
                    storage.changed_on_device(0, self.units());
                    staging.copy_to(&region.repeating(), home.memory, &region, false)
                }
            }
        }
    }

    /// # Safety
    /// Access is exclusive.
    unsafe fn overwritten_at_home(self) -> Result<()> {
        // SAFETY: the caller vouches for it.
        unsafe { self.storage.changed_on_device(0, self.units()) };
        self.clear_poison_if_whole();
        Ok(())
    }

    /// Has `write` set each run of a part whose home is the host, given its address and length.
    fn write_runs(self, mut write: impl FnMut(*mut u8, usize)) -> Result<()> {
        let Self { storage, region } = self;
        if !region.is_dense() {
            // The gaps will count as current too.
            block(storage.fetch(self.units(), None))?;
        }
        let host = storage.array.host;
        region.runs().for_each(|run| write(host.at(run.start * region.element.size), run.len()));
        storage.changed_on_host(self.units());
        self.clear_poison_if_whole();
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
        let Self { storage, region } = self;
        let element = region.element;
        let Some(home) = self.storage.home_replica().filter(|_| !storage.is_current_on_host(self.units())) else {
            let host = self.readable().await?;
            // SAFETY: the caller vouches for `out`.
            unsafe { gather(host, &region, out) };
            return Ok(());
        };
        storage.upload(home, self.units()).await?;
        let mut store = |_, bytes: codec::Encoded| {
            // SAFETY: each of the part's elements arrives once, in order, and the caller has room for them.
            out = Address(out.at(unsafe { codec::decode(element, bytes, out.at(0)) } * element.size));
        };
        if region.is_dense() {
            return home.memory.download(element, region.hull(), &mut store).await;
        }
        for Self { region, .. } in self.pieces() {
            let staging = staging_beside(home, element, region.len())?;
            home.memory.copy_to(&region, &*staging, &region.packed(), true)?;
            staging.download(element, 0..region.len(), &mut store).await?;
        }
        Ok(())
    }

    /// Waits for the elements and copies them out.
    ///
    /// # Safety
    /// `T` is the element.
    pub async unsafe fn to_vec<T>(self) -> Result<Vec<T>> {
        let mut elements = Vec::<T>::new();
        let len = self.region.len();
        let bytes = (size_of::<T>() as u64).saturating_mul(len as u64);
        elements.try_reserve_exact(len).map_err(|_| Error::out_of_memory("the host", bytes))?;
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
        match self.storage.home_replica() {
            Some(home) => home.memory.download(self.region.element, 0..0, &mut |_, _| {}).await,
            None => self.readable().await.map(drop),
        }
    }

    async fn readable(self) -> Result<Address> {
        match self.storage.current_elements().map(Address) {
            Some(elements) => Ok(elements),
            None => self.storage.make_readable(self.units()).await,
        }
    }

    /// Skips the transfers of the present contents, which become unspecified. A part with gaps keeps its own.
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
            Some(home) => Err(Error::invalid(format!(
                "this is a view of an array on {}, so it can't move to {}; copy it with `Array::to`",
                home.name(),
                accelerator.name()
            ))),
            None => self.storage.prepare(accelerator.device()?, || self.region, false),
        }
    }

    /// Copies the elements to `to`, whose shape and element are the same. Within an accelerator this does not wait,
    /// and `to` inherits any poison.
    ///
    /// # Safety
    /// Access to `to` is exclusive.
    pub async unsafe fn copy_to(self, to: Part<'_>) -> Result<()> {
        let serves = |part: &Part<'_>, device: &&dyn Device| part.storage.find_replica(*device).is_some();
        let ours = self.home_device().filter(|device| serves(&to, device));
        let Some(device) = ours.or_else(|| to.home_device().filter(|device| serves(&self, device))) else {
            // SAFETY: the caller has exclusive access.
            return unsafe { self.copy_through_host(to) }.await;
        };
        let source = self.storage.replica(device)?;
        let target = to.storage.replica(device)?;
        self.storage.send(source, self.units()).await?;
        if !to.is_whole() {
            // Gaps will count as written too, so they must be current first.
            to.storage.send(target, if to.region.is_dense() { 0..0 } else { to.units() }).await?;
        }
        source.memory.copy_to(&self.region, target.memory, &to.region, to.is_whole())?;
        // SAFETY: the caller has exclusive access.
        unsafe { to.storage.commit(Some(device), || to.region, to.is_whole()) };
        Ok(())
    }

    /// # Safety
    /// Access to `to` is exclusive.
    async unsafe fn copy_through_host(self, to: Part<'_>) -> Result<()> {
        let inherits_poison = [self, to].iter().all(|part| matches!(part.storage.home, Home::Host { .. }));
        let is_on_device = self.storage.lives_on_device();
        if !inherits_poison && !is_on_device {
            self.readable().await?;
        }
        if !to.storage.lives_on_device() && !to.region.is_dense() {
            to.storage.fetch(to.units(), None).await?;
        }
        let host = self.storage.array.host;
        let mut staging = None;
        for (from, to) in self.pieces().zip(to.pieces()) {
            let mut elements = Address(host.at(from.region.base * from.region.element.size));
            // SAFETY: the staging area has room for any piece, and the caller has exclusive access to `to`.
            unsafe {
                if is_on_device || !from.region.is_dense() {
                    elements = Address(match &mut staging {
                        Some(staging) => HostMemory::start(staging),
                        // The first piece is the largest.
                        None => staging.insert(HostMemory::zeroed(from.region.element, from.region.len())?).start(),
                    });
                    if is_on_device { from.read_into(elements).await? } else { gather(host, &from.region, elements) }
                }
                if let Some(backpressure) = to.home_device().and_then(Device::backpressure) {
                    backpressure.await?;
                }
                to.write_from(elements.at(0))?;
            }
        }
        if inherits_poison {
            ledger::of_host().propagate_copy(self.storage.id(), to.storage.id(), to.is_whole());
            to.storage.readable.store(ptr::null_mut(), Relaxed);
        } else {
            to.clear_poison_if_whole();
        }
        Ok(())
    }

    fn home_device(&self) -> Option<&'a dyn Device> {
        self.storage.home_replica().map(|home| home.memory.device())
    }
}

/// A new array on the same device, through which `len` elements can be packed or unpacked.
fn staging_beside(replica: Replica, element: &'static Type, len: usize) -> Result<Box<dyn DeviceMemory>> {
    replica.memory.device().allocate(unique_id(), element, len)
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
