//! The part of a place that each part of a pattern stands for.

use amp_syntax::tree::{BinaryOp, Binding, Constructor, Local, Pattern};

use super::{Expansion, binds};
use crate::front::implicit::{Caller, borrow, deref};
use crate::front::values::{Flow, Place, Values};

/// A name of a pattern, and the place that it takes its value from.
#[derive(Clone)]
pub struct Name {
    pub local: Local,
    pub is_mutable: bool,
    pub source: Place,
}

/// The names of a pattern that has matched. `borrowed` is set once it has stepped through a reference.
pub(super) fn names(
    cx: &mut impl Caller,
    pattern: &'static Pattern,
    place: Place,
    borrowed: bool,
    expansion: &Expansion,
) -> Flow<Vec<Name>> {
    let borrowed = match *pattern {
        _ if !binds(pattern) => return Ok(Vec::new()),
        Pattern::Bind(local, binding, ty) => {
            let place = cx.values().present(place)?;
            let source = match binding {
                Binding::Value if borrowed => place.reference(),
                // In edition 2021, `mut` makes a binding copy again.
                Binding::Value | Binding::Mutable => place,
                Binding::Reference => borrow(cx, place, false)?,
                Binding::MutableReference => borrow(cx, place, true)?,
            };
            let source = ty.into_iter().try_fold(source, |source, ty| deref::coerce_by(cx, source, ty, false))?;
            return Ok(vec![Name { local, is_mutable: binding == Binding::Mutable, source }]);
        }
        Pattern::Or(_) if let Some(alternative) = expansion.alternative(pattern) => {
            return names(cx, alternative, place, borrowed, expansion);
        }
        Pattern::At(..) | Pattern::Typed(..) => borrowed,
        Pattern::Deref(_) => false,
        _ => borrowed || cx.values().refs.depth(&place) > 0,
    };
    let place = cx.values().present(place).and_then(|place| deref::for_pattern(cx, place, pattern))?;
    let mut parts = parts(cx, pattern, place)?;
    // The inner names are copied before the outer one moves the whole.
    if matches!(pattern, Pattern::At(..)) {
        parts.reverse();
    }
    let each = parts.into_iter().map(|(pattern, part)| names(cx, pattern, part, borrowed, expansion));
    Ok(each.collect::<Flow<Vec<_>>>()?.concat())
}

/// The names of a pattern, in the order that they are declared.
pub fn declared_names(pattern: &Pattern) -> Vec<Local> {
    match pattern {
        Pattern::Bind(local, ..) => vec![*local],
        Pattern::At(name, inner) => [declared_names(inner), declared_names(name)].concat(),
        Pattern::Or([first, ..]) => declared_names(first),
        _ => pattern.parts().into_iter().flat_map(declared_names).collect(),
    }
}

/// Patterns, each with the place that it is matched against.
type Parts = Vec<(&'static Pattern, Place)>;

/// The patterns directly inside one.
pub(super) fn parts(cx: &mut impl Caller, pattern: &'static Pattern, place: Place) -> Flow<Parts> {
    match *pattern {
        Pattern::Named(path, fields) => match variant(cx, &place, path, fields)? {
            Some(variant) => cx.values().payload(place, variant).and_then(|payload| parts(cx, fields, payload)),
            None => parts(cx, fields, place),
        },
        Pattern::Tuple(before, after) => {
            let place = cx.values().peel(place, 0);
            let len = cx.values().known_len(&place)?;
            let each = before.iter().enumerate().chain((len - after.len()..).zip(after));
            each.map(|(k, part)| Ok((part, deref::field(cx, place.clone(), &k.to_string())?))).collect()
        }
        Pattern::Fields(fields) => {
            fields.iter().map(|(name, field)| Ok((field, deref::field(cx, place.clone(), name)?))).collect()
        }
        Pattern::Slice(before, rest, after) => {
            deref::fully(cx, place, false).and_then(|slice| slice_parts(cx.values(), &slice, before, rest, after))
        }
        Pattern::Deref(inner) => Ok(vec![(inner, cx.values().referent(place))]),
        Pattern::Typed(inner, Some(ty)) => Ok(vec![(inner, deref::coerce_by(cx, place, ty, false)?)]),
        Pattern::Typed(inner, None) => Ok(vec![(inner, deref::may_coerce(cx, place))]),
        _ => Ok(pattern.parts().into_iter().map(|part| (part, place.clone())).collect()),
    }
}

/// The variant that a pattern names; none if it names a struct.
pub(super) fn variant(cx: &mut impl Caller, place: &Place, path: Constructor, fields: &Pattern) -> Flow<Option<usize>> {
    let Some(variants @ [_, ..]) = cx.values().refs.form_behind(place).map(|it| it.variants) else { return Ok(None) };
    cx.frame().function.clone().variant(cx.ir(), variants, path, &fields.field_names()).map(Some)
}

/// The patterns in `[before, rest @ .., after]`, for a slice that is long enough.
fn slice_parts(
    values: &mut Values,
    slice: &Place,
    before: &'static [Pattern],
    rest: Option<&'static Pattern>,
    after: &'static [Pattern],
) -> Flow<Parts> {
    let slice = &values.unsize(slice.clone())?;
    let len = values.len(slice.clone())?;
    let mut parts = Vec::new();
    for (k, pattern) in before.iter().enumerate() {
        parts.push((pattern, values.nth(slice, k)?));
    }
    if let Some(rest @ (Pattern::At(..) | Pattern::Bind(..))) = rest {
        let start = values.ir.index(before.len());
        let len = values.ir.with_constant(BinaryOp::Sub, len, (before.len() + after.len()) as i128);
        parts.push((rest, values.subslice(slice.clone(), start, len)?));
    }
    for (k, pattern) in after.iter().enumerate() {
        let index = values.ir.with_constant(BinaryOp::Sub, len, (after.len() - k) as i128);
        parts.push((pattern, values.element(slice.clone(), index)?));
    }
    Ok(parts)
}
