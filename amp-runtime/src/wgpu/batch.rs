//! Gathers commands into batches, and decides when each goes to the device.
//!
//! A submission costs as much as dozens of dispatches, but an idle device costs more. So the first
//! batch after a wait is small, and each later one is larger, up to a bound on its commands and on its time.

use std::sync::Arc;
use std::time::Instant;

use wgpu::PollType;

use super::context::{CHUNK_WORDS, Context, INPUT_USAGE, bytes};
use super::cost::{BATCH_SECONDS, CostModel, Workload};
use super::pass_counter::PassCounter;
use super::shader::Pass;
use super::timeline::MAX_COMMANDS;
use super::timer::Timer;
use crate::core::Result;

/// The commands and the threads that fill a batch, by how many batches are not known to have finished.
const CAPACITIES: [(usize, u64); 5] =
    [(32, 1 << 16), (64, 1 << 18), (128, 1 << 20), (MAX_COMMANDS, 1 << 22), (MAX_COMMANDS, 1 << 24)];

/// Room for a full batch's launch data, unless kernels capture large tables.
const LAUNCH_DATA_BYTES: u64 = 256 << 10;

/// The commands that have not been submitted yet.
pub(crate) struct Batch {
    /// Counts batches from 1.
    pub number: u64,
    /// Declared before the encoder, since it must end first.
    pass: Option<Pass>,
    encoder: Option<wgpu::CommandEncoder>,
    pub load: Load,
    workloads: Vec<Workload>,
    pub timer: Option<Timer>,
    /// Whether the last dispatch was timed.
    is_timed: bool,
    pub pass_counter: PassCounter,
    /// Launch data that can't be immediates. Each batch refills it from the start, in queue order.
    pub launch_buffer: wgpu::Buffer,
    launch_data: Vec<u32>,
}

/// What decides whether a batch is full.
#[derive(Default)]
pub(crate) struct Load {
    commands: usize,
    threads: u64,
    /// How long its kernels are thought to take.
    seconds: f64,
    staged_bytes: u64,
    /// Whether it uses a buffer that the application's next submission may use too.
    pub is_urgent: bool,
}

impl Batch {
    pub fn new(context: &Context) -> Result<Self> {
        Ok(Self {
            number: 1,
            pass: None,
            encoder: None,
            load: Load::default(),
            workloads: Vec::with_capacity(MAX_COMMANDS),
            timer: Timer::new(context)?,
            is_timed: false,
            pass_counter: PassCounter::new(context)?,
            launch_buffer: context.create_buffer(LAUNCH_DATA_BYTES, INPUT_USAGE)?,
            launch_data: Vec::with_capacity(LAUNCH_DATA_BYTES as usize / 4),
        })
    }

    /// The encoder, for a command outside a pass.
    pub fn encoder(&mut self, context: &Context) -> &mut wgpu::CommandEncoder {
        self.end_pass();
        self.encoder.get_or_insert_with(|| context.raw.create_command_encoder(&Default::default()))
    }

    /// The pass for the next dispatch.
    pub fn pass(&mut self, context: &Context) -> &mut Pass {
        // A timed dispatch has a pass to itself.
        let is_timed = self.timer.as_ref().is_some_and(Timer::times_next);
        if std::mem::replace(&mut self.is_timed, is_timed) || is_timed {
            self.end_pass();
        }
        let timestamp_writes = self.timer.as_mut().and_then(Timer::next_pass);
        self.pass.get_or_insert_with(|| begin_pass(context, &mut self.encoder, timestamp_writes))
    }

    fn end_pass(&mut self) {
        if let Some(pass) = self.pass.take() {
            self.pass_counter.end(pass);
        }
    }

    /// Ends the commands so far with a counted pass, so that a read can tell whether they ran.
    pub fn seal(&mut self, context: &Context) {
        let pass = self.pass.take().unwrap_or_else(|| begin_pass(context, &mut self.encoder, None));
        self.pass_counter.end(pass);
    }

    /// Whether all work is known to have finished.
    pub fn is_idle(&self, context: &Context) -> bool {
        self.is_empty() && self.in_flight(context) == 0
    }

    pub fn is_empty(&self) -> bool {
        self.encoder.is_none() && self.load.commands == 0
    }

    fn in_flight(&self, context: &Context) -> usize {
        (self.number - 1 - context.timeline.finished()) as usize
    }

