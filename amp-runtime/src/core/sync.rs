//! Small tools for code that shares state between threads, or that may unwind.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

/// Locks even after a panic under the lock. That is reported where it is caught, not by each later caller.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
/// A number that no other call returns.
pub(crate) fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}

/// Calls its closure when it is dropped, even by a panic.
pub(crate) struct OnDrop<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}

/// A list that only grows, so that it can be read with no lock.
pub(crate) struct AppendList<T>(OnceLock<Box<(T, Self)>>);

impl<T> AppendList<T> {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        std::iter::successors(self.0.get(), |node| node.1.0.get()).map(|node| &node.0)
    }

    pub fn push(&self, item: T) {
        let mut list = self;
        let mut node = Box::new((item, Self::new()));
        while let Err(refused) = list.0.set(node) {
            node = refused;
            list = &list.0.get().expect("it refused a node").1;
        }
    }
}
