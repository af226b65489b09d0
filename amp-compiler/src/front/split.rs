//! Fixed arrays that a pattern has moved elements out of.
//!
//! rustc drops what is left in runs between those elements, last run first. Where no element has
//! moved, its order depends on how it joined the paths that lead there. So an array may be taken
//! apart only if it is then never dropped whole.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::place::Place;
use super::{Flow, Specialiser};
use crate::ir::{Value, Variable};

#[derive(Default)]
pub(super) struct Splits {
    /// How many branches and loops enclose the code being compiled.
    pub nesting: usize,
    /// That number, where each variable was made.
    pub made_at: Vec<usize>,
    /// For an array of flags, given as a variable and indices into it, the elements that have moved.
    moved: HashMap<(Variable, Vec<u64>), BTreeSet<usize>>,
    /// The flags of the arrays whose drop has been compiled with no element moved.
    dropped_whole: HashSet<Variable>,
}

impl Specialiser {
    fn constant_indices(&self, indices: &[Value]) -> Option<Vec<u64>> {
        indices.iter().map(|index| self.module.constant(*index)).collect()
    }

    fn refuse_split(&self) -> Flow<()> {
        self.error(
            "a kernel can take apart an array of values that implement `Drop` only on every path, and for good; \
             move the whole array into a new variable just before",
        )
    }

    /// Notes that the flag at these indices is lowered by a move.
    pub(super) fn note_move(&mut self, flags: Variable, indices: &[Value]) -> Flow<()> {
        let Some(indices) = self.constant_indices(indices).filter(|indices| !indices.is_empty()) else { return Ok(()) };
        for (depth, index) in indices.iter().enumerate() {
            self.splits.moved.entry((flags, indices[..depth].to_vec())).or_default().insert(*index as usize);
        }
        let is_certain =
            self.splits.made_at[flags.0] == self.splits.nesting && !self.splits.dropped_whole.contains(&flags);
        if is_certain { Ok(()) } else { self.refuse_split() }
    }

    /// Checks a place that is about to be overwritten.
    pub(super) fn check_refill(&self, place: &Place) -> Flow<()> {
        let is_split = |(flags, _): (Variable, _)| self.splits.moved.contains_key(&(flags, Vec::new()));
        if place.flag_variables().into_iter().any(is_split) { self.refuse_split() } else { Ok(()) }
    }

    /// The order in which an array's elements are dropped.
    pub(super) fn drop_order(&mut self, array: &Place, len: usize) -> Vec<usize> {
        let moved_from = |(flags, indices)| self.splits.moved.get(&(flags, self.constant_indices(indices)?));
        let moved: BTreeSet<_> = array.flag_variables().into_iter().filter_map(moved_from).flatten().copied().collect();
        if moved.is_empty() {
            self.splits.dropped_whole.extend(array.flag_variables().into_iter().map(|(flags, _)| flags));
        }
        let all: Vec<_> = (0..len).collect();
        all.chunk_by(|a, b| !moved.contains(a) && !moved.contains(b)).rev().flatten().copied().collect()
    }
}
