//! What the launches of one kernel share, on all wgpu devices.

use std::sync::{Mutex, MutexGuard};

use super::pipeline::{Pipelines, VariantKey};
use super::shape::Coarsenings;
use super::tuner::Tuners;
use crate::backend::{Arguments, Compiled};
use crate::core::lock;

/// After this many sets of checks, a launch makes checks that it doesn't need, to save compiling.
const MAX_CHECK_SETS: usize = 8;

pub(crate) struct Cache {
    pub arguments: Arguments,
    pub check_sets: CheckSets,
    pub coarsenings: Coarsenings,
    pub pipelines: Pipelines,
    pub tuners: Tuners,
    /// The variants that were dumped with no device.
    pub dumped: Vec<VariantKey>,
}

impl Cache {
    pub fn of(kernel: &Compiled) -> MutexGuard<'_, Self> {
        lock(kernel.cache(|kernel| {
            let arguments = Arguments::new(kernel);
            Mutex::new(Self {
                arguments,
                check_sets: CheckSets::default(),
                coarsenings: Coarsenings::default(),
                pipelines: Pipelines::default(),
                tuners: Tuners::default(),
                dumped: Vec::new(),
            })
        }))
    }
}

/// The sets of checks that a program's shaders make.
#[derive(Default)]
pub(crate) struct CheckSets(Vec<Box<[bool]>>);

impl CheckSets {
    /// A set that has every check in `needed`, and its index.
    pub fn covering(&mut self, needed: &[bool]) -> (usize, &[bool]) {
        let index = self.0.iter().position(|set| **set == *needed).unwrap_or_else(|| self.add_or_reuse(needed));
        (index, &self.0[index])
    }

    fn add_or_reuse(&mut self, needed: &[bool]) -> usize {
        if self.0.len() < MAX_CHECK_SETS {
            self.0.push(needed.into());
            return self.0.len() - 1;
        }
        let covers = |set: &[bool]| set.iter().zip(needed).all(|(made, needed)| *made || !needed);
        let supersets = self.0.iter().enumerate().filter(|(_, set)| covers(set));
        let smallest = supersets.min_by_key(|(_, set)| set.iter().filter(|made| **made).count());
        smallest.map(|(index, _)| index).unwrap_or_else(|| {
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
