//! Variables, which are in registers unless they are arrays or are shared.
//!
//! In memory, a varying array has all the lanes of one element and then those of the next. So an index that is
//! uniform loads whole vectors.

use amp_syntax::Scalar;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Type};
use cranelift_frontend as frontend;

use super::lanes::{Lanes, held_as, scalar_type, vector_type};
use super::{Emitter, PLAIN, Register, Tenant};
use crate::back::cpu::Sharing;
use crate::back::cpu::shapes::Shape;
use crate::ir::{Value, Variable};

impl Emitter<'_> {
    fn is_in_memory(&self, variable: Variable) -> bool {
        let is_shared = self.sharings.get(&variable).is_some_and(|sharing| *sharing != Sharing::Tile);
        is_shared || !self.module.variables[variable.0].ty.lengths.is_empty()
    }

    /// The type whose lanes hold the variable if it is varying, and the types of the registers that it takes.
    fn parts(&self, variable: Variable) -> (Scalar, Vec<Type>) {
        let own = self.module.variables[variable.0].ty.scalar();
        let scalar = held_as(own, self.shapes.ceilings.of_variable(variable));
        let types = match self.shapes.of_variable(variable) {
            Shape::Uniform | Shape::Affine { step: Some(_), .. } => vec![scalar_type(own)],
            Shape::Affine { step: None, .. } => vec![scalar_type(own); 2],
            Shape::Varying => vec![vector_type(scalar); self.vector_count(vector_type(scalar))],
        };
        (scalar, types)
    }

    fn registers(&mut self, variable: Variable) -> Vec<frontend::Variable> {
        let (_, types) = self.parts(variable);
        let declare = || types.into_iter().map(|ty| self.out.declare_var(ty)).collect();
        self.registers.entry(variable).or_insert_with(declare).clone()
    }

    /// Ends the life of the old contents, which a blend would otherwise keep in registers.
    pub(super) fn declare(&mut self, variable: Variable) {
        if !self.is_in_memory(variable) {
            for (register, ty) in self.registers(variable).into_iter().zip(self.parts(variable).1) {
                let zero = self.zero(ty);
                self.out.def_var(register, zero);
            }
        }
    }

    pub(super) fn load_variable(&mut self, variable: Variable, indices: &[Value]) -> Lanes {
        let (_, types) = self.parts(variable);
        if self.is_scattered(indices) {
            let scalar = self.module.variables[variable.0].ty.scalar();
            return Lanes::Scalars(Vec::from_iter((0..self.shapes.lanes).map(|lane| {
                let address = self.lane_address(variable, indices, lane);
                let held = self.out.ins().load(types[0].lane_type(), PLAIN, address, 0);
                self.of_lane(held, scalar)
            })));
        }
        let parts = self.load_parts(variable, indices);
        match self.shapes.of_variable(variable) {
            Shape::Uniform => Lanes::Uniform(parts[0]),
            Shape::Affine { step: known, .. } => {
                let step = known.map_or_else(|| parts[1], |step| self.int(types[0], step));
                Lanes::Affine { first: parts[0], step, known }
            }
            Shape::Varying => Lanes::Vectors(parts),
        }
    }

    fn load_parts(&mut self, variable: Variable, indices: &[Value]) -> Vec<Register> {
        if !self.is_in_memory(variable) {
            return self.registers(variable).into_iter().map(|register| self.out.use_var(register)).collect();
        }
        let (address, (_, types)) = (self.element_address(variable, indices, 0), self.parts(variable));
        self.load_vectors(types[0], types.len(), address, 0)
    }

    pub(super) fn store_variable(&mut self, variable: Variable, indices: &[Value], value: Value) {
        let (scalar, types) = self.parts(variable);
        if self.is_scattered(indices) {
            for lane in 0..self.shapes.lanes {
                let (address, own) = (self.lane_address(variable, indices, lane), self.lane(value, lane));
                let held = self.as_lane(own, types[0]);
                self.out.ins().store(PLAIN, held, address, 0);
            }
            return;
        }
        let parts = match self.shapes.of_variable(variable) {
            // This is a stencil's edge.
            Shape::Affine { step: Some(_), .. } if self.shapes.of(value) == Shape::Uniform => {
                return self.leave(self.bail);
            }
            Shape::Uniform | Shape::Affine { step: Some(_), .. } => vec![self.lane(value, 0)],
            Shape::Affine { step: None, .. } => vec![self.lane(value, 0), self.step_of(value)],
            Shape::Varying if self.is_masked && self.shapes.blended.contains(&variable) => {
                let (new, old) = (self.vectors(value, scalar), self.load_parts(variable, indices));
                self.blend(&new, &old)
            }
            Shape::Varying => self.vectors(value, scalar),
        };
        if self.is_in_memory(variable) {
            let address = self.element_address(variable, indices, 0);
            return self.store_vectors(&parts, address, 0);
        }
        self.registers(variable).into_iter().zip(parts).for_each(|(register, part)| self.out.def_var(register, part));
    }

    fn is_scattered(&self, indices: &[Value]) -> bool {
        indices.iter().any(|index| self.shapes.of(*index) != Shape::Uniform)
    }

    /// Where one lane has the element that it indexes. A lane that is off gets a harmless address.
    fn lane_address(&mut self, variable: Variable, indices: &[Value], lane: usize) -> Register {
        let element = self.element_address(variable, indices, lane);
        let ty = self.parts(variable).1[0];
        let address = self.plus(element, if ty.is_vector() { (lane * ty.lane_bits() as usize / 8) as i64 } else { 0 });
        self.unless_off(address, lane)
    }

    /// Where the gang has the element that one lane indexes.
    fn element_address(&mut self, variable: Variable, indices: &[Value], lane: usize) -> Register {
        let (ty, lanes) = (&self.module.variables[variable.0].ty, self.shapes.lanes);
        let element_bytes = self.parts(variable).1.iter().map(|part| part.bytes() as usize).sum::<usize>();
        let thread_bytes = (ty.count() * element_bytes).div_ceil(lanes);
        let is_kept = self.sharings.get(&variable) == Some(&Sharing::Regions);
        let threads = self.module.tile.filter(|_| is_kept).map_or(lanes, |tile| tile.iter().product());
        let start = self.layout.offset(Tenant::Variable(variable), threads * thread_bytes);

        let mut position = self.int(I64, 0);
        for (index, len) in indices.iter().zip(&ty.lengths) {
            let (outer, own) = (self.times(position, *len as i64), self.lane(*index, lane));
            position = self.out.ins().iadd(outer, own);
        }
        let mut distance = self.times(position, element_bytes as i64);
        if is_kept {
            let first = self.out.use_var(self.flat_local);
            let earlier = self.times(first, thread_bytes as i64);
            distance = self.out.ins().iadd(earlier, distance);
        }
        let address = self.out.ins().iadd(self.scratch, distance);
        self.plus(address, start as i64)
    }
}
