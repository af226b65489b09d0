//! The calls that rustc inserts with no syntax to show them: `deref`, `drop` and the `clone` of a closure.
//!
//! Compiling a call takes the evaluator, which lies above this module. So this module asks for a [`Caller`].

mod clone;
pub mod deref;
mod drop;

use amp_syntax::Reflector;

pub use self::clone::{clone_elements, clone_place};
pub use self::drop::{drop_place, drop_value};
use super::frame::Frame;
use super::inputs::HostData;
use super::values::{Flow, HasValues, Origin, Place};

/// Something that can compile calls.
pub trait Caller: HasValues {
    /// The call that is being compiled.
    fn frame(&self) -> &Frame;

    fn call(&mut self, callee: Reflector, arguments: Vec<Place>) -> Flow;

    fn call_closure(&mut self, closure: &Place, arguments: Vec<Place>) -> Flow;
}

/// The place itself, or a copy in variables if it is a temporary or a constant.
pub fn writable(cx: &mut impl Caller, place: Place) -> Flow {
    let is_temporary = |leaf: &Place| match leaf {
        Place::Stored(origin, _) => matches!(origin, Origin::Host(HostData::Constant { .. })),
        _ => matches!(leaf, Place::Value(_) | Place::Reference(_) | Place::Absent),
    };
    // A store to a capture must be an error, and a store to a copy of it would be lost silently.
    let is_in_capture = |leaf: &Place| matches!(leaf, Place::Stored(Origin::Host(HostData::Captures(_)), _));
    if !place.any_leaf(&is_temporary) || place.any_leaf(&is_in_capture) || cx.frame().is_capture(&place) {
        return Ok(place);
    }
    cx.values().load(&place).and_then(|value| cx.values().in_variables(value, "temporary"))
}

/// `&place` or `&mut place`.
pub fn borrow(cx: &mut impl Caller, place: Place, is_mutable: bool) -> Flow {
    if is_mutable { writable(cx, place).map(Place::reference) } else { cx.values().borrow(&place) }
}
