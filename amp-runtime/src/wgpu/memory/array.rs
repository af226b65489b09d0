//! An array's buffer on a device: how it is allocated, shared and dropped.

use std::any::Any;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use amp_syntax::Type;

use crate::backend::{Array, DeviceMemory};
use crate::core::{ArrayId, Error, Result, lock, profile, unique_id};
use crate::memory::host::Reservation;
use crate::wgpu::batch::Batch;
use crate::wgpu::context::Context;
use crate::wgpu::device::Device;
use crate::wgpu::scratch_pool::{MAX_POOLED_BYTES, Pooled};

/// From this many elements on, an array is padded to a multiple of 4, and a domain may be coarsened. A smaller domain
/// needs an invocation for each thread to keep a large GPU busy, and gains little by more variants.
pub(crate) const LARGE: usize = 1 << 18;

pub(crate) struct DeviceArray {
    pub device: Arc<Device>,
    pub id: ArrayId,
    /// How many bytes the elements take. The rest of the buffer is padding.
    pub used_bytes: usize,
    pub buffer: wgpu::Buffer,
    /// Whether the buffer has room for [`padded_len`] elements.
    pub is_padded: bool,
    /// The last batch with a command that uses it. This and `bound` change under the device's lock.
    pub last_batch: AtomicU64,
    /// Whether a cached bind group may hold it.
    pub bound: AtomicBool,
    /// Whether the application has the buffer too.
    pub shared: AtomicBool,
    /// The [high half](amp_syntax::Scalar::high_half) of each `usize`, in the same layout, from when one may not be 0.
    highs: OnceLock<Box<Self>>,
    /// Its element, if its buffer goes back to the pool when it is dropped.
    pooled_as: Option<&'static Type>,
    /// A software adapter's memory is the host's.
    _reservation: Option<Reservation>,
}

impl DeviceArray {
    pub fn zeroed(device: &Arc<Device>, id: ArrayId, element: &'static Type, len: usize) -> Result<Self> {
        Self::of_size(device, id, element, len, device.context.buffer_bytes(element, len)?)
    }

    fn of_size(device: &Arc<Device>, id: ArrayId, element: &Type, len: usize, size: u64) -> Result<Self> {
        let context = &device.context;
        let reserve = || Reservation::new(size).ok_or_else(|| context.out_of_memory(size));
        let reservation = context.info.is_software.then(reserve).transpose()?;
        let mut array = Self::new(device, id, element, len, device.allocate_buffer(size)?);
        array._reservation = reservation;
        Ok(array)
    }

    /// An array whose elements are valid, but may be left from an earlier one.
    pub fn reused(device: &Arc<Device>, element: &'static Type, len: usize) -> Result<Self> {
        let size = device.context.buffer_bytes(element, len)?;
        let mut array = match device.locked(|_, state| Ok(state.scratch_pool.take(element, size)))? {
            Some(Pooled { id, buffer, last_batch, .. }) => {
                let mut array = Self::new(device, id, element, len, buffer);
                array.last_batch = last_batch.into();
                array
            }
            None => Self::zeroed(device, unique_id(), element, len)?,
        };
        array.pooled_as = (size <= MAX_POOLED_BYTES).then_some(element);
        Ok(array)
    }

    /// An array in the application's buffer.
    pub fn adopt(device: &Arc<Device>, element: &Type, len: usize, buffer: wgpu::Buffer) -> Result<Self> {
        device.validate_buffer(&buffer, device.context.array_bytes(element, len)?)?;
        let mut array = Self::new(device, unique_id(), element, len, buffer);
        // What follows the elements is the application's.
        array.is_padded = padded_len(len) == len as u128;
        array.share()?;
        Ok(array)
    }

    fn new(device: &Arc<Device>, id: ArrayId, element: &Type, len: usize, buffer: wgpu::Buffer) -> Self {
        Self {
            device: device.clone(),
            id,
            used_bytes: len * element.device_size,
            is_padded: element.device_size as u128 * padded_len(len) <= buffer.size().into(),
            buffer,
            last_batch: AtomicU64::new(0),
            bound: AtomicBool::new(false),
            shared: AtomicBool::new(false),
            highs: OnceLock::new(),
            pooled_as: None,
            _reservation: None,
        }
    }

