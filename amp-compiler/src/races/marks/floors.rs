//! Keeps the floors between barriers from wrapping, however many barriers a tile passes.

use amp_syntax::tree::BinaryOp::{Add, Div, Eq, Ge, Lt, Mul, Shr, Sub};
use amp_syntax::{AtomicOp, Scalar};

use super::Marker;
use super::layout::{Layout, Parties};
use crate::ir::{Block, Builder, Collective, Expr, Label, Memory, Module, Range, Root, ShadowWord, Statement, Value};
use crate::races::shadow::{FLAG_BITS, FLOOR_STEP, Shadowing};

/// A barrier in a loop that raises a floor to this clears the records, so that no floor wraps.
const MAX_FLOOR: i128 = 1 << 31;
/// The label of the loops that clear them, which nothing jumps to.
pub(super) const CLEARING: Label = Label(usize::MAX / 2);

impl Marker<'_> {
    /// Starts the floors, and keeps them from wrapping.
    pub(super) fn finish(self, module: &mut Module) -> Shadowing {
        let mut body = std::mem::take(&mut module.kernel_mut().body);
        module.rewrite_block(&mut body, &mut |out, mut statement| {
            if let Statement::Loop(_, _, trip) = &mut statement {
                self.renew_in(out.module, trip);
            }
            out.block.push(statement);
        });
        let first = module.add(Expr::Constant(FLOOR_STEP), Scalar::U32);
        body.splice(..0, self.floors.map(|floor| Statement::Store(floor.into(), first)));
        module.kernel_mut().body = body;
        Shadowing {
            strides: self.strides().collect(),
            needs_zeros: self.with_floor(1).next().is_some(),
            ..Shadowing::default()
        }
    }

    /// Follows each rise of a floor in a loop's body. Inner loops have been seen to.
    fn renew_in(&self, module: &mut Module, block: &mut Block) {
        for mut statement in std::mem::take(block) {
            if !matches!(statement, Statement::Loop(..)) {
                statement.blocks_mut().for_each(|inner| self.renew_in(module, inner));
            }
            let raised = self.floors.iter().position(|floor| statement.written_root() == Some(Root::Variable(*floor)));
            block.push(statement);
            raised.inspect(|floor| self.renew(&mut Builder { module, block }, *floor));
        }
    }

    /// If a floor is too high, the tile's threads clear the records that have it, and start it again.
    fn renew(&self, out: &mut Builder, floor: usize) {
        let threads = out.module.tile.map_or(1, |tile| tile.iter().product::<usize>()) as i128;
        let height = out.load(self.floors[floor]);
        let is_too_high = out.with_constant(Ge, height, MAX_FLOOR);
        out.when(is_too_high, |out| {
            let thread = out.thread();
            for (memory, layout) in self.with_floor(floor) {
                let (shadow, [start, _, len]) = self.span(out, memory);
                let cells = out.with_constant(Mul, len, layout.cells() as i128);
                let (counter, zero) = (out.module.add(Expr::Bound, Scalar::Usize), out.integer(0, Scalar::Usize));
                let range =
                    Range { counter, start: zero, end: out.with_constant(Div, cells, threads), inclusive: true };
                let trip = out.nested(|out| {
                    let (before, local) =
                        (out.with_constant(Mul, counter, threads), self.party(out, Parties::Locals, &thread));
                    let local = out.cast(local, Scalar::Usize);
                    let cell = out.binary(Add, before, local);
                    let exists = out.binary(Lt, cell, cells);
                    out.when(exists, |out| {
                        let words = out.with_constant(Mul, cell, layout.cell_words() as i128);
                        let first = out.binary(Add, start, words);
                        self.clear(out, layout, (shadow, first), &thread);
                    });
                });
                out.block.push(Statement::Loop(CLEARING, Some(range), trip));
            }
            out.block.push(Statement::Collective(out.module.location, Collective::Barrier { arrays: floor == 1 }));
            let first = out.integer(FLOOR_STEP.into(), Scalar::U32);
            out.store(self.floors[floor], first);
        });
    }

    /// Clears a cell's last record, unless the cell is another tile's.
    fn clear(&self, out: &mut Builder, layout: &Layout, (memory, first): (Memory, Value), thread: &[Value]) {
        let mut is_ours = out.integer(1, Scalar::Bool);
        if layout.parties[0] == Parties::Tiles {
            let (mark, floor) = (out.atomic(AtomicOp::Load, (memory, first), None), out.shadow_word(ShadowWord::Floor));
            let (mark, tile) = (out.binary(Sub, mark, floor), self.party(out, Parties::Tiles, thread));
            let (owner, tile) = (out.with_constant(Shr, mark, FLAG_BITS.into()), out.cast(tile, Scalar::U32));
            is_ours = out.binary(Eq, owner, tile);
        }
        out.when(is_ours, |out| {
            for word in layout.cell_words() - layout.record_words()..layout.cell_words() {
                let (position, zero) = (out.with_constant(Add, first, word as i128), out.integer(0, Scalar::U32));
                out.atomic(AtomicOp::Store, (memory, position), Some(zero));
            }
        });
    }
}
