//! Timing that holds up on a busy machine, and on a GPU whose kernels are shorter than a wait.

use std::time::{Duration, Instant};

use crate::{Contender, Result};

/// Short work is repeated until it takes this long, so that one wait is a small part of a sample.
const SAMPLE: Duration = Duration::from_millis(10);

/// Samples are shorter if the budget would hold fewer than this.
const SAMPLES_IN_A_BUDGET: u32 = 30;

/// What a time is.
#[derive(Clone, Copy, PartialEq)]
pub enum Clock {
    /// The time that passed.
    Wall,
    /// The CPU time of all this process's threads. Other programs disturb it less, but it sees no GPU and no idle core.
    Cpu,
}

/// How to time a comparison.
#[derive(Clone, Copy)]
pub struct Plan {
    /// How long to take samples for. Zero takes one of each side, with no warm-up.
    pub budget: Duration,
    /// The clock for the samples.
    pub clock: Clock,
}

/// Seconds for doing the work once.
#[derive(Clone, Copy)]
pub struct Times {
    pub median: f64,
    /// The least disturbed by other processes.
    pub best: f64,
    pub samples: usize,
    /// How often each sample did the work before it waited.
    pub repeats: usize,
}

/// Warms the contenders up, then times them in turn for the plan's budget or `min_rounds`, whichever is longer.
///
/// Taking turns spreads a change in the machine's load over all of them.
pub fn in_turns(contenders: &mut [&mut dyn Contender], min_rounds: usize, plan: Plan) -> Result<Vec<Times>> {
    let length = SAMPLE.min(plan.budget / SAMPLES_IN_A_BUDGET);
    let repeats = contenders.iter_mut().map(|contender| warm_up(*contender, length)).collect::<Result<Vec<_>>>()?;
    let min_rounds = if plan.budget.is_zero() { 1 } else { min_rounds };
    let mut samples = vec![Vec::new(); contenders.len()];
    let mut order: Vec<_> = (0..contenders.len()).collect();
    let start = Instant::now();
    while samples[0].len() < min_rounds || start.elapsed() < plan.budget {
        for &index in &order {
            let time = sample(contenders[index], repeats[index], plan.clock)?;
            samples[index].push(time.as_secs_f64() / repeats[index] as f64);
        }
        // So that no side always has the same neighbour. The first stays, or one would run twice on warm caches.
        order[1..].reverse();
    }
    Ok(samples.into_iter().zip(repeats).map(|(times, repeats)| summarise(times, repeats)).collect())
}

/// Runs a contender, and finds how often it should repeat the work for a sample of at least `length`.
fn warm_up(contender: &mut dyn Contender, length: Duration) -> Result<usize> {
    let mut repeats = 1;
    while !length.is_zero() {
        let time = contender.run(repeats)?;
        if time >= length {
            break;
        }
        // A little past the aim, or it might never be reached.
        repeats = (repeats as f64 * (1.1 * length.div_duration_f64(time)).min(10.0)).ceil() as usize;
    }
    Ok(repeats)
}

fn sample(contender: &mut dyn Contender, repeats: usize, clock: Clock) -> Result<Duration> {
    if clock == Clock::Wall {
        return contender.run(repeats);
    }
    let before = cpu_time()?;
    contender.run(repeats)?;
    Ok(cpu_time()? - before)
}

#[cfg(unix)]
fn cpu_time() -> Result<Duration> {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call writes only `time`.
    if unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) } != 0 {
        return Err(std::io::Error::last_os_error().into());
    }
    Ok(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

#[cfg(not(unix))]
fn cpu_time() -> Result<Duration> {
    Err("CPU time is measured only on Unix".into())
}

fn summarise(mut times: Vec<f64>, repeats: usize) -> Times {
    times.sort_unstable_by(f64::total_cmp);
    Times { median: times[times.len() / 2], best: times[0], samples: times.len(), repeats }
}
