//! Shares a launch's work with rayon's pool, without ever running the pool's other jobs.
//!
//! A thread that waits in rayon runs whatever job it can steal. That job would see the caller's `install`, and would
//! wait for ever for a lock that the caller holds. So the caller does the work itself, idle workers join in, and it
//! waits only for those that have. It never depends on a worker being free.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::core::{OnDrop, lock};

/// How long the caller spins for its helpers before it sleeps. They end at about the same time, and waking is slow.
const SPIN: Duration = Duration::from_micros(100);

/// With more threads than this, some share a block of the queue.
const MAX_BLOCKS: usize = 64;

/// The helpers of one thread's launches. One that starts too late for a launch may join the next.
#[derive(Default)]
struct Team {
    state: Mutex<State>,
    idle: Condvar,
}

#[derive(Default)]
struct State {
    /// Borrowed by `share`, which outlasts each call of it.
    work: Option<&'static (dyn Fn() + Sync)>,
    /// How many more helpers the work can use, beyond those that are queued.
    wanted: usize,
    /// Helpers that rayon has yet to start.
    queued: usize,
    working: usize,
}

thread_local!(static TEAM: Cell<Option<Arc<Team>>> = const { Cell::new(None) });

/// Calls `work` on this thread, and on up to `helpers` of rayon's workers if they are idle, as a launch on the CPU does.
///
/// Each call should take parts of a job until none is left. This returns when all the calls have, and meanwhile runs none
/// of the pool's other jobs, which might want a lock that the caller holds. A panic in a helper aborts the process.
pub fn share(helpers: usize, work: &(dyn Fn() + Sync)) {
    let team = TEAM.try_with(Cell::take).ok().flatten().unwrap_or_default();
    {
        let _close = OnDrop(|| team.close());
        let mut state = lock(&team.state);
        // SAFETY: dropping `_close` takes the reference back, and waits for every helper that has a copy.
        state.work = Some(unsafe { std::mem::transmute::<&(dyn Fn() + Sync), &'static (dyn Fn() + Sync)>(work) });
        state.wanted = helpers.saturating_sub(state.queued);
        drop(state);
        team.recruit();
        work();
    }
    _ = TEAM.try_with(|kept| kept.set(Some(team)));
}

impl Team {
    /// Each thread wakes only two more, so that the caller can start at once.
    fn recruit(self: &Arc<Self>) {
        let mut state = lock(&self.state);
        let count = state.wanted.min(2);
        state.wanted -= count;
        state.queued += count;
        drop(state);
        for team in std::iter::repeat_n(self, count).cloned() {
            rayon::spawn(move || team.help());
        }
    }

    fn help(self: Arc<Self>) {
        let mut state = lock(&self.state);
        state.queued -= 1;
        // A worker that waits in a destructor may be unwinding, and a kernel would then skip its drops.
        let Some(work) = state.work.filter(|_| !std::thread::panicking()) else { return };
        state.working += 1;
        drop(state);
        self.recruit();
        // If this unwinds, rayon aborts.
        work();
        lock(&self.state).working -= 1;
        self.idle.notify_one();
    }

    /// Lets no more helpers join, and waits for those that have.
    fn close(&self) {
        let Self { state, idle } = self;
        let start = Instant::now();
        let mut guard = lock(state);
        guard.work = None;
        guard.wanted = 0;
        while guard.working > 0 && start.elapsed() < SPIN {
            drop(guard);
            std::thread::yield_now();
            guard = lock(state);
        }
        drop(idle.wait_while(guard, |state| state.working > 0).unwrap_or_else(PoisonError::into_inner));
    }
}

/// Hands out the numbers below `count`. Each thread starts on its own block, so cores seldom share a cache line.
pub(crate) struct WorkQueue {
    count: usize,
    /// How many of each block are taken.
    taken: [AtomicUsize; MAX_BLOCKS],
    blocks: usize,
    joined: AtomicUsize,
}

impl WorkQueue {
    pub fn new(count: usize, threads: usize) -> Self {
        let taken = [const { AtomicUsize::new(0) }; MAX_BLOCKS];
        Self { count, taken, blocks: threads.min(MAX_BLOCKS), joined: AtomicUsize::new(0) }
    }

    /// The numbers for one more thread: those of its own block, and then what is left of the others.
    pub fn join(&self) -> impl Iterator<Item = usize> {
        let own = self.joined.fetch_add(1, Relaxed);
        (own..own + self.blocks).map(|block| block % self.blocks).flat_map(move |block| {
            let [start, end] = [block, block + 1].map(|edge| edge * self.count / self.blocks);
            let next = move || start + self.taken[block].fetch_add(1, Relaxed);
            std::iter::repeat_with(next).take_while(move |number| *number < end)
        })
    }
}
