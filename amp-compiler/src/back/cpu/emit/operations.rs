//! An operation on a gang's values, in the cheapest form that their shapes allow.

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp::{BitAnd, Div, Lt, Rem, Shl, Shr};
use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64, I64X2};

use super::lanes::{Lanes, held_as, scalar_type};
use super::{Emitter, Register};
use crate::back::cpu::shapes::Shape;
use crate::ir::{Address, Op, Value};

impl Emitter<'_> {
    pub(super) fn operation(&mut self, value: Value, op: Op, operands: &[Value]) -> Lanes {
        let in_lane = |this: &mut Self, lane| {
            let registers = Vec::from_iter(operands.iter().map(|operand| this.lane(*operand, lane)));
            this.on_scalars(value, op, operands, &registers)
        };
        match (self.shapes.of(value), op) {
            (_, Op::Fits(op)) if self.shapes.ceilings.exact(self.module, op, operands[0], operands[1]).is_some() => {
                Lanes::Uniform(self.int(I8, 1))
            }
            _ if self.shapes.guarded.contains(&value) => self.guess(value, op, operands),
            (Shape::Uniform, Op::Binary(op @ (Div | Rem))) if self.may_be_length(operands[1]) => {
                let [a, b] = [operands[0], operands[1]].map(|operand| self.lane(operand, 0));
                Lanes::Uniform(self.divide_by_length(op, a, b))
            }
            (Shape::Uniform, _) => Lanes::Uniform(in_lane(self, 0)),
            (Shape::Affine { step: known, .. }, _) => {
                Lanes::Affine { first: in_lane(self, 0), step: self.step(value, op, operands), known }
            }
            // They take long enough to be worth a branch.
            (Shape::Varying, Op::Approximate(_)) => self.each_lane_on(scalar_type(self.module.scalar(value)), in_lane),
            (Shape::Varying, _) => self
                .on_shorts(value, op, operands)
                .or_else(|| self.on_vectors(value, op, operands))
                .unwrap_or_else(|| Lanes::Scalars((0..self.shapes.lanes).map(|lane| in_lane(self, lane)).collect())),
        }
    }

    /// The operation that defines `value`, on these scalars in place of its operands.
    pub(super) fn on_scalars(&mut self, value: Value, op: Op, operands: &[Value], registers: &[Register]) -> Register {
        let scalar = self.module.scalar(operands[0]);
        match op {
            Op::Cast if scalar == Scalar::Usize && self.shapes.ceilings.of(operands[0]) <= i64::MAX as u64 => {
                self.cast(registers[0], Scalar::I64, self.module.scalar(value))
            }
            Op::Cast => self.cast(registers[0], scalar, self.module.scalar(value)),
            Op::Element(_) => {
                let (indices, layout) = registers.split_at(Address::of(operands).indices.len());
                let within = indices[1..].iter().zip(&layout[1..]).fold(indices[0], |position, (index, side)| {
                    let row = self.out.ins().imul(position, *side);
                    self.out.ins().iadd(row, *index)
                });
                self.out.ins().iadd(layout[0], within)
            }
            _ => self.instruction(op, registers, scalar),
        }
    }

    fn on_vectors(&mut self, value: Value, op: Op, operands: &[Value]) -> Option<Lanes> {
        let (module, ceilings) = (self.module, &self.shapes.ceilings);
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let own = module.scalar(a);
        let is_power_of_two =
            !own.is_signed() && !own.is_float() && module.constant(b).is_some_and(u64::is_power_of_two);
        let is_division = op == Op::Binary(Div) && is_power_of_two;
        let (op, second) = match op {
            Op::Cast => return self.cast_vectors(a, module.scalar(value)),
            Op::Element(_) => return None,
            _ if is_division => {
                let count = module.constant(b)?.trailing_zeros();
                (Op::Binary(Shr), Some(self.int(I32, count.into())))
            }
            Op::Binary(Rem) if is_power_of_two => {
                (Op::Binary(BitAnd), Some(self.constant(module.constant(b)? - 1, own)))
            }
            Op::Binary(op @ (Div | Rem)) if !own.is_float() => return self.divide_by_constant(op, a, b),
            Op::Binary(Shl | Shr) if self.shapes.of(b) != Shape::Uniform => return None,
            Op::Binary(Shl | Shr) => (op, Some(self.lane(b, 0))),
            _ if let Some(lanes) = self.against_wide_bound(op, a, b) => return Some(lanes),
            _ => (op, None),
        };
        let shifts = matches!(op, Op::Binary(Shl | Shr));
        let count = if is_division { ceilings.of(b).ilog2().into() } else { ceilings.of(b) };
        let highest = operands.iter().chain([&value]).map(|it| ceilings.of(*it)).max()?;
        let scalar = match op {
            // Their results depend on the width.
            Op::Fits(_) | Op::FromBits | Op::ToBits => own,
            Op::Binary(Shl | Shr) if count >= 32 => own,
            // A signed comparison is one instruction.
            Op::Binary(op) if op.compares() && own != Scalar::Bool && !own.is_float() && highest <= i32::MAX as u64 => {
                Scalar::I32
            }
            Op::Binary(BitAnd) => held_as(own, ceilings.of(value)),
            _ => held_as(own, highest),
        };
        self.has_vector_form(op, scalar).then_some(())?;
        let mut columns = Vec::from_iter(
            operands.iter().take(if second.is_some() { 1 } else { 3 }).map(|it| self.vectors(*it, scalar)),
        );
        columns.extend(
            second.map(|it| if shifts { vec![it; columns[0].len()] } else { self.pack(Lanes::Uniform(it), scalar) }),
        );
        let results = Vec::from_iter((0..columns[0].len()).map(|at| {
            let registers = Vec::from_iter(columns.iter().map(|column| column[at]));
            self.instruction(op, &registers, scalar)
        }));
        let is_wide_mask = module.scalar(value) == Scalar::Bool && self.ty(results[0]) == I64X2;
        Some(Lanes::Vectors(if is_wide_mask { self.low_halves(&results) } else { results }))
    }

    /// Keeps to lanes of 32 bits for `index < len` and its like, where only the uniform operand may need more.
    fn against_wide_bound(&mut self, op: Op, index: Value, bound: Value) -> Option<Lanes> {
        let (own, ceiling) = (self.module.scalar(index), self.shapes.ceilings.of(index));
        let applies = scalar_type(own) == I64 && !own.is_signed() && self.shapes.of(bound) == Shape::Uniform;
        let scalar = match op {
            _ if !applies || ceiling > u32::MAX.into() => return None,
            Op::Binary(op) if op.compares() && ceiling < i32::MAX as u64 => Scalar::I32,
            Op::Binary(Lt) | Op::Min => Scalar::U32,
            _ => return None,
        };
        let (bound, greatest) = (self.lane(bound, 0), self.int(I64, scalar.range().1 as i64));
        let clamped = self.out.ins().umin(bound, greatest);
        let is_beyond = self.out.ins().icmp(IntCC::UnsignedGreaterThan, bound, greatest);
        let [bound, is_beyond] = [clamped, is_beyond].map(|it| self.pack(Lanes::Uniform(it), scalar)[0]);
        let each = self.vectors(index, scalar).into_iter().map(|index| {
            let result = self.instruction(op, &[index, bound], scalar);
            if (op, scalar) == (Op::Binary(Lt), Scalar::U32) { self.out.ins().bor(result, is_beyond) } else { result }
        });
        Some(Lanes::Vectors(each.collect()))
    }
}
