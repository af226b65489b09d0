//! The memory behind an array or a view, on any accelerator.

use std::ops::Range;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64};
use std::sync::{Mutex, OnceLock};

use amp_syntax::{MAX_RANK, Scalar, Type};

use super::coherence;
use super::host::{self, HostMemory};
use super::transfer::Part;
use crate::accelerator::{Accelerator, Backend};
use crate::backend::region::Region;
use crate::core::error::view::ViewError;
use crate::core::error::{Cause, Result};
use crate::core::extent::{checked_size, sides_of};
use crate::core::ledger::{ArrayId, Ledger};
use crate::core::sync::lock;
use crate::wgpu::Device;
use crate::wgpu::memory::array::DeviceArray;

/// The most that one step of a transfer moves, unless its elements are very large.
const PIECE_BYTES: usize = 4 << 20;

/// Elements in row-major order, with their type erased.
///
/// Kernels' captures point to it, so every method takes `&self`. Access to some of its elements is *exclusive*
/// if nothing else uses them, those between them, or a pointer to any of those, as under `&mut ViewMut`.
pub struct Storage {
    pub(crate) id: ArrayId,
    /// Its extent, with the last axis first.
    pub(crate) sides: [usize; MAX_RANK],
    pub(crate) rank: usize,
    pub(super) len: usize,
    pub(super) element: &'static Type,
    /// What its copies are tracked in: bytes if the element is plain, since a view may cast it, and else elements.
    pub(super) unit: &'static Type,
    pub(super) units: usize,
    pub(super) home: Home,
    pub(super) first_replica: OnceLock<coherence::Replica>,
    pub(super) state: Mutex<coherence::State>,
    /// Whether `state` is kept up. A plain array has one copy, so its launches lock nothing here.
    pub(super) is_tracked: AtomicBool,
    /// The host's memory, while all of it is known to be current and to depend on no fault; else null.
    pub(super) readable: AtomicPtr<u8>,
}

pub(super) enum Home {
    Cpu(Accelerator, HostMemory),
    /// Its one replica holds the elements.
    Device(Accelerator),
    /// The user's memory, which is copied to whichever device needs it.
    Borrowed(Address),
}

/// A pointer that a future may hold.
#[derive(Clone, Copy)]
pub(super) struct Address(pub *mut u8);

// SAFETY: it is only a number. Whoever uses it has borrowed what it points to, and elements are `Send` and `Sync`.
unsafe impl Send for Address {}
// SAFETY: as above.
unsafe impl Sync for Address {}

impl Address {
    pub(super) fn at(self, bytes: usize) -> *mut u8 {
        self.0.wrapping_add(bytes)
    }
}

impl Storage {
    /// Allocates zeroed elements.
    pub fn zeroed(accelerator: Accelerator, element: &'static Type, extent: &[usize]) -> Result<Self> {
        let len = Self::len_of(extent)?;
        let Backend::Device(device) = accelerator.backend()? else {
            return Ok(Self::new(
                Home::Cpu(accelerator, HostMemory::zeroed(element, len)?),
                element,
                extent,
                next_id(),
            ));
        };
        let array = DeviceArray::zeroed(device, next_id(), element, len)?;
        Ok(Self::holding(accelerator, array, element, extent))
    }

    /// For an algorithm's own use: its elements are valid, but on a device may be left from an earlier call.
    pub fn scratch(accelerator: Accelerator, element: &'static Type, extent: &[usize]) -> Result<Self> {
        let Backend::Device(device) = accelerator.backend()? else { return Self::zeroed(accelerator, element, extent) };
        let array = DeviceArray::reused(device, element, Self::len_of(extent)?)?;
        Ok(Self::holding(accelerator, array, element, extent))
    }

    /// The storage of an array whose elements are already on the accelerator's device.
    pub(crate) fn holding(
        accelerator: Accelerator,
        array: DeviceArray,
        element: &'static Type,
        extent: &[usize],
    ) -> Self {
        let storage = Self::new(Home::Device(accelerator), element, extent, array.id());
        storage.add_replica(array);
        storage
    }

    /// Stands for `len` elements of the user's, which must fill `extent`.
    ///
    /// # Safety
    /// They are valid, and used through nothing else, for as long as the storage is used. Dropping it is no use.
    /// If any of its parts is written, they are writable.
    pub unsafe fn borrowed(elements: *mut u8, len: usize, element: &'static Type, extent: &[usize]) -> Result<Self> {
        if Self::len_of(extent)? != len {
            return Err(ViewError::Slice { extent: extent.to_vec(), len }.into());
        }
        Ok(Self::new(Home::Borrowed(Address(elements)), element, extent, next_id()))
    }

