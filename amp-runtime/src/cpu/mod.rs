//! The CPU accelerator: the closure that rustc compiled, on rayon where that is sound and pays.

pub(crate) mod races;
pub(crate) mod span;
#[cfg_attr(not(has_coroutines), path = "no_stacks.rs")]
mod stacks;
pub(crate) mod team;
pub(crate) mod thread_state;
pub(crate) mod tile;

use std::cell::Cell;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use amp_syntax::Location;

use self::races::Search;
use self::span::Span;
use self::team::Shares;
use self::thread_state::ExecutionSpace;
use self::tile::Tiling;
use crate::core::call::CallSite;
use crate::core::error::{Error, Result};
use crate::core::ledger::{Ledger, Taint};
use crate::core::panics::{self, Panic};
use crate::core::profile::{self, Stopwatch};
use crate::core::sync::lock;
use crate::launch::Launch;

/// Less work than this is done before rayon's workers would have woken.
const WORTH_SHARING: Duration = Duration::from_micros(50);

/// Many spans let workers finish together even if some threads cost far more than others. Each has
/// a cost, though, so a short launch is cut into few.
const SPANS_PER_WORKER: Range<usize> = 4..32;

/// As much as a main thread usually has.
const STAND_IN_STACK_BYTES: usize = 8 << 20;

/// How long one of a kernel's threads took in its last launch, in picoseconds; 0 before the first.
#[derive(Default)]
pub(crate) struct Pace(AtomicU64);

impl Pace {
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

/// Runs a launch to its end, or to its first fault: on one thread, if threads might meet in the `contested` buffer.
pub(crate) fn launch(
    ledger: &Mutex<Ledger>,
    launch: &Launch,
    contested: Option<usize>,
    interior: Range<usize>,
    search: Option<Search>,
    native: &(dyn Fn(&Span) + Sync),
) -> Result<()> {
    let kernel = launch.kernel;
    let mut taint = lock(ledger).inputs(launch.accesses());
    let mut outcome = Ok(());
    let race = search.filter(|_| !taint.is_spoiled()).and_then(|search| search.run(launch));
    let (row, running) = (profile::launched(kernel.program.location, "cpu"), Stopwatch::start());
    // With a spoiled input the kernel could only add misleading faults.
    if !taint.is_spoiled() {
        let tiling = kernel.program.tile.map(|sides| Tiling { sides, has_barriers: kernel.program.has_barriers });
        let sides = tiling.map_or([1; 3], |tiling| tiling.sides);
        let work = Work { domain: [0, 1, 2].map(|axis| launch.domain[axis] / sides[axis]), tiling, interior, native };
        let count = work.domain.iter().product();
        if let (Some(row), Some(buffer)) = (row, contested) {
            let (name, unit) =
                (&kernel.program.buffers[buffer].name, if tiling.is_some() { "tiles" } else { "threads" });
            row.ran_on_one_thread(format!("two {unit} might use one element of `{name}`, which the kernel writes"));
        }
        // The caller may have locked the standard output, and helpers would wait for it for ever.
        let is_shared = contested.is_none() && kernel.program.prints.is_empty();
        let run = || if is_shared { work.run_shared(count, &kernel.pace) } else { work.run(0..count) };
        if let Some(error) = race.or_else(|| outside_any_panic(run).err().map(|stop| stop.into_fault(launch))) {
            taint = Taint::reported(&error);
            outcome = Err(error);
        }
    }
    row.inspect(|row| row.ran(1, running.elapsed()));
    lock(ledger).spread(&taint, launch.accesses());
    outcome
}

/// An amp `drop` takes a panic for the kernel's own fault, so a thread that is unwinding hands the work to a new one.
fn outside_any_panic(run: impl Fn() -> Result<(), Stop> + Sync) -> Result<(), Stop> {
    if !thread::panicking() {
        return run();
    }
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STAND_IN_STACK_BYTES).spawn_scoped(scope, &run);
        let cannot_start =
            |cause| Panic { message: format!("can't start a thread for this kernel: {cause}"), place: None };
        let thread = thread.map_err(|cause| Stop { thread: [0; 3], panic: cannot_start(cause) })?;
        thread.join().expect("a kernel's panics are caught")
    })
}

struct Work<'a> {
    domain: [usize; 3],
    tiling: Option<Tiling>,
    interior: Range<usize>,
    native: &'a (dyn Fn(&Span) + Sync),
}

/// A thread's panic.
struct Stop {
    thread: [usize; 3],
    panic: Panic,
}

