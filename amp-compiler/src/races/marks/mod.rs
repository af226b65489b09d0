//! The pass that makes a kernel look for its own races, for every back end.
//!
//! After each access that may race, the thread adds itself to the scalar's [`record`]. An array's records lie in the
//! shadow, and those of tile memory in more tile memory. Where barriers order accesses, each raises the records' floor,
//! which forgets all that came before it.

mod deferral;
mod floors;
mod layout;
mod record;
mod survey;
mod wording;

use std::collections::{BTreeMap, BTreeSet};

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp::{Add, BitAnd, Div, Lt, Mul, Rem, Shr, Sub};

use self::layout::{Layout, Parties, Stored};
use self::record::{MANY, PIECE_BITS, Record, VARY};
use self::survey::give_up_unless;
pub(super) use self::survey::survey;
use self::wording::Marked;
use super::report::Report;
use super::shadow::{self, FLOOR_STEP, NOTES, Shadowing};
use super::sites::{Role, Site, Sites};
use super::{Method, Request};
use crate::ir::{
    Block, Builder, Check, Collective, Expr, Memory, Message, Module, Op, ShadowWord, Statement, TileMemory, Value,
    Variable,
};

/// The kernel, with a fault at its first race.
pub(super) fn instrument(
    original: &Module,
    sites: &Sites,
    watched: &BTreeSet<usize>,
    request: &Request,
) -> (Module, Shadowing) {
    let mut module = original.clone();
    let mut marker = Marker::new(&mut module, sites, watched, request);
    let (mut roles, mut callees) = (sites.roles(), 1..module.functions.len());
    // Only the kernel knows its thread, and the floors.
    let passes_context = watched.iter().any(|site| sites.all[*site].in_callee);
    module.rewrite_functions(|module, function| {
        let is_callee = callees.next().is_some();
        marker.passed = (is_callee && passes_context).then(|| {
            let scalars = [Scalar::U32; 2].into_iter().chain(std::iter::repeat_n(Scalar::Usize, module.rank));
            scalars.map(|scalar| module.add(Expr::Bound, scalar)).collect()
        });
        function.values.extend(marker.passed.iter().flatten());
        module.rewrite_block(&mut function.body, &mut |out, mut statement| {
            let role = roles.next(out.module, &statement);
            match &mut statement {
                Statement::Call { values, .. } if passes_context => values.extend(marker.context(out)),
                Statement::Print(..) if request.method == Method::Rehearsal => return,
                _ => {}
            }
            // The access comes first, so that a thread which waits for a store that races does not wait for ever.
            out.block.push(statement);
            marker.after(out, role);
        });
    });
    if request.method == Method::Rehearsal {
        module.prints.clear();
    }
    let shadowing = marker.finish(&mut module);
    if original.may_spin() {
        deferral::defer(&mut module, original.checks.len());
    }
    (module, shadowing)
}

struct Marker<'a> {
    sites: &'a Sites,
    watched: &'a BTreeSet<usize>,
    request: &'a Request<'a>,
    layouts: BTreeMap<Memory, Layout>,
    shadow: Memory,
    /// The tile memory that holds the records of each piece of the user's.
    in_tile: BTreeMap<Memory, usize>,
    /// Those that have been declared.
    declared: BTreeSet<usize>,
    /// The floors between barriers: for tile memory, and for arrays.
    floors: [Variable; 2],
    /// In a callee, the parameters that hold the [context](Self::context).
    passed: Option<Vec<Value>>,
}

impl<'a> Marker<'a> {
    fn new(module: &mut Module, sites: &'a Sites, watched: &'a BTreeSet<usize>, request: &'a Request<'a>) -> Self {
        // A load needs no mark if the store that follows says that it has read.
        let is_marked = |site: &usize| sites.all[*site].updated_by.is_none_or(|store| !watched.contains(&store));
        let mut by_memory: BTreeMap<_, Vec<_>> = BTreeMap::new();
        watched
            .iter()
            .copied()
            .filter(is_marked)
            .for_each(|site| by_memory.entry(sites.all[site].memory).or_default().push(site));
        let layouts =
            by_memory.iter().map(|(&memory, marked)| (memory, Layout::new(module, sites, memory, marked, request)));
        let layouts: BTreeMap<_, _> = layouts.collect();
        let mut in_tile = BTreeMap::new();
        for (&memory, layout) in &layouts {
            if let Memory::Tile(index) = memory {
                let len = module.tile_memory[index].len * layout.cells() * layout.cell_words();
                in_tile.insert(memory, module.tile_memory.len());
                module.tile_memory.push(TileMemory {
                    buffer: shadow::words(0),
                    zeroed: true,
                    is_collective: false,
                    len,
                });
            }
        }
        let floors = [(); 2].map(|()| Builder { module, block: &mut Block::new() }.variable("floor", Scalar::U32));
        let shadow = shadow::add_to(module);
        Self { sites, watched, request, layouts, shadow, in_tile, declared: BTreeSet::new(), floors, passed: None }
    }

