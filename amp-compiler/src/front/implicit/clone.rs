//! Cloning closures and fixed arrays, whose `clone` has no body in amp Rust.

use amp_syntax::Cloning;

use super::Caller;
use crate::error::Code;
use crate::front::values::{Flow, Form, Held, Place, column, construct};

/// Clones a closure, or something in one whose type has no name to call `clone` by.
pub fn clone_place<C: Caller>(cx: &mut C, place: &Place) -> Flow {
    match place {
        // An `amp!` closure is not among these. It is `Clone` only where it is a plain copy.
        Place::Closure(_, captures) if let Some(environment) = place.environment() => {
            let clones = environment.captures.iter().zip(captures).map(|(it, held)| match (it.held, it.clone) {
                (Held::Owned, Some(clone)) => cx.values().borrow(held).and_then(|held| cx.call(clone, vec![held])),
                (Held::Owned, None) => clone_place(cx, held),
                _ => cx.values().load(held),
            });
            Ok(place.with_parts(clones.collect::<Flow<_>>()?))
        }
        Place::Array(len, element) if !element.is_leaf() => {
            column::from_fn(cx, *len, |cx, k| cx.values().nth(place, k).and_then(|it| clone_place(cx, &it)))
        }
        Place::Record(form @ Form { cloning: Cloning::Fieldwise, variants: [_, ..], .. }, _) => {
            let mut clone = None;
            let clone_variant = |cx: &mut C, variant: usize, fields| {
                let value = clone_fields(cx, form, form.variants[variant].name, &fields)?;
                cx.values().merge(&mut clone, value, "clone")
            };
            cx.for_each_variant(place, |_| true, clone_variant)?;
            cx.values().merged(clone)
        }
        Place::Record(form @ Form { cloning: Cloning::Fieldwise, .. }, _) => clone_fields(cx, form, "", place),
        Place::Record(Form { cloning: Cloning::Written, .. }, _) => cx.ir().refuse(
            Code::HostClone,
            "this clones a closure, and can't reach the `clone` of a struct that it holds; \
             mark that impl `#[restrict(cpu, amp)]`, and capture the struct from a variable of its own",
        ),
        _ => cx.values().load(place),
    }
}

fn clone_fields(cx: &mut impl Caller, form: &Form, variant: &str, record: &Place) -> Flow {
    let fields = record.fields().iter().map(|field| clone_place(cx, field)).collect::<Flow<_>>()?;
    construct(cx.ir(), form.clone(), variant, fields)
}

/// Clones a fixed array, given a closure that clones one element.
pub fn clone_elements(cx: &mut impl Caller, array: Place, clone: &Place) -> Flow {
    let values = cx.values();
    let array = values.peel(array, 0);
    let len = values.known_len(&array)?;
    // A large table of numbers is copied whole.
    if len == 0 || is_plain(&values.nth(&array, 0).and_then(|first| values.load(&first))?) {
        return values.load(&array);
    }
    column::from_fn(cx, len, |cx, k| {
        let element = cx.values().nth(&array, k).and_then(|element| cx.values().borrow(&element))?;
        cx.call_closure(clone, vec![element])
    })
}

/// Whether cloning a value runs none of the user's code.
fn is_plain(value: &Place) -> bool {
    match value {
        Place::Record(Form { cloning: Cloning::Bitwise, .. }, _) => true,
        Place::Record(Form { cloning: Cloning::Written, .. }, _) => false,
        _ => !value.needs_drop() && value.parts().iter().all(is_plain),
    }
}
