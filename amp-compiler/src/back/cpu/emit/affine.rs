//! The steps of affine values, and the guards under which other values are affine or uniform.
//!
//! An affine value that does not wrap lies between its first lane and its last. So two scalars answer for all lanes.

use amp_syntax::tree::BinaryOp::{
    self, Add, BitAnd, BitOr, BitXor, Div, Eq, Ge, Gt, Le, Lt, Mul, Ne, Rem, Shl, Shr, Sub,
};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder};

use super::instructions::condition;
use super::lanes::{Lanes, scalar_type};
use super::{Emitter, Register};
use crate::back::cpu::shapes::Shape;
use crate::ir::{Address, Expr, Op, Value};

impl Emitter<'_> {
    /// The step of a value that is uniform or affine.
    pub(super) fn step_of(&mut self, value: Value) -> Register {
        match self.get(value) {
            Lanes::Affine { step, .. } => step,
            _ => self.int(scalar_type(self.module.scalar(value)), 0),
        }
    }

    /// The step of the result of a linear operation.
    pub(super) fn step(&mut self, value: Value, op: Op, operands: &[Value]) -> Register {
        let scalar = self.module.scalar(value);
        if let Some(step) = self.shapes.of(value).step() {
            return self.int(scalar_type(scalar), step);
        }
        // It is the same operation on the steps, but for its factors.
        let is_factor = |at: usize| match op {
            Op::Binary(Mul | Shl) => self.shapes.of(operands[at]) == Shape::Uniform,
            Op::Element(_) => at > Address::of(operands).indices.len(),
            _ => false,
        };
        let factors = Vec::from_iter((0..operands.len()).map(is_factor));
        let part = |(&operand, is_factor)| if is_factor { self.lane(operand, 0) } else { self.step_of(operand) };
        let parts = Vec::from_iter(operands.iter().zip(factors).map(part));
        self.on_scalars(value, op, operands, &parts)
    }

    /// The least and the greatest lane of an affine value. If it may wrap between them, this goes to `otherwise`.
    fn ends(&mut self, value: Value, otherwise: Block) -> [Register; 2] {
        let scalar = self.module.scalar(value);
        let [first, last] = [0, self.shapes.lanes - 1].map(|lane| self.lane(value, lane));
        let known = self.shapes.of(value).step();
        if known.is_none() {
            // A long step could wrap all the way round.
            let step = self.step_of(value);
            let is_short = self.compare_with(IntCC::UnsignedLessThan, step, 1 << (scalar.width() - 5));
            self.require(is_short, otherwise);
        }
        let [low, high] = if known.is_some_and(|step| step < 0) { [last, first] } else { [first, last] };
        if !self.shapes.is_monotonic(self.module, value) {
            self.require_that(low, Le, high, value, otherwise);
        }
        [low, high]
    }

    /// Compares two scalars as the type of `like` does.
    fn require_that(&mut self, a: Register, op: BinaryOp, b: Register, like: Value, otherwise: Block) {
        let holds = self.out.ins().icmp(condition(op, self.module.scalar(like)), a, b);
        self.require(holds, otherwise);
    }

    /// The result that [`Shapes`](crate::back::cpu::Shapes) has guessed, after a guard that bails out if it is wrong.
    pub(super) fn guess(&mut self, value: Value, op: Op, operands: &[Value]) -> Lanes {
        let at = usize::from(self.shapes.of(operands[0]) == Shape::Uniform);
        let (affine, bail) = (operands[at], self.bail);
        let [low, high] = self.ends(affine, bail);
        let [own, other] = [affine, operands[(at + 1) % operands.len()]].map(|operand| self.lane(operand, 0));
        let with = |this: &mut Self, lane: Register| {
            let registers = if at == 0 { [lane, other] } else { [other, lane] };
            this.on_scalars(value, op, operands, &registers[..operands.len()])
        };
        let span = self.out.ins().isub(high, low);
        let first = match (op, at) {
            (Op::Cast, _) => with(self, own),
            (Op::Min, _) | (Op::SaturatingSub, 1) => {
                self.require_that(high, Le, other, affine, bail);
                if op == Op::Min { own } else { self.out.ins().isub(other, own) }
            }
            (Op::Max | Op::SaturatingSub, _) => {
                self.require_that(low, Ge, other, affine, bail);
                if op == Op::Max { own } else { self.out.ins().isub(own, other) }
            }
            (Op::Binary(op @ (Eq | Ne)), _) => {
                let distance = self.out.ins().isub(other, low);
                let is_outside = self.out.ins().icmp(IntCC::UnsignedGreaterThan, distance, span);
                self.require(is_outside, bail);
                self.constant((op == Ne).into(), self.module.scalar(value))
            }
            (Op::Binary(op @ (Div | Rem)), _) => {
                let zero = self.int(self.ty(low), 0);
                self.require_that(low, Ge, zero, affine, bail);
                self.require_that(other, Gt, zero, affine, bail);
                let is_constant = self.module.constant(operands[1]).is_some();
                let result = if is_constant { with(self, low) } else { self.divide_by_length(op, low, other) };
                let whole = self.out.ins().imul(result, other);
                let remainder = if op == Div { self.out.ins().isub(low, whole) } else { result };
                let last = self.out.ins().iadd(remainder, span);
                self.require_that(last, Lt, other, affine, bail);
                result
            }
            // It must keep some low bits, and the lanes must agree in all the others.
            (Op::Binary(BitAnd), _) => {
                let (above, changed) = (self.plus(other, 1), self.out.ins().bxor(low, high));
                let (gaps, dropped) = (
                    self.out.ins().band(above, other),
                    self.instruction(Op::AndNot, &[changed, other], self.module.scalar(affine)),
                );
                let wrong = self.out.ins().bor(gaps, dropped);
                let is_right = self.compare_with(IntCC::Equal, wrong, 0);
                self.require(is_right, bail);
                with(self, own)
            }
            // The lanes must differ only below the least bit that it sets.
            (Op::Binary(BitOr | BitXor), _) => {
                let (below, changed) = (self.plus(other, -1), self.out.ins().bxor(low, high));
                let untouched = self.instruction(Op::AndNot, &[below, other], self.module.scalar(affine));
                let is_right = self.out.ins().icmp(IntCC::UnsignedLessThanOrEqual, changed, untouched);
                self.require(is_right, bail);
                with(self, own)
            }
            // They are monotonic, so ends that agree speak for the rest.
            (Op::Binary(Lt | Le | Gt | Ge | Shr), _) => {
                let [low, high] = [low, high].map(|end| with(self, end));
                self.require_that(low, Eq, high, affine, bail);
                low
            }
            _ => unreachable!("nothing is guessed of {op:?}"),
        };
        match self.shapes.of(value) {
            Shape::Affine { step: known, .. } => Lanes::Affine { first, step: self.step(value, op, operands), known },
            _ => Lanes::Uniform(first),
        }
    }

    /// If the condition holds over an interval of one affine value, the index of that among its operands.
    pub(super) fn affine_operand(&self, condition: Value) -> Option<usize> {
        let Expr::Op(Op::Binary(Lt | Le | Gt | Ge) | Op::Fits(Add | Sub | Mul), operands) =
            &self.module[condition].expr
        else {
            return None;
        };
        match [operands[0], operands[1]].map(|operand| self.shapes.of(operand)) {
            [Shape::Affine { .. }, Shape::Uniform] => Some(0),
            [Shape::Uniform, Shape::Affine { .. }] => Some(1),
            _ => None,
        }
    }

    /// Goes on if such a condition holds in every lane, on or off. It may go to `otherwise` even then.
    pub(super) fn require_at_ends(&mut self, condition: Value, affine: usize, otherwise: Block) {
        let Expr::Op(op, ref operands) = self.module[condition].expr else { unreachable!("it has an affine operand") };
        let ends = self.ends(operands[affine], otherwise);
        let needed = match (op, affine) {
            (Op::Binary(Lt | Le), 0) | (Op::Binary(Gt | Ge), 1) => &ends[1..],
            (Op::Binary(_), _) => &ends[..1],
            _ => &ends[..],
        };
        for end in needed {
            let mut registers = [self.lane(operands[1 - affine], 0); 2];
            registers[affine] = *end;
            let holds = self.on_scalars(condition, op, operands, &registers);
            self.require(holds, otherwise);
        }
    }
}
