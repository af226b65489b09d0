//! Estimates how long a dispatch takes, so that no batch runs long enough to trip a watchdog.
//!
//! The host sees only when it sent a batch and when it found it finished. Each pipeline in the batch is charged all
//! of that time, so an estimate errs on the long side.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::core::sync::lock;

/// A batch is full once it is thought to take this long. Watchdogs allow a submission about 2 seconds.
pub(super) const BATCH_SECONDS: f64 = 0.125;

/// An array, a float or a smaller step can make a loop long with no warning, so a batch never holds more dispatches
/// with loops than this.
const MAX_LOOPING: f64 = 32.0;

/// What is known of one pipeline's speed.
pub(super) struct Pace {
    least_seconds: f64,
    /// The seconds and the work of an average dispatch, in the last batch that had any.
    measured: Mutex<Option<(f64, f64)>>,
}

impl Pace {
    pub fn new(has_loops: bool) -> Arc<Self> {
        let least_seconds = if has_loops { BATCH_SECONDS / MAX_LOOPING } else { 0.0 };
        Arc::new(Self { least_seconds, measured: Mutex::new(None) })
    }

    /// `work` is the threads times their effort. Less may take as long, on a device that it doesn't fill.
    ///
    /// A pipeline that was never timed fills a batch.
    pub fn seconds(&self, work: f64) -> f64 {
        let scaled = |(seconds, known): (f64, f64)| seconds * (work / known).max(1.0);
        lock(&self.measured).map_or(BATCH_SECONDS, scaled).max(self.least_seconds)
    }
}

/// The dispatches of one pipeline in one batch.
pub(super) struct Share {
    pace: Arc<Pace>,
    dispatches: f64,
    work: f64,
}

impl Share {
    pub fn add(shares: &mut Vec<Self>, pace: &Arc<Pace>, work: f64) {
        let place = shares.iter().rposition(|share| Arc::ptr_eq(&share.pace, pace)).unwrap_or_else(|| {
            shares.push(Self { pace: pace.clone(), dispatches: 0.0, work: 0.0 });
            shares.len() - 1
        });
        shares[place].dispatches += 1.0;
        shares[place].work += work;
    }

    /// Learns from a batch that took at most `elapsed`.
    pub fn finish(self, elapsed: Duration) {
        *lock(&self.pace.measured) = Some((elapsed.as_secs_f64() / self.dispatches, self.work / self.dispatches));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timed(has_loops: bool, dispatches: usize, elapsed: Duration) -> Arc<Pace> {
        let (pace, mut shares) = (Pace::new(has_loops), Vec::new());
        assert_eq!(pace.seconds(1.0), BATCH_SECONDS);
        (0..dispatches).for_each(|_| Share::add(&mut shares, &pace, 100.0));
        shares.into_iter().for_each(|share| share.finish(elapsed));
        pace
    }

    #[test]
    fn an_estimate_grows_with_the_work_and_never_shrinks() {
        let pace = timed(false, 4, Duration::from_secs(2));
        assert_eq!([1.0, 100.0, 300.0].map(|work| pace.seconds(work)), [0.5, 0.5, 1.5]);
    }

    #[test]
    fn a_quick_loop_is_not_trusted_to_stay_quick() {
        assert_eq!(timed(false, 1, Duration::ZERO).seconds(100.0), 0.0);
        assert_eq!(timed(true, 1, Duration::ZERO).seconds(100.0), BATCH_SECONDS / MAX_LOOPING);
    }
}
