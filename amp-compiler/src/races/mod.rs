//! Data races: two threads use one scalar with nothing to order them, one writes it, and the other reads it or writes
//! other bits. Atomic operations don't count.
//!
//! Each step is tried only on what those before it leave.
//!
//! | Step | When | It shows |
//! |---|---|---|
//! | `sites` | once | which accesses are to other fields, or have a barrier between them |
//! | `proof` | once, and for each new launch | that two threads' indices are never equal |
//! | `trace` | once, and for a few launches | that one tile's threads never meet; or that the first threads surely do |
//! | [`Method::Survey`] | for each new launch | that threads never meet, whatever the arrays hold |
//! | `tally`, `replay`, `marks` | in every launch | whether it has a race |

mod lives;
mod marks;
mod proof;
mod replay;
mod report;
mod shadow;
mod sites;
mod slice;
mod solver;
mod tally;
mod trace;
mod trim;

use std::collections::{BTreeSet, HashSet};
use std::sync::OnceLock;

use self::proof::Prover;
pub use self::report::{Race, show_index};
pub use self::shadow::Shadowing;
use self::sites::{Pair, Sites};
use self::trace::Trace;
use crate::analysis::Axes;
use crate::analysis::overwrites::is_own;
use crate::ir::{Memory, Module, ShadowWord};

/// What is known of a kernel's races before any launch.
#[derive(Debug)]
pub struct Races {
    sites: Sites,
    /// The pairs of sites that may race, for each memory that has any.
    suspects: Vec<(Memory, Vec<Pair>)>,
    /// The sites of those pairs, and of others that are like them.
    suspected: HashSet<usize>,
    words: Vec<usize>,
    uses_proofs: bool,
    trace: OnceLock<Trace>,
}

/// Some of a kernel's arrays and tile memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Contested(
    /// A bit for each memory with suspects. The last stands for all the rest.
    u64,
);

impl Contested {
    /// Whether it has none.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    fn bit(index: usize) -> u64 {
        1 << index.min(63)
    }
}

/// A way to look for races by running a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Runs only what computes the addresses, and takes both ways wherever an array's contents would decide. If it has
    /// no fault, then neither has any launch with the same domain and words a race. A fault proves nothing.
    Survey,
    /// Runs in a scatter's place, and marks each element that it stores.
    Tally,
    /// Follows that over [`Shadowing::sweep_extent`], and sets [`Shadowing::HAS_REPEATS`].
    Sweep,
    /// Follows a scatter, compares what each thread stored with what is there, and sets [`Shadowing::HAS_NOTE`].
    Replay,
    /// Follows that if it has a note, and faults.
    Accusation,
    /// Runs in the kernel's place, and marks each scalar with who has used it.
    Marks,
    /// The same, but with no prints, since the kernel itself runs afterwards.
    Rehearsal,
}

/// Which checker to make.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// How it looks.
    pub method: Method,
    /// Where it looks.
    pub contested: Contested,
    /// Whether the launch has more than [`Shadowing::MAX_NARROW_THREADS`].
    pub is_wide: bool,
    /// The rank of each of the kernel's arrays.
    pub ranks: &'a [usize],
}

/// Whether each thread uses only the elements at its own index in what the kernel writes. That holds for any target.
pub(crate) fn uses_own_elements(module: &Module, trusts_library: bool) -> bool {
    Sites::find(module, trusts_library).all.iter().all(|site| is_own(module, site.position))
}

