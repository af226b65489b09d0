//! Finds the accesses to written memory that may be joined.
//!
//! Another thread may be writing any word that this one leaves alone. So a *quad* is four loads, or four stores, of
//! all the lanes of one vector. The loads happen at the first of them and the stores at the last, so nothing that may
//! use those words can stand between.

use std::slice;

use super::lanes::{Lane, Lanes, Vector};
use crate::ir::{Module, Root, Statement, walk};

/// With more unfinished quads than this, the oldest is given up, so that the time stays linear.
const MAX_OPEN: usize = 32;

pub(super) struct Quad {
    /// For each lane, the index of its statement in the block.
    pub statements: [usize; 4],
}

struct Open<'a> {
    vector: &'a Vector,
    is_store: bool,
    statements: [Option<usize>; 4],
}

/// Those among the block's own statements.
pub(super) fn quads(module: &Module, block: &[Statement], lanes: &Lanes) -> Vec<Quad> {
    let mut open: Vec<Open> = Vec::new();
    let mut found = Vec::new();
    for (at, statement) in block.iter().enumerate() {
        let (pointer, memory) = match statement.pointer(module) {
            Some(pointer)
                if let Root::Buffer(memory) = pointer.root
                    && !module[memory].is_atomic() =>
            {
                (pointer, memory)
            }
            _ if is_private(module, statement) => continue,
            _ => {
                open.clear();
                continue;
            }
        };
        let is_store = statement.written_root().is_some();
        let lane = lanes.get(pointer).filter(|_| module[memory].written);
        open.retain(|quad| quad.vector.memory() != memory || !(quad.is_store || is_store) || quad.may_pass(lane));
        let Some(Lane { vector, lane }) = lane else { continue };
        let takes =
            |quad: &Open| (quad.vector, quad.is_store) == (vector, is_store) && quad.statements[*lane].is_none();
        let index = open.iter().position(takes).unwrap_or_else(|| {
            open.push(Open { vector, is_store, statements: [None; 4] });
            open.len() - 1
        });
        open[index].statements[*lane] = Some(at);
        if let [Some(x), Some(y), Some(z), Some(w)] = open[index].statements {
            found.push(Quad { statements: [x, y, z, w] });
            open.remove(index);
            // All four lanes are stored here, which a load that is yet to come must not pass.
            open.retain(|quad| !is_store || quad.vector.is_apart_from(vector));
        } else if open.len() > MAX_OPEN {
            open.remove(0);
        }
    }
    found
}

impl Open<'_> {
    /// Whether its accesses may move past one to this lane, or to an unknown one.
    fn may_pass(&self, other: Option<&Lane>) -> bool {
        // The stores so far move down, and the loads to come move up.
        let moves = |lane: usize| self.statements[lane].is_some() == self.is_store;
        other.is_some_and(|it| it.vector.is_apart_from(self.vector) || it.vector == *self.vector && !moves(it.lane))
    }
}

/// Whether a statement only computes, with the thread's own variables.
fn is_private(module: &Module, statement: &Statement) -> bool {
    walk(slice::from_ref(statement)).all(|it| {
        matches!(it, Statement::Line(_) | Statement::Let(_) | Statement::Store(..) | Statement::If(..))
            && !it.pointer(module).is_some_and(|pointer| matches!(pointer.root, Root::Buffer(_)))
    })
}
