//! Operators and casts on the library's vectors and matrices, which treat each scalar in them alike.
//!
//! A scalar operand stands for every lane, as in `2.0 * v`. A field whose name starts with `_` is padding.

use amp_syntax::tree::{BinaryOp, UnaryOp};
use amp_syntax::{Kind, Reflector, Scalar, Type};

use super::builder::Builder;
use super::builder::arithmetic::{self, Arithmetic};
use super::implicit::{Caller, deref};
use super::values::{Flow, Form, Place};

/// Loads what lies behind all references and every `Deref`.
pub fn load(cx: &mut impl Caller, place: Place) -> Flow {
    let value = deref::fully(cx, place, false).and_then(|place| cx.values().load(&place))?;
    cx.values().present(value)
}

pub fn unary(ir: &mut Builder, rules: Arithmetic, op: UnaryOp, a: &Place) -> Flow {
    match a {
        Place::Value(a) => Ok(Place::Value(rules.unary(ir, op, *a))),
        _ => each_lane(a, |k| unary(ir, rules, op, lane(a, k))),
    }
}

/// `function`, if there is one, stands for the operator on two scalars.
pub fn binary(
    cx: &mut impl Caller,
    rules: Arithmetic,
    (op, function): (BinaryOp, Option<Reflector>),
    [a, b]: [&Place; 2],
) -> Flow {
    let record = match (a, b, function) {
        (Place::Value(_), Place::Value(_), Some(function)) => return cx.call(function, vec![a.clone(), b.clone()]),
        (Place::Value(a), Place::Value(b), None) => return Ok(Place::Value(rules.binary(cx.ir(), op, *a, *b))),
        (Place::Value(_), record, _) | (record, ..) => record,
    };
    let results = each_lane(record, |k| binary(cx, rules, (op, function), [lane(a, k), lane(b, k)]))?;
    if !op.compares() {
        return Ok(results);
    }
    let join = if op == BinaryOp::Eq { BinaryOp::BitAnd } else { BinaryOp::BitOr };
    let mut outcome = cx.ir().boolean(op == BinaryOp::Eq);
    for (_, result) in results.parts().iter().enumerate().filter(|(k, _)| !is_padding(record, *k)) {
        outcome = cx.values().scalar(result.clone()).map(|result| cx.ir().binary(join, outcome, result))?;
    }
    Ok(Place::Value(outcome))
}

/// A value of the type, each of whose fields is cast from the same one of any record. That may have more.
pub fn cast(ir: &mut Builder, from: &Place, to: &'static Type) -> Flow {
    match (from, to.kind, to.shape) {
        (Place::Value(value), Kind::Scalar(to), _) => Ok(Place::Value(arithmetic::cast(ir, *value, to))),
        (_, Kind::Record(fields), Some(shape)) => {
            let zero = Place::Value(ir.integer(0, Scalar::U32));
            let part = |(k, field): (usize, &amp_syntax::Field)| {
                cast(ir, if field.name.starts_with('_') { &zero } else { lane(from, k) }, field.ty)
            };
            fields.iter().enumerate().map(part).collect::<Flow<_>>().map(|it| Place::Record(Form::of(shape()), it))
        }
        _ => ir.unexpected("a vector"),
    }
}

/// The record, with a new value for each field that is not padding.
fn each_lane(record: &Place, mut new: impl FnMut(usize) -> Flow) -> Flow {
    let parts = record.parts().iter().enumerate();
    let parts = parts.map(|(k, old)| if is_padding(record, k) { Ok(old.clone()) } else { new(k) });
    parts.collect::<Flow<_>>().map(|parts| record.with_parts(parts))
}

fn is_padding(record: &Place, k: usize) -> bool {
    record.form().and_then(|form| form.names.get(k)).is_some_and(|name| name.starts_with('_'))
}

fn lane(operand: &Place, k: usize) -> &Place {
    if operand.is_leaf() { operand } else { operand.parts().get(k).unwrap_or(&Place::Absent) }
}
