//! An array's buffer on a device: its life, and the transfers to and from it.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use amp_syntax::{Scalar, Type};
use wgpu::BufferUsages;

use crate::backend::codec::Codec;
use crate::backend::region::Region;
use crate::core::error::{Cause, Result};
use crate::core::ledger::{Access, ArrayId};
use crate::core::profile;
use crate::core::sync::lock;
use crate::memory::host::Reservation;
use crate::memory::storage;
use crate::wgpu::batch::Batch;
use crate::wgpu::launch::shape;
use crate::wgpu::scratch_pool::{self, Spare};
use crate::wgpu::{CHUNK_WORDS, Context, Device, bytes, timeline};

/// A fill uploads about this many words, and the device repeats them.
const PATTERN_WORDS: usize = 1 << 16;

pub(crate) struct DeviceArray {
    device: Arc<Device>,
    id: ArrayId,
    /// How many bytes the elements take. The rest of the buffer is padding.
    used_bytes: usize,
    pub(crate) buffer: wgpu::Buffer,
    /// Whether the buffer has room for whole vectors, if the array is long enough for them.
    padded: bool,
    /// The last batch with a command that uses it. This and `bound` change under the device's lock.
    last_batch: AtomicU64,
    /// Whether a cached bind group may hold it.
    pub(crate) bound: AtomicBool,
    /// Whether the application has the buffer too.
    shared: AtomicBool,
    /// Its element, if its buffer is kept as a spare when it is dropped.
    spare_for: Option<&'static Type>,
    /// A software adapter's memory is the host's.
    _reservation: Option<Reservation>,
}

impl DeviceArray {
    pub fn zeroed(device: &Arc<Device>, id: ArrayId, element: &'static Type, len: usize) -> Result<Self> {
        let context = &device.context;
        let (size, padded) = context.buffer_bytes(element, len)?;
        let reserve = || Reservation::new(size).ok_or_else(|| context.out_of_memory(size));
        let reservation = context.software.then(reserve).transpose()?;

        Ok(Self::new(device, id, len * element.device_size, device.allocate(size)?, padded, reservation))
    }

    /// An array whose elements are valid, but may be left from an earlier one.
    pub fn reused(device: &Arc<Device>, element: &'static Type, len: usize) -> Result<Self> {
        let (size, padded) = device.context.buffer_bytes(element, len)?;
        let mut array = match device.locked(|_, state| Ok(state.spares.take(element, size)))? {
            Some(Spare { id, buffer, last_batch, .. }) => {
                let mut array = Self::new(device, id, len * element.device_size, buffer, padded, None);
                array.last_batch = last_batch.into();
                array
            }
            None => Self::zeroed(device, storage::next_id(), element, len)?,
        };
        array.spare_for = (size <= scratch_pool::MAX_BYTES).then_some(element);
        Ok(array)
    }

    /// An array in the application's buffer.
    pub fn adopt(device: &Arc<Device>, id: ArrayId, element: &Type, len: usize, buffer: wgpu::Buffer) -> Result<Self> {
        device.vet_buffer(&buffer, device.context.array_bytes(element, len)?)?;
        let array =
            Self::new(device, id, len * element.device_size, buffer, shape::padded_len(len) == len as u128, None);
        array.share()?;
        Ok(array)
    }

    fn new(
        device: &Arc<Device>,
        id: ArrayId,
        used_bytes: usize,
        buffer: wgpu::Buffer,
        padded: bool,
        _reservation: Option<Reservation>,
    ) -> Self {
        let (last_batch, bound, shared, spare_for) = Default::default();
        Self {
            device: device.clone(),
            id,
            used_bytes,
            buffer,
            padded,
            last_batch,
            bound,
            shared,
            spare_for,
            _reservation,
        }
    }

    /// Its buffer, for the application. Nothing else is using the array.
    pub fn share(&self) -> Result<wgpu::Buffer> {
        if !self.is_shared() {
            self.device.enter_shared(self.id, &self.buffer)?;
            self.shared.store(true, Relaxed);
        }
        Ok(self.buffer.clone())
    }

    pub fn is_shared(&self) -> bool {
        self.shared.load(Relaxed)
    }

    /// A new array on the same device, to stage `len` elements in.
    pub fn scratch(&self, element: &'static Type, len: usize) -> Result<Self> {
        Self::zeroed(&self.device, storage::next_id(), element, len)
    }

    pub fn id(&self) -> ArrayId {
        self.id
    }

    pub fn device(&self) -> &Arc<Device> {
        &self.device
    }

    #[inline]
    pub fn device_id(&self) -> u64 {
        self.device.context.id
    }

    pub fn is_padded(&self) -> bool {
        self.padded
    }

    /// Drops an array that has the id of another, and leaves what the device knows of that one.
    pub fn drop_unused(mut self) {
        self.id = storage::next_id();
    }

    pub fn forget_faults(&self) {
        lock(&self.device.state).ledger.forget(self.id);
    }

