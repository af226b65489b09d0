//! Timing that holds up on a busy machine.

use std::time::{Duration, Instant};

/// A summary of repeated timings.
#[derive(Clone, Copy)]
pub struct Times {
    pub median: Duration,
    /// The least disturbed by other processes.
    pub best: Duration,
}

/// Times `run(0)` to `run(count - 1)` in turn, again and again, and sums up each.
///
/// Taking turns spreads a change in the machine's load over all of them. It stops after `budget` or `min_rounds`,
/// whichever comes later.
pub fn in_turns(count: usize, min_rounds: usize, budget: Duration, mut run: impl FnMut(usize)) -> Vec<Times> {
    let mut samples = vec![Vec::new(); count];
    let start = Instant::now();
    while samples[0].len() < min_rounds || start.elapsed() < budget {
        for (index, times) in samples.iter_mut().enumerate() {
            times.push(time(|| run(index)));
        }
    }
    samples.into_iter().map(summarise).collect()
}

/// How long one call takes.
pub fn time(run: impl FnOnce()) -> Duration {
    let start = Instant::now();
    run();
    start.elapsed()
}

fn summarise(mut times: Vec<Duration>) -> Times {
    times.sort_unstable();
    Times { median: times[times.len() / 2], best: times[0] }
}
