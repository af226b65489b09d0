//! An array's memory, on either kind of accelerator.

use std::ops::Range;
use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64};

use amp_syntax::Type;

use crate::accelerator::Backend;
use crate::error::Kind;
use crate::gpu::DeviceArray;
use crate::host::HostMemory;
use crate::ledger::{ArrayId, Ledger};
use crate::{Accelerator, Result, checked_size, device_axes, lock};

/// The elements of an array, in row-major order, with their type erased.
///
/// Kernels' captures point to it, so every method takes `&self`. Two terms recur in their contracts.
/// `T` *is the element* if the `Type` given to [`Storage::zeroed`] describes it. Access is *exclusive*
/// if nothing else uses the storage, or a pointer that it gave out, as under `&mut Array`.
pub struct Storage {
    pub(crate) id: ArrayId,
    /// The extent, in the device's order.
    pub(crate) axes: [usize; 3],
    len: usize,
    element: &'static Type,
    accelerator: Accelerator,
    memory: Memory,
    /// The current elements in host memory, once they are known to depend on no fault; else null.
    readable: AtomicPtr<u8>,
}

enum Memory {
    Host(HostMemory),
    Device {
        array: DeviceArray,
        mirror: Mutex<Mirror>,
        /// Whether the mirror has changes, so that a launch need not lock it to ask.
        mirror_changed: AtomicBool,
    },
}

/// The copy of a device's array that host code indexes.
#[derive(Default)]
struct Mirror {
    memory: Option<HostMemory>,
    /// Covers the elements that the device has not been sent yet.
    changed: Option<Range<usize>>,
}

impl Storage {
    /// Allocates zeroed elements. `extent` has 1 to 3 axes.
    pub fn zeroed(accelerator: Accelerator, element: &'static Type, extent: &[usize]) -> Result<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Relaxed);
        let len = checked_size(extent).ok_or_else(|| Kind::ExtentOverflow { extent: extent.to_vec() })?;
        let memory = match accelerator.backend()? {
            Backend::Cpu(_) => Memory::Host(HostMemory::zeroed(element, len)?),
            Backend::Device(device) => Memory::Device {
                array: DeviceArray::zeroed(device, id, element, len)?,
                mirror: Mutex::default(),
                mirror_changed: AtomicBool::new(false),
            },
        };
        Ok(Self { id, axes: device_axes(extent), len, element, accelerator, memory, readable: AtomicPtr::default() })
    }

    /// The accelerator that holds it.
    pub fn accelerator(&self) -> &Accelerator {
        &self.accelerator
    }

    /// The elements on the CPU accelerator, where they never move; null on a device.
    pub fn native_elements(&self) -> *mut u8 {
        match &self.memory {
            Memory::Host(memory) => memory.start(),
            Memory::Device { .. } => ptr::null_mut(),
        }
    }

    /// Where the element at `index` lies in row-major order. `index` has the extent's rank.
    pub fn position(&self, index: &[usize]) -> Result<usize> {
        // Saturation needs an empty axis further on, which is then refused.
        index.iter().zip(self.axes[..index.len()].iter().rev()).try_fold(0usize, |position, (&index, &len)| {
            if index >= len {
                return Err(Kind::OutOfBounds { len, index }.into());
            }
            Ok(position.saturating_mul(len).saturating_add(index))
        })
    }

    /// Refuses a slice whose length is not the array's.
    pub fn expect_len(&self, slice: usize) -> Result<()> {
        if slice == self.len { Ok(()) } else { Err(Kind::LengthMismatch { array: self.len, slice }.into()) }
    }

    /// Overwrites the elements from `first` on. Overwriting all of them clears a fault.
    ///
    /// # Safety
    /// `T` is the element, access is exclusive, and the range lies within the array. On a device it shares no
    /// word with another element, as when both its ends are multiples of four.
    pub unsafe fn write<T>(&self, first: usize, elements: &[T]) -> Result<()> {
        let whole = elements.len() == self.len;
        match &self.memory {
            Memory::Host(memory) => {
                // SAFETY: the caller vouches for the type and the range, and the slice is not ours.
                unsafe {
                    ptr::copy_nonoverlapping(elements.as_ptr(), memory.start().cast::<T>().add(first), elements.len())
                };
                if whole {
                    self.with_cpu_ledger(|ledger| ledger.forget(self.id));
                }
            }
            Memory::Device { array, .. } => {
                if !whole {
                    self.upload_changes()?;
                }
                // SAFETY: the slice holds that many elements.
                unsafe { array.upload(elements.as_ptr().cast(), first..first + elements.len())? };
            }
        }
        // SAFETY: access is exclusive.
        unsafe { self.forget_host_copy() };
        Ok(())
    }

    /// Sets every element, and clears a fault.
    ///
    /// # Safety
    /// `T` is the element, and access is exclusive.
    pub unsafe fn fill<T: Copy>(&self, value: T) -> Result<()> {
        match &self.memory {
            Memory::Host(memory) => {
                if size_of::<T>() > 0 {
                    // SAFETY: the memory holds `len` valid elements, and access is exclusive.
                    unsafe { std::slice::from_raw_parts_mut(memory.start().cast::<T>(), self.len) }.fill(value);
                }
                self.with_cpu_ledger(|ledger| ledger.forget(self.id));
            }
            // SAFETY: `value` is an element.
            Memory::Device { array, .. } => unsafe { array.fill((&raw const value).cast())? },
        }
        // SAFETY: access is exclusive.
        unsafe { self.forget_host_copy() };
        Ok(())
    }

