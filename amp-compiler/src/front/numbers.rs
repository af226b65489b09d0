//! Operators, casts and intrinsics on numbers of any width.
//!
//! Those on scalars are the builder's. A `u128` or an `i128` is a record of two `u64`s. What treats its halves apart is
//! done here, and the rest are calls of the library's amp Rust, so no pass or back end knows of that width.

use amp_syntax::tree::{BinaryOp, UnaryOp};
use amp_syntax::{Intrinsic, Role, Scalar, Wide, WideOp};

use super::builder::arithmetic::{self, Arithmetic};
use super::builder::{Builder, scalar};
use super::implicit::{Caller, deref};
use super::values::{Flow, Form, Place};
use crate::ir::{Message, Value};

/// A number, a `bool` or a `char` that has been loaded.
#[derive(Clone, Copy)]
pub enum Number {
    Scalar(Value),
    /// The low half is first.
    Wide(Wide, [Value; 2]),
}

impl From<Number> for Place {
    fn from(number: Number) -> Self {
        match number {
            Number::Scalar(value) => Self::Value(value),
            Number::Wide(wide, halves) => {
                let form = Form { role: Role::Wide(wide), ..Form::named(vec!["low", "high"]) };
                Self::Record(form, halves.map(Self::Value).into())
            }
        }
    }
}

/// Loads the number that lies behind all references and every `Deref`.
pub fn load(cx: &mut impl Caller, place: Place) -> Flow<Number> {
    match deref::fully(cx, place, false).and_then(|place| cx.values().load(&place))? {
        ref value @ Place::Record(Form { role: Role::Wide(wide), .. }, _) => from_halves(cx, wide, value),
        value => cx.values().scalar(value).map(Number::Scalar),
    }
}

/// The number whose halves are the two fields of a record.
fn from_halves(cx: &mut impl Caller, wide: Wide, record: &Place) -> Flow<Number> {
    let [low, high] = record.parts() else { return cx.ir().unexpected("two halves") };
    Ok(Number::Wide(wide, [cx.values().scalar(low.clone())?, cx.values().scalar(high.clone())?]))
}

fn wide_constant(ir: &mut Builder, wide: Wide, bits: u128) -> Number {
    Number::Wide(wide, [bits as u64, (bits >> 64) as u64].map(|half| ir.integer(half.into(), Scalar::U64)))
}

/// A wide literal, in decimal.
pub fn parse_wide(ir: &mut Builder, wide: Wide, text: &str) -> Flow<Number> {
    let Ok(size) = text.trim_start_matches('-').parse::<u128>() else { return ir.unexpected("a number") };
    Ok(wide_constant(ir, wide, if text.starts_with('-') { size.wrapping_neg() } else { size }))
}

pub fn unary(cx: &mut impl Caller, rules: Arithmetic, op: UnaryOp, a: Number) -> Flow<Number> {
    match (a, op) {
        (Number::Scalar(a), _) => Ok(Number::Scalar(rules.unary(cx.ir(), op, a))),
        (Number::Wide(wide, halves), UnaryOp::Not) => {
            Ok(Number::Wide(wide, halves.map(|half| rules.unary(cx.ir(), op, half))))
        }
        (Number::Wide(wide, _), UnaryOp::Neg) => {
            let zero = wide_constant(cx.ir(), wide, 0);
            overflowing(cx, rules, wide, (BinaryOp::Sub, "negate"), [zero, a])
        }
    }
}

pub fn binary(cx: &mut impl Caller, rules: Arithmetic, op: BinaryOp, a: Number, b: Number) -> Flow<Number> {
    let ir = cx.ir();
    let (wide, halves) = match a {
        Number::Wide(wide, halves) => (wide, halves),
        Number::Scalar(a) => {
            let b = narrowed(ir, b);
            return Ok(Number::Scalar(rules.binary(ir, op, a, b)));
        }
    };
    match (op, b) {
        _ if op.compares() => compare(cx, op, a, b).map(Number::Scalar),
        (BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor, Number::Wide(_, others)) => {
            Ok(Number::Wide(wide, [0, 1].map(|k| ir.binary(op, halves[k], others[k]))))
        }
        (BinaryOp::Shl | BinaryOp::Shr, _) => {
            let count = narrowed(ir, b);
            let count = Number::Scalar(rules.shift_count(ir, op, count, 128));
            call(cx, wide, WideOp::Like(Intrinsic::Unchecked(op)), &[a, count])
        }
        (BinaryOp::Add, _) => overflowing(cx, rules, wide, (op, "add"), [a, b]),
        (BinaryOp::Sub, _) => overflowing(cx, rules, wide, (op, "subtract"), [a, b]),
        (BinaryOp::Mul, _) => overflowing(cx, rules, wide, (op, "multiply"), [a, b]),
        _ => call(cx, wide, WideOp::Like(Intrinsic::Unchecked(op)), &[a, b]),
    }
}

/// The right operand as a scalar. Only a shift's count can be wide here, so it keeps its low bits, and stays too large
/// if it is.
fn narrowed(ir: &mut Builder, number: Number) -> Value {
    match number {
        Number::Scalar(value) => value,
        Number::Wide(_, [low, high]) => {
            let is_large = ir.with_constant(BinaryOp::Ne, high, 0);
            let is_large = ir.cast(is_large, Scalar::U64);
            let top = ir.with_constant(BinaryOp::Shl, is_large, 63);
            ir.binary(BinaryOp::BitOr, low, top)
        }
    }
}