impl Work<'_> {
    fn run(&self, threads: Range<usize>) -> Result<(), Stop> {
        let (domain, tiling, interior) = (self.domain, self.tiling, self.interior.clone());
        let span = Span { tiling, domain, threads, interior, stopped_at: Cell::default() };
        let _side = ExecutionSpace::kernel();
        panics::catch(|| (self.native)(&span)).map_err(|panic| Stop { thread: span.stopped_at.get(), panic })
    }

    /// Judges by time, not by the number of threads, since a few threads may each be heavy.
    fn run_shared(&self, threads: usize, pace: &Pace) -> Result<(), Stop> {
        let (estimate, mut done) = (pace.estimate(threads), 0);
        if threads == 1 || estimate == 0 {
            // Captures may have made it slower than last time, so time a sample before doing the rest alone.
            let start = Instant::now();
            done = threads.div_ceil(8);
            self.run(0..done)?;
            if done == threads || start.elapsed() < WORTH_SHARING / 4 {
                self.run(done..threads)?;
                pace.note(threads, start.elapsed());
                return Ok(());
            }
        }
        let workers = rayon::current_num_threads();
        let spans = estimate.saturating_mul(2).clamp(SPANS_PER_WORKER.start * workers, SPANS_PER_WORKER.end * workers);
        let took = self.run_on_workers(done..threads, spans, workers)?;
        pace.note(threads - done, took);
        Ok(())
    }

    /// Returns the workers' total time, or the panic with the lowest index.
    fn run_on_workers(&self, threads: Range<usize>, spans: usize, workers: usize) -> Result<Duration, Stop> {
        let len = threads.len().div_ceil(spans);
        let spans = threads.len().div_ceil(len);
        let (shares, last_needed) = (Shares::new(spans, workers), AtomicUsize::new(usize::MAX));
        let (took, first_stop) = (Mutex::new(Duration::ZERO), Mutex::new(None));
        team::share(workers.min(spans) - 1, &|| {
            let start = Instant::now();
            for number in shares.join().filter(|number| *number < last_needed.load(Relaxed)) {
                let first = threads.start + number * len;
                if let Err(stop) = self.run(first..first + len.min(threads.end - first)) {
                    let mut first_stop = lock(&first_stop);
                    if number < last_needed.fetch_min(number, Relaxed) {
                        *first_stop = Some(stop);
                    }
                }
            }
            *lock(&took) += start.elapsed();
        });
        lock(&first_stop).take().map_or(Ok(*lock(&took)), Err)
    }
}

impl Stop {
    fn into_fault(self, launch: &Launch) -> Error {
        let (Panic { message, place }, program, rank) = (self.panic, &launch.kernel.program, launch.kernel.rank);
        let ([x, y, mut outer], mut thread) = (self.thread, launch.sides);
        (thread[0], thread[1]) = (x, y);
        thread[2..].iter_mut().for_each(|side| (*side, outer) = (outer % *side, outer / *side));
        let in_own_code = place.and_then(|(file, line)| {
            program.files.iter().find(|known| known.file == file).map(|known| Location { line, ..*known })
        });
        // Some of std's functions report their own line. The compiler's checks know the caller's.
        let of_check = || program.checks.iter().find(|check| check.message.opens(&message)).map(|check| check.location);
        let location = in_own_code.or_else(of_check).unwrap_or(program.location);
        Error::fault(CallSite::blame(CallSite::current(), location), || message, thread, rank)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run_span;

    fn run(domain: [usize; 3], pace: &Pace, thread: impl Fn([usize; 3]) + Sync) -> Result<(), Stop> {
        let work = Work { domain, tiling: None, interior: 0..0, native: &|span| run_span(&thread, |axes| axes, span) };
        work.run_shared(domain.iter().product(), pace)
    }

    #[test]
    fn every_thread_runs_once_alone_or_shared() {
        for domain @ [width, height, depth] in [[1, 1, 1], [2, 1, 1], [1000, 1, 1], [3, 701, 1], [7, 5, 11]] {
            for picoseconds in [0, 1] {
                let runs: Vec<_> = (0..width * height * depth).map(|_| AtomicUsize::new(0)).collect();
                let count = |[x, y, z]: [usize; 3]| _ = runs[(z * height + y) * width + x].fetch_add(1, Relaxed);
                assert!(run(domain, &Pace(picoseconds.into()), count).is_ok());
                assert!(runs.iter().all(|runs| runs.load(Relaxed) == 1), "{domain:?}");
            }
        }
    }

    #[test]
    fn the_lowest_panic_is_reported_with_its_line() {
        let (line, thread) = (line!(), |[x, y, _]: [usize; 3]| assert!(x < 5 || y < 300, "at {x}"));
        let stop = run([9, 1000, 1], &Pace::default(), thread).unwrap_err();
        assert_eq!((stop.thread, stop.panic.message.as_str()), ([5, 300, 0], "at 5"));
        assert_eq!(stop.panic.place, Some((file!().to_owned(), line)));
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
        pool.broadcast(|worker| assert!(worker.index() == 1 || run([4, 1, 1], &Pace(1.into()), heavy).is_ok()));
        assert!(has_help.into_inner() > 0);
    }
}
