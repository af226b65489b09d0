//! An array's buffer on a device: its life, and the transfers to and from it.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use amp_syntax::Type;
use wgpu::BufferUsages;

use super::batch::Batch;
use super::{CHUNK_WORDS, Context, Device, bytes, shape};
use crate::error::Kind;
use crate::host::Reservation;
use crate::ledger::ArrayId;
use crate::words::Codec;
use crate::{Result, block, lock, profile};

/// A fill uploads about this many words, and the device repeats them.
const PATTERN_WORDS: usize = 1 << 16;

pub(crate) struct DeviceArray {
    device: Arc<Device>,
    id: ArrayId,
    len: usize,
    codec: Codec,
    pub(super) buffer: wgpu::Buffer,
    /// Whether the buffer has room for whole quads, if the array is long enough for them.
    pub(super) padded: bool,
    /// The last batch with a command that uses it. This and `bound` change under the device's lock.
    last_batch: AtomicU64,
    /// Whether a cached bind group may hold it.
    pub(super) bound: AtomicBool,
    /// A software adapter's memory is the host's.
    _reservation: Option<Reservation>,
}

impl DeviceArray {
    pub fn zeroed(device: &Arc<Device>, id: ArrayId, element: &'static Type, len: usize) -> Result<Self> {
        let (context, stride) = (&device.context, element.device_size as u128);
        // A binding must have room for one element, even if the array has none.
        let size = (stride * len.max(1) as u128).max(1).next_multiple_of(4);
        let limit = context.max_binding_bytes();
        if size > limit.into() {
            return Err(Kind::ArrayTooLarge { accelerator: context.health.name.clone(), bytes: size, limit }.into());
        }
        let padded_size = (stride * shape::padded_len(len)).next_multiple_of(4);
        let padded = padded_size <= limit.into();
        let size = if padded { size.max(padded_size) } else { size } as u64;
        let reserve = || Reservation::new(size).ok_or_else(|| context.out_of_memory(size));
        let reservation = context.software.then(reserve).transpose()?;

        let buffer = device.allocate(size)?;
        Ok(Self {
            device: device.clone(),
            id,
            len,
            codec: Codec::new(element),
            buffer,
            padded,
            last_batch: AtomicU64::new(0),
            bound: AtomicBool::new(false),
            _reservation: reservation,
        })
    }

    /// Overwrites the elements in `range`, or none of them if one does not fit the device.
    ///
    /// # Safety
    /// `elements` points to `range.len()` initialised elements. They share no word with another.
    pub unsafe fn upload(&self, elements: *const u8, range: Range<usize>) -> Result<()> {
        // SAFETY: the caller vouches for the elements.
        unsafe { self.codec.check_range(elements, range.start, range.len())? };
        let Type { size, device_size, .. } = *self.codec.element;
        let (step, mut room) = ((4 * CHUNK_WORDS).div_ceil(device_size.max(1)).next_multiple_of(4), Vec::new());
        for start in (0..range.len()).step_by(step).filter(|_| device_size > 0) {
            // SAFETY: these lie within the caller's elements.
            let data =
                unsafe { self.codec.encode(elements.add(start * size), step.min(range.len() - start), &mut room) };
            let first_word = (range.start + start) * device_size / 4;
            self.device.with_state(|context, state| self.write(context, &mut state.batch, first_word, data))?;
        }
        self.device.with_state(|_, state| {
            if range.len() == self.len {
                state.ledger.forget(self.id);
            }
            Ok(())
        })
    }

    /// Sets every element.
    ///
    /// # Safety
    /// `element` points to an initialised element.
    pub unsafe fn fill(&self, element: *const u8) -> Result<()> {
        let mut room = Vec::new();
        // SAFETY: the caller vouches for the element, and it is checked before it is encoded.
        let value = unsafe {
            self.codec.check_range(element, 0, self.len.min(1))?;
            &self.codec.encode(element, 1, &mut room)[..self.len.min(1) * self.codec.element.device_size]
        };
        let words = self.buffer.size() / 4;
        self.device.with_state(|context, state| {
            let batch = &mut state.batch;
            if value.iter().all(|byte| *byte == 0) {
                batch.encoder(context).clear_buffer(&self.buffer, 0, None);
                self.used_in(batch);
                batch.count(context, words)?;
            } else {
                let pattern = value.repeat((4 * PATTERN_WORDS).div_ceil(value.len()).min(self.len).next_multiple_of(4));
                self.repeat(context, batch, &pattern)?;
            }
            state.ledger.forget(self.id);
            Ok(())
        })
    }

    /// Waits for the elements in `range`, and stores them in `out` unless they depend on a fault.
    ///
    /// # Safety
    /// `out` is aligned and writable for `range.len()` elements.
    pub unsafe fn download(&self, range: Range<usize>, out: *mut u8) -> Result<()> {
        let Type { size, device_size, .. } = *self.codec.element;
        let (mut skipped, mut wanted) = (range.start * device_size % 4, range.len() * device_size);
        let words = range.start * device_size / 4..(range.end * device_size).div_ceil(4);
        // A chunk may end inside an element, whose start then waits here.
        let (mut unfinished, mut done) = (Vec::new(), 0);
        let store = |chunk: &[u32]| {
            let mut bytes = &bytemuck::cast_slice::<_, u8>(chunk)[std::mem::take(&mut skipped)..];
            bytes = &bytes[..wanted.min(bytes.len())];
            wanted -= bytes.len();
            let (end, rest) = bytes.split_at(((device_size - unfinished.len()) % device_size).min(bytes.len()));
            unfinished.extend_from_slice(end);
            // SAFETY: the bytes cover no more elements than the caller has room for.
            unsafe {
                if unfinished.len() == device_size {
                    done += self.codec.decode(&std::mem::take(&mut unfinished), out.add(done * size));
                }
                let whole = self.codec.decode(rest, out.add(done * size));
                unfinished.extend_from_slice(&rest[whole * device_size..]);
                done += whole;
            }
        };
        block(self.device.read(&self.buffer, words, Some(self.id), store))
    }

    /// Overwrites `other`, which has the same device and size.
    pub fn copy_to(&self, other: &Self) -> Result<()> {
        self.device.with_state(|context, state| {
            state.batch.encoder(context).copy_buffer_to_buffer(&self.buffer, 0, &other.buffer, 0, self.buffer.size());
            self.used_in(&state.batch);
            other.used_in(&state.batch);
            state.ledger.copy(self.id, other.id);
            state.batch.count(context, self.buffer.size() / 4)
        })
    }

    /// Notes that the open batch has a command that uses this array.
    pub(super) fn used_in(&self, batch: &Batch) {
        self.last_batch.store(batch.number, Relaxed);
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

impl Drop for DeviceArray {
    fn drop(&mut self) {
        profile::dropped(self.id);
        let mut state = lock(&self.device.state);
        state.ledger.forget(self.id);
        if *self.bound.get_mut() {
            state.bindings.forget(self.id);
        }
        if *self.last_batch.get_mut() > self.device.context.timeline.finished() {
            state.dropped_bytes += self.buffer.size();
        }
    }
}