    /// As [`Self::count`], for a kernel's dispatch.
    pub fn count_kernel(&mut self, context: &Context, cost: &Arc<CostModel>, threads: u64, effort: f64) -> Result<()> {
        let work = threads as f64 * effort;
        self.load.seconds += cost.seconds(work);
        Workload::add(&mut self.workloads, cost, work);
        self.count(context, threads)
    }

    /// Counts a command that does the work of `threads` threads, and submits the batch if it is full.
    pub fn count(&mut self, context: &Context, threads: u64) -> Result<()> {
        self.load.commands += 1;
        self.load.threads = self.load.threads.saturating_add(threads);
        let (max_commands, max_threads) = CAPACITIES[self.in_flight(context).min(CAPACITIES.len() - 1)];
        let Load { commands, threads, seconds, staged_bytes, is_urgent } = self.load;
        let is_full = commands >= max_commands || threads >= max_threads || seconds >= BATCH_SECONDS;
        if is_full || is_urgent || staged_bytes >= bytes(CHUNK_WORDS) {
            self.submit(context)?;
        }
        Ok(())
    }

    /// Writes to a buffer. This lands *before* the batch's commands, even those already recorded.
    pub fn write(&mut self, context: &Context, buffer: &wgpu::Buffer, offset: u64, data: &[u8]) -> Result<()> {
        context.or_lose_device(|| context.queue.write_buffer(buffer, offset, data))?;
        self.load.staged_bytes += data.len() as u64;
        self.count(context, 0)
    }

    /// Replaces the launch buffer with one of `size` bytes.
    pub fn grow_launch_buffer(&mut self, context: &Context, size: u64) -> Result<()> {
        self.submit(context)?;
        self.launch_buffer = context.create_buffer(size, INPUT_USAGE)?;
        self.launch_data.reserve_exact(size as usize / 4);
        Ok(())
    }

    /// Places a dispatch's data in the launch buffer, in a new batch if need be. Returns its offset.
    ///
    /// `prefix` goes before it, padded so that both can be bound.
    pub fn push_launch_data(&mut self, context: &Context, prefix: &[u32], data: &[u32]) -> Result<u32> {
        let mut start = context.aligned(self.launch_data.len());
        let lead = context.aligned(prefix.len());
        if bytes(start + lead + data.len()) > self.launch_buffer.size() {
            self.submit(context)?;
            start = 0;
        }
        self.launch_data.resize(start, 0);
        self.launch_data.extend_from_slice(prefix);
        self.launch_data.resize(start + lead, 0);
        self.launch_data.extend_from_slice(data);
        Ok(bytes(start + lead) as u32)
    }

    /// Sends the batch to the device, unless it is empty. Returns the number of the last one sent.
    pub fn submit(&mut self, context: &Context) -> Result<u64> {
        if self.is_empty() {
            return Ok(self.number - 1);
        }
        self.seal(context);
        self.submit_sealed(context)
    }

    /// Sends a batch that has had only a read's copies since it was sealed. Returns its number.
    pub fn submit_sealed(&mut self, context: &Context) -> Result<u64> {
        if let (Some(timer), Some(encoder)) = (&mut self.timer, &mut self.encoder) {
            timer.end_batch(context, encoder, self.number);
        }
        // Before the call, in which a driver may run it all.
        let sent = Instant::now();
        let submission = context.or_lose_device(|| {
            if !self.launch_data.is_empty() {
                context.queue.write_buffer(&self.launch_buffer, 0, bytemuck::cast_slice(&self.launch_data));
                self.launch_data.clear();
            }
            context.queue.submit(self.encoder.take().map(wgpu::CommandEncoder::finish))
        })?;
        let Some(submission) = submission else {
            // Polling delivers the driver's own reason, if it has one.
            context.poll(PollType::Poll)?;
            return Err(context.health.lose("it refused a batch of commands"));
        };
        context.timeline.submitted(self.number, submission, sent, self.workloads.drain(..));
        self.load = Load::default();
        self.number += 1;
        Ok(self.number - 1)
    }
}

fn begin_pass(
    context: &Context,
    encoder: &mut Option<wgpu::CommandEncoder>,
    timestamp_writes: Option<wgpu::ComputePassTimestampWrites<'_>>,
) -> Pass {
    let encoder = encoder.get_or_insert_with(|| context.raw.create_command_encoder(&Default::default()));
    let raw = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
    Pass { raw: raw.forget_lifetime(), pipeline: None, group: None }
}
