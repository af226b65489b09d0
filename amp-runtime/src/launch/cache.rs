//! Compiles each kernel instance once.

use std::collections::BTreeMap;
use std::sync::{OnceLock, PoisonError, RwLock};

use amp_syntax::Kernel;

use crate::backend::Compiled;
use crate::core::{Result, profile};

/// The kernel that `describe` stands for, or the reason that it can't be compiled.
pub(crate) fn compiled(describe: fn() -> Kernel) -> Result<&'static Compiled> {
    static KERNELS: RwLock<BTreeMap<usize, &OnceLock<Result<Compiled>>>> = RwLock::new(BTreeMap::new());
    let key = describe as usize;
    let known = KERNELS.read().unwrap_or_else(PoisonError::into_inner).get(&key).copied();
    let entry = known.unwrap_or_else(|| {
        let mut kernels = KERNELS.write().unwrap_or_else(PoisonError::into_inner);
        kernels.entry(key).or_insert_with(|| Box::leak(Box::default()))
    });
    // Outside the map's lock, so that only threads that need this kernel wait for it.
    let timed = || {
        let since = profile::Stopwatch::start();
        Compiled::new(describe).inspect(|kernel| profile::compiled(kernel.program.location, since))
    };
    entry.get_or_init(timed).as_ref().map_err(Clone::clone)
}
