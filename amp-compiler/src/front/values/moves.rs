//! Moving values out of places.
//!
//! Each record that implements `Drop` carries a drop flag, which a move clears and a drop tests. That
//! covers conditional and partial moves, and the passes remove the flags whose values are known.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{Flow, HasValues, Place, Values, for_each_alternative};
use crate::front::builder::Builder;
use crate::ir::{Op, Value, Variable};

impl Values {
    /// Copies or moves the value out of a place.
    pub fn take(&mut self, place: &Place) -> Flow {
        match place {
            _ if !place.needs_drop() => self.load(place),
            Place::Choice(..) => self.choose(place, &mut Self::take),
            Place::Slice(..) | Place::Lens(..) => self.gather(place, Self::take),
            _ => {
                let value = self.load(place)?;
                for (flags, indices) in self.resolved(place).drop_flags() {
                    self.array_moves.note(&self.ir, flags, indices)?;
                }
                self.clear_drop_flags(place).map(|()| value)
            }
        }
    }

    pub fn clear_drop_flags(&mut self, place: &Place) -> Flow<()> {
        if matches!(place, Place::Choice(..)) && place.needs_drop() {
            return for_each_alternative(self, place, &mut Self::clear_drop_flags);
        }
        for (flags, indices) in self.resolved(place).drop_flags() {
            let ty = self.ir.variable_ty(flags).element(indices.len());
            let mut cleared = self.ir.boolean(false);
            for depth in (0..ty.lengths.len()).rev() {
                cleared = self.ir.op(Op::Splat, &[cleared], ty.element(depth));
            }
            self.ir.store(flags, indices, cleared);
        }
        Ok(())
    }

    /// Refuses to assign to an array that a pattern has moved elements out of.
    pub fn check_assignable(&self, place: &Place) -> Flow<()> {
        let is_partly_moved = |(flags, _)| self.array_moves.moved.contains_key(&(flags, Vec::new()));
        if place.drop_flags().into_iter().any(is_partly_moved) { refuse(&self.ir) } else { Ok(()) }
    }

    /// The order in which an array's elements are dropped.
    pub fn drop_order(&mut self, array: &Place, len: usize) -> Vec<usize> {
        let array = self.resolved(array);
        let moved_from = |(flags, indices)| self.array_moves.moved.get(&(flags, constants(&self.ir, indices)?));
        let moved: BTreeSet<_> = array.drop_flags().into_iter().filter_map(moved_from).flatten().copied().collect();
        if moved.is_empty() {
            self.array_moves.dropped_whole.extend(array.drop_flags().into_iter().map(|(flags, _)| flags));
        }
        let all: Vec<_> = (0..len).collect();
        all.chunk_by(|a, b| !moved.contains(a) && !moved.contains(b)).rev().flatten().copied().collect()
    }
}

/// The fixed arrays that a pattern has moved elements out of.
///
/// rustc drops what is left in runs between those elements, last run first: after `let [_, _, x, _, _] = a;` the
/// order is 3, 4, 0, 1. If only some paths move, the order on the others depends on how rustc joined them. So an
/// array may be taken apart only if it is then never dropped whole.
#[derive(Default)]
pub(super) struct ArrayMoves {
    /// For an array of drop flags, given as a variable and indices into it, the elements that have moved.
    moved: HashMap<(Variable, Vec<u64>), BTreeSet<usize>>,
    /// The flags of the arrays whose drop has been compiled with no element moved.
    dropped_whole: HashSet<Variable>,
}

impl ArrayMoves {
    /// Notes that a move clears the flag at these indices.
    fn note(&mut self, ir: &Builder, flags: Variable, indices: &[Value]) -> Flow<()> {
        let Some(indices) = constants(ir, indices).filter(|indices| !indices.is_empty()) else { return Ok(()) };
        for (depth, index) in indices.iter().enumerate() {
            self.moved.entry((flags, indices[..depth].to_vec())).or_default().insert(*index as usize);
        }
        if ir.is_at_depth_of(flags) && !self.dropped_whole.contains(&flags) { Ok(()) } else { refuse(ir) }
    }
}

fn constants(ir: &Builder, indices: &[Value]) -> Option<Vec<u64>> {
    indices.iter().map(|index| ir.constant(*index)).collect()
}

fn refuse(ir: &Builder) -> Flow<()> {
    ir.error(
        "a kernel can take apart an array of values that implement `Drop` only on every path, and for good; \
         move the whole array into a new variable just before",
    )
}
