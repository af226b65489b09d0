//! Bounds each integer from above, so that a `usize` can take a lane of 32 bits, and a sum is known not to wrap.

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use crate::ir::{Expr, Module, Op, Pointer, Root, Statement, Value, Variable};

/// The longest side of a domain that a variant takes, unless it [is wide](super::CodeVariant::is_wide).
pub const MAX_NARROW_SIDE: usize = 1 << 30;

/// The greatest bits of each value and variable. So one that may be negative has all its bits set.
pub(super) struct Ceilings {
    values: Vec<u64>,
    variables: Vec<u64>,
}

impl Ceilings {
    pub fn find(module: &Module, is_wide: bool) -> Self {
        let side = if is_wide { u64::MAX } else { MAX_NARROW_SIDE as u64 };
        let of_global = |at: usize| match (&module.values[at].expr, module.tile) {
            (Expr::Constant(bits), _) => *bits,
            (Expr::Undefined, _) => 0,
            (Expr::Tile(axis), Some(tile)) => side / tile[*axis] as u64,
            (Expr::Thread(_), _) => side,
            (Expr::Local(axis), Some(tile)) => tile[*axis] as u64 - 1,
            (Expr::FlatLocal, Some(tile)) => tile.iter().product::<usize>() as u64 - 1,
            _ => all_bits(module.scalar(Value(at))),
        };
        let mut found = Self {
            values: (0..module.values.len()).map(of_global).collect(),
            variables: vec![0; module.variables.len()],
        };
        for round in 0.. {
            let mut has_risen = false;
            module.statements().for_each(|statement| has_risen |= found.update(module, statement, round));
            if !has_risen {
                break;
            }
        }
        found
    }

    pub fn of(&self, value: Value) -> u64 {
        self.values[value.0]
    }

    pub fn of_variable(&self, variable: Variable) -> u64 {
        self.variables[variable.0]
    }

    /// The greatest number that a value may be, unless it may be negative.
    pub fn natural(&self, module: &Module, value: Value) -> Option<u64> {
        let scalar = module.scalar(value);
        Some(self.of(value)).filter(|ceiling| !scalar.is_float() && i128::from(*ceiling) <= scalar.range().1)
    }

    /// The ceiling of `a op b`, if that is known to fit their type.
    pub fn exact(&self, module: &Module, op: BinaryOp, a: Value, b: Value) -> Option<u64> {
        let [left, right] = [a, b].map(|operand| self.natural(module, operand));
        let ceiling = match op {
            BinaryOp::Add => left?.checked_add(right?),
            BinaryOp::Mul => left?.checked_mul(right?),
            BinaryOp::Shl => left?.checked_mul(1u64.checked_shl(right?.try_into().ok()?)?),
            _ => None,
        };
        ceiling.filter(|ceiling| i128::from(*ceiling) <= module.scalar(a).range().1)
    }

    /// Returns whether a variable's ceiling has risen.
    fn update(&mut self, module: &Module, statement: &Statement, round: usize) -> bool {
        match *statement {
            Statement::Let(value) => {
                self.values[value.0] = self.computed(module, value).unwrap_or(all_bits(module.scalar(value)));
            }
            Statement::Loop(_, Some(range), _) => {
                let [start, end] = [range.start, range.end].map(|bound| self.natural(module, bound));
                self.values[range.counter.0] = start.and(end).unwrap_or(all_bits(module.scalar(range.counter)));
            }
            Statement::Store(Pointer { root: Root::Variable(variable), .. }, value)
                if self.of(value) > self.of_variable(variable) =>
            {
                // What still rises after two rounds is a sum in a loop.
                let limit = if self.of(value) <= u32::MAX.into() { u32::MAX.into() } else { u64::MAX };
                let widened = all_bits(module.scalar(value)).min(limit);
                self.variables[variable.0] = if round < 2 { self.of(value) } else { widened };
                return true;
            }
            _ => {}
        }
        false
    }

    fn computed(&self, module: &Module, value: Value) -> Option<u64> {
        let (op, operands) = match &module[value].expr {
            Expr::Load(Pointer { root: Root::Variable(variable), .. }) => return Some(self.of_variable(*variable)),
            Expr::Op(op, operands) if !module.scalar(value).is_float() => (*op, operands),
            _ => return None,
        };
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let natural = |operand| self.natural(module, operand);
        match op {
            Op::Binary(BinaryOp::BitAnd) => Some(self.of(a).min(self.of(b))),
            Op::Binary(BinaryOp::BitOr | BinaryOp::BitXor) => {
                Some(u64::MAX.unbounded_shr((self.of(a) | self.of(b)).leading_zeros()))
            }
            Op::Binary(BinaryOp::Shr) => Some(natural(a)? >> module.constant(b).unwrap_or(0).min(63)),
            Op::Binary(BinaryOp::Div) => natural(b).and(Some(natural(a)? / module.constant(b).unwrap_or(1).max(1))),
            Op::Binary(BinaryOp::Rem) => Some(natural(a)?.min(natural(b).map_or(u64::MAX, |it| it.saturating_sub(1)))),
            // This is the length of a range.
            Op::Binary(BinaryOp::Sub) if matches!(&module[a].expr, Expr::Op(Op::Max, ends) if ends.contains(&b)) => {
                natural(a)
            }
            Op::Binary(op) => self.exact(module, op, a, b),
            Op::Min => Some(natural(a)?.min(natural(b)?)),
            Op::Max => Some(natural(a)?.max(natural(b)?)),
            Op::SaturatingSub => natural(a),
            Op::Cast => natural(a).filter(|ceiling| *ceiling <= all_bits(module.scalar(value))),
            _ => None,
        }
    }
}

fn all_bits(scalar: Scalar) -> u64 {
    scalar.wrap(-1)
}
