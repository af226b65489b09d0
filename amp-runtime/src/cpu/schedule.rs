//! Cuts a launch into spans, and runs them on one thread or on rayon's workers, whichever is likely to be faster.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::team::{self, WorkQueue};
use crate::core::{Result, lock};

/// Less work than this is done before rayon's workers would have woken.
const WORTH_SHARING: Duration = Duration::from_micros(50);

/// Many spans let workers finish together even if some threads cost far more than others. Each has
/// a cost, though, so a short launch is cut into few.
const SPANS_PER_WORKER: Range<usize> = 4..32;

/// A launch that is likely to be shorter than this is not worth the time that it takes to compare engines.
const BRIEF: Duration = Duration::from_micros(if cfg!(debug_assertions) { 40 } else { 2 });

/// The threads of a launch, or its tiles.
pub(super) struct Work<'a> {
    pub threads: usize,
    /// A span is a multiple of this, if that leaves enough for the workers.
    pub granule: usize,
    /// Runs a span, to its end or its first fault.
    pub run: &'a (dyn Fn(Range<usize>) -> Result<()> + Sync),
}

impl Work<'_> {
    /// Runs all threads, with help if that pays. It goes by time, since even a few threads may be heavy.
    pub fn run_shared(&self, time: &ThreadTime) -> Result<()> {
        let Self { threads, granule, run } = *self;
        let estimate = time.estimate(threads, WORTH_SHARING);
        let mut done = 0;
        if threads == 1 || estimate == 0 {
            // Captures may have made it slower than last time, so time a sample before doing the rest alone.
            let start = Instant::now();
            done = threads.div_ceil(8).next_multiple_of(if threads >= 2 * granule { granule } else { 1 });
            run(0..done)?;
            if done == threads || start.elapsed() < WORTH_SHARING / 4 {
                run(done..threads)?;
                time.note(threads, start.elapsed());
                return Ok(());
            }
        }
        let workers = rayon::current_num_threads();
        let spans = estimate.saturating_mul(2).clamp(SPANS_PER_WORKER.start * workers, SPANS_PER_WORKER.end * workers);
        let granule = if threads >= granule * workers { granule } else { 1 };
        let took =
            self.run_on_workers(done..threads, (threads - done).div_ceil(spans).next_multiple_of(granule), workers)?;
        time.note(threads - done, took);
        Ok(())
    }

    /// Returns the workers' total time, or the fault of the earliest span.
    fn run_on_workers(&self, threads: Range<usize>, len: usize, workers: usize) -> Result<Duration> {
        let spans = threads.len().div_ceil(len);
        let queue = WorkQueue::new(spans, workers);
        // After a fault only earlier spans matter, since one of them may fault too.
        let last_needed = AtomicUsize::new(usize::MAX);
        let took = Mutex::new(Duration::ZERO);
        let first_fault = Mutex::new(None);
        team::share(workers.min(spans) - 1, &|| {
            let start = Instant::now();
            for number in queue.join().filter(|number| *number < last_needed.load(Relaxed)) {
                let first = threads.start + number * len;
                if let Err(fault) = (self.run)(first..first + len.min(threads.end - first)) {
                    let mut first_fault = lock(&first_fault);
                    if number < last_needed.fetch_min(number, Relaxed) {
                        *first_fault = Some(fault);
                    }
                }
            }
            *lock(&took) += start.elapsed();
        });
        lock(&first_fault).take().map_or(Ok(*lock(&took)), Err)
    }
}

/// How long one of a kernel's threads took in its last launch, in picoseconds; 0 before the first.
#[derive(Default)]
pub(super) struct ThreadTime(AtomicU64);

impl ThreadTime {
    fn note(&self, threads: usize, took: Duration) {
        let picoseconds = (took.as_secs_f64() * 1e12 / threads as f64) as u64;
        self.0.store(picoseconds.max(1), Relaxed);
    }

    pub fn is_brief(&self, threads: usize) -> bool {
        self.estimate(threads, BRIEF) == 0
    }

    /// The likely time for `threads` threads, as a multiple of `unit` rounded down.
    fn estimate(&self, threads: usize, unit: Duration) -> usize {
        match self.0.load(Relaxed) {
            0 => usize::MAX,
            picoseconds => (picoseconds as f64 * threads as f64 / (unit.as_secs_f64() * 1e12)) as usize,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;
    use crate::core::Error;

    fn run(
        threads: usize,
        granule: usize,
        time: &ThreadTime,
        thread: impl Fn(usize) -> Result<()> + Sync,
    ) -> Result<()> {
        Work { threads, granule, run: &|mut span| span.try_for_each(&thread) }.run_shared(time)
    }

    #[test]
    fn every_thread_runs_once_alone_or_shared() {
        for threads in [1, 2, 15, 16, 17, 1000, 2103] {
            for (picoseconds, granule) in [(0, 1), (1, 1), (0, 8), (1, 8)] {
                let runs: Vec<_> = (0..threads).map(|_| AtomicUsize::new(0)).collect();
                let count = |thread: usize| {
                    runs[thread].fetch_add(1, Relaxed);
                    Ok(())
                };
                assert!(run(threads, granule, &ThreadTime(picoseconds.into()), count).is_ok());
                assert!(runs.iter().all(|runs| runs.load(Relaxed) == 1), "{threads}");
            }
        }
    }

    #[test]
    fn the_earliest_fault_is_reported() {
        let thread = |x: usize| if x < 2705 { Ok(()) } else { Err(Error::invalid(format!("at {x}"))) };
        assert_eq!(run(9000, 8, &ThreadTime::default(), thread).unwrap_err().to_string(), "at 2705");
    }

    #[test]
    fn a_few_heavy_threads_are_shared_even_after_a_quick_launch() {
        let has_help = AtomicUsize::new(0);
        let heavy = |x: usize| {
            has_help.fetch_add(usize::from(rayon::current_thread_index() == Some(1)), Relaxed);
            let start = Instant::now();
            thread::sleep(WORTH_SHARING);
            while x > 0 && has_help.load(Relaxed) == 0 && start.elapsed() < Duration::from_secs(5) {
                thread::yield_now();
            }
            Ok(())
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
        pool.broadcast(|worker| assert!(worker.index() == 1 || run(4, 8, &ThreadTime(1.into()), heavy).is_ok()));
        assert!(has_help.into_inner() > 0);
    }
}