    /// The two floors, and then the thread's index.
    fn context(&self, out: &mut Builder) -> Vec<Value> {
        self.passed.clone().unwrap_or_else(|| [&self.floors.map(|floor| out.load(floor))[..], &out.thread()].concat())
    }

    /// The memories whose records have the floor with this index.
    fn with_floor(&self, floor: usize) -> impl Iterator<Item = (Memory, &Layout)> {
        let has_it = move |(memory, layout): &(Memory, &Layout)| {
            layout.parties.contains(&Parties::Locals) && floor == usize::from(matches!(memory, Memory::Array(_)))
        };
        self.layouts.iter().map(|(memory, layout)| (*memory, layout)).filter(has_it)
    }

    fn after(&mut self, out: &mut Builder, role: Role) {
        match role {
            Role::Site(index) => {
                let site = &self.sites.all[index];
                let stored = self.layouts.get(&site.memory).and_then(|layout| layout.marks.get(&index));
                stored.inspect(|stored| self.access(out, site, stored));
            }
            Role::Declares(memory) if let Some(&index) = self.in_tile.get(&memory) => {
                let len = out.integer(out.module.tile_memory[index].len as i128, Scalar::Usize);
                let declaration = Collective::Declare { memory: index, len };
                out.block.push(Statement::Collective(self.sites.declarations[&memory], declaration));
                self.declared.insert(index);
            }
            Role::Barrier { arrays } => {
                for floor in (0..=usize::from(arrays)).filter(|floor| self.with_floor(*floor).next().is_some()) {
                    let old = out.load(self.floors[floor]);
                    let new = out.with_constant(Add, old, FLOOR_STEP.into());
                    out.store(self.floors[floor], new);
                }
            }
            _ => {}
        }
    }

    /// Where a memory's records start, the position of its first element, and how many positions it has.
    fn span(&self, out: &mut Builder, memory: Memory) -> (Memory, [Value; 3]) {
        let index = match memory {
            Memory::Array(index) => index,
            Memory::Tile(index) => {
                let len = out.module.tile_memory[index].len as i128;
                return (Memory::Tile(self.in_tile[&memory]), [0, 0, len].map(|it| out.integer(it, Scalar::Usize)));
            }
        };
        let mut start = out.integer(NOTES as i128, Scalar::Usize);
        for (earlier, stride) in self.strides().take_while(|(earlier, _)| *earlier < index) {
            let len = out.shadow_word(ShadowWord::Len(earlier));
            let words = out.with_constant(Mul, len, stride as i128);
            start = out.binary(Add, start, words);
        }
        (self.shadow, [start, out.shadow_word(ShadowWord::First(index)), out.shadow_word(ShadowWord::Len(index))])
    }

    fn strides(&self) -> impl Iterator<Item = (usize, usize)> {
        self.layouts.iter().filter_map(|(memory, layout)| match memory {
            Memory::Array(index) => Some((*index, layout.cells() * layout.cell_words())),
            Memory::Tile(_) => None,
        })
    }

    /// The row-major number of the thread or of its tile. Only a wide one has 64 bits.
    fn party(&self, out: &mut Builder, parties: Parties, thread: &[Value]) -> Value {
        let scalar = if self.request.is_wide && parties != Parties::Locals { Scalar::U64 } else { Scalar::U32 };
        let mut number = None;
        for (axis, &index) in thread.iter().enumerate().rev() {
            let tile = out.module.tile.map_or(1, |tile| tile[axis]) as i128;
            let side = out.side(axis);
            let [index, side] = match parties {
                Parties::Threads => [index, side],
                Parties::Tiles => [index, side].map(|it| out.with_constant(Div, it, tile)),
                Parties::Locals => [out.with_constant(Rem, index, tile), out.integer(tile, Scalar::Usize)],
            }
            .map(|it| out.cast(it, scalar));
            let before = number.map(|number| out.binary(Mul, number, side));
            number = Some(before.map_or(index, |before| out.binary(Add, before, index)));
        }
        number.expect("a domain has an axis")
    }

