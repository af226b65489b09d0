//! Transfers to, from and between the arrays of a device.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use amp_syntax::{Scalar, Type};
use wgpu::BufferUsages;

use super::array::DeviceArray;
use crate::backend::codec::Encoded;
use crate::backend::{self, DeviceFuture, DeviceMemory, Region, Sink, codec};
use crate::core::{ArrayId, Result, lock, profile, unique_id};
use crate::wgpu::batch::Batch;
use crate::wgpu::context::{CHUNK_WORDS, Context, bytes};

/// A fill uploads about this many words, and the device repeats them.
const PATTERN_WORDS: usize = 1 << 16;

impl DeviceMemory for DeviceArray {
    fn device(&self) -> &dyn backend::Device {
        &self.device
    }

    fn id(&self) -> ArrayId {
        self.id
    }

    unsafe fn upload(&self, element: &'static Type, elements: *const u8, range: Range<usize>) -> Result<()> {
        let Type { size, device_size, .. } = *element;
        let step = (4 * CHUNK_WORDS).div_ceil(device_size.max(1)).next_multiple_of(4);
        let mut encoded = Default::default();
        let mut start = range.start;
        while start < range.end && device_size > 0 {
            // Chunks meet at multiples of four elements, and so between words.
            let end = range.end.min((start & !3) + step);
            // SAFETY: these lie within the caller's elements.
            let data = unsafe {
                codec::encode(element, elements.add((start - range.start) * size), end - start, &mut encoded)
            };
            self.write_both(data, |array, bytes| array.write_bytes(start * device_size, bytes))?;
            start = end;
        }
        self.device.with_state(|_, _| Ok(()))
    }

    unsafe fn fill(&self, element: &'static Type, value: *const u8, len: usize) -> Result<()> {
        let mut encoded = Default::default();
        // SAFETY: the caller vouches for the value.
        let value = unsafe { codec::encode(element, value, len.min(1), &mut encoded) };
        self.write_both(value, |array, bytes| array.fill_with(bytes, len))
    }

    fn download<'a>(&'a self, element: &'static Type, range: Range<usize>, sink: &'a mut Sink) -> DeviceFuture<'a> {
        let (size, start) = (element.device_size, range.start);
        Box::pin(async move {
            let mut highs = Vec::new();
            if let Some(array) = self.highs() {
                array.read(size, range.clone(), |_, bytes| highs.extend_from_slice(bytes)).await?;
            }
            let take = |part: Range<usize>, bytes: &[u8]| {
                let highs = highs.get((part.start - start) * size..(part.end - start) * size).unwrap_or_default();
                sink(part, Encoded { bytes, highs });
            };
            self.read(size, range, take).await
        })
    }

    fn copy_to(&self, from: &Region, other: &dyn DeviceMemory, to: &Region, replaces: bool) -> Result<()> {
        let other = Self::of(other).expect("both are on one device");
        let size = to.element.device_size;
        let [start, target, len] = [from.base, to.base, to.len()].map(|elements| elements * size);
        if self.buffer == other.buffer && len > 0 {
            // wgpu refuses to read and write one buffer in one command.
            let staging = self.scratch(to.element, to.len())?;
            self.copy_to(from, &staging, &to.packed(), true)?;
            return staging.copy_to(&to.packed(), other, to, replaces);
        }
        if len > 0 && self.highs().or(other.highs()).is_some() {
            // Zeros stand in for high halves that were never made.
            let zeros = self.highs().is_none().then(|| self.scratch(to.element, to.len())).transpose()?;
            let (highs, from) =
                zeros.as_ref().map_or_else(|| (self.highs(), *from), |zeros| (Some(zeros), to.packed()));
            highs.expect("it is one or the other").copy_to(&from, other.make_highs()?, to, replaces)?;
        }
        let is_aligned =
            (start | target).is_multiple_of(4) && (len.is_multiple_of(4) || target + len == other.used_bytes);
        self.device.with_state(|context, state| {
            state.ledger.propagate_copy(self.id, other.id, replaces);
            if len == 0 {
                return Ok(());
            } else if is_aligned && from.is_dense() && to.is_dense() {
                let len = bytes(len.div_ceil(4));
                let encoder = state.batch.encoder(context);
                encoder.copy_buffer_to_buffer(&self.buffer, start as u64, &other.buffer, target as u64, len);
            } else {
                self.copy_strided(state, from, other, to)?;
            }
            self.used_in(&mut state.batch);
            other.used_in(&mut state.batch);
            state.batch.count(context, len as u64 / 4)
        })
    }

    fn is_shared(&self) -> bool {
        self.shared.load(Relaxed)
    }

    fn clear_poison(&self) {
        lock(&self.device.state).ledger.forget(self.id);
    }

    fn has_reported_fault(&self) -> bool {
        lock(&self.device.state).ledger.is_reported(self.id)
    }

    fn drop_duplicate(mut self: Box<Self>) {
        self.id = unique_id();
    }
}

impl DeviceArray {
    /// Calls `write` with its own bytes, and with those for its high halves if it has or needs any.
    fn write_both(&self, data: Encoded, write: impl Fn(&Self, &[u8]) -> Result<()>) -> Result<()> {
        match (data.highs, self.highs()) {
            ([], None) => {}
            ([], Some(highs)) => write(highs, &vec![0; data.bytes.len()])?,
            (bytes, _) => write(self.make_highs()?, bytes)?,
        }
        write(self, data.bytes)
    }

    /// Gives each of its `len` elements these bytes.
    fn fill_with(&self, value: &[u8], len: usize) -> Result<()> {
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

    /// Waits for the elements in `range`, which have this size, and gives them to `sink` in order.
    async fn read(&self, size: usize, range: Range<usize>, mut sink: impl FnMut(Range<usize>, &[u8])) -> Result<()> {
        let mut skipped = range.start * size % 4;
        let mut wanted = range.len() * size;
        let words = range.start * size / 4..(range.end * size).div_ceil(4);
        // A chunk may end inside an element, whose start then waits here.
        let mut unfinished = Vec::new();
        let mut next = range.start;
        let take = move |chunk: &[u32]| {
            let mut bytes = &bytemuck::cast_slice::<_, u8>(chunk)[std::mem::take(&mut skipped)..];
            bytes = &bytes[..wanted.min(bytes.len())];
            wanted -= bytes.len();
            let mut deliver = |whole: &[u8]| {
                let first = next;
                next += whole.len() / size;
                sink(first..next, whole);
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

    /// A new array on the same device, to stage `len` elements in.
    fn scratch(&self, element: &'static Type, len: usize) -> Result<Self> {
        Self::zeroed(&self.device, unique_id(), element, len)
    }

    /// Writes at any offset. It leaves the other bytes of the first and last word as they are, since they
    /// may be another view's.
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
            let region = Region::run(Scalar::U8.as_type(), start..start + edge.len());
            let mut word = [0; 4];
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
        let size = self.buffer.size();
        let period = pattern.len() as u64;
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
