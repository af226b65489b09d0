//! Timing that holds up on a busy machine.

use std::time::{Duration, Instant};

/// Times `run(0)` to `run(count - 1)` in turn, again and again, and gives the median of each.
///
/// Taking turns spreads a change in the machine's load over all of them. It stops after `budget` or `min_rounds`,
/// whichever comes later.
pub fn medians(count: usize, min_rounds: usize, budget: Duration, mut run: impl FnMut(usize)) -> Vec<Duration> {
    let mut samples = vec![Vec::new(); count];
    let start = Instant::now();
    while samples[0].len() < min_rounds || start.elapsed() < budget {
        for (index, times) in samples.iter_mut().enumerate() {
            times.push(time(|| run(index)));
        }
    }
    samples.into_iter().map(median).collect()
}

/// How long one call takes.
pub fn time(run: impl FnOnce()) -> Duration {
    let start = Instant::now();
    run();
    start.elapsed()
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}
