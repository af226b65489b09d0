//! Waits for a batch as a future. wgpu makes progress only while it is polled, so a thread does that for tasks.

use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Weak};
use std::task::{Poll, Waker};
use std::thread;

use super::device::Device;
use super::timeline::Waiter;
use crate::core::{Caller, Result};

impl Device {
    /// Waits until `batch`, which has been submitted, has finished.
    pub async fn batch_done(self: &Arc<Self>, batch: u64) -> Result<()> {
        let mut registered: Option<Waker> = None;
        std::future::poll_fn(|task| {
            let waker = task.waker();
            let is_pending = match Caller::of(waker) {
                Caller::Blocking => false,
                // Even if the batch has finished: what follows takes faults, for a completion that may be abandoned.
                Caller::Starting => true,
                Caller::Executor if self.context.is_done(batch) => false,
                Caller::Executor => {
                    let is_registered = registered.replace(waker.clone()).is_some_and(|old| old.will_wake(waker))
                        || self.register(Waiter { batch, waker: waker.clone() });
                    // The poller may have passed this batch just now, and be waiting for a slow one.
                    is_registered && !self.context.is_done(batch)
                }
            };
            if is_pending { Poll::Pending } else { Poll::Ready(self.context.wait_for(batch)) }
        })
        .await
    }

    /// Hands a task to the poller. Returns false if there can be no such thread.
    fn register(self: &Arc<Self>, waiter: Waiter) -> bool {
        let poller = self.context.timeline.poller.get_or_init(|| {
            let (sender, receiver) = mpsc::channel();
            let device = Arc::downgrade(self);
            thread::Builder::new().name("amp poller".into()).spawn(|| serve(device, receiver)).ok().map(|_| sender)
        });
        poller.as_ref().is_some_and(|poller| poller.send(waiter).is_ok())
    }
}

/// Waits for one batch at a time, so that no task is held up by work that came after its own.
fn serve(device: Weak<Device>, waiters: Receiver<Waiter>) {
    while let Ok(first) = waiters.recv()
        && let Some(device) = device.upgrade()
    {
        let context = &device.context;
        let mut waiting = vec![first];
        loop {
            let next = context.timeline.finished() + 1;
            waiting.extend(waiters.try_iter());
            for waiter in waiting.extract_if(.., |waiter| context.is_done(waiter.batch)) {
                // One executor's panic must not strand the tasks of others.
                _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| waiter.waker.wake()));
            }
            if waiting.is_empty() {
                break;
            }
            // A failure loses the device, which wakes every waiter.
            _ = context.wait_for(next);
        }
    }
}
