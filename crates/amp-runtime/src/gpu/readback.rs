//! Brings words and fault records back from the device, through a bounded staging area.

use std::ops::Range;

use amp_compiler::{FaultRecord, Print};
use wgpu::BufferUsages;

use super::batch::Batch;
use super::{CHUNK_WORDS, Context, State, bytes};
use crate::Result;
use crate::ledger::{Ledger, RECORDS};

pub(super) struct Readback {
    /// Where shaders leave what they print, and after that their fault records.
    pub faults: wgpu::Buffer,
    fault_staging: wgpu::Buffer,
    /// The device fills one while the host empties the other.
    staging: [wgpu::Buffer; 2],
}

impl Readback {
    pub fn new(context: &Context) -> Result<Self> {
        let staging = |words| context.create_buffer(bytes(words), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let fault_words = RECORDS * FaultRecord::WORDS;
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Ok(Self {
            faults: context.create_buffer(bytes(Print::BUFFER_WORDS + fault_words), usage)?,
            fault_staging: staging(fault_words)?,
            staging: [staging(CHUNK_WORDS)?, staging(CHUNK_WORDS)?],
        })
    }
}

impl State {
    /// Waits for all work, and enters its faults in the ledger.
    pub fn settle(&mut self, context: &Context) -> Result<()> {
        let words = self.ledger.records_in_use() * FaultRecord::WORDS;
        if words == 0 {
            self.batch.finish(context)?;
        } else {
            let Readback { faults, fault_staging, .. } = &self.readback;
            let encoder = self.batch.encoder(context);
            encoder.copy_buffer_to_buffer(faults, bytes(Print::BUFFER_WORDS), fault_staging, 0, bytes(words));
            encoder.clear_buffer(faults, bytes(Print::BUFFER_WORDS), Some(bytes(words)));
            let batch = self.batch.submit(context)?;
            read_staged(context, &mut self.batch, batch, fault_staging, words, |records| self.ledger.settle(records))?;
        }
        self.dropped_bytes = 0;
        Ok(())
    }

    /// Hands `words` of `buffer` to `take` in chunks.
    ///
    /// The faults come back in the same round trip as the first chunk, and `vet` sees them before it.
    pub fn read_back(
        &mut self,
        context: &Context,
        buffer: &wgpu::Buffer,
        words: Range<usize>,
        vet: impl FnOnce(&Ledger) -> Result<()>,
        mut take: impl FnMut(&[u32]),
    ) -> Result<()> {
        let chunks = words.len().div_ceil(CHUNK_WORDS);
        let len = |chunk: usize| (words.len() - chunk * CHUNK_WORDS).min(CHUNK_WORDS);
        let request = |state: &mut Self, chunk: usize| {
            if chunk < chunks {
                let (from, staging) = (bytes(words.start + chunk * CHUNK_WORDS), &state.readback.staging[chunk % 2]);
                state.batch.encoder(context).copy_buffer_to_buffer(buffer, from, staging, 0, bytes(len(chunk)));
            }
        };

        request(self, 0);
        self.settle(context)?;
        vet(&self.ledger)?;
        let mut batch = self.batch.finished;
        for chunk in 0..chunks {
            request(self, chunk + 1);
            let next = self.batch.submit(context)?;
            let staging = &self.readback.staging[chunk % 2];
            read_staged(context, &mut self.batch, batch, staging, len(chunk), &mut take)?;
            batch = next;
        }
        Ok(())
    }
}

/// Reads the words that the submitted batch `number` leaves in `staging`.
fn read_staged(
    context: &Context,
    batch: &mut Batch,
    number: u64,
    staging: &wgpu::Buffer,
    words: usize,
    take: impl FnOnce(&[u32]),
) -> Result<()> {
    // Only the holder of the device's lock polls, so the mapping is done, or has failed, after the wait.
    staging.map_async(wgpu::MapMode::Read, ..bytes(words), |_| {});
    batch.wait_for(context, number)?;
    let mapped = staging.get_mapped_range(..bytes(words)).map_err(|error| context.health.lose(error))?;
    take(bytemuck::cast_slice(&mapped));
    drop(mapped);
    staging.unmap();
    Ok(())
}
