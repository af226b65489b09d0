//! Cuts a launch into spans, and runs them on one thread or on rayon's workers, whichever is likely to be faster.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::team::{self, WorkQueue};
use super::thread_state::ExecutionSpace;
use crate::backend::{Native, Span, Tiling};
use crate::core::panics::Panic;
use crate::core::{Result, lock, panics};

/// Less work than this is done before rayon's workers would have woken.
const WORTH_SHARING: Duration = Duration::from_micros(50);

/// Many spans let workers finish together even if some threads cost far more than others. Each has
/// a cost, though, so a short launch is cut into few.
const SPANS_PER_WORKER: Range<usize> = 4..32;

/// The threads of a launch, or its tiles. The fields are those of each [`Span`].
pub(super) struct Work<'a> {
    pub domain: [usize; 3],
    pub tiling: Option<Tiling>,
    pub interior: Range<usize>,
    pub native: &'a Native<'a>,
}

pub(super) struct ThreadPanic {
    pub thread: [usize; 3],
    pub panic: Panic,
}

impl Work<'_> {
    pub fn run(&self, threads: Range<usize>) -> Result<(), ThreadPanic> {
        let Self { domain, tiling, .. } = *self;
        let span = Span { tiling, domain, threads, interior: self.interior.clone(), stopped_at: Cell::default() };
        let _space = ExecutionSpace::kernel();
        panics::catch(|| (self.native)(&span)).map_err(|panic| ThreadPanic { thread: span.stopped_at.get(), panic })
    }

    /// Runs all threads, with help if that pays. It goes by time, since even a few threads may be heavy.
    pub fn run_shared(&self, threads: usize, time: &ThreadTime) -> Result<(), ThreadPanic> {
        let estimate = time.estimate(threads);
        let mut done = 0;
        if threads == 1 || estimate == 0 {
            // Captures may have made it slower than last time, so time a sample before doing the rest alone.
            let start = Instant::now();
            done = threads.div_ceil(8);
            self.run(0..done)?;
            if done == threads || start.elapsed() < WORTH_SHARING / 4 {
                self.run(done..threads)?;
                time.note(threads, start.elapsed());
                return Ok(());
            }
        }
        let workers = rayon::current_num_threads();
        let spans = estimate.saturating_mul(2).clamp(SPANS_PER_WORKER.start * workers, SPANS_PER_WORKER.end * workers);
        let took = self.run_on_workers(done..threads, spans, workers)?;
        time.note(threads - done, took);
        Ok(())
    }

    /// Returns the workers' total time, or the panic with the lowest index.
    fn run_on_workers(&self, threads: Range<usize>, spans: usize, workers: usize) -> Result<Duration, ThreadPanic> {
        let len = threads.len().div_ceil(spans);
        let spans = threads.len().div_ceil(len);
        let queue = WorkQueue::new(spans, workers);
        // After a panic only earlier spans matter, since one of them may panic too.
        let last_needed = AtomicUsize::new(usize::MAX);
        let took = Mutex::new(Duration::ZERO);
        let first_panic = Mutex::new(None);
        team::share(workers.min(spans) - 1, &|| {
            let start = Instant::now();
            for number in queue.join().filter(|number| *number < last_needed.load(Relaxed)) {
                let first = threads.start + number * len;
                if let Err(panic) = self.run(first..first + len.min(threads.end - first)) {
                    let mut first_panic = lock(&first_panic);
                    if number < last_needed.fetch_min(number, Relaxed) {
                        *first_panic = Some(panic);
                    }
                }
            }
            *lock(&took) += start.elapsed();
        });
        lock(&first_panic).take().map_or(Ok(*lock(&took)), Err)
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

    /// The likely time for `threads` threads, as a multiple of [`WORTH_SHARING`] rounded down.
    fn estimate(&self, threads: usize) -> usize {
        match self.0.load(Relaxed) {
            0 => usize::MAX,
            picoseconds => (picoseconds as f64 * threads as f64 / (WORTH_SHARING.as_secs_f64() * 1e12)) as usize,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;
    use crate::cpu::span::run_span;

    fn run(domain: [usize; 3], time: &ThreadTime, thread: impl Fn([usize; 3]) + Sync) -> Result<(), ThreadPanic> {
        let work = Work { domain, tiling: None, interior: 0..0, native: &|span| run_span(&thread, |axes| axes, span) };
        work.run_shared(domain.iter().product(), time)
    }

    #[test]
    fn every_thread_runs_once_alone_or_shared() {
        for domain @ [width, height, depth] in [[1, 1, 1], [2, 1, 1], [1000, 1, 1], [3, 701, 1], [7, 5, 11]] {
            for picoseconds in [0, 1] {
                let runs: Vec<_> = (0..width * height * depth).map(|_| AtomicUsize::new(0)).collect();
                let count = |[x, y, z]: [usize; 3]| _ = runs[(z * height + y) * width + x].fetch_add(1, Relaxed);
                assert!(run(domain, &ThreadTime(picoseconds.into()), count).is_ok());
                assert!(runs.iter().all(|runs| runs.load(Relaxed) == 1), "{domain:?}");
            }
        }
    }

    #[test]
    fn the_lowest_panic_is_reported_with_its_line() {
        let line = line!() + 1;
        let thread = |[x, y, _]: [usize; 3]| assert!(x < 5 || y < 300, "at {x}");
        let panic = run([9, 1000, 1], &ThreadTime::default(), thread).unwrap_err();
        assert_eq!((panic.thread, panic.panic.message.as_str()), ([5, 300, 0], "at 5"));
        assert_eq!(panic.panic.location, Some((file!().to_owned(), line)));
    }

    #[test]
    fn a_few_heavy_threads_are_shared_even_after_a_quick_launch() {
        let has_help = AtomicUsize::new(0);
        let heavy = |[x, _, _]: [usize; 3]| {
            has_help.fetch_add(usize::from(rayon::current_thread_index() == Some(1)), Relaxed);
            let start = Instant::now();
            thread::sleep(WORTH_SHARING);
            while x > 0 && has_help.load(Relaxed) == 0 && start.elapsed() < Duration::from_secs(5) {
                thread::yield_now();
            }
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
        pool.broadcast(|worker| assert!(worker.index() == 1 || run([4, 1, 1], &ThreadTime(1.into()), heavy).is_ok()));
        assert!(has_help.into_inner() > 0);
    }
}
