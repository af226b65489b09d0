//! Small tools for sharing between threads.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks without regard to poison: a panic is reported where it is caught, not by each later caller.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
