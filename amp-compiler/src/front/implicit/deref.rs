//! The user's `Deref`, which rustc calls where no syntax shows it.
//!
//! A field, a method and a written type each say what they expect, and `deref` is called until
//! that is found. A reference that was coerced anywhere else is followed when it is first used.
//! `values/coercion.rs` deals with the one case in which that delay matters.

use amp_syntax::tree::{Constructor, FactId, Pattern};
use amp_syntax::{Fact, TypeKey};

use super::{Caller, borrow};
use crate::error::Code;
use crate::front::builder::Builder;
use crate::front::values::{Flow, Form, Place, coercion, for_each_alternative};
use crate::ir::Value;

/// Follows references, and calls `deref` on each record that has one, until it reaches one that is `wanted`.
pub fn until(cx: &mut impl Caller, place: Place, is_mutable: bool, wanted: &dyn Fn(&Form) -> bool) -> Flow {
    let place = cx.values().peel(place, 0);
    let goes_on = |form: &Form| form.has_deref() && !wanted(form);
    if !place.any_form(&goes_on) {
        return Ok(place);
    }
    let reference = cx.choose(&place, &mut |cx, place| {
        if place.any_form(&goes_on) { once(cx, place, is_mutable) } else { Ok(place.clone().reference()) }
    })?;
    until(cx, reference, is_mutable, wanted)
}

/// What lies behind all references and every `Deref`.
pub fn fully(cx: &mut impl Caller, place: Place, is_mutable: bool) -> Flow {
    until(cx, place, is_mutable, &|_| false)
}

/// What the compiler indexes for a place whose type is in the fact.
pub fn indexed(cx: &mut impl Caller, place: Place, ty: FactId, is_mutable: bool) -> Flow {
    let place = fully(cx, place, is_mutable)?;
    match *cx.frame().function.fact(ty) {
        Fact::Type(ty) if ty.leads_to_sequence() => cx.values().unsize(place),
        _ => Ok(place),
    }
}

/// Loads the scalar that lies behind all references and every `Deref`.
pub fn scalar(cx: &mut impl Caller, place: Place) -> Flow<Value> {
    fully(cx, place, false).and_then(|place| cx.values().scalar(place))
}

/// `place.name`, in the first record on the way that has such a field.
pub fn field(cx: &mut impl Caller, place: Place, name: &str) -> Flow {
    until(cx, place, false, &|form| form.has_field(name)).and_then(|record| cx.values().field(record, name))
}

/// The reference that a record's `deref` or `deref_mut` returns.
fn once(cx: &mut impl Caller, place: &Place, is_mutable: bool) -> Flow {
    let mut place = place.clone();
    if place.any_form(&Form::may_lend) {
        return cx.values().unsize(place).map(Place::reference);
    }
    let since = if let Place::Record(form, _) = &mut place { form.coercible_since.take() } else { None };
    let (method, receiver) = match place.form().and_then(|form| form.user.as_ref()).map(|user| user.deref) {
        Some([_, Some(unique)]) if is_mutable => (unique, borrow(cx, place, true)?),
        Some([Some(shared), _]) => (shared, borrow(cx, place, false)?),
        _ => return refuse(cx.ir()),
    };
    let mut reference = cx.call(method, vec![receiver])?;
    if let Some(since) = since {
        coercion::backdate(cx.values(), &mut reference, since);
    }
    Ok(reference)
}

fn refuse<T>(ir: &Builder) -> Flow<T> {
    ir.refuse(
        Code::HostCall,
        "a kernel can't reach this `Deref`; mark its impl `#[restrict(cpu, amp)]`, and give that \
         no bounds that the type itself lacks",
    )
}

/// `*place`, whose type is in the fact.
pub fn explicit(cx: &mut impl Caller, mut place: Place, ty: FactId, is_mutable: bool) -> Flow {
    if cx.values().refs.depth(&place) == 0 {
        place = cx.choose(&place, &mut |cx, place| once(cx, place, is_mutable))?;
    }
    coerce_by(cx, place, ty, is_mutable)
}

/// As [`coerce`], to the type in a fact.
pub fn coerce_by(cx: &mut impl Caller, place: Place, ty: FactId, is_mutable: bool) -> Flow {
    let Fact::Type(ty) = *cx.frame().function.fact(ty) else { return cx.ir().unexpected("a type") };
    coerce(cx, place, ty, is_mutable)
}

/// The place, no more references deep than the type, and with the type's target behind those.
pub fn coerce(cx: &mut impl Caller, place: Place, ty: TypeKey, is_mutable: bool) -> Flow {
    let place = follow_to(cx, place, ty, is_mutable)?;
    if !is_unsized(cx, &place, ty) {
        return Ok(place);
    }
    let depth = cx.values().refs.depth(&place);
    let target = cx.values().peel(place, 0);
    cx.values().unsize(target).map(|slice| if depth > 0 { slice.reference() } else { slice })
}

