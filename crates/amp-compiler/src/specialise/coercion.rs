//! Calls `deref` where rustc coerces a reference, in a tiled kernel.
//!
//! Elsewhere that can wait until the reference is used. Here it decides whether a handle to tile memory or a reference
//! into it lives across a barrier.

use amp_syntax::Fact;
use amp_syntax::tree::FactId;

use super::place::{Form, Place};
use super::{Flow, Specialiser};

impl Specialiser {
    /// A value as the type with this name holds it, tuples and arrays of references included.
    pub(super) fn as_type(&mut self, value: Place, name: &str) -> Flow {
        let is_named = |form: &Form| form.user.as_ref().is_some_and(|user| name.contains(user.name));
        self.coerce_references(value, name.contains("&mut "), &is_named)
    }

    /// As [`Self::as_type`], for the type in a fact.
    pub(super) fn as_type_in(&mut self, value: Place, ty: FactId) -> Flow {
        let Fact::Type(ty) = *self.fact(ty) else { return self.unexpected("a type") };
        self.as_type(value, &[if ty.mutable { "&mut " } else { "" }, ty.target].concat())
    }

    /// A value that has one type with `other`. If either may lead to something with no `Deref`, both have been coerced.
    pub(super) fn as_type_of(&mut self, value: Place, other: &Place) -> Flow {
        let is_coerced = self.program.tile.is_some() && self.depth(&value) > 0 && self.may_lack_deref(other);
        // Nothing here tells `&` from `&mut`. Only a `TileStatic` is known to give the same for both.
        let is_users = |form: &Form| !form.user.as_ref().is_some_and(|user| user.module.starts_with("amp::"));
        if is_coerced { self.coerce_references(value, false, &is_users) } else { Ok(value) }
    }

    fn may_lack_deref(&self, place: &Place) -> bool {
        match place {
            Place::Reference(target) => self.may_lack_deref(target),
            Place::Slot(slot) => self.targets(*slot).any(|target| self.may_lack_deref(target)),
            Place::Choice(_, alternatives) => alternatives.iter().any(|place| self.may_lack_deref(place)),
            Place::Absent | Place::Late(..) => false,
            _ => !place.form().is_some_and(Form::has_deref),
        }
    }

    fn coerce_references(&mut self, value: Place, is_mutable: bool, wanted: &dyn Fn(&Form) -> bool) -> Flow {
        match &value {
            _ if self.program.tile.is_none() => Ok(value),
            Place::Reference(_) if !self.all_forms_behind(&value, &|form| !form.has_deref() || wanted(form)) => {
                let depth = self.depth(&value);
                let target = self.through_deref(value, is_mutable, wanted)?;
                Ok((0..depth).fold(target, |place, _| place.reference()))
            }
            // A struct's fields were coerced when it was made.
            Place::Record(form, _) if *form != Form::TUPLE => Ok(value),
            Place::Record(..) | Place::Array(..) | Place::Each(_) => {
                let parts = value.parts().iter().map(|part| self.coerce_references(part.clone(), is_mutable, wanted));
                parts.collect::<Flow<_>>().map(|parts| value.with_parts(parts))
            }
            _ => Ok(value),
        }
    }
}
