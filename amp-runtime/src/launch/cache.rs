//! Compiles each kernel instance once, and keeps what its launches reuse.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError, RwLock};

use amp_compiler::{Program, Prover};
use amp_syntax::Kernel;

use crate::core::error::{Cause, Result};
use crate::core::profile;
use crate::cpu;
use crate::cpu::races;
use crate::wgpu::launch::pipeline::Pipelines;
use crate::wgpu::launch::shape::Shape;

/// After this many sets of checks, a launch makes checks that it doesn't need, to save compiling.
const MAX_CHECK_SETS: usize = 8;

/// A kernel instance. It lives as long as the process, like the code that it came from.
pub(crate) struct Compiled {
    pub program: Program,
    pub rank: usize,
    /// `AMP_DUMP`, as it was at the first launch.
    pub dump_to: Option<PathBuf>,
    pub pace: cpu::Pace,
    pub race_budget: races::Budget,
    pub cache: Mutex<Cache>,
}

/// What makes a warm launch free of allocation.
pub(crate) struct Cache {
    pub prover: Prover,
    /// This launch's value for each of the program's words.
    pub words: Vec<u64>,
    /// The first of those that a device can't hold, and its value.
    pub unfit: Option<(usize, i128)>,
    pub check_sets: CheckSets,
    pub pipelines: Pipelines,
    /// The variants that the CPU accelerator has dumped.
    pub dumped: Vec<VariantKey>,
}

/// A set of checks, by its place in [`CheckSets`], and a shape.
pub(crate) type VariantKey = (usize, Shape);

/// The kernel that `describe` stands for, or the reason that it can't be compiled.
pub(crate) fn compiled(describe: fn() -> Kernel) -> Result<&'static Compiled> {
    static KERNELS: RwLock<BTreeMap<usize, &OnceLock<Result<Compiled>>>> = RwLock::new(BTreeMap::new());
    let key = describe as usize;
    let known = KERNELS.read().unwrap_or_else(PoisonError::into_inner).get(&key).copied();
    let slot = known.unwrap_or_else(|| {
        let mut kernels = KERNELS.write().unwrap_or_else(PoisonError::into_inner);
        kernels.entry(key).or_insert_with(|| Box::leak(Box::default()))
    });
    // Outside the map's lock, so that only threads that need this kernel wait for it.
    let timed = || {
        let since = profile::Stopwatch::start();
        compile(describe).inspect(|kernel| profile::compiled(kernel.program.location, since))
    };
    slot.get_or_init(timed).as_ref().map_err(Clone::clone)
}

pub(crate) fn compile(describe: fn() -> Kernel) -> Result<Compiled> {
    let kernel = describe();
    let dump_to = std::env::var_os("AMP_DUMP").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let keeps_stages = dump_to.is_some() && std::env::var_os("AMP_DUMP_IR").is_some_and(|setting| setting == "1");
    let (rank, program) = (kernel.rank, amp_compiler::compile(kernel, keeps_stages).map_err(Cause::Compile)?);
    let cache = Cache {
        prover: program.prover(std::env::var_os("AMP_PROOFS").is_none_or(|setting| setting != "0")),
        words: vec![0; program.words.len()],
        unfit: None,
        check_sets: CheckSets::default(),
        pipelines: Pipelines::default(),
        dumped: Vec::new(),
    };
    let (pace, race_budget) = Default::default();
    Ok(Compiled { program, rank, dump_to, pace, race_budget, cache: Mutex::new(cache) })
}

/// The sets of checks that a program's shaders make.
#[derive(Default)]
pub(crate) struct CheckSets(Vec<Box<[bool]>>);

impl CheckSets {
    /// A set that has every check in `needed`, and its place.
    pub fn covering(&mut self, needed: &[bool]) -> (usize, &[bool]) {
        let place = self.0.iter().position(|set| **set == *needed).unwrap_or_else(|| self.add_or_reuse(needed));
        (place, &self.0[place])
    }

    fn add_or_reuse(&mut self, needed: &[bool]) -> usize {
        if self.0.len() < MAX_CHECK_SETS {
            self.0.push(needed.into());
            return self.0.len() - 1;
        }
        let covers = |set: &[bool]| set.iter().zip(needed).all(|(made, needed)| *made || !needed);
        let supersets = self.0.iter().enumerate().filter(|(_, set)| covers(set));
        let smallest = supersets.min_by_key(|(_, set)| set.iter().filter(|made| **made).count());
        smallest.map(|(place, _)| place).unwrap_or_else(|| {
            self.0.push(vec![true; needed.len()].into());
            self.0.len() - 1
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn check_sets_are_few_and_always_cover() {
        let mut sets = CheckSets::default();
        for bits in (0..64).chain(0..64) {
            let needed: Vec<bool> = (0..6).map(|check| bits >> check & 1 != 0).collect();
            let (_, made) = sets.covering(&needed);
            assert!(made.iter().zip(&needed).all(|(made, needed)| *made || !needed));
            assert!(bits >= MAX_CHECK_SETS || made == needed);
        }
        assert_eq!(sets.0.len(), MAX_CHECK_SETS + 1);
    }
}
