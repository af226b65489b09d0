//! Tells from a mark who the other side of a race was.

use super::layout::Parties;
use super::record::{WRITES, is_race};
use crate::ir::Wording;
use crate::races::report::{Access, Report, show_index};
use crate::races::shadow::FLAG_BITS;

/// Its words are the mark that the thread found, the position, the offset, the thread's party, its index, the domain's
/// sides, and the array's steps.
#[derive(Debug)]
pub(super) struct Marked {
    pub report: Report,
    pub parties: Parties,
    /// Whether a mark has only the low bits of its party.
    pub is_wide: bool,
    pub writes: bool,
    pub rank: usize,
    pub tile: Option<[usize; 3]>,
}

impl Wording for Marked {
    fn text(&self, words: &[usize]) -> String {
        let &[mark, position, offset, party, ref rest @ ..] = words else { unreachable!("the check has these words") };
        let (thread, rest) = rest.split_at(self.rank);
        let (sides, steps) = rest.split_at(self.rank);
        let tile = |axis: usize| self.tile.map_or(1, |tile| tile[axis]);

        let mut number = mark >> FLAG_BITS;
        // Otherwise the flags may be those of a party that the mark has forgotten.
        let is_known = mark != 0 && number != party && !is_race(mark) && !self.is_wide;
        let other = Vec::from_iter((0..self.rank).map(|axis| {
            let (origin, side) = match self.parties {
                Parties::Threads => (0, sides[axis]),
                Parties::Tiles => (0, sides[axis] / tile(axis)),
                Parties::Locals => (thread[axis] - thread[axis] % tile(axis), tile(axis)),
            };
            let index = origin + number % side;
            number /= side;
            index
        }));
        let who = match (is_known, self.parties) {
            (true, Parties::Tiles) => format!("a thread of tile {}", show_index(&other)),
            (true, _) => format!("thread {}", show_index(&other)),
            (false, _) => "another thread".to_owned(),
        };
        let in_one_tile = match self.parties {
            Parties::Threads => {
                is_known && (0..self.rank).all(|axis| other[axis] / tile(axis) == thread[axis] / tile(axis))
            }
            parties => parties == Parties::Locals,
        };
        // If both read, then this thread has written it before.
        let other = Access { who, writes: mark & WRITES != 0 };
        let own = Access::by(thread, self.writes || !other.writes);
        self.report.text(position, offset, steps, [other, own], in_one_tile)
    }
}