    /// Whether it is known to depend on a fault that somebody has been told of.
    pub fn has_reported_fault(&self) -> bool {
        lock(&self.device.state).ledger.is_told(self.id)
    }

    /// Waits until a chunk can be uploaded with no wait, since one inside [`Self::upload`] would block an executor.
    pub async fn make_room(&self) -> Result<()> {
        let open = lock(&self.device.state).batch.number;
        self.device.arrival(open.saturating_sub(timeline::MAX_IN_FLIGHT / 2)).await
    }

    /// Overwrites the elements in `range`, or none of them if one does not fit the device.
    ///
    /// # Safety
    /// `elements` points to `range.len()` initialised values of `element`.
    pub unsafe fn upload(&self, element: &'static Type, elements: *const u8, range: Range<usize>) -> Result<()> {
        let (codec, Type { size, device_size, .. }) = (Codec::new(element), *element);
        // SAFETY: the caller vouches for the elements.
        unsafe { codec.check_range(elements, range.start, range.len())? };
        let (step, mut room) = ((4 * CHUNK_WORDS).div_ceil(device_size.max(1)).next_multiple_of(4), Vec::new());
        let mut start = range.start;
        while start < range.end && device_size > 0 {
            // Chunks meet at multiples of four elements, and so between words.
            let end = range.end.min((start & !3) + step);
            // SAFETY: these lie within the caller's elements.
            let data = unsafe { codec.encode(elements.add((start - range.start) * size), end - start, &mut room) };
            self.write_bytes(start * device_size, data)?;
            start = end;
        }
        self.device.with_state(|_, _| Ok(()))
    }

    /// Leaves the other bytes of the first and last word as they are, since they may be another view's.
    fn write_bytes(&self, offset: usize, data: &[u8]) -> Result<()> {
        let (head, rest) = data.split_at((offset.next_multiple_of(4) - offset).min(data.len()));
        let (words, tail) = rest.split_at(rest.len() & !3);
        let write = |array: &Self, offset: usize, data: &[u8]| {
            self.device.with_state(|context, state| array.write(context, &mut state.batch, offset / 4, data))
        };
        if !words.is_empty() {
            write(self, offset + head.len(), words)?;
        }
        for (start, edge) in [(offset, head), (offset + data.len() - tail.len(), tail)] {
            if edge.is_empty() {
                continue;
            }
            let (mut word, region) = ([0; 4], Region::run(Scalar::U8.as_type(), start..start + edge.len()));
            word[..edge.len()].copy_from_slice(edge);
            if start.is_multiple_of(4) && start + edge.len() == self.used_bytes {
                write(self, start, &word)?;
            } else {
                let staging = self.scratch(region.element, 4)?;
                write(&staging, 0, &word)?;
                staging.copy_to(&region.packed(), self, &region, false)?;
            }
        }
        Ok(())
    }

    /// Sets all `len` elements to `value`.
    ///
    /// # Safety
    /// `value` points to an initialised value of `element`.
    pub unsafe fn fill(&self, element: &'static Type, value: *const u8, len: usize) -> Result<()> {
        let (codec, mut room) = (Codec::new(element), Vec::new());
        // SAFETY: the caller vouches for the value, and it is checked before it is encoded.
        let value = unsafe {
            codec.check_range(value, 0, len.min(1))?;
            codec.encode(value, len.min(1), &mut room)
        };
        let words = self.buffer.size() / 4;
        self.device.with_state(|context, state| {
            let batch = &mut state.batch;
            if value.iter().all(|byte| *byte == 0) {
                batch.encoder(context).clear_buffer(&self.buffer, 0, None);
                self.used_in(batch);
                return batch.count(context, words);
            }
            let pattern = value.repeat((4 * PATTERN_WORDS).div_ceil(value.len()).min(len).next_multiple_of(4));
            self.repeat(context, batch, &pattern)
        })
    }

    /// Waits for the elements in `range`. Unless they depend on a fault, `store` is given them in order, some at
    /// a time: their positions, and their bytes.
    pub async fn download(
        &self,
        element: &'static Type,
        range: Range<usize>,
        mut store: impl FnMut(Range<usize>, &[u8]) + Send,
    ) -> Result<()> {
        let size = element.device_size;
        let (mut skipped, mut wanted) = (range.start * size % 4, range.len() * size);
        let words = range.start * size / 4..(range.end * size).div_ceil(4);
        // A chunk may end inside an element, whose start then waits here.
        let (mut unfinished, mut next) = (Vec::new(), range.start);
        let take = |chunk: &[u32]| {
            let mut bytes = &bytemuck::cast_slice::<_, u8>(chunk)[std::mem::take(&mut skipped)..];
            bytes = &bytes[..wanted.min(bytes.len())];
            wanted -= bytes.len();
            let mut deliver = |whole: &[u8]| {
                let first = next;
                next += whole.len() / size;
                store(first..next, whole);
            };
            let (end, rest) = bytes.split_at(((size - unfinished.len()) % size).min(bytes.len()));
            unfinished.extend_from_slice(end);
            if unfinished.len() == size {
                deliver(&std::mem::take(&mut unfinished));
            }
            let (whole, start) = rest.split_at(rest.len() - rest.len() % size);
            deliver(whole);
            unfinished.extend_from_slice(start);
        };
        self.device.read(&self.buffer, words, Some(self.id), take).await
    }

