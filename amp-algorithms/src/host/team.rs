//! Cuts host code's work into parts for rayon's idle workers.

use std::sync::{Mutex, PoisonError};

use amp::plumbing::share;

/// Less work than this is done before a worker would have woken.
const MIN_CYCLES: usize = 1 << 16;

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
    if threads < 2 {
        return parts.for_each(work);
    }
    let parts = Mutex::new(parts);
    let next = || parts.lock().unwrap_or_else(PoisonError::into_inner).next();
    share(threads.min(rayon::current_num_threads()) - 1, &|| std::iter::from_fn(next).for_each(&work));
}