impl Races {
    pub(crate) fn find(module: &Module, uses_proofs: bool, trusts_library: bool) -> Self {
        let sites = Sites::find(module, trusts_library);
        let prover = Prover::new(module, &sites, None);
        let (mut suspects, mut suspected) = (Vec::new(), HashSet::new());
        let mut of_one_tile = None;
        for memory in module.memories() {
            let mut groups = sites.pairs(module, memory);
            groups.retain(|(pair, _)| !(uses_proofs && (prover.are_own(*pair) || prover.never_meet(*pair))));
            if groups.is_empty()
                || uses_proofs
                    && matches!(memory, Memory::Tile(_))
                    && of_one_tile.get_or_insert_with(|| trace::free_in_any_tile(module, &sites)).contains(&memory)
            {
                continue;
            }
            suspected.extend(groups.iter().flat_map(|(_, members)| members));
            suspects.push((memory, Vec::from_iter(groups.into_iter().map(|(pair, _)| pair))));
        }
        let pairs = suspects.iter().flat_map(|(_, pairs)| pairs);
        let words = prover.words(&BTreeSet::from_iter(pairs.flat_map(|pair| pair.sites)));
        Self { sites, suspects, suspected, words, uses_proofs, trace: OnceLock::new() }
    }

    /// Whether no launch can have a race.
    pub fn is_free(&self) -> bool {
        self.suspects.is_empty()
    }

    /// The indices of the words that a launch's proof may read.
    pub fn words(&self) -> &[usize] {
        &self.words
    }

    /// The names of `contested`, for people.
    pub fn describe(&self, module: &Module, contested: Contested) -> String {
        let describe = |memory| {
            let stores = self.sites.of(memory).filter(|(index, site)| site.writes && self.suspected.contains(index));
            let line = stores.map(|(_, site)| site.line).find(|line| !line.in_library);
            report::name(module, &self.sites, memory)
                + &line.map(|line| format!(", as written at {line}")).unwrap_or_default()
        };
        Vec::from_iter(self.memories(contested).map(describe)).join(", and of ")
    }

    pub(crate) fn depend_on(&mut self, words: impl Iterator<Item = usize>) {
        self.words.extend(words);
    }

    /// `apart` lists the buffers that another proof has shown to have no race.
    pub(crate) fn contested(&self, module: &Module, words: &[u64], axes: Axes, apart: &[usize]) -> Contested {
        let prover = Prover::new(module, &self.sites, Some((words, axes)));
        self.select(|memory, pairs| {
            let is_apart = matches!(memory, Memory::Array(buffer) if apart.contains(&buffer));
            !self.uses_proofs || !(is_apart || pairs.iter().all(|pair| prover.never_meet(*pair)))
        })
    }

    pub(crate) fn certain_race(
        &self,
        module: &Module,
        words: &[u64],
        axes: Axes,
        ranks: &[usize],
        layout: &dyn Fn(ShadowWord) -> usize,
    ) -> Option<Race> {
        let trace = self.trace.get_or_init(|| Trace::of_launches(module, &self.sites, &self.suspected));
        let meeting = trace.certain_race(&self.sites, words, axes)?;
        report::of_meeting(module, &self.sites, meeting, ranks, layout)
    }

    pub(crate) fn checker(&self, module: &Module, request: &Request) -> Option<(Module, Shadowing)> {
        let of_memory = |memory| self.sites.of(memory).map(|(index, _)| index);
        let watched = self.memories(request.contested).flat_map(of_memory).filter(|it| self.suspected.contains(it));
        let watched = watched.collect();
        match request.method {
            Method::Survey => marks::survey(module, &self.sites, &watched, request),
            Method::Tally => tally::tally(module, &self.sites, &watched),
            Method::Sweep => Some(tally::sweep(module)),
            Method::Replay | Method::Accusation => replay::replay(module, &self.sites, &watched, request),
            Method::Marks | Method::Rehearsal => Some(marks::instrument(module, &self.sites, &watched, request)),
        }
    }

    fn select(&self, test: impl Fn(Memory, &[Pair]) -> bool) -> Contested {
        let chosen = self.suspects.iter().enumerate().filter(|(_, (memory, pairs))| test(*memory, pairs));
        Contested(chosen.fold(0, |bits, (index, _)| bits | Contested::bit(index)))
    }

    fn memories(&self, contested: Contested) -> impl Iterator<Item = Memory> {
        let chosen =
            self.suspects.iter().enumerate().filter(move |(index, _)| contested.0 & Contested::bit(*index) != 0);
        chosen.map(|(_, (memory, _))| *memory)
    }
}
