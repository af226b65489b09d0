//! Estimates how long a dispatch takes, so that no batch runs long enough to trip a watchdog.
//!
//! The host sees only when it sent a batch and when it found it finished. Each pipeline in the batch is charged all
//! of that time, so an estimate errs on the long side.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::core::lock;

/// A batch is full once it is thought to take this long. Watchdogs allow a submission about 2 seconds.
pub(crate) const BATCH_SECONDS: f64 = 0.125;

/// An array, a float or a smaller step can make a loop long with no warning, so a batch never holds more dispatches
/// with loops than this.
const MAX_LOOPING: f64 = 32.0;

/// What is known of one pipeline's speed.
pub(crate) struct CostModel {
    least_seconds: f64,
    /// The seconds and the work of an average dispatch, in the last batch that had any.
    measured: Mutex<Option<(f64, f64)>>,
}

impl CostModel {
    pub fn new(has_loops: bool) -> Arc<Self> {
        let least_seconds = if has_loops { BATCH_SECONDS / MAX_LOOPING } else { 0.0 };
        Arc::new(Self { least_seconds, measured: Mutex::new(None) })
    }

    /// `work` is the threads times their effort. Less than was measured may take as long, on a half-idle device.
    ///
    /// A pipeline that was never timed fills a batch.
    pub fn seconds(&self, work: f64) -> f64 {
        let scaled = |(seconds, known): (f64, f64)| seconds * (work / known).max(1.0);
        lock(&self.measured).map_or(BATCH_SECONDS, scaled).max(self.least_seconds)
    }
}

/// The dispatches of one pipeline in one batch.
pub(crate) struct Workload {
    cost: Arc<CostModel>,
    dispatches: f64,
    work: f64,
}

impl Workload {
    pub fn add(workloads: &mut Vec<Self>, cost: &Arc<CostModel>, work: f64) {
        let index = workloads.iter().rposition(|workload| Arc::ptr_eq(&workload.cost, cost)).unwrap_or_else(|| {
            workloads.push(Self { cost: cost.clone(), dispatches: 0.0, work: 0.0 });
            workloads.len() - 1
        });
        workloads[index].dispatches += 1.0;
        workloads[index].work += work;
    }

    /// Learns from a batch that took at most `elapsed`.
    pub fn finish(self, elapsed: Duration) {
        *lock(&self.cost.measured) = Some((elapsed.as_secs_f64() / self.dispatches, self.work / self.dispatches));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timed(has_loops: bool, dispatches: usize, elapsed: Duration) -> Arc<CostModel> {
        let cost = CostModel::new(has_loops);
        let mut workloads = Vec::new();
        assert_eq!(cost.seconds(1.0), BATCH_SECONDS);
        (0..dispatches).for_each(|_| Workload::add(&mut workloads, &cost, 100.0));
        workloads.into_iter().for_each(|workload| workload.finish(elapsed));
        cost
    }

    #[test]
    fn an_estimate_grows_with_the_work_and_never_shrinks() {
        let cost = timed(false, 4, Duration::from_secs(2));
        assert_eq!([1.0, 100.0, 300.0].map(|work| cost.seconds(work)), [0.5, 0.5, 1.5]);
    }

    #[test]
    fn a_quick_loop_is_not_trusted_to_stay_quick() {
        assert_eq!(timed(false, 1, Duration::ZERO).seconds(100.0), 0.0);
        assert_eq!(timed(true, 1, Duration::ZERO).seconds(100.0), BATCH_SECONDS / MAX_LOOPING);
    }
}
