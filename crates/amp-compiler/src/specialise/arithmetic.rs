//! Operators, casts and intrinsics on scalars, with the checks that Rust makes.

use amp_syntax::tree::{BinaryOp, UnaryOp};
use amp_syntax::{Intrinsic, Scalar};

use super::place::Place;
use super::{Flow, Specialiser};
use crate::fold::width;
use crate::ir::{Expr, Op, Value};

pub(super) const DOES_NOT_FIT: &str = "a `usize` went below 0 or above 4294967295, which a wgpu device can't hold; \
                                       use `saturating_sub`, or compute in `u32` or `i32`";

impl Specialiser {
    pub(super) fn unary(&mut self, op: UnaryOp, a: Value) -> Value {
        let scalar = self.scalar_of(a);
        match (op, scalar) {
            (UnaryOp::Neg, Scalar::I32) if self.frame.checks_overflow => {
                let negatable = self.compare_with(BinaryOp::Ne, a, i32::MIN.into());
                self.require(negatable, "attempt to negate with overflow", &[]);
            }
            (UnaryOp::Not, Scalar::Usize) if usize::BITS > 32 => {
                let never = self.integer(0, Scalar::Bool);
                self.require(never, DOES_NOT_FIT, &[]);
            }
            _ => {}
        }
        self.op(if op == UnaryOp::Neg { Op::Neg } else { Op::Not }, &[a], scalar)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        match op {
            _ if self.scalar_of(a) == Scalar::F32 => self.raw(op, a, b),
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul => self.overflowing(op, a, b, self.frame.checks_overflow),
            BinaryOp::Div | BinaryOp::Rem => self.divide(op, a, b),
            BinaryOp::Shl | BinaryOp::Shr => self.shift(op, a, b),
            _ => self.raw(op, a, b),
        }
    }

    fn compare_with(&mut self, op: BinaryOp, a: Value, constant: i128) -> Value {
        let constant = self.integer(constant, self.scalar_of(a));
        self.raw(op, a, constant)
    }

    fn overflowing(&mut self, op: BinaryOp, a: Value, b: Value, checked: bool) -> Value {
        let is_usize = self.scalar_of(a) == Scalar::Usize;
        if checked || is_usize {
            let message = match op {
                BinaryOp::Sub if checked => "attempt to subtract with overflow",
                _ if is_usize => DOES_NOT_FIT,
                BinaryOp::Add => "attempt to add with overflow",
                _ => "attempt to multiply with overflow",
            };
            let fits = self.op(Op::Fits(op), &[a, b], Scalar::Bool);
            self.require(fits, message, &[]);
        }
        self.raw(op, a, b)
    }

    fn divide(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let [by_zero, overflow] = match op {
            BinaryOp::Div => ["attempt to divide by zero", "attempt to divide with overflow"],
            _ => [
                "attempt to calculate the remainder with a divisor of zero",
                "attempt to calculate the remainder with overflow",
            ],
        };
        let nonzero = self.compare_with(BinaryOp::Ne, b, 0);
        self.require(nonzero, by_zero, &[]);
        if self.scalar_of(a) == Scalar::I32 {
            let safe_divisor = self.compare_with(BinaryOp::Ne, b, -1);
            let safe_dividend = self.compare_with(BinaryOp::Ne, a, i32::MIN.into());
            let safe = self.raw(BinaryOp::BitOr, safe_divisor, safe_dividend);
            self.require(safe, overflow, &[]);
        }
        self.raw(op, a, b)
    }

    fn shift(&mut self, op: BinaryOp, a: Value, count: Value) -> Value {
        let width = i128::from(width(self.scalar_of(a)));
        // A negative count becomes a large one, and fails the same test.
        let count = self.op(Op::Cast, &[count], Scalar::U32);
        if self.frame.checks_overflow {
            let within = self.compare_with(BinaryOp::Lt, count, width);
            let side = if op == BinaryOp::Shl { "left" } else { "right" };
            self.require(within, &format!("attempt to shift {side} with overflow"), &[]);
        }
        let mask = self.integer(width - 1, Scalar::U32);
        let count = self.raw(BinaryOp::BitAnd, count, mask);
        if op == BinaryOp::Shl { self.overflowing(op, a, count, false) } else { self.raw(op, a, count) }
    }

    pub(super) fn cast(&mut self, value: Value, to: Scalar) -> Value {
        let fits = match (self.scalar_of(value), to) {
            (Scalar::I32, Scalar::Usize) => self.compare_with(BinaryOp::Ge, value, 0),
            (Scalar::F32, Scalar::Usize) => {
                let limit = self.program.module.add(Expr::Constant(4_294_967_296f32.to_bits().into()), Scalar::F32);
                let too_large = self.raw(BinaryOp::Ge, value, limit);
                self.not(too_large)
            }
            _ => self.integer(1, Scalar::Bool),
        };
        self.require(fits, DOES_NOT_FIT, &[]);
        self.op(Op::Cast, &[value], to)
    }

    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, mut arguments: Vec<Place>) -> Flow {
        match intrinsic {
            Intrinsic::Len => return self.len(arguments.remove(0)).map(Place::Value),
            Intrinsic::Part(k) => return self.field(arguments.remove(0), &k.to_string()).map(Place::reference),
            Intrinsic::CloneClosure => return self.clone_place(arguments.remove(0), true),
            Intrinsic::CloneElements => return self.clone_elements(arguments.remove(0), &arguments[0]),
            Intrinsic::CloneReference => return self.load(&arguments[0]),
            _ => {}
        }
        let operands = arguments.into_iter().map(|argument| self.scalar(argument)).collect::<Flow<Vec<_>>>()?;
        let mut wrapping = |op| Ok(Place::Value(self.overflowing(op, operands[0], operands[1], false)));
        let result = match intrinsic {
            Intrinsic::WrappingAdd => return wrapping(BinaryOp::Add),
            Intrinsic::WrappingSub => return wrapping(BinaryOp::Sub),
            Intrinsic::WrappingMul => return wrapping(BinaryOp::Mul),
            Intrinsic::CountOnes | Intrinsic::LeadingZeros | Intrinsic::TrailingZeros | Intrinsic::ToBits => {
                Scalar::U32
            }
            Intrinsic::FromBits => Scalar::F32,
            _ => self.scalar_of(operands[0]),
        };
        Ok(Place::Value(self.op(Op::Intrinsic(intrinsic), &operands, result)))
    }
}
