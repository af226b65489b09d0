//! Estimates how long a dispatch takes, so that no batch runs long enough to trip a watchdog.
//!
//! The host sees only when it sent a batch and when it found it finished. Each pipeline in the batch is charged all
//! of that time, so an estimate errs on the long side.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::lock;

/// A batch is full once it is thought to take this long. Watchdogs allow a submission about 2 seconds.
pub(super) const BATCH_SECONDS: f32 = 0.125;

/// Data can make a loop long with no warning, so a batch never holds more dispatches with loops than this.
const MAX_LOOPING: f32 = 32.0;

/// What is known of one pipeline's speed.
pub(super) struct Pace {
    least_seconds: f32,
    /// The seconds and the threads of an average dispatch, in the last batch that had any.
    measured: Mutex<Option<(f32, f32)>>,
}

impl Pace {
    pub fn new(has_loops: bool) -> Arc<Self> {
        let least_seconds = if has_loops { BATCH_SECONDS / MAX_LOOPING } else { 0.0 };
        Arc::new(Self { least_seconds, measured: Mutex::new(None) })
    }

    /// One that was never timed fills a batch. Fewer threads may take as long, on a device that they don't fill.
    pub fn seconds(&self, threads: u64) -> f32 {
        let scaled = |(seconds, known): (f32, f32)| seconds * (threads as f32 / known).max(1.0);
        lock(&self.measured).map_or(BATCH_SECONDS, scaled).max(self.least_seconds)
    }
}

/// The dispatches of one pipeline in one batch.
pub(super) struct Share {
    pace: Arc<Pace>,
    dispatches: f32,
    threads: f32,
}

impl Share {
    pub fn add(shares: &mut Vec<Self>, pace: &Arc<Pace>, threads: u64) {
        let place = shares.iter().rposition(|share| Arc::ptr_eq(&share.pace, pace)).unwrap_or_else(|| {
            shares.push(Self { pace: pace.clone(), dispatches: 0.0, threads: 0.0 });
            shares.len() - 1
        });
        shares[place].dispatches += 1.0;
        shares[place].threads += threads as f32;
    }

    /// Learns from a batch that took at most `elapsed`.
    pub fn finish(self, elapsed: Duration) {
        *lock(&self.pace.measured) = Some((elapsed.as_secs_f32() / self.dispatches, self.threads / self.dispatches));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timed(has_loops: bool, dispatches: usize, elapsed: Duration) -> Arc<Pace> {
        let (pace, mut shares) = (Pace::new(has_loops), Vec::new());
        assert_eq!(pace.seconds(1), BATCH_SECONDS);
        (0..dispatches).for_each(|_| Share::add(&mut shares, &pace, 100));
        shares.into_iter().for_each(|share| share.finish(elapsed));
        pace
    }

    #[test]
    fn an_estimate_grows_with_the_threads_and_never_shrinks() {
        let pace = timed(false, 4, Duration::from_secs(2));
        assert_eq!([1, 100, 300].map(|threads| pace.seconds(threads)), [0.5, 0.5, 1.5]);
    }

    #[test]
    fn a_quick_loop_is_not_trusted_to_stay_quick() {
        assert_eq!(timed(false, 1, Duration::ZERO).seconds(100), 0.0);
        assert_eq!(timed(true, 1, Duration::ZERO).seconds(100), BATCH_SECONDS / MAX_LOOPING);
    }
}
