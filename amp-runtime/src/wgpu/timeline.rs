//! Knows which batches have finished, without the device's lock.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::mpsc::Sender;
use std::sync::{Mutex, OnceLock};
use std::task::Waker;
use std::time::Instant;
use std::vec::Drain;

use wgpu::SubmissionIndex;

use super::cost::Workload;
use crate::core::lock;

/// The most commands in a batch.
pub(crate) const MAX_COMMANDS: usize = 256;

/// With more batches than this unfinished, a thread that adds work waits for the oldest.
pub(crate) const MAX_IN_FLIGHT: u64 = 8;

pub(crate) struct Timeline {
    /// Every batch up to this number has finished, and the buffers that it maps are mapped.
    finished: AtomicU64,
    /// The later ones that have been submitted.
    in_flight: Mutex<VecDeque<(u64, SubmissionIndex)>>,
    /// For each pipeline in each of those: the batch's number, when it was sent, and the pipeline's work in it.
    workloads: Mutex<VecDeque<(u64, Instant, Workload)>>,
    /// The thread that waits on behalf of tasks. It starts with the first, and ends with the device.
    pub poller: OnceLock<Option<Sender<Waiter>>>,
}

/// A task that waits for a batch.
pub(crate) struct Waiter {
    pub batch: u64,
    pub waker: Waker,
}

impl Timeline {
    pub fn new() -> Self {
        let in_flight = Mutex::new(VecDeque::with_capacity(2 * MAX_IN_FLIGHT as usize));
        let workloads = Mutex::new(VecDeque::with_capacity(MAX_COMMANDS));
        Self { finished: AtomicU64::new(0), in_flight, workloads, poller: OnceLock::new() }
    }

    pub fn finished(&self) -> u64 {
        self.finished.load(SeqCst)
    }

    pub fn submitted(&self, batch: u64, index: SubmissionIndex, sent: Instant, workloads: Drain<Workload>) {
        lock(&self.workloads).extend(workloads.map(|workload| (batch, sent, workload)));
        lock(&self.in_flight).push_back((batch, index));
    }

    /// What to ask wgpu to wait for, unless the batch is known to have finished.
    pub fn submission_of(&self, batch: u64) -> Option<SubmissionIndex> {
        lock(&self.in_flight).iter().find(|(number, _)| *number == batch).map(|(_, index)| index.clone())
    }

    /// Notes that all batches up to this one have finished, and learns how long their kernels took.
    pub fn finish(&self, batch: u64) {
        self.finished.fetch_max(batch, SeqCst);
        lock(&self.in_flight).retain(|(number, _)| *number > batch);
        let mut workloads = lock(&self.workloads);
        let now = Instant::now();
        while let Some((_, sent, workload)) = workloads.pop_front_if(|(number, ..)| *number <= batch) {
            workload.finish(now - sent);
        }
    }
}
