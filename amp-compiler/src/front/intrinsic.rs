//! The operations that amp Rust can't express.

use amp_syntax::tree::BinaryOp;
use amp_syntax::{Intrinsic, Scalar};

use super::place::Place;
use super::{Flow, Specialiser};
use crate::ir::{Op, Together, Value};

impl Specialiser {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: Vec<Place>) -> Flow {
        let first = arguments.first().cloned().unwrap_or(Place::UNIT);
        match intrinsic {
            Intrinsic::Same => Ok(first),
            Intrinsic::Unreachable => self.unreachable(),
            Intrinsic::Len => self.len(first).map(Place::Value),
            Intrinsic::Rank => self.rank(first).map(Place::Value),
            Intrinsic::Element => {
                let index = self.scalar(arguments[1].clone())?;
                self.element_behind(first, index).and_then(|element| self.present(element)).map(Place::reference)
            }
            Intrinsic::Subslice => {
                let (start, len) = (self.scalar(arguments[1].clone())?, self.scalar(arguments[2].clone())?);
                self.subslice(first, start, len).map(Place::reference)
            }
            Intrinsic::FromFn => {
                let (len, closure) = (self.scalar(arguments[1].clone())?, self.peel(first, 0));
                self.array_from(&closure, self.module.constant(len).unwrap_or(0) as usize)
            }
            Intrinsic::Read => {
                let place = self.target_of(first);
                self.load(&place).and_then(|value| self.lower_flags(&place).map(|()| value))
            }
            Intrinsic::Write => {
                let place = self.target_of(first);
                self.store(&place, arguments[1].clone()).map(|()| Place::UNIT)
            }
            Intrinsic::Atomic(op) => self.atomic(op, first, &arguments[1..]),
            Intrinsic::FlatLocal => self.flat_local(),
            Intrinsic::Barrier(arrays) => self.together(Together::Barrier { arrays }).map(|()| Place::UNIT),
            Intrinsic::TileMemory(element, zeroed) => self.tile_memory(element, zeroed, first),
            Intrinsic::HasSubgroups => self.has_subgroups(first),
            Intrinsic::Shuffle => self.shuffle(&first, arguments[1].clone(), arguments[2].clone()),
            Intrinsic::CloneClosure => self.clone_place(first, true),
            Intrinsic::CloneElements => self.clone_elements(first, &arguments[1]),
            Intrinsic::CloneReference => {
                let reference = self.target_of(first);
                self.load(&reference)
            }
            _ => {
                let operands = arguments.into_iter().map(|argument| self.scalar(argument)).collect::<Flow<Vec<_>>>()?;
                Ok(Place::Value(self.on_scalars(intrinsic, &operands)))
            }
        }
    }

    pub(super) fn target_of(&mut self, reference: Place) -> Place {
        let depth = self.depth(&reference).saturating_sub(1);
        self.peel(reference, depth)
    }

    fn array_from(&mut self, closure: &Place, len: usize) -> Flow {
        self.check_array_size(len)?;
        let elements = (0..len).map(|k| {
            let index = Place::Value(self.integer(k as i128, Scalar::Usize));
            self.choose(closure, &mut |this, closure| this.run_closure(closure, vec![index.clone()]))
        });
        elements.collect::<Flow<_>>().and_then(|elements| self.compose(elements))
    }

    fn on_scalars(&mut self, intrinsic: Intrinsic, operands: &[Value]) -> Value {
        let (a, b, scalar) = (operands[0], operands[operands.len() - 1], self.scalar_of(operands[0]));
        let (op, result) = match (intrinsic, scalar) {
            (Intrinsic::Cast(to), _) => return self.cast(a, to),
            (Intrinsic::MayApproximate, _) => {
                return self.integer((self.module.fast_math && scalar == Scalar::F32).into(), Scalar::Bool);
            }
            (Intrinsic::Compare(op) | Intrinsic::Unchecked(op), _) => return self.raw(op, a, b),
            (Intrinsic::WrappingAdd, _) => return self.overflowing(BinaryOp::Add, a, b, false),
            (Intrinsic::WrappingSub, _) => return self.overflowing(BinaryOp::Sub, a, b, false),
            (Intrinsic::WrappingMul, _) => return self.overflowing(BinaryOp::Mul, a, b, false),
            (Intrinsic::Overflows(BinaryOp::Sub), Scalar::Usize) => return self.raw(BinaryOp::Lt, a, b),
            (Intrinsic::Overflows(_), Scalar::Usize | Scalar::Isize) => return self.integer(0, Scalar::Bool),
            (Intrinsic::Overflows(op), _) => {
                let fits = self.op(Op::Fits(op), &[a, b], Scalar::Bool);
                return self.not(fits);
            }
            (Intrinsic::CountOnes, _) => return self.on_bits(Op::CountOnes, a),
            (Intrinsic::LeadingZeros, _) => return self.on_bits(Op::LeadingZeros, a),
            (Intrinsic::TrailingZeros, _) => return self.on_bits(Op::TrailingZeros, a),
            (Intrinsic::ReverseBits, _) => return self.on_bits(Op::ReverseBits, a),
            (Intrinsic::ToBits, Scalar::F64) => (Op::ToBits, Scalar::U64),
            (Intrinsic::ToBits, _) => (Op::ToBits, Scalar::U32),
            (Intrinsic::FromBits, Scalar::U64) => (Op::FromBits, Scalar::F64),
            (Intrinsic::FromBits, _) => (Op::FromBits, Scalar::F32),
            (Intrinsic::Loose(op), _) => (Op::Loose(op), scalar),
            (Intrinsic::Approximate(name), _) => (Op::Approximate(name), scalar),
            (Intrinsic::Min, _) => (Op::Min, scalar),
            (Intrinsic::Max, _) => (Op::Max, scalar),
            (Intrinsic::SaturatingSub, _) => (Op::SaturatingSub, scalar),
            (Intrinsic::Floor, _) => (Op::Floor, scalar),
            (Intrinsic::Ceil, _) => (Op::Ceil, scalar),
            (Intrinsic::Trunc, _) => (Op::Trunc, scalar),
            (Intrinsic::RoundTiesEven, _) => (Op::RoundTiesEven, scalar),
            (Intrinsic::Sqrt, _) => (Op::Sqrt, scalar),
            (Intrinsic::MulAdd, _) => (Op::MulAdd, scalar),
            _ => unreachable!("{intrinsic:?} is not an operation on scalars"),
        };
        self.op(op, operands, result)
    }

    /// Counts or reverses the bits of an integer.
    fn on_bits(&mut self, op: Op, value: Value) -> Value {
        let scalar = self.scalar_of(value);
        if scalar.width() > 32 {
            return self.on_long_bits(op, value);
        }
        let (mut word, width) = (self.op(Op::Cast, &[value], Scalar::U32), i128::from(scalar.width()));
        if width < 32 {
            word = self.with_constant(BinaryOp::BitAnd, word, (1 << width) - 1);
        }
        if op == Op::TrailingZeros {
            word = self.with_constant(BinaryOp::BitOr, word, 1 << width);
        }
        let result = self.op(op, &[word], Scalar::U32);
        match op {
            Op::LeadingZeros => self.with_constant(BinaryOp::Sub, result, 32 - width),
            Op::ReverseBits => {
                let lowered = self.with_constant(BinaryOp::Shr, result, 32 - width);
                self.op(Op::Cast, &[lowered], scalar)
            }
            _ => result,
        }
    }

    fn on_long_bits(&mut self, op: Op, value: Value) -> Value {
        let scalar = self.scalar_of(value);
        let halves = match scalar {
            Scalar::Usize => [self.op(Op::Cast, &[value], Scalar::U32), self.integer(0, Scalar::U32)],
            _ => self.split(value),
        };
        let [low, high] = halves.map(|half| self.on_bits(op, half));
        let (first, second) = match op {
            Op::ReverseBits => {
                let reversed = self.join([high, low], if scalar.is_signed() { Scalar::I64 } else { Scalar::U64 });
                return self.cast(reversed, scalar);
            }
            Op::CountOnes => return self.raw(BinaryOp::Add, low, high),
            Op::LeadingZeros => (high, low),
            _ => (low, high),
        };
        // The second word counts only if the first has 32 zeros.
        let is_empty = self.with_constant(BinaryOp::Shr, first, 5);
        let more = self.raw(BinaryOp::Mul, is_empty, second);
        self.raw(BinaryOp::Add, first, more)
    }
}
