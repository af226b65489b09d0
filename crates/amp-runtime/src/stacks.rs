//! The stacks on which the threads of a tile wait at barriers. They are kept from launch to launch.

use std::ops::{Deref, DerefMut};
use std::sync::{Condvar, Mutex, PoisonError};

use corosensei::stack::DefaultStack;

use crate::lock;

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
}

impl Deref for Stacks {
    type Target = [DefaultStack];

    fn deref(&self) -> &Self::Target {
        &self.stacks
    }
}

impl DerefMut for Stacks {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.stacks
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
