//! What an array or a view points to.

use std::ops::Range;
use std::ptr;

use std::sync::atomic::{AtomicBool, AtomicPtr};
use std::sync::{Mutex, MutexGuard};

use amp_syntax::{Scalar, Type};

use super::host::{self, HostMemory};
use super::state::State;
use crate::accelerator::Accelerator;
use crate::backend::{Address, Array, DeviceMemory};
use crate::core::{ArrayId, Error, Ledger, Result, ledger, size_of_extent, unique_id};

/// The most that one step of a transfer moves, unless its elements are very large.
const PIECE_BYTES: usize = 4 << 20;

/// Elements in row-major order, with their type erased.
///
/// Kernels' captures point to it, so every method takes `&self`. Access to some of its elements is *exclusive*
/// if nothing else uses them, those between them, or a pointer to any of those, as under `&mut ViewMut`.
#[repr(C)]
pub struct Storage {
    /// First, since a back end reads a captured pointer to the storage as a pointer to this.
    pub(crate) array: Array,
    /// What staleness is tracked in: bytes if the element is plain, since a view may cast it, and else elements.
    pub(super) unit: &'static Type,
    pub(super) units: usize,
    pub(super) home: Home,
    pub(super) state: Mutex<State>,
    /// Whether `state` is in use. Most arrays have only their home, so its launches lock nothing here.
    pub(super) is_tracked: AtomicBool,
    /// The host's memory, while all of it is known to be current and not poisoned; else null.
    pub(super) readable: AtomicPtr<u8>,
}

pub(super) enum Home {
    /// An accelerator whose kernels use host memory.
    Host { accelerator: Accelerator, _memory: HostMemory },
    /// Its first replica holds the elements.
    Device(Accelerator),
    /// The user's memory, which is copied to whichever device needs it.
    Borrowed,
}

/// A storage's memory on one device.
#[derive(Clone, Copy)]
pub(crate) struct Replica<'a> {
    /// An index into [`State::replicas`].
    pub index: usize,
    pub memory: &'a dyn DeviceMemory,
}

impl Storage {
    /// Allocates zeroed elements.
    pub fn zeroed(accelerator: Accelerator, element: &'static Type, extent: &[usize]) -> Result<Self> {
        let len = size_of_extent(extent)?;
        let Some(device) = accelerator.device()? else {
            let memory = HostMemory::zeroed(element, len)?;
            let start = memory.start();
            return Ok(Self::new(Home::Host { accelerator, _memory: memory }, start, element, extent, unique_id()));
        };
        let memory = device.allocate(unique_id(), element, len)?;
        Ok(Self::on_device(accelerator, memory, element, extent))
    }

    /// For an algorithm's own use: its elements are valid, but on a device may be left from an earlier call.
    pub fn scratch(accelerator: Accelerator, element: &'static Type, extent: &[usize]) -> Result<Self> {
        let Some(device) = accelerator.device()? else { return Self::zeroed(accelerator, element, extent) };
        let memory = device.allocate_scratch(element, size_of_extent(extent)?)?;
        Ok(Self::on_device(accelerator, memory, element, extent))
    }

    /// The storage of an array whose elements are already on the accelerator's device.
    pub(crate) fn on_device(
        accelerator: Accelerator,
        memory: Box<dyn DeviceMemory>,
        element: &'static Type,
        extent: &[usize],
    ) -> Self {
        let storage = Self::new(Home::Device(accelerator), ptr::null_mut(), element, extent, memory.id());
        storage.add_replica(memory);
        storage
    }

    /// Stands for `len` elements of the user's, which must fill `extent`.
    ///
    /// # Safety
    /// They are valid, and used through nothing else, for as long as the storage is used. Dropping it is not a use.
    /// If any of its parts is written, they are writable.
    pub unsafe fn borrowed(elements: *mut u8, len: usize, element: &'static Type, extent: &[usize]) -> Result<Self> {
        let size = size_of_extent(extent)?;
        if size != len {
            return Err(Error::invalid(format!(
                "a view of extent {extent:?} has {size} elements but the slice has {len}"
            )));
        }
        Ok(Self::new(Home::Borrowed, elements, element, extent, unique_id()))
    }

    fn new(home: Home, host: *mut u8, element: &'static Type, extent: &[usize], id: ArrayId) -> Self {
        let array = Array::new(id, element, extent, Address(host));
        let len = array.len;
        let is_plain = element.is_plain_bytes();
        Self {
            array,
            unit: if is_plain { Scalar::U8.as_type() } else { element },
            units: if is_plain { len * element.size } else { len },
            home,
            state: Mutex::default(),
            is_tracked: AtomicBool::new(false),
            readable: AtomicPtr::default(),
        }
    }

    /// A number that no other storage has had.
    pub fn id(&self) -> u64 {
        self.array.id
    }

    /// The accelerator that holds it, unless it is the user's memory.
    #[inline]
    pub fn accelerator(&self) -> Option<&Accelerator> {
        match &self.home {
            Home::Host { accelerator, .. } | Home::Device(accelerator) => Some(accelerator),
            Home::Borrowed => None,
        }
    }

    /// The elements that the CPU accelerator uses, which never move; null for a device's array.
    #[inline]
    pub fn native_elements(&self) -> *mut u8 {
        self.array.host.0
    }

    /// What the address of its first element in host memory is a multiple of.
    pub fn alignment(&self) -> usize {
        match self.home {
            Home::Borrowed => 1 << self.native_elements().addr().trailing_zeros(),
            _ => host::alignment(self.array.element),
        }
    }

    #[inline]
    pub(super) fn lives_on_device(&self) -> bool {
        matches!(self.home, Home::Device(_))
    }

    pub(super) fn replicas(&self) -> impl Iterator<Item = Replica<'_>> {
        self.array.on_devices.iter().enumerate().map(|(index, memory)| Replica { index, memory: &**memory })
    }

    /// The replica that holds its elements, if it lives on a device.
    pub(crate) fn home_replica(&self) -> Option<Replica<'_>> {
        self.replicas().next().filter(|_| self.lives_on_device())
    }

    /// The units that these positions take, if a view's elements have this size.
    pub(super) fn units_of(&self, size: usize, positions: Range<usize>) -> Range<usize> {
        let scale = if self.unit.size == 1 { size } else { 1 };
        positions.start * scale..positions.end * scale
    }

    /// The host's ledger, unless the array lives on a device, whose own ledger has its entry.
    pub(super) fn host_ledger(&self) -> Option<MutexGuard<'static, Ledger>> {
        (!self.lives_on_device()).then(ledger::of_host)
    }
}

/// How many elements one step of a transfer moves. They fill whole words.
pub(super) fn piece_len(element: &Type) -> usize {
    (PIECE_BYTES.checked_div(element.size.max(element.device_size)).unwrap_or(usize::MAX) & !3).max(4)
}

impl Drop for Storage {
    fn drop(&mut self) {
        if let Some(mut ledger) = self.host_ledger() {
            ledger.forget(self.id());
        }
    }
}
