//! The tiled index, tile memory, and what the threads of a tile do together.

use amp_syntax::tree::BinaryOp;
use amp_syntax::{Scalar, TypeId};

use super::place::{Form, Home, Origin, Place};
use super::{Flow, Specialiser};
use crate::ir::{Buffer, Expr, Memory, Op, Statement, TileMemory, Together, Value};

impl Specialiser {
    pub(super) fn tiled_index(&mut self, tile: [usize; 3]) -> Flow {
        let given = |this: &mut Self, expr| this.module.add(expr, Scalar::Usize);
        let fields = vec![
            self.index_from(|this, axis| given(this, Expr::Thread(axis)))?,
            self.index_from(|this, axis| given(this, Expr::Local(axis)))?,
            self.index_from(|this, axis| given(this, Expr::Tile(axis)))?,
            self.index_from(|this, axis| {
                let index = given(this, Expr::Tile(axis));
                this.with_constant(BinaryOp::Mul, index, tile[axis] as i128)
            })?,
        ];
        Ok(Place::Record(Form::named(vec!["global", "local", "tile", "origin"]), fields))
    }

    /// Counts an operation that needs a tile, and returns the number of threads in that.
    fn in_tile(&mut self) -> Flow<usize> {
        self.tile_operations += 1;
        match self.module.tile {
            Some(tile) => Ok(tile.iter().product()),
            None => self.error(
                "AMP0017: this needs a tile, but the kernel's domain has none; launch it over `extent.tile::<..>()`",
            ),
        }
    }

    pub(super) fn flat_local(&mut self) -> Flow {
        self.in_tile()?;
        let module = &mut self.module;
        let expr = if module.rank == 1 { Expr::Local(0) } else { Expr::FlatLocal };
        // One value for all mentions, so that a test of one tells the proofs about the rest.
        let known = module.values.iter().position(|value| value.expr == expr);
        Ok(Place::Value(known.map_or_else(|| module.add(expr, Scalar::Usize), Value)))
    }

    pub(super) fn together(&mut self, what: Together) -> Flow<()> {
        self.in_tile()?;
        self.tiles.waits += usize::from(!matches!(what, Together::Declare { .. }));
        self.block.push(Statement::Together(self.location, what));
        Ok(())
    }

    pub(super) fn tile_memory(&mut self, element: TypeId, zeroed: bool, len: Place) -> Flow {
        if element.0.holds_buffer() || element.0.needs_drop() {
            let name = (element.0.name)();
            return self.error(format!("tile memory can't hold `{name}`, which has an array or a `Drop` in it"));
        }
        let (memory, len) = (self.module.tile_memory.len(), self.scalar(len)?);
        let buffer = Buffer::new(if zeroed { "tile" } else { "scratch" }.into(), 0, 0, element.0);
        self.module.tile_memory.push(TileMemory { buffer, zeroed, len: 0 });
        self.together(Together::Declare { memory, len })?;
        Ok(Place::Buffer(Home::Tile(memory), element).reference())
    }

    fn subgroup_width(&mut self, width: Place) -> Flow<usize> {
        let (threads, width) = (self.in_tile()?, self.scalar(width)?);
        let Some(width) = self.module.constant(width) else { return self.unexpected("a constant") };
        if !width.is_power_of_two() || !threads.is_multiple_of(width as usize) {
            return self.error(format!(
                "a subgroup of {width} lanes does not fit a tile of {threads} threads; use a power of 2 that divides it"
            ));
        }
        Ok(width as usize)
    }

    pub(super) fn has_subgroups(&mut self, width: Place) -> Flow {
        let width = self.subgroup_width(width)?;
        Ok(Place::Value(self.module.add(Expr::HasSubgroups(width), Scalar::Bool)))
    }

    pub(super) fn shuffle(&mut self, value: &Place, lane: Place, width: Place) -> Flow {
        let (lane, width) = (self.scalar(lane)?, self.subgroup_width(width)?);
        self.load(value)?.map_leaves(&mut |leaf| match leaf {
            Place::Value(value) => self.shuffle_words(*value, lane, width).map(Place::Value),
            // No lane has this part.
            _ => Ok(leaf.clone()),
        })
    }

    fn shuffle_words(&mut self, value: Value, lane: Value, width: usize) -> Flow<Value> {
        let ty = self.module[value].ty.clone();
        if let Some(&len) = ty.lengths.first() {
            let elements = (0..len).map(|k| {
                let element = self.op(Op::Extract(k), &[value], ty.element(1));
                self.shuffle_words(element, lane, width)
            });
            let elements = elements.collect::<Flow<Vec<_>>>()?;
            return Ok(self.op(Op::Compose, &elements, ty));
        }
        if ty.scalar().device_size() == 8 {
            let [low, high] = self.split(value).map(|half| self.shuffle_words(half, lane, width));
            return Ok(self.join([low?, high?], ty.scalar()));
        }
        let result = self.module.add(Expr::Bound, ty);
        self.together(Together::Shuffle { value, lane, width, result }).map(|()| result)
    }

    /// The shared memory that a call's arguments hold references into.
    pub(super) fn borrowed_memory<'a>(&'a self, arguments: impl Iterator<Item = &'a Place>) -> Vec<Memory> {
        let memory = |place: &Place| match place {
            Place::Stored(Origin::Element { buffer, .. }, _) => Some(*buffer),
            _ => None,
        };
        self.reachable(arguments).into_iter().filter_map(memory).collect()
    }

    /// In a tiled kernel, these places and all that they hold or lead to.
    pub(super) fn reachable<'a>(&'a self, places: impl Iterator<Item = &'a Place>) -> Vec<&'a Place> {
        let (mut found, mut pending) = (Vec::new(), Vec::from_iter(places.filter(|_| self.module.tile.is_some())));
        while let Some(place) = pending.pop() {
            found.push(place);
            match place {
                Place::Reference(inner) | Place::Slice(inner, ..) => pending.push(inner),
                Place::Slot(slot, _) => pending.extend(self.targets(*slot)),
                Place::Late(late, _) => pending.extend(&self.lates[*late].place),
                Place::Choice(_, alternatives) => pending.extend(alternatives),
                _ => pending.extend(place.parts()),
            }
        }
        found
    }
}
