//! Where the [records](super::record) of an array or of some tile memory lie.

use std::collections::{BTreeMap, BTreeSet};

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp::{Add, Div, Mul};

use super::record::{PIECE_BITS, READS, VARY, WRITES};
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

/// The values to compare, each with the index of its first piece.
pub(super) type Stored = Vec<(usize, Value)>;

/// Each element has a *cell* for each scalar that may race, or for several that are always used together. And
/// a cell has a record for each kind of party.
pub(super) struct Layout {
    pub parties: &'static [Parties],
    /// The sites after which a thread adds itself to a cell.
    pub marks: BTreeMap<usize, Stored>,
    /// How many words after the mark compare values.
    pub pieces: usize,
    /// Whether one more word tells apart the parties whose numbers don't fit in a mark.
    pub is_wide: bool,
    cells: Cells,
}

enum Cells {
    Fields {
        of_offsets: BTreeMap<u64, usize>,
        count: usize,
    },
    /// Where an offset is computed: one for each run of `bytes`, which no scalar is smaller than.
    Runs {
        bytes: usize,
        count: usize,
    },
}

impl Layout {
    pub fn new(module: &Module, sites: &Sites, memory: Memory, marked: &[usize], request: &Request) -> Self {
        let parties: &[_] = match memory {
            Memory::Tile(_) => &[Parties::Locals],
            _ if sites.has_phases(module, memory) => &[Parties::Tiles, Parties::Locals],
            _ => &[Parties::Threads],
        };
        let offsets = marked.iter().map(|site| module.constant(sites.all[*site].offset)).collect::<Option<Vec<_>>>();
        let compared = |site: usize| Some(sites.all[site].value).filter(|_| flags(&sites.all[site], request) == WRITES);
        let mut marks = BTreeMap::new();
        let cells = match offsets {
            Some(offsets) => {
                // A group is the sites of one run that use one element in one way.
                let group = |site: &Site| (site.run, site.position, flags(site, request));
                let mut fields: BTreeMap<u64, (BTreeSet<_>, usize)> = BTreeMap::new();
                for (&site, &offset) in marked.iter().zip(&offsets) {
                    let (groups, size) = fields.entry(offset).or_default();
                    groups.insert(group(&sites.all[site]));
                    *size = compared(site).map_or(*size, |value| pieces(module, value));
                }
                // Fields that are in the same groups share a cell, and the last site of a group marks it for all.
                let (mut cells, mut places) = (BTreeMap::new(), BTreeMap::new());
                for (offset, (groups, size)) in fields {
                    let count = cells.len();
                    let (cell, used) = cells.entry(groups).or_insert((count, 0));
                    places.insert(offset, (*cell, *used));
                    *used += size;
                }
                let mut last = BTreeMap::new();
                for (&site, offset) in marked.iter().zip(&offsets) {
                    let (cell, first) = places[offset];
                    let earlier = last.insert((group(&sites.all[site]), cell), site);
                    let mut stored: Stored = earlier.and_then(|earlier| marks.remove(&earlier)).unwrap_or_default();
                    stored.extend(compared(site).map(|value| (first, value)));
                    marks.insert(site, stored);
                }
                Cells::Fields {
                    of_offsets: places.into_iter().map(|(offset, (cell, _))| (offset, cell)).collect(),
                    count: cells.len(),
                }
            }
            None => {
                marks.extend(marked.iter().map(|&site| (site, Vec::from_iter(compared(site).map(|value| (0, value))))));
                let bytes =
                    marked.iter().map(|site| module.scalar(sites.all[*site].value).device_size()).min().unwrap_or(1);
                Cells::Runs { bytes, count: module.target.size_of(module[memory].element).div_ceil(bytes).max(1) }
            }
        };
        let pieces = marks.values().flatten().map(|(first, value)| first + pieces(module, *value)).max().unwrap_or(0);
        Self { parties, marks, pieces, is_wide: request.is_wide && matches!(memory, Memory::Array(_)), cells }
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
            Cells::Fields { count, .. } | Cells::Runs { count, .. } => *count,
        }
    }

    /// The first word of a scalar's cell, counted from that of the first element.
    pub fn locate(&self, out: &mut Builder, position: Value, offset: Value) -> Value {
        let within = match &self.cells {
            Cells::Fields { of_offsets, .. } => {
                let cell = of_offsets[&out.module.constant(offset).expect("a field has a constant offset")];
                out.integer(cell as i128, Scalar::Usize)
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
    (module.scalar(value).width() as usize).div_ceil(PIECE_BITS as usize)
}

pub(super) fn flags(site: &Site, request: &Request) -> usize {
    match (site.writes, site.is_update) {
        (false, _) => READS,
        (true, true) => READS | WRITES,
        (true, false) if request.method == Method::Survey => WRITES | VARY,
        (true, false) => WRITES,
    }
}
