//! The thread's index, tile memory, and what the threads of a tile do together.

use amp_syntax::tree::BinaryOp;
use amp_syntax::{Scalar, TileUse, TypeId};

use super::builder::Builder;
use super::values::coercion::Lent;
use super::values::{Flow, Form, Home, Place, Values, column};
use crate::analysis::tiles::Loans;
use crate::error::Code;
use crate::ir::{Buffer, Collective, Expr, Op, Statement, TileMemory, Value};

/// The kernel's argument: an index, or in a tiled kernel a record of four.
pub fn thread_index(ir: &mut Builder) -> Flow {
    let rank = ir.module.rank;
    let given = |ir: &mut Builder, expr| ir.module.add(expr, Scalar::Usize);
    let index = |ir: &mut Builder, on_axis: &dyn Fn(&mut Builder, usize) -> Value| {
        let mut axes: Vec<_> = (0..rank).rev().map(|axis| Place::Value(on_axis(ir, axis))).collect();
        if rank == 1 { Ok(axes.remove(0)) } else { column::compose(ir, &axes) }
    };
    let global = index(ir, &|ir, axis| given(ir, Expr::Thread(axis)))?;
    let Some(sides) = ir.module.tile else { return Ok(global) };
    let local = index(ir, &|ir, axis| given(ir, Expr::Local(axis)))?;
    let tile = index(ir, &|ir, axis| given(ir, Expr::Tile(axis)))?;
    let origin = index(ir, &|ir, axis| {
        let tile = given(ir, Expr::Tile(axis));
        ir.with_constant(BinaryOp::Mul, tile, sides[axis] as i128)
    })?;
    Ok(Place::Record(Form::named(vec!["global", "local", "tile", "origin"]), vec![global, local, tile, origin]))
}

/// What the kernel has done with its tile so far.
#[derive(Default)]
pub struct Tile {
    /// How many operations that need a tile have been compiled.
    operations: usize,
    /// How many of those are barriers or shuffles.
    waits: usize,
    loans: Loans,
}

impl Tile {
    pub fn finish(self, values: &mut Values) -> Loans {
        values.ir.module.has_barriers = self.waits > 0;
        Loans { slice_uses: values.slice_uses.drain(..).collect(), ..self.loans }
    }

    pub fn operations(&self) -> usize {
        self.operations
    }

    pub fn waits(&self) -> usize {
        self.waits
    }

    /// Notes that a call which has just returned had a barrier in it. It held its arguments across that.
    pub fn hold_across_barrier(&mut self, values: &mut Values, lent: Lent) {
        let location = values.ir.location;
        self.loans.across_barriers.extend(lent.hold_until_now(values).into_iter().map(|memory| (memory, location)));
    }

    /// Notes `&mut place`.
    pub fn lend_mutably(&mut self, values: &Values, place: &Place) {
        if values.refs.depth(place) == 0 {
            self.loans.mutable.extend(values.borrowed_memory([place]));
        }
    }

    /// Counts an operation that needs a tile, and returns the number of threads in one.
    fn require(&mut self, ir: &Builder) -> Flow<usize> {
        self.operations += 1;
        let message = "this needs a tile, but the kernel's domain has none; launch it over `extent.tile::<..>()`";
        ir.module.tile.map_or_else(|| ir.refuse(Code::MissedBarrier, message), |tile| Ok(tile.iter().product()))
    }

    pub fn flat_local(&mut self, ir: &mut Builder) -> Flow<Value> {
        self.require(ir)?;
        let module = &mut ir.module;
        let expr = if module.rank == 1 { Expr::Local(0) } else { Expr::FlatLocal };
        // One value for all mentions, so that a test of one tells the proofs about the rest.
        let known = module.values.iter().position(|value| value.expr == expr);
        Ok(known.map_or_else(|| module.add(expr, Scalar::Usize), Value))
    }

    pub fn collective(&mut self, ir: &mut Builder, what: Collective) -> Flow<()> {
        self.require(ir)?;
        self.waits += usize::from(!matches!(what, Collective::Declare { .. }));
        ir.push(Statement::Collective(ir.location, what));
        Ok(())
    }

    pub fn declare_memory(&mut self, ir: &mut Builder, element: TypeId, usage: TileUse, len: Value) -> Flow {
        if element.0.holds_buffer() || element.0.needs_drop() {
            let name = (element.0.name)();
            return ir.error(format!("tile memory can't hold `{name}`, which has an array or a `Drop` in it"));
        }
        let memory = ir.module.tile_memory.len();
        let zeroed = usage == TileUse::Any;
        let buffer = Buffer::new(if zeroed { "tile" } else { "scratch" }.into(), 0, 0, element.0);
        ir.module.tile_memory.push(TileMemory { buffer, zeroed, is_collective: usage == TileUse::Collective, len: 0 });
        self.collective(ir, Collective::Declare { memory, len })?;
        Ok(Place::Buffer(Home::Tile(memory), element).reference())
    }

    pub fn subgroup_width(&mut self, ir: &Builder, width: Value) -> Flow<usize> {
        let threads = self.require(ir)?;
        let Some(width) = ir.constant(width) else { return ir.unexpected("a constant") };
        if !width.is_power_of_two() || !threads.is_multiple_of(width as usize) {
            return ir.error(format!(
                "a subgroup of {width} lanes does not fit a tile of {threads} threads; use a power of 2 that divides it"
            ));
        }
        Ok(width as usize)
    }

    /// `value` as another lane has it. It travels a word at a time.
    pub fn shuffle(&mut self, ir: &mut Builder, value: Value, lane: Value, width: usize) -> Flow<Value> {
        let ty = ir.ty(value).clone();
        if let Some(&len) = ty.lengths.first() {
            let elements = (0..len).map(|k| {
                let element = ir.op(Op::Extract(k), &[value], ty.element(1));
                self.shuffle(ir, element, lane, width)
            });
            return elements.collect::<Flow<Vec<_>>>().map(|elements| ir.op(Op::Compose, &elements, ty));
        }
        if ty.scalar().device_size() == 8 {
            let [low, high] = ir.plain().split(value).map(|half| self.shuffle(ir, half, lane, width));
            return Ok(ir.plain().join([low?, high?], ty.scalar()));
        }
        let result = ir.module.add(Expr::Bound, ty);
        self.collective(ir, Collective::Shuffle { value, lane, width, result }).map(|()| result)
    }
}
