//! Where the [records](super::record) of an array or of some tile memory lie.

use std::collections::BTreeSet;

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp::{Add, Div, Mul};

use super::record::PIECE_BITS;
use crate::ir::{Builder, Memory, Module, Op, Value};
use crate::races::sites::{Site, Sites};
use crate::races::{Method, Request};

/// Who must not meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Parties {
    /// The launch's threads.
    Threads,
    Tiles,
    /// A tile's threads, between two barriers.
    Locals,
}

/// Each element has a *cell* for each scalar that may race, and a cell has a record for each kind of party.
pub(super) struct Layout {
    pub parties: &'static [Parties],
    /// How many words after the mark compare values.
    pub pieces: usize,
    /// Whether one more word tells apart the parties whose numbers don't fit in a mark.
    pub is_wide: bool,
    cells: Cells,
}

enum Cells {
    /// One for each of these offsets.
    Fields(Vec<u64>),
    /// Where an offset is computed: one for each run of `bytes`, which no scalar is smaller than.
    Runs { bytes: usize, count: usize },
}

impl Layout {
    pub fn new(module: &Module, sites: &Sites, memory: Memory, watched: &[&Site], request: &Request) -> Self {
        let parties: &[_] = match memory {
            Memory::Tile(_) => &[Parties::Locals],
            _ if sites.has_phases(module, memory) => &[Parties::Tiles, Parties::Locals],
            _ => &[Parties::Threads],
        };
        let compared = watched.iter().filter(|site| request.method != Method::Survey && site.writes && !site.is_update);
        let pieces = compared.map(|site| pieces(module, site.value)).max().unwrap_or(0);
        let cells = match watched.iter().map(|site| module.constant(site.offset)).collect::<Option<BTreeSet<_>>>() {
            Some(offsets) => Cells::Fields(offsets.into_iter().collect()),
            None => {
                let bytes = watched.iter().map(|site| module.scalar(site.value).device_size()).min().unwrap_or(1);
                Cells::Runs { bytes, count: module.target.size_of(module[memory].element).div_ceil(bytes).max(1) }
            }
        };
        Self { parties, pieces, is_wide: request.is_wide && matches!(memory, Memory::Array(_)), cells }
    }

    pub fn record_words(&self) -> usize {
        1 + self.pieces + usize::from(self.is_wide)
    }

    pub fn cell_words(&self) -> usize {
        self.parties.len() * self.record_words()
    }

    /// How many cells an element has.
    pub fn cells(&self) -> usize {
        match &self.cells {
            Cells::Fields(offsets) => offsets.len(),
            Cells::Runs { count, .. } => *count,
        }
    }

    /// The first word of a scalar's cell, counted from that of the first element.
    pub fn locate(&self, out: &mut Builder, position: Value, offset: Value) -> Value {
        let within = match &self.cells {
            Cells::Fields(offsets) => {
                let index = offsets.partition_point(|it| Some(*it) < out.module.constant(offset));
                out.integer(index as i128, Scalar::Usize)
            }
            // In a survey, what kept the offset within the element may be gone.
            Cells::Runs { bytes, count } => {
                let (run, last) =
                    (out.with_constant(Div, offset, *bytes as i128), out.integer(*count as i128 - 1, Scalar::Usize));
                out.op(Op::Min, &[run, last], Scalar::Usize)
            }
        };
        let first = out.with_constant(Mul, position, self.cells() as i128);
        let cell = out.binary(Add, first, within);
        out.with_constant(Mul, cell, self.cell_words() as i128)
    }
}

/// How many words it takes to compare a value.
pub(super) fn pieces(module: &Module, value: Value) -> usize {
    module.target.bits(module.scalar(value)).div_ceil(PIECE_BITS as usize)
}
