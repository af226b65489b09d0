//! Knows which batches have finished, and waits for one without holding the device's lock.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, OnceLock};
use std::task::{self, Poll, Waker};
use std::thread;
use std::time::Instant;

use wgpu::{PollType, SubmissionIndex};

use super::batch::MAX_COMMANDS;
use super::cost::Share;
use super::{Context, Device};
use crate::core::completion::Caller;
use crate::core::error::Result;
use crate::core::sync::lock;

/// With more batches than this unfinished, a thread that adds work waits for the oldest.
pub(super) const MAX_IN_FLIGHT: u64 = 8;

pub(super) struct Timeline {
    /// Every batch up to this number has finished, and the buffers that it maps are mapped.
    finished: AtomicU64,
    /// The later ones that have been submitted.
    in_flight: Mutex<VecDeque<(u64, SubmissionIndex)>>,
    /// What those hold, and when each was sent.
    shares: Mutex<VecDeque<(u64, Instant, Share)>>,
    /// The thread that waits on behalf of tasks. It starts with the first, and ends with the device.
    poller: OnceLock<Option<Sender<Waiter>>>,
}

impl Timeline {
    pub fn new() -> Self {
        let in_flight = Mutex::new(VecDeque::with_capacity(2 * MAX_IN_FLIGHT as usize));
        let shares = Mutex::new(VecDeque::with_capacity(MAX_COMMANDS));
        Self { finished: AtomicU64::new(0), in_flight, shares, poller: OnceLock::new() }
    }

    pub fn finished(&self) -> u64 {
        self.finished.load(SeqCst)
    }

    pub fn submitted(
        &self,
        batch: u64,
        submission: SubmissionIndex,
        sent: Instant,
        shares: impl Iterator<Item = Share>,
    ) {
        lock(&self.shares).extend(shares.map(|share| (batch, sent, share)));
        lock(&self.in_flight).push_back((batch, submission));
    }
}

impl Context {
    /// Blocks until `batch`, which has been submitted, has finished.
    pub(super) fn wait_for(&self, batch: u64) -> Result<()> {
        let Timeline { finished, in_flight, shares, .. } = &self.timeline;
        self.health.check()?;
        let submission = lock(in_flight).iter().find(|(number, _)| *number == batch).map(|(_, index)| index.clone());
        if submission.is_some() {
            self.poll(PollType::Wait { submission_index: submission, timeout: None })?;
            finished.fetch_max(batch, SeqCst);
            lock(in_flight).retain(|(number, _)| *number > batch);
            let (mut shares, now) = (lock(shares), Instant::now());
            while let Some((_, sent, share)) = shares.pop_front_if(|(number, ..)| *number <= batch) {
                share.finish(now - sent);
            }
        }
        Ok(())
    }

    /// Lets wgpu finish mappings, free memory and report a loss.
    pub(super) fn poll(&self, poll: PollType) -> Result<()> {
        self.survive(|| self.raw.poll(poll).map(drop).map_err(|error| self.health.lose(error)))
    }

    fn has_arrived(&self, batch: u64) -> bool {
        self.timeline.finished() >= batch || self.health.check().is_err()
    }
}

impl Device {
    /// Waits until `batch`, which has been submitted, has finished.
    pub(super) fn arrival(self: &Arc<Self>, batch: u64) -> Arrival<'_> {
        Arrival { device: self, batch, registered: None }
    }
}

pub(super) struct Arrival<'a> {
    device: &'a Arc<Device>,
    batch: u64,
    registered: Option<Waker>,
}

impl Arrival<'_> {
    /// Has the poller wake `waker`. Fails if there can be no such thread.
    fn register(&mut self, waker: &Waker) -> bool {
        if self.registered.as_ref().is_some_and(|known| known.will_wake(waker)) {
            return true;
        }
        let poller = self.device.context.timeline.poller.get_or_init(|| {
            let (sender, receiver) = mpsc::channel();
            thread::Builder::new().name("amp poller".into()).spawn(|| serve(receiver)).ok().map(|_| sender)
        });
        let waiter = Waiter { device: self.device.clone(), batch: self.batch, waker: waker.clone() };
        self.registered = Some(waker.clone());
        poller.as_ref().is_some_and(|poller| poller.send(waiter).is_ok())
    }
}

impl Future for Arrival<'_> {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, task: &mut task::Context<'_>) -> Poll<Result<()>> {
        let (context, batch) = (&self.device.context, self.batch);
        let can_return = !context.has_arrived(batch)
            && match Caller::of(task.waker()) {
                Caller::Blocking => false,
                Caller::Starting => true,
                // The poller may have passed this batch just now, and be waiting for a slow one.
                Caller::Executor => self.register(task.waker()) && !context.has_arrived(batch),
            };
        if can_return { Poll::Pending } else { Poll::Ready(context.wait_for(batch)) }
    }
}

struct Waiter {
    device: Arc<Device>,
    batch: u64,
    waker: Waker,
}

/// Waits for one batch at a time, so that no task is held up by work that came after its own.
fn serve(waiters: Receiver<Waiter>) {
    while let Ok(first) = waiters.recv() {
        let device = first.device.clone();
        let (context, mut waiting) = (&device.context, vec![first]);
        loop {
            let next = context.timeline.finished() + 1;
            waiting.extend(waiters.try_iter());
            for waiter in waiting.extract_if(.., |waiter| context.has_arrived(waiter.batch)) {
                // One executor's panic must not strand the tasks of others.
                _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| waiter.waker.wake()));
            }
            if waiting.is_empty() {
                break;
            }
            // A failure counts as every waiter's arrival.
            _ = context.wait_for(next);
        }
    }
}
