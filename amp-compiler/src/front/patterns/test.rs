//! Whether a place matches a pattern. A test has no effects.

use amp_syntax::tree::{BinaryOp, Bound, Pattern};
use amp_syntax::{Fact, Kind};

use super::{Expansion, names};
use crate::front::builder::{Flow, arithmetic};
use crate::front::implicit::{Caller, deref};
use crate::front::numbers::{self, Number};
use crate::front::values::{Form, Place};
use crate::ir::Value;

pub(super) fn test(
    cx: &mut impl Caller,
    pattern: &'static Pattern,
    place: Place,
    expansion: &Expansion,
) -> Flow<Value> {
    let function = cx.frame().function.clone();
    match *pattern {
        _ if place == Place::Absent => Ok(cx.ir().boolean(false)),
        Pattern::Or(_) if let Some(chosen) = expansion.alternative(pattern) => test(cx, chosen, place, expansion),
        Pattern::Or(alternatives) => alternatives.iter().try_fold(cx.ir().boolean(false), |any, alternative| {
            cx.short_circuit(BinaryOp::BitOr, any, |cx| test(cx, alternative, place.clone(), expansion))
        }),
        Pattern::Equal(Bound::Constant(id)) if !matches!(function.fact(id), Fact::Constant(it) if matches!(it.ty.kind, Kind::Scalar(_))) => {
            cx.values().constant(function.fact(id)).and_then(|constant| equals(cx, place, constant))
        }
        Pattern::Equal(bound) => compare(cx, place, BinaryOp::Eq, Some(bound)),
        Pattern::Range(low, high, inclusive) => {
            let above = compare(cx, place.clone(), BinaryOp::Ge, low)?;
            let below = compare(cx, place, if inclusive { BinaryOp::Le } else { BinaryOp::Lt }, high)?;
            Ok(cx.ir().binary(BinaryOp::BitAnd, above, below))
        }
        _ => {
            let place = deref::for_pattern(cx, place, pattern)?;
            let has_shape = has_shape(cx, pattern, &place)?;
            cx.short_circuit(BinaryOp::BitAnd, has_shape, |cx| {
                let all = cx.ir().boolean(true);
                names::parts(cx, pattern, place)?.into_iter().try_fold(all, |all, (pattern, part)| {
                    cx.short_circuit(BinaryOp::BitAnd, all, |cx| test(cx, pattern, part, expansion))
                })
            })
        }
    }
}

/// Whether the place has the pattern's variant or length.
fn has_shape(cx: &mut impl Caller, pattern: &'static Pattern, place: &Place) -> Flow<Value> {
    match *pattern {
        Pattern::Named(path, fields) if let Some(variant) = names::variant(cx, place, path, fields)? => {
            cx.values().is_variant(place, variant)
        }
        Pattern::Slice(before, rest, after) => {
            let len = deref::fully(cx, place.clone(), false).and_then(|slice| cx.values().len(slice))?;
            let op = if rest.is_some() { BinaryOp::Ge } else { BinaryOp::Eq };
            Ok(cx.ir().with_constant(op, len, (before.len() + after.len()) as i128))
        }
        _ => Ok(cx.ir().boolean(true)),
    }
}

fn compare(cx: &mut impl Caller, place: Place, op: BinaryOp, bound: Option<Bound>) -> Flow<Value> {
    let Some(bound) = bound else { return Ok(cx.ir().boolean(true)) };
    let function = cx.frame().function.clone();
    let value = match numbers::load(cx, place)? {
        Number::Scalar(value) => value,
        number @ Number::Wide(wide, _) => {
            let bound = match bound {
                Bound::Number(text) => numbers::parse_wide(cx.ir(), wide, text),
                Bound::Constant(id) => cx.values().constant(function.fact(id)).and_then(|it| numbers::load(cx, it)),
            };
            return bound.and_then(|bound| numbers::compare(cx, op, number, bound));
        }
    };
    let ir = cx.ir();
    let bits = match bound {
        Bound::Number(text) => arithmetic::parse(ir, text, ir.scalar(value))?,
        Bound::Constant(id) => match function.fact(id) {
            Fact::Constant(constant) if let [(_, _, bits)] = constant.scalars[..] => bits,
            _ => return ir.unexpected("a number"),
        },
    };
    let bound = ir.integer(bits.into(), ir.scalar(value));
    Ok(ir.binary(op, value, bound))
}

/// Whether a place is structurally equal to a constant.
fn equals(cx: &mut impl Caller, place: Place, constant: Place) -> Flow<Value> {
    let wanted = cx.values().refs.form_behind(&constant).and_then(Form::identity);
    let place = deref::until(cx, place, false, &|form| form.identity() == wanted)?;
    let values = cx.values();
    let mut all = values.ir.boolean(true);
    let mut pairs = Vec::new();
    if !constant.variants().is_empty() {
        let variant = values.scalar(constant.parts()[0].clone())?;
        let variant = values.ir.constant(variant).unwrap_or(0) as usize;
        all = values.is_variant(&place, variant)?;
        pairs.push((values.payload(place, variant)?, values.payload(constant, variant)?));
    } else if let Ok(len) = values.known_len(&constant) {
        for k in 0..len {
            pairs.push((values.nth(&place, k)?, values.nth(&constant, k)?));
        }
    } else {
        let value = deref::scalar(cx, place)?;
        let constant = deref::scalar(cx, constant)?;
        all = cx.ir().binary(BinaryOp::Eq, value, constant);
    }
    pairs.into_iter().try_fold(all, |all, (a, b)| cx.short_circuit(BinaryOp::BitAnd, all, |cx| equals(cx, a, b)))
}