    fn access(&self, out: &mut Builder, site: &Site, stored: &Stored) {
        let (layout, context) = (&self.layouts[&site.memory], self.context(out));
        let (memory, [start, first, len]) = self.span(out, site.memory);
        let position = out.binary(Sub, site.position, first);
        if self.request.method == Method::Survey {
            // What kept the position within the array may be gone.
            let condition = out.binary(Lt, position, len);
            give_up_unless(out, condition);
        }
        let cell = layout.locate(out, position, site.offset);
        let start = out.binary(Add, start, cell);
        let record = |out: &mut Builder, level: usize| {
            let floor = match (layout.parties[level], site.memory) {
                (Parties::Locals, memory) => context[usize::from(matches!(memory, Memory::Array(_)))],
                _ => out.shadow_word(ShadowWord::Floor),
            };
            let record =
                Record { memory, start: out.with_constant(Add, start, (level * layout.record_words()) as i128), floor };
            self.add_to(out, &record, (site, stored), layout.parties[level], position, &context[2..])
        };
        let is_shared = record(out, 0);
        // Once two tiles have used the scalar, any race within one of them is a race between the two.
        if layout.parties.len() > 1 {
            let is_own = out.op(Op::Not, &[is_shared], Scalar::Bool);
            out.when(is_own, |out| _ = record(out, 1));
        }
    }

    /// Returns whether the record has other parties.
    fn add_to(
        &self,
        out: &mut Builder,
        record: &Record,
        (site, stored): (&Site, &Stored),
        parties: Parties,
        position: Value,
        thread: &[Value],
    ) -> Value {
        let layout = &self.layouts[&site.memory];
        let mut flags = out.integer(layout::flags(site, self.request) as i128, Scalar::U32);
        for &(first, value) in stored {
            let words = out.words_of(value);
            for piece in 0..layout::pieces(out.module, value) {
                let bits = out.with_constant(Shr, words[piece / 2], (piece % 2) as i128 * i128::from(PIECE_BITS));
                flags = record.compare(out, 1 + first + piece, bits, flags, VARY);
            }
        }
        let mut party = self.party(out, parties, thread);
        let is_wide = out.module.scalar(party) == Scalar::U64;
        if is_wide {
            let high = out.with_constant(Shr, party, Shadowing::MAX_NARROW_THREADS.ilog2().into());
            let high = out.cast(high, Scalar::U32);
            flags = record.compare(out, 1 + layout.pieces, high, flags, MANY);
            let low = out.cast(party, Scalar::U32);
            party = out.with_constant(BitAnd, low, Shadowing::MAX_NARROW_THREADS as i128 - 1);
        }

        // Of several stored fields that share a cell, it is not known which one differs.
        let offset = if stored.len() > 1 { out.integer(u32::MAX.into(), Scalar::Usize) } else { site.offset };
        let mut operands = [&[position, offset, party], thread].concat();
        operands.extend((0..thread.len()).map(|axis| out.side(axis)));
        if let Memory::Array(buffer) = site.memory {
            operands
                .extend((0..self.request.ranks[buffer]).map(|axis| out.shadow_word(ShadowWord::Step(buffer, axis))));
        }
        let others =
            self.watched.iter().map(|other| &self.sites.all[*other]).filter(|other| other.memory == site.memory);
        let report = Report::new(out.module, self.sites, site, others);
        let wording =
            Marked { report, parties, is_wide, writes: site.writes, rank: thread.len(), tile: out.module.tile };
        out.module.checks.push(Check { location: site.line, message: Message::worded(1 + operands.len(), wording) });
        let check = out.module.checks.len() - 1;
        record.mark(out, party, flags, &|out, condition, found| {
            out.block.push(Statement::Check { check, condition, operands: [&[found], &operands[..]].concat() });
        })
    }
}
