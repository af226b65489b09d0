//! Drop glue: runs the `drop` of a value, and then those of its parts.

use super::Caller;
use crate::front::values::{Flow, Form, Place, for_each_alternative};
use crate::ir::{Block, Statement};

pub fn drop_value(cx: &mut impl Caller, value: Place) -> Flow<()> {
    if !value.needs_drop() {
        return Ok(());
    }
    cx.values().in_variables(value, "dropped").and_then(|place| drop_place(cx, &place))
}

/// Drops whatever has not been moved out of the place.
pub fn drop_place(cx: &mut impl Caller, place: &Place) -> Flow<()> {
    match (place, place.drop_flag()) {
        _ if !place.needs_drop() => return Ok(()),
        (Place::Choice(..), _) => return for_each_alternative(cx, place, &mut drop_place),
        (Place::Slice(..) | Place::Lens(..), _) => {
            return cx.values().elements(place)?.iter().try_for_each(|it| drop_place(cx, it));
        }
        (Place::Array(len, _), _) => {
            let mut order = cx.values().drop_order(place, *len).into_iter();
            return order.try_for_each(|k| cx.values().nth(place, k).and_then(|it| drop_place(cx, &it)));
        }
        (Place::Record(Form { drop: Some(drop), .. }, _), Some(flag)) => {
            let is_alive = cx.values().scalar(flag.clone())?;
            let (call, _) = cx.nested(|cx| cx.call(*drop, vec![place.clone().reference()]))?;
            cx.ir().push(Statement::If(is_alive, call, Block::new()));
        }
        _ => {}
    }
    if !place.variants().is_empty() {
        return cx.for_each_variant(place, Place::needs_drop, |cx, _, fields| drop_place(cx, &fields));
    }
    place.fields().iter().try_for_each(|field| drop_place(cx, field))
}
