//! Compiles each kernel instance once.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{OnceLock, PoisonError, RwLock};

use amp_compiler::Target;
use amp_syntax::Kernel;

use crate::backend::Compiled;
use crate::core::{AppendList, Error, Result, profile};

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
        compile(describe).inspect(|kernel| profile::compiled(kernel.program.location, since))
    };
    entry.get_or_init(timed).as_ref().map_err(Clone::clone)
}

pub(crate) fn compile(describe: fn() -> Kernel) -> Result<Compiled> {
    let kernel = describe();
    let dump_to = std::env::var_os("AMP_DUMP").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let keeps_stages = dump_to.is_some() && std::env::var_os("AMP_DUMP_IR").is_some_and(|setting| setting == "1");
    Ok(Compiled {
        rank: kernel.rank,
        program: amp_compiler::compile(kernel, Target::Device, keeps_stages).map_err(Error::compile)?,
        describe,
        dump_to,
        keeps_stages,
        uses_proofs: std::env::var_os("AMP_PROOFS").is_none_or(|setting| setting != "0"),
        caches: AppendList::new(),
    })
}