    pub fn highs(&self) -> Option<&Self> {
        self.highs.get().map(|highs| &**highs)
    }

    /// Its high halves, which start as zeros. It takes the device's lock.
    pub fn make_highs(&self) -> Result<&Self> {
        if let Some(highs) = self.highs() {
            return Ok(highs);
        }
        let bytes = amp_syntax::Scalar::U8.as_type();
        let highs = Self::of_size(&self.device, unique_id(), bytes, self.used_bytes, self.buffer.size())?;
        Ok(self.highs.get_or_init(|| Box::new(highs)))
    }

    /// `None` if the memory is another back end's.
    pub fn of(memory: &dyn DeviceMemory) -> Option<&Self> {
        <dyn Any>::downcast_ref(memory)
    }

    /// An array's memory on each wgpu device.
    pub fn all_of(array: &Array) -> impl Iterator<Item = &Self> {
        array.on_devices.iter().filter_map(|memory| Self::of(&**memory))
    }

    /// An array's memory on one device, for a launch that has prepared it.
    pub fn on<'a>(context: &Context, array: &'a Array) -> &'a Self {
        Self::all_of(array).find(|it| it.device.context.id == context.id).expect("a launch prepares its arrays first")
    }

    /// Its buffer, for the application. Nothing else is using the array.
    pub fn share(&self) -> Result<wgpu::Buffer> {
        if !self.shared.load(Relaxed) {
            self.device.enter_shared(self.id, &self.buffer)?;
            self.shared.store(true, Relaxed);
        }
        Ok(self.buffer.clone())
    }

    /// Notes that the open batch has a command that uses this array.
    pub fn used_in(&self, batch: &mut Batch) {
        self.last_batch.store(batch.number, Relaxed);
        batch.load.is_urgent |= self.shared.load(Relaxed);
    }
}

/// How many elements to make room for, so that a kernel can run four at a time.
fn padded_len(len: usize) -> u128 {
    (len as u128).next_multiple_of(if len < LARGE { 1 } else { 4 })
}

impl Context {
    /// The size to allocate for `len` elements: padded, unless that would exceed the limit.
    fn buffer_bytes(&self, element: &Type, len: usize) -> Result<u64> {
        let size = u128::from(self.array_bytes(element, len)?);
        let padded_size = (element.device_size as u128 * padded_len(len)).next_multiple_of(4);
        let padded = padded_size <= self.max_binding_bytes().into();
        // An empty cast of it may be bound as vectors, and needs room for one.
        Ok(if padded { size.max(padded_size) } else { size }.max(16) as u64)
    }

    /// The least size of a buffer for `len` elements, if a shader can use one so large.
    fn array_bytes(&self, element: &Type, len: usize) -> Result<u64> {
        // A binding must have room for one element, even if the array has none.
        let bytes = (element.device_size as u128 * len.max(1) as u128).max(1).next_multiple_of(4);
        let limit = self.max_binding_bytes();
        if bytes > limit.into() {
            return Err(Error::array_too_large(&self.health.name, bytes, limit));
        }
        Ok(bytes as u64)
    }
}

impl Drop for DeviceArray {
    fn drop(&mut self) {
        profile::dropped(self.id);
        let mut state = lock(&self.device.state);
        state.ledger.forget(self.id);
        // The application may go on using a buffer that it shares.
        if let Some(element) = self.pooled_as.filter(|_| !self.shared.load(Relaxed)) {
            let last_batch = *self.last_batch.get_mut();
            let entry = Pooled { id: self.id, buffer: self.buffer.clone(), element, last_batch };
            if let Some(oldest) = state.scratch_pool.keep(entry) {
                state.bindings.forget(oldest.id);
                state.dropped_bytes += oldest.buffer.size();
            }
            return;
        }
        if self.shared.load(Relaxed) {
            state.shared.remove(&self.id);
        }
        if *self.bound.get_mut() {
            state.bindings.forget(self.id);
        }
        if *self.last_batch.get_mut() > self.device.context.timeline.finished() {
            state.dropped_bytes += self.buffer.size();
        }
    }
}