fn overflowing(
    cx: &mut impl Caller,
    rules: Arithmetic,
    wide: Wide,
    (op, verb): (BinaryOp, &'static str),
    operands: [Number; 2],
) -> Flow<Number> {
    if rules.checks_overflow {
        let fits = holds(cx, wide, Intrinsic::Overflows(op), operands).map(|overflows| cx.ir().not(overflows))?;
        cx.ir().require_showing(fits, Message::from("attempt to ").text(verb).text(" with overflow"), &[]);
    }
    call(cx, wide, WideOp::Like(Intrinsic::Unchecked(op)), &operands)
}

/// `number + 1` for a wide number, which wraps.
pub fn successor(cx: &mut impl Caller, number: Number) -> Flow<Number> {
    let Number::Wide(wide, _) = number else { return cx.ir().unexpected("a number of 128 bits") };
    let one = wide_constant(cx.ir(), wide, 1);
    call(cx, wide, WideOp::Like(Intrinsic::WrappingAdd), &[number, one])
}

/// Compares two numbers of one type.
pub fn compare(cx: &mut impl Caller, op: BinaryOp, a: Number, b: Number) -> Flow<Value> {
    let wide = match (a, b) {
        (Number::Scalar(a), Number::Scalar(b)) => return Ok(cx.ir().binary(op, a, b)),
        (Number::Wide(wide, _), _) | (_, Number::Wide(wide, _)) => wide,
    };
    let (test, operands) = match op {
        BinaryOp::Eq | BinaryOp::Ne => (BinaryOp::Eq, [a, b]),
        BinaryOp::Lt | BinaryOp::Ge => (BinaryOp::Lt, [a, b]),
        _ => (BinaryOp::Lt, [b, a]),
    };
    let outcome = holds(cx, wide, Intrinsic::Compare(test), operands)?;
    Ok(if matches!(op, BinaryOp::Ne | BinaryOp::Ge | BinaryOp::Le) { cx.ir().not(outcome) } else { outcome })
}

/// A scalar whose cast to `to` is that of the number.
pub fn before_cast(cx: &mut impl Caller, number: Number, to: Scalar) -> Flow<Value> {
    match number {
        Number::Scalar(value) => Ok(value),
        Number::Wide(wide, _) if to.is_float() => {
            call(cx, wide, WideOp::Like(Intrinsic::Cast(to)), &[number]).map(|float| narrowed(cx.ir(), float))
        }
        Number::Wide(_, [low, _]) => Ok(if to.is_signed() { cx.ir().cast(low, Scalar::I64) } else { low }),
    }
}

/// `number as u128`, or `as i128`.
pub fn widen(cx: &mut impl Caller, number: Number, to: Wide) -> Flow<Number> {
    let ir = cx.ir();
    let halves = match number {
        Number::Wide(_, halves) => halves,
        Number::Scalar(value) if ir.scalar(value).is_float() => {
            let op = WideOp::FromFloat(ir.scalar(value));
            return call(cx, to, op, &[number]);
        }
        Number::Scalar(value) if ir.scalar(value).is_signed() => {
            let low = arithmetic::cast(ir, value, Scalar::I64);
            [low, ir.with_constant(BinaryOp::Shr, low, 63)].map(|half| ir.cast(half, Scalar::U64))
        }
        Number::Scalar(value) => [arithmetic::cast(ir, value, Scalar::U64), ir.integer(0, Scalar::U64)],
    };
    Ok(Number::Wide(to, halves))
}

/// An intrinsic that takes numbers and gives one.
pub fn intrinsic(cx: &mut impl Caller, intrinsic: Intrinsic, arguments: &[Place]) -> Flow<Number> {
    if let (Intrinsic::Widen(to), [pair @ Place::Record(..)]) = (intrinsic, arguments) {
        return from_halves(cx, to, pair);
    }
    let operands = arguments.iter().map(|argument| load(cx, argument.clone())).collect::<Flow<Vec<_>>>()?;
    let scalars = match (intrinsic, &operands[..]) {
        (Intrinsic::Widen(to), &[number]) => return widen(cx, number, to),
        (Intrinsic::Cast(to), &[number]) => vec![before_cast(cx, number, to)?],
        (Intrinsic::Compare(op), &[a, b]) => return compare(cx, op, a, b).map(Number::Scalar),
        (_, &[Number::Wide(wide, _), ..]) => return call(cx, wide, WideOp::Like(intrinsic), &operands),
        _ => operands.iter().map(|operand| narrowed(cx.ir(), *operand)).collect(),
    };
    Ok(Number::Scalar(scalar::intrinsic(cx.ir(), intrinsic, &scalars)))
}

fn holds(cx: &mut impl Caller, wide: Wide, test: Intrinsic, operands: [Number; 2]) -> Flow<Value> {
    call(cx, wide, WideOp::Like(test), &operands).map(|outcome| narrowed(cx.ir(), outcome))
}

/// Calls the library, to which every wide number is a `u128`.
fn call(cx: &mut impl Caller, wide: Wide, op: WideOp, operands: &[Number]) -> Flow<Number> {
    let Some(function) = (wide.library)(op) else { return cx.ir().unexpected("a number of at most 64 bits") };
    let with_type = |number, ty| if let Number::Wide(_, halves) = number { Number::Wide(ty, halves) } else { number };
    let operands = operands.iter().map(|operand| with_type(*operand, Wide { is_signed: false, ..wide }).into());
    let arguments = operands.chain([Place::Value(cx.ir().boolean(wide.is_signed))]).collect();
    let result = cx.call(function, arguments)?;
    load(cx, result).map(|result| with_type(result, wide))
}
