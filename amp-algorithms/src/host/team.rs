//! Shares host code's work with rayon's idle workers, as the runtime shares a launch.
//!
//! A thread that waits in rayon runs the pool's other jobs, which might need a lock that the caller holds. So the
//! caller does the work itself, and waits only for the workers that have joined in.

use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::time::{Duration, Instant};

/// Less work than this is done before a worker would have woken.
const MIN_CYCLES: usize = 1 << 16;

/// How long the caller spins for its helpers before it sleeps.
const SPIN: Duration = Duration::from_micros(100);

/// Into how many parts to cut work of about so many `cycles`. It depends on the cores, so no result may depend on it.
pub fn parts_for(cycles: usize, most_per_core: usize) -> usize {
    match cycles / MIN_CYCLES {
        ..2 => 1,
        parts => match rayon::current_num_threads() {
            cores if parts < cores => parts,
            cores => cores * (parts / cores).min(most_per_core),
        },
    }
}

/// Calls `work` for each of the `parts`, on at most `threads` threads.
pub fn for_each<P>(threads: usize, parts: impl Iterator<Item = P> + Send, work: impl Fn(P) + Sync) {
    let parts = Mutex::new(parts);
    let next = || parts.lock().unwrap_or_else(PoisonError::into_inner).next();
    share(threads, &|| std::iter::from_fn(next).for_each(&work));
}

/// Work that helpers may join. Each holds the lock to read while it works.
struct Offer(Arc<RwLock<Option<&'static (dyn Fn() + Sync)>>>);

fn share(threads: usize, work: &(dyn Fn() + Sync)) {
    if threads < 2 {
        return work();
    }
    // SAFETY: dropping the offer takes the reference back, and waits for every helper that uses it.
    let lent = unsafe { std::mem::transmute::<&(dyn Fn() + Sync), &'static (dyn Fn() + Sync)>(work) };
    let offer = Offer(Arc::new(RwLock::new(Some(lent))));
    for _ in 1..threads.min(rayon::current_num_threads()) {
        let offered = Arc::clone(&offer.0);
        rayon::spawn(move || {
            if let Ok(guard) = offered.try_read()
                && let Some(work) = *guard
            {
                work();
            }
        });
    }
    work();
}

impl Drop for Offer {
    fn drop(&mut self) {
        let start = Instant::now();
        while self.0.try_write().is_err() && start.elapsed() < SPIN {
            std::thread::yield_now();
        }
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = None;
    }
}
