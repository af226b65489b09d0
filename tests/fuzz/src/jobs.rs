//! Shares work among threads.

use std::sync::Mutex;
use std::thread;

/// Starts the items in order, with `jobs` of them under way at once.
pub fn for_each<T>(jobs: usize, items: impl Iterator<Item = T> + Send, work: impl Fn(T) + Sync) {
    let items = Mutex::new(items);
    let next = || items.lock().unwrap().next();
    thread::scope(|scope| (0..jobs).for_each(|_| _ = scope.spawn(|| std::iter::from_fn(next).for_each(&work))));
}