    fn new(home: Home, element: &'static Type, extent: &[usize], id: ArrayId) -> Self {
        let (sides, len) = (sides_of(extent), checked_size(extent).expect("the size was checked"));
        let (unit, units) =
            if element.is_plain_bytes() { (Scalar::U8.as_type(), len * element.size) } else { (element, len) };
        let (first_replica, state, is_tracked, readable) = Default::default();
        Self {
            id,
            sides,
            rank: extent.len(),
            len,
            element,
            unit,
            units,
            home,
            first_replica,
            state,
            is_tracked,
            readable,
        }
    }

    pub(super) fn len_of(extent: &[usize]) -> Result<usize> {
        Ok(checked_size(extent).ok_or_else(|| Cause::ExtentOverflow { extent: extent.to_vec() })?)
    }

    /// A number that no other storage has had.
    pub fn id(&self) -> u64 {
        self.id
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The accelerator that holds it, unless it is the user's memory.
    #[inline]
    pub fn accelerator(&self) -> Option<&Accelerator> {
        match &self.home {
            Home::Cpu(accelerator, _) | Home::Device(accelerator) => Some(accelerator),
            Home::Borrowed(_) => None,
        }
    }

    /// The elements that the CPU accelerator uses, which never move; null for a device's array.
    pub fn native_elements(&self) -> *mut u8 {
        match &self.home {
            Home::Cpu(_, memory) => memory.start(),
            Home::Device(_) => ptr::null_mut(),
            Home::Borrowed(elements) => elements.0,
        }
    }

    /// What the address of its first element in host memory is a multiple of.
    pub fn alignment(&self) -> usize {
        match &self.home {
            Home::Borrowed(elements) => 1 << elements.0.addr().trailing_zeros(),
            _ => host::alignment(self.element),
        }
    }

    /// Some of its elements.
    ///
    /// # Safety
    /// The region lies within the storage. Its element is the storage's, or both are plain bytes and the host's
    /// memory is aligned for it. While the part is used, only the part itself changes anything in its hull.
    pub unsafe fn part(&self, region: Region) -> Part<'_> {
        Part { storage: self, region }
    }

    /// Its memory on the device with this id, if it has any.
    pub(crate) fn on(&self, device: u64) -> Option<&DeviceArray> {
        self.replicas().find(|array| array.device_id() == device)
    }

    /// Whether it has room for a multiple of four of `element`, on each device that has it.
    pub(crate) fn is_padded_for(&self, element: &Type) -> bool {
        element.device_size == self.element.device_size && self.replicas().all(DeviceArray::is_padded)
    }

    /// The units that these positions take, if a view's elements have this size.
    pub(super) fn units_of(&self, size: usize, positions: Range<usize>) -> Range<usize> {
        let scale = if self.unit.size == 1 { size } else { 1 };
        positions.start * scale..positions.end * scale
    }

    /// Whether `len` elements of this type are all that it has.
    pub(crate) fn is_filled_by(&self, element: &Type, len: usize) -> bool {
        if self.units == 0 { len == self.len } else { self.units_of(element.size, 0..len).end == self.units }
    }

    /// Does nothing for a device's array, which has its entry in its device's ledger.
    pub(super) fn with_cpu_ledger<R>(&self, work: impl FnOnce(&mut Ledger) -> R) -> Option<R> {
        let cpu;
        let accelerator = match &self.home {
            Home::Cpu(accelerator, _) => accelerator,
            Home::Device(_) => return None,
            Home::Borrowed(_) => {
                cpu = Accelerator::cpu();
                &cpu
            }
        };
        let Ok(Backend::Cpu(ledger)) = accelerator.backend() else { return None };
        Some(work(&mut lock(ledger)))
    }
}

/// How many elements one step of a transfer moves. They fill whole words.
pub(super) fn piece_len(element: &Type) -> usize {
    (PIECE_BYTES.checked_div(element.size.max(element.device_size)).unwrap_or(usize::MAX) & !3).max(4)
}

pub(crate) fn next_id() -> ArrayId {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}

impl Drop for Storage {
    fn drop(&mut self) {
        self.with_cpu_ledger(|ledger| ledger.forget(self.id));
    }
}