    /// Waits for the elements in `range` and copies them out.
    ///
    /// # Safety
    /// `T` is the element, `range` lies within the array, and `out` is writable for that many.
    pub unsafe fn read<T>(&self, range: Range<usize>, out: *mut T) -> Result<()> {
        match &self.memory {
            // SAFETY: the caller vouches for `out`.
            Memory::Device { array, .. } if self.readable.load(Acquire).is_null() => unsafe {
                array.download(range, out.cast())
            },
            _ => {
                let elements = self.host_elements()?.cast::<T>();
                // SAFETY: the caller vouches for the type, the range and `out`.
                unsafe { ptr::copy_nonoverlapping(elements.add(range.start), out, range.len()) };
                Ok(())
            }
        }
    }

    /// Waits for all the elements and copies them out.
    ///
    /// # Safety
    /// `T` is the element.
    pub unsafe fn to_vec<T>(&self) -> Result<Vec<T>> {
        let mut elements = Vec::<T>::new();
        let bytes = (size_of::<T>() as u64).saturating_mul(self.len as u64);
        elements
            .try_reserve_exact(self.len)
            .map_err(|_| Kind::OutOfMemory { accelerator: "the host".into(), bytes })?;
        // SAFETY: there is room for `len` elements, and `read` sets them all.
        unsafe {
            self.read(0..self.len, elements.as_mut_ptr())?;
            elements.set_len(self.len);
        }
        Ok(elements)
    }

    /// Copies it on its own accelerator, without waiting. The copy inherits any fault.
    pub fn try_clone(&self) -> Result<Self> {
        let [x, y, z] = self.axes;
        let copy = Self::zeroed(self.accelerator.clone(), self.element, &[z, y, x])?;
        self.upload_changes()?;
        if let (Some(original), Some(copy)) = (self.on_device(), copy.on_device()) {
            original.copy_to(copy)?;
        } else {
            // SAFETY: both are in host memory and of one size, and nothing else knows the copy.
            unsafe {
                ptr::copy_nonoverlapping(self.native_elements(), copy.native_elements(), self.len * self.element.size)
            };
            self.with_cpu_ledger(|ledger| ledger.copy(self.id, copy.id));
        }
        Ok(copy)
    }

    /// The current elements in host memory. The pointer is good until the next exclusive access.
    #[inline]
    pub fn host_elements(&self) -> Result<*mut u8> {
        let known = self.readable.load(Acquire);
        if known.is_null() { self.make_readable() } else { Ok(known) }
    }

    /// As [`Self::host_elements`], for changing the element at `position`.
    ///
    /// # Safety
    /// `position` lies within the array, and access is exclusive until that element is changed.
    pub unsafe fn host_elements_mut(&self, position: usize) -> Result<*mut u8> {
        let elements = self.host_elements()?;
        if let Memory::Device { mirror, mirror_changed, .. } = &self.memory {
            let changed = &mut lock(mirror).changed;
            let Range { start, end } = changed.take().unwrap_or(position..position);
            // Four elements always fill whole words.
            *changed = Some(start.min(position & !3)..end.max((position + 1).next_multiple_of(4).min(self.len)));
            mirror_changed.store(true, Release);
        }
        Ok(elements)
    }

    fn make_readable(&self) -> Result<*mut u8> {
        let elements = match &self.memory {
            Memory::Host(memory) => {
                self.with_cpu_ledger(|ledger| ledger.check(self.id)).transpose()?;
                memory.start()
            }
            Memory::Device { array, mirror, .. } => match &mut lock(mirror).memory {
                Some(memory) => memory.start(),
                absent => {
                    let memory = HostMemory::zeroed(self.element, self.len)?;
                    // SAFETY: it was just allocated for `len` elements.
                    unsafe { array.download(0..self.len, memory.start())? };
                    absent.insert(memory).start()
                }
            },
        };
        self.readable.store(elements, Release);
        Ok(elements)
    }

    pub(crate) fn on_device(&self) -> Option<&DeviceArray> {
        match &self.memory {
            Memory::Host(_) => None,
            Memory::Device { array, .. } => Some(array),
        }
    }

    /// Sends the device what host code has changed by indexing.
    pub(crate) fn upload_changes(&self) -> Result<()> {
        if let Memory::Device { array, mirror, mirror_changed } = &self.memory
            && mirror_changed.load(Acquire)
        {
            let mut mirror = lock(mirror);
            if let (Some(memory), Some(changed)) = (&mirror.memory, mirror.changed.clone()) {
                // SAFETY: the range lies within the mirror, which changes only under exclusive access.
                unsafe { array.upload(memory.start().add(changed.start * self.element.size), changed)? };
            }
            mirror.changed = None;
            mirror_changed.store(false, Release);
        }
        Ok(())
    }

    /// Drops the mirror, changes and all, because the array itself is being written.
    ///
    /// # Safety
    /// Access is exclusive.
    pub(crate) unsafe fn forget_host_copy(&self) {
        if self.readable.load(Relaxed).is_null() {
            return;
        }
        self.readable.store(ptr::null_mut(), Relaxed);
        if let Memory::Device { mirror, mirror_changed, .. } = &self.memory {
            *lock(mirror) = Mirror::default();
            mirror_changed.store(false, Relaxed);
        }
    }

    /// Does nothing for a device's array, which keeps its own entry in its device's ledger.
    fn with_cpu_ledger<R>(&self, work: impl FnOnce(&mut Ledger) -> R) -> Option<R> {
        let Ok(Backend::Cpu(ledger)) = self.accelerator.backend() else { return None };
        Some(work(&mut lock(ledger)))
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        self.with_cpu_ledger(|ledger| ledger.forget(self.id));
    }
}

#[cfg(test)]
mod tests;
