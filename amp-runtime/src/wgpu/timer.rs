//! Times dispatches on the device, for the tuner and for `AMP_PROFILE`.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use wgpu::{BufferUsages, Features};

use super::context::{Context, bytes};
use super::staging::Staging;
use super::timeline::MAX_COMMANDS;
use crate::core::Result;
use crate::core::profile::Row;

/// Two timestamps of 64 bits.
const WORDS_PER_DISPATCH: usize = 4;

pub(crate) struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    /// Who pays for the next dispatch.
    next: Option<Charge>,
    /// Who pays for each dispatch of the open batch.
    open: Vec<Charge>,
    submitted: VecDeque<(u64, Staging, Vec<Charge>)>,
}

/// The time of one launch's dispatches.
#[derive(Default)]
pub(crate) struct Sample(AtomicU64);

impl Sample {
    pub fn add(&self, took: Duration) {
        self.0.fetch_add(took.as_nanos() as u64, SeqCst);
    }

    /// `None` if none was timed, or the device's clock stood still.
    pub fn seconds(&self) -> Option<f64> {
        Some(self.0.load(SeqCst) as f64 / 1e9).filter(|seconds| *seconds > 0.0)
    }
}

#[derive(Clone)]
struct Charge {
    row: Option<Row>,
    sample: Option<Arc<Sample>>,
    starts_launch: bool,
}

impl Timer {
    /// `None` unless the device has timestamps.
    pub fn new(context: &Context) -> Result<Option<Self>> {
        if !context.features.contains(Features::TIMESTAMP_QUERY) {
            return Ok(None);
        }
        let count = 2 * MAX_COMMANDS as u32;
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count };
        let Ok(queries) = context.try_create(|device| device.create_query_set(&descriptor)) else { return Ok(None) };
        let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
        let resolved = context.create_buffer(bytes(WORDS_PER_DISPATCH * MAX_COMMANDS), usage)?;
        Ok(Some(Self { queries, resolved, next: None, open: Vec::new(), submitted: VecDeque::new() }))
    }

    /// The dispatches from here on belong to one launch, whose time goes to these. With neither, they are not timed.
    pub fn charge_to(&mut self, row: Option<Row>, sample: Option<Arc<Sample>>) {
        self.next = (row.is_some() || sample.is_some()).then_some(Charge { row, sample, starts_launch: true });
    }

    pub fn times_next(&self) -> bool {
        self.next.is_some()
    }

    /// The timestamps for a pass that holds the next dispatch alone.
    pub fn next_pass(&mut self) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let next = self.next.as_mut()?;
        let first = 2 * self.open.len() as u32;
        self.open.push(next.clone());
        next.starts_launch = false;
        Some(wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        })
    }

    /// Ends batch number `batch` by sending its timestamps to the host.
    pub fn end_batch(&mut self, context: &Context, encoder: &mut wgpu::CommandEncoder, batch: u64) {
        let charges = std::mem::take(&mut self.open);
        let words = WORDS_PER_DISPATCH * charges.len();
        // Without memory for them these launches go untimed, which the profile says.
        if words > 0
            && let Ok(staging) = Staging::new(context, encoder, words)
        {
            encoder.resolve_query_set(&self.queries, 0..2 * charges.len() as u32, &self.resolved, 0);
            encoder.copy_buffer_to_buffer(&self.resolved, 0, &staging.buffer, 0, bytes(words));
            self.submitted.push_back((batch, staging, charges));
        }
    }

    /// Hands out the times of finished batches.
    pub fn collect(&mut self, context: &Context) -> Result<()> {
        let finished = context.timeline.finished();
        while let Some((_, staging, charges)) = self.submitted.pop_front_if(|(batch, ..)| *batch <= finished) {
            let tick = f64::from(context.queue.get_timestamp_period());
            staging.read(context, |words| {
                for (charge, stamps) in charges.iter().zip(words.chunks(WORDS_PER_DISPATCH)) {
                    let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(bytemuck::cast_slice(stamps));
                    let took = Duration::from_nanos((end.saturating_sub(start) as f64 * tick) as u64);
                    charge.row.inspect(|row| row.ran(charge.starts_launch.into(), took));
                    charge.sample.iter().for_each(|sample| sample.add(took));
                }
                Ok(())
            })?;
        }
        Ok(())
    }
}
