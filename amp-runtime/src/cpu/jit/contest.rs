//! Finds which engine runs a kernel fastest, by timing each on parts of its real launches.
//!
//! No rule could say: rustc may or may not vectorise a loop, and a gang's guesses may or may not hold. All engines give
//! the same results, so each part is run only once. A *trial* gives each a few short turns, and is repeated so seldom that
//! it costs about a hundredth of the kernel's time.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::core::Result;

/// How many engines there may be.
pub(super) const ENGINES: usize = 5;
/// The first round only warms each engine up, and measures it for the length of its turns.
const ROUNDS: usize = 6;
const TURN: Duration = Duration::from_micros(100);
/// An engine must take less than this share of the winner's time to replace it.
const MARGIN: f64 = 0.95;
/// How many times its own length to wait after a trial, if it has changed the winner and if it has not.
const PAUSES: [u32; 2] = [16, 128];

/// The ways to run one launch, by their numbers.
pub(super) trait Engines {
    /// Readies an engine, and says whether it is worth a turn.
    fn enters(&self, engine: usize) -> bool;

    fn run(&self, engine: usize, threads: Range<usize>) -> Result<()>;

    /// A number of threads, at least `threads`, that is fair to every engine.
    fn round_up(&self, threads: usize) -> usize;
}

pub(super) struct Contest {
    winner: AtomicUsize,
    /// How many more nanoseconds the winner runs before the next trial.
    credit: AtomicI64,
    trial: Mutex<Trial>,
}

/// It may go on through many spans and launches.
#[derive(Default)]
struct Trial {
    turn: usize,
    /// The threads and the time of this turn so far.
    so_far: (usize, Duration),
    /// Seconds for one thread, in each round of each engine. 0 if it has had no turn.
    times: [[f64; ENGINES]; ROUNDS],
    took: Duration,
}

impl Contest {
    /// The first trial comes once the `favourite` has run for this long.
    pub fn new(favourite: usize, credit: Duration) -> Self {
        Self { winner: favourite.into(), credit: (credit.as_nanos() as i64).into(), trial: Mutex::default() }
    }

    pub fn winner(&self) -> usize {
        self.winner.load(Relaxed)
    }

    pub fn run(&self, engines: &impl Engines, mut threads: Range<usize>) -> Result<()> {
        if self.credit.load(Relaxed) <= 0
            && let Ok(mut trial) = self.trial.try_lock()
        {
            while !threads.is_empty() && trial.turn < ROUNDS * ENGINES {
                trial.take_turn(engines, &mut threads)?;
            }
            if trial.turn == ROUNDS * ENGINES {
                self.conclude(&std::mem::take(&mut *trial));
            }
        }
        let start = Instant::now();
        engines.run(self.winner(), threads)?;
        self.credit.fetch_sub(start.elapsed().as_nanos() as i64, Relaxed);
        Ok(())
    }

    fn conclude(&self, trial: &Trial) {
        let last = self.winner();
        let rivals = (0..ENGINES).map(|engine| (trial.ratio(engine, last), engine));
        let best = rivals.filter(|(ratio, _)| *ratio > 0.0 && *ratio < MARGIN).min_by(|a, b| a.0.total_cmp(&b.0));
        self.winner.store(best.map_or(last, |(_, engine)| engine), Relaxed);
        self.credit.store((trial.took * PAUSES[usize::from(best.is_none())]).as_nanos() as i64, Relaxed);
    }
}

impl Trial {
    /// Goes on with the current turn, on the first of `threads`.
    fn take_turn(&mut self, engines: &impl Engines, threads: &mut Range<usize>) -> Result<()> {
        let (round, engine) = (self.turn / ENGINES, self.turn % ENGINES);
        if !engines.enters(engine) {
            self.turn += 1;
            return Ok(());
        }
        let (done, spent) = self.so_far;
        // With no time to go by, the pieces grow until the turn is over.
        let wanted = match round.checked_sub(1).map(|last| self.times[last][engine]) {
            Some(time) if time > 0.0 && done == 0 => (TURN.as_secs_f64() / time) as usize,
            _ => done,
        };
        let len = engines.round_up(wanted.clamp(1, threads.len())).min(threads.len());
        let start = Instant::now();
        engines.run(engine, threads.start..threads.start + len)?;
        let elapsed = start.elapsed();
        threads.start += len;
        self.took += elapsed;
        self.so_far = (done + len, spent + elapsed);
        if self.so_far.1 >= TURN / 2 {
            let (done, spent) = std::mem::take(&mut self.so_far);
            self.times[round][engine] = spent.as_secs_f64() / done as f64;
            self.turn += 1;
        }
        Ok(())
    }

    /// The median over the rounds of one engine's time against another's. Neighbouring threads cost much the same, and
    /// a median ignores a turn that the system interrupted.
    fn ratio(&self, engine: usize, other: usize) -> f64 {
        let mut ratios: [f64; ROUNDS - 1] =
            std::array::from_fn(|at| self.times[at + 1][engine] / self.times[at + 1][other]);
        ratios.sort_unstable_by(f64::total_cmp);
        ratios[ratios.len() / 2]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::lock;

    /// Each thread takes so many microseconds in each engine, or 0 if that does not enter.
    struct Spinners([u32; ENGINES], Mutex<Vec<Range<usize>>>);

    impl Engines for Spinners {
        fn enters(&self, engine: usize) -> bool {
            self.0[engine] > 0
        }

        fn run(&self, engine: usize, threads: Range<usize>) -> Result<()> {
            let end = Instant::now() + Duration::from_micros(1) * self.0[engine] * threads.len() as u32;
            while Instant::now() < end {}
            lock(&self.1).push(threads);
            Ok(())
        }

        fn round_up(&self, threads: usize) -> usize {
            threads
        }
    }

    #[test]
    fn the_fastest_engine_wins_and_each_thread_runs_once() {
        for (costs, span) in [([40, 0, 1, 0, 20], 1000), ([40, 1, 0, 0, 0], 3), ([1, 30, 30, 0, 0], 50)] {
            let (engines, contest) = (Spinners(costs, Mutex::default()), Contest::new(0, Duration::ZERO));
            (0..3000).step_by(span).for_each(|start| contest.run(&engines, start..start + span).unwrap());
            assert_eq!(costs[contest.winner()], 1, "{costs:?}");
            assert!(lock(&engines.1).iter().cloned().flatten().eq(0..3000));
        }
    }
}