    /// Copies a region to one of the same shape and element on the same device, which inherits any fault.
    pub fn copy_to(&self, from: &Region, other: &Self, to: &Region, replaces: bool) -> Result<()> {
        let size = to.element.device_size;
        let (start, target, len) = (from.base * size, to.base * size, to.len() * size);
        if self.buffer == other.buffer && len > 0 {
            // wgpu refuses to read and write one buffer in one command.
            let staging = self.scratch(to.element, to.len())?;
            self.copy_to(from, &staging, &to.packed(), true)?;
            return staging.copy_to(&to.packed(), other, to, replaces);
        }
        let is_aligned =
            (start | target).is_multiple_of(4) && (len.is_multiple_of(4) || target + len == other.used_bytes);
        self.device.with_state(|context, state| {
            state.ledger.pass_on(Access::of_copy(self.id, other.id, replaces));
            if len == 0 {
                return Ok(());
            } else if is_aligned && from.is_dense() && to.is_dense() {
                let (encoder, len) = (state.batch.encoder(context), bytes(len.div_ceil(4)));
                encoder.copy_buffer_to_buffer(&self.buffer, start as u64, &other.buffer, target as u64, len);
            } else {
                state.move_elements(context, (&self.buffer, from), (&other.buffer, to))?;
            }
            self.used_in(&mut state.batch);
            other.used_in(&mut state.batch);
            state.batch.count(context, len as u64 / 4)
        })
    }

    /// Notes that the open batch has a command that uses this array.
    pub(crate) fn used_in(&self, batch: &mut Batch) {
        self.last_batch.store(batch.number, Relaxed);
        batch.is_urgent |= self.is_shared();
    }

    fn write(&self, context: &Context, batch: &mut Batch, first_word: usize, data: &[u8]) -> Result<()> {
        // A write would overtake the open batch's commands.
        if self.last_batch.load(Relaxed) == batch.number {
            batch.submit(context)?;
        }
        profile::uploaded(self.id, data.len() as u64);
        batch.write(context, &self.buffer, bytes(first_word), data)
    }

    /// Tiles the whole buffer with `pattern`.
    fn repeat(&self, context: &Context, batch: &mut Batch, pattern: &[u8]) -> Result<()> {
        let (size, period) = (self.buffer.size(), pattern.len() as u64);
        if period >= size {
            return self.write(context, batch, 0, &pattern[..size as usize]);
        }
        let source = context.create_buffer(period, BufferUsages::COPY_SRC | BufferUsages::COPY_DST)?;
        batch.write(context, &source, 0, pattern)?;
        for offset in (0..size).step_by(pattern.len()) {
            batch.encoder(context).copy_buffer_to_buffer(&source, 0, &self.buffer, offset, period.min(size - offset));
        }
        self.used_in(batch);
        batch.count(context, size / 4)
    }
}

impl Context {
    /// The size to allocate for `len` elements, and whether that has room for whole vectors.
    fn buffer_bytes(&self, element: &Type, len: usize) -> Result<(u64, bool)> {
        let size = u128::from(self.array_bytes(element, len)?);
        let padded_size = (element.device_size as u128 * shape::padded_len(len)).next_multiple_of(4);
        let padded = padded_size <= self.max_binding_bytes().into();
        // An empty cast of it may be bound as vectors, and needs room for one.
        Ok((if padded { size.max(padded_size) } else { size }.max(16) as u64, padded))
    }

    /// The least size of a buffer for `len` elements, if a shader can use one so large.
    fn array_bytes(&self, element: &Type, len: usize) -> Result<u64> {
        // A binding must have room for one element, even if the array has none.
        let bytes = (element.device_size as u128 * len.max(1) as u128).max(1).next_multiple_of(4);
        let limit = self.max_binding_bytes();
        if bytes > limit.into() {
            return Err(Cause::ArrayTooLarge { accelerator: self.health.name.clone(), bytes, limit }.into());
        }
        Ok(bytes as u64)
    }
}

impl Drop for DeviceArray {
    fn drop(&mut self) {
        profile::dropped(self.id);
        let mut state = lock(&self.device.state);
        state.ledger.forget(self.id);
        if let Some(element) = self.spare_for {
            let (id, buffer, last_batch) = (self.id, self.buffer.clone(), *self.last_batch.get_mut());
            if let Some(oldest) = state.spares.keep(Spare { id, buffer, element, last_batch }) {
                state.bindings.forget(oldest.id);
                state.dropped_bytes += oldest.buffer.size();
            }
            return;
        }
        if self.is_shared() {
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
