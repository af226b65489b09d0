//! The stacks on which the threads of a tile wait at barriers. They are kept from launch to launch.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Condvar, Mutex, PoisonError};

use corosensei::Coroutine;
use corosensei::stack::DefaultStack;

use crate::core::lock;

/// Only the pages that a thread touches take memory.
const STACK_BYTES: usize = 1 << 20;
/// Each takes two of the 65,530 mappings that Linux allows a process. Beyond this, workers take turns.
const MAX_IN_USE: usize = 1 << 14;

struct Pool {
    free: Vec<DefaultStack>,
    in_use: usize,
}

static POOL: Mutex<Pool> = Mutex::new(Pool { free: Vec::new(), in_use: 0 });
static RETURNED: Condvar = Condvar::new();

/// What a thread waits with.
pub(crate) type Yielder = corosensei::Yielder<(), ()>;

/// Stacks on loan from the pool.
pub(crate) struct Stacks {
    stacks: Vec<DefaultStack>,
    count: usize,
}

impl Stacks {
    /// Panics if there is no memory for them, which the launch reports as it does a fault.
    pub fn take(count: usize) -> Self {
        let must_wait = |pool: &mut Pool| pool.in_use + count > MAX_IN_USE;
        let mut pool = RETURNED.wait_while(lock(&POOL), must_wait).unwrap_or_else(PoisonError::into_inner);
        pool.in_use += count;
        let kept = pool.free.len().saturating_sub(count);
        let mut taken = Self { stacks: pool.free.split_off(kept), count };
        drop(pool);
        let make = || {
            DefaultStack::new(STACK_BYTES)
                .unwrap_or_else(|cause| panic!("out of memory: no room for the stacks of {count} threads: {cause}"))
        };
        taken.stacks.resize_with(count, make);
        taken
    }

    /// Runs a thread on each stack, each in turn until it waits, until all end. A thread that unwinds sets `blamed`.
    pub fn take_turns(&mut self, run: impl Fn(usize, &Yielder), blamed: &Cell<[usize; 3]>) {
        let run = &run;
        // SAFETY: each ends, or is unwound as it is dropped, before anything that it borrows goes.
        let start = |(k, stack)| unsafe { Coroutine::with_stack_unchecked(stack, move |yielder, ()| run(k, yielder)) };
        let mut running: Vec<_> = self.stacks.iter_mut().enumerate().map(start).collect();
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
            while !running.is_empty() {
                running.retain_mut(|thread| thread.resume(()).as_yield().is_some());
            }
        }));
        if let Err(panic) = outcome {
            // Unwinding the others would blame them.
            let culprit = blamed.get();
            drop(running);
            blamed.set(culprit);
            panic::resume_unwind(panic);
        }
    }
}

impl Drop for Stacks {
    fn drop(&mut self) {
        let mut pool = lock(&POOL);
        pool.free.append(&mut self.stacks);
        pool.in_use -= self.count;
        RETURNED.notify_all();
    }
}
