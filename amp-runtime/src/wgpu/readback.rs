//! Brings words and fault records back from the device, through a bounded staging area.
//!
//! Each read copies every record that is still unresolved, after its own words, and then the count of passes. So it
//! depends on no other read, and one that is abandoned loses nothing.

use std::ops::Range;
use std::sync::Arc;

use amp_compiler::{FaultRecord, Print};
use wgpu::PollType;

use super::context::{CHUNK_WORDS, Context, bytes};
use super::device::{Device, State};
use super::pass_counter::PassCounter;
use super::staging::Staging;
use crate::core::{ArrayId, Result, ledger, profile};

const KILLED: &str = "its driver stopped some work, as it may when a kernel runs for seconds; split long launches";

/// The word of the fault buffer at which a record starts, given its index into the ring.
pub(super) fn record_start(index: usize) -> usize {
    Print::BUFFER_WORDS + index * FaultRecord::WORDS
}

/// Words that are on their way to the host.
struct Request {
    batch: u64,
    /// `None` if there is nothing to bring.
    staging: Option<Staging>,
    /// The numbers of the fault records in it.
    records: Range<u64>,
    /// What its last word must be, if the device has run every pass.
    pass_count: u32,
}

impl Device {
    /// Waits for all work so far, and enters its faults in the ledger.
    pub async fn resolve(self: &Arc<Self>) -> Result<()> {
        self.receive(self.request_records()?, None, |_| {}).await
    }

    /// As [`Self::resolve`], for a device that may have no owner left.
    pub fn resolve_blocking(&self) -> Result<()> {
        let request = self.request_records()?;
        self.context.wait_for(request.batch)?;
        self.deliver(request, None, |_| {})
    }

    fn request_records(&self) -> Result<Request> {
        let request = self.locked(|context, state| {
            if context.adopted {
                // Only a submission waits for the application's own work, or shows that the device is lost.
                state.batch.encoder(context);
            }
            state.request(context, None, true)
        })?;
        if request.batch <= self.context.timeline.finished() {
            self.context.poll(PollType::Poll)?;
        }
        Ok(request)
    }

    /// Hands `words` of `buffer` to `take` in chunks, unless `array` is poisoned.
    ///
    /// The faults come back in the same round trip as the first chunk.
    pub async fn read(
        self: &Arc<Self>,
        buffer: &wgpu::Buffer,
        words: Range<usize>,
        mut array: Option<ArrayId>,
        mut take: impl FnMut(&[u32]),
    ) -> Result<()> {
        array.inspect(|array| profile::read_back(*array, bytes(words.len())));
        let request = |start: usize| {
            let chunk = start..words.end.min(start + CHUNK_WORDS);
            self.locked(|context, state| state.request(context, Some((buffer, chunk)), start == words.start))
        };
        let mut current = request(words.start)?;
        // The device fills one buffer while the host empties the other.
        for start in words.clone().step_by(CHUNK_WORDS).skip(1) {
            let earlier = std::mem::replace(&mut current, request(start)?);
            self.receive(earlier, array.take(), &mut take).await?;
        }
        self.receive(current, array, take).await
    }

    async fn receive(
        self: &Arc<Self>,
        request: Request,
        array: Option<ArrayId>,
        take: impl FnOnce(&[u32]),
    ) -> Result<()> {
        self.batch_done(request.batch).await?;
        self.deliver(request, array, take)
    }

    /// Takes in a request whose batch has finished.
    fn deliver(&self, request: Request, array: Option<ArrayId>, take: impl FnOnce(&[u32])) -> Result<()> {
        let Request { staging, records, pass_count, .. } = request;
        let deliver = |words: &[u32]| {
            let (data, faults) = words.split_at(words.len() - records.clone().count() * FaultRecord::WORDS);
            self.locked(|context, state| {
                state.batch.pass_counter.confirmed = pass_count;
                state.enter(context, records.start, faults);
                array.map_or(Ok(()), |array| state.ledger.check(array))
            })?;
            if !data.is_empty() {
                take(data);
            }
            Ok(())
        };
        let Some(staging) = staging else { return deliver(&[]) };
        let check = |words: &[u32]| match words.split_last() {
            Some((counted, words)) if *counted == pass_count => deliver(words),
            // A device that runs nothing may still open, so the probe just gets no words. The next read gets the error.
            _ if self.context.driver.get().is_none() => Ok(()),
            _ => Err(self.context.health.lose(KILLED)),
        };
        self.context.guarded(|| staging.read(&self.context, check))
    }
}

impl State {
    /// Submits the open batch, ending with copies of `data` and, if asked, of the unresolved fault records.
    fn request(
        &mut self,
        context: &Context,
        data: Option<(&wgpu::Buffer, Range<usize>)>,
        with_records: bool,
    ) -> Result<Request> {
        let count = self.batch.pass_counter.buffer.clone();
        let records = if with_records { self.ledger.unresolved() } else { 0..0 };
        let faults = ledger::ring_ranges(records.clone())
            .map(|ring| (&self.faults, record_start(ring.start)..record_start(ring.end)));
        let parts = data.into_iter().chain(faults).filter(|(_, words)| !words.is_empty());
        let PassCounter { expected, confirmed, .. } = self.batch.pass_counter;
        if parts.clone().next().is_none() && self.batch.is_empty() && confirmed == expected {
            return Ok(Request { batch: self.batch.number - 1, staging: None, records, pass_count: expected });
        }
        self.batch.seal(context);
        let pass_count = self.batch.pass_counter.expected;
        let parts = parts.chain([(&count, 0..1)]);
        let encoder = self.batch.encoder(context);
        let staging = Staging::new(context, encoder, parts.clone().map(|(_, words)| words.len()).sum())?;
        let mut filled = 0;
        for (source, words) in parts {
            let size = bytes(words.len());
            encoder.copy_buffer_to_buffer(source, bytes(words.start), &staging.buffer, filled, size);
            filled += size;
        }
        Ok(Request { batch: self.batch.submit_sealed(context)?, staging: Some(staging), records, pass_count })
    }

    /// Resolves the records from number `first` on, and zeroes those that hold a fault for their next launches.
    fn enter(&mut self, context: &Context, first: u64, records: &[u32]) {
        self.ledger.resolve(first, records, |index| {
            let start = bytes(record_start(index));
            self.batch.encoder(context).clear_buffer(&self.faults, start, Some(bytes(FaultRecord::WORDS)));
        });
    }
}