/// Whether the place may lead to an array or a view where the type has a slice. Behind a second reference it is left as
/// it is, since a store through the first must reach the original.
fn is_unsized(cx: &mut impl Caller, place: &Place, ty: TypeKey) -> bool {
    ty.depth <= 1 && ty.leads_to_sequence() && cx.values().refs.may_lead_to(place, &Form::may_lend)
}

/// The part of [`coerce`] that concerns the user's types.
fn follow_to(cx: &mut impl Caller, place: Place, ty: TypeKey, is_mutable: bool) -> Flow {
    let place = cx.values().peel(place, ty.depth);
    let ty = disambiguate(cx, &place, ty)?;
    let is_other = |form: &Form| form.user.is_some() && !form.is_behind(&ty);
    if ty.is_any() || !cx.values().refs.may_lead_to(&place, &is_other) {
        return Ok(coercion::confirm(cx.values(), place, &|form| form.is_behind(&ty)));
    }
    let depth = cx.values().refs.depth(&place);
    let target = until(cx, place, is_mutable || ty.mutable, &|form| !is_other(form))?;
    if target.any_form(&is_other) {
        return refuse(cx.ir());
    }
    let target = coercion::confirm(cx.values(), target, &|form| form.is_behind(&ty));
    Ok((0..depth).fold(target, |place, _| place.reference()))
}

/// As [`coerce`], but only where the time of a coercion matters. Any other waits until the value is used.
pub fn coerce_if_tracked(cx: &mut impl Caller, value: Place, ty: TypeKey) -> Flow {
    let matters = coercion::is_tracked(cx.values(), &value) || is_unsized(cx, &value, ty);
    if ty.depth > 0 && matters { coerce(cx, value, ty, false) } else { Ok(value) }
}

/// A value that has come to where rustc may coerce it, to a type that is not known here.
pub fn may_coerce(cx: &mut impl Caller, mut value: Place) -> Place {
    // The library coerces none of the user's types. `#[track_caller]` makes the user's code transparent too.
    let definition = cx.frame().function.definition;
    let is_library = definition.transparent && definition.location.in_library;
    if !is_library && coercion::is_tracked(cx.values(), &value) && cx.values().refs.depth(&value) > 0 {
        coercion::mark(cx.ir(), &mut value, None);
    }
    value
}

/// Whether something that the record dereferences to passes the test. This emits nothing.
pub fn target_has(cx: &mut impl Caller, record: &Place, test: &dyn Fn(&Form) -> bool) -> Flow<bool> {
    let (_, found) = cx.nested(|cx| {
        let target = once(cx, record.any_alternative(), false)?;
        Ok(until(cx, target, false, test)?.any_form(test))
    })?;
    Ok(found == Some(true))
}

/// What a pattern is matched against, if rustc has coerced the place to the pattern's type.
pub fn for_pattern(cx: &mut impl Caller, place: Place, pattern: &Pattern) -> Flow {
    let ty = match *pattern {
        Pattern::Named(Constructor::Written(.., id), _)
            if let Fact::Resolved(ty, _) = *cx.frame().function.fact(id) =>
        {
            Some(disambiguate(cx, &place, ty)?)
        }
        Pattern::Tuple(..) => None,
        _ => return Ok(place),
    };
    let wanted = |form: &Form| ty.is_some_and(|ty| form.is_behind(&ty));
    if !cx.values().refs.may_lead_to(&place, &|form| form.has_deref() && !wanted(form)) {
        return Ok(place);
    }
    // Nothing shows whether the coercion was to a `&` or to a `&mut`.
    let needs_deref_mut = |form: &Form| !wanted(form) && form.user.as_ref().is_some_and(|it| it.deref[1].is_some());
    if cx.values().refs.may_lead_to(&place, &needs_deref_mut) {
        return cx.ir().error(
            "a kernel can't match a reference that was coerced through a type with a `DerefMut`; \
             first put it in a variable whose type is written",
        );
    }
    until(cx, place, false, &wanted)
}

/// Some keys match a type by its name alone. This makes one exact if the place leads to two types of that name,
/// as a `Wrapper<Wrapper<T>>` does.
fn disambiguate(cx: &mut impl Caller, place: &Place, ty: TypeKey) -> Flow<TypeKey> {
    let exact = ty.exact();
    let by_name = |form: &Form| form.is_behind(&ty);
    let leads_on = |form: &Form| form.has_deref() && !form.is_behind(&exact);
    if !ty.goes_by_name() || !cx.values().refs.may_lead_to(place, &leads_on) {
        return Ok(ty);
    }
    let mut has_two = false;
    cx.nested(|cx| {
        let first = until(cx, place.clone(), false, &by_name)?;
        for_each_alternative(cx, &first, &mut |cx, place| {
            has_two |= place.any_form(&|form| leads_on(form) && by_name(form)) && target_has(cx, place, &by_name)?;
            Ok(())
        })
    })?;
    Ok(if has_two { exact } else { ty })
}
