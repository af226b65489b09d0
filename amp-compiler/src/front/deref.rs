//! The user's `Deref`, which rustc calls where no syntax shows it.
//!
//! A field, a method and a written type each say what they expect, and `deref` is called until
//! that is found. A reference that was coerced anywhere else is followed when it is first used,
//! but see `coercion.rs`.

use std::rc::Rc;

use amp_syntax::tree::{Constructor, Expr, FactId, Pattern};
use amp_syntax::{Fact, TypeKey, is_within};

use super::call::Callee;
use super::place::{Form, Place, UserType};
use super::{Flow, Instance, Specialiser};

impl Specialiser {
    /// The form of the record behind any references.
    pub(super) fn form_behind(&self, place: &Place) -> Option<Form> {
        match place.any_alternative() {
            Place::Reference(target) => self.form_behind(target),
            Place::Slot(slot, _) => self.form_behind(self.any_target(*slot)?),
            place => place.form().cloned(),
        }
    }

    /// Follows references, and calls `deref` on each record that has one and is not `wanted`.
    pub(super) fn through_deref(&mut self, place: Place, is_mutable: bool, wanted: &dyn Fn(&Form) -> bool) -> Flow {
        let place = self.peel(place, 0);
        if !place.any_form(&|form| form.has_deref() && !wanted(form)) {
            return Ok(place);
        }
        let reference = self.choose(&place, &mut |this, place| match place.form() {
            Some(form) if form.has_deref() && !wanted(form) => this.call_deref(place, is_mutable),
            _ => Ok(place.clone().reference()),
        })?;
        self.through_deref(reference, is_mutable, wanted)
    }

    /// The reference that a record's `deref` or `deref_mut` returns.
    fn call_deref(&mut self, place: &Place, is_mutable: bool) -> Flow {
        let mut place = place.clone();
        let since = if let Place::Record(form, _) = &mut place { form.doubted_since.take() } else { None };
        let (method, receiver) = match place.form().and_then(|form| form.user.as_ref()).map(|user| user.deref) {
            Some([_, Some(unique)]) if is_mutable => (unique, self.writable(place)?.reference()),
            Some([Some(shared), _]) => (shared, self.borrow(&place)?),
            _ => return self.refuse_deref(),
        };
        let reference = self.call(method.0, vec![receiver])?;
        Ok(since.into_iter().fold(reference, |reference, since| self.backdate(reference, since)))
    }

    fn refuse_deref<T>(&self) -> Flow<T> {
        self.error(
            "AMP0002: a kernel can't reach this `Deref`; mark its impl `#[restrict(cpu, amp)]`, and give that \
             no bounds that the type itself lacks",
        )
    }

    /// `*place`, whose type is in the fact.
    pub(super) fn dereference(&mut self, place: Place, ty: FactId, is_mutable: bool) -> Flow {
        let place = match self.depth(&place) {
            0 => self.choose(&place, &mut |this, place| this.call_deref(place, is_mutable))?,
            _ => place,
        };
        self.coerce(place, ty, is_mutable)
    }

    /// The place as the type in the fact.
    pub(super) fn coerce(&mut self, place: Place, ty: FactId, is_mutable: bool) -> Flow {
        let Fact::Type(ty) = *self.fact(ty) else { return self.unexpected("a type") };
        self.coerce_to(place, ty, is_mutable)
    }

    /// The place, no more references deep than the type, and with the type's target behind those.
    pub(super) fn coerce_to(&mut self, place: Place, ty: TypeKey, is_mutable: bool) -> Flow {
        let place = self.peel(place, ty.depth);
        let ty = self.told_apart(&place, ty)?;
        let is_target = |form: &Form| form.user.is_none() || form.is_behind(&ty);
        if ty.is_any() || self.all_forms_behind(&place, &is_target) {
            return Ok(self.confirm(place, &ty));
        }
        let depth = self.depth(&place);
        let target = self.through_deref(place, is_mutable || ty.mutable, &is_target)?;
        if target.any_form(&|form| !is_target(form)) {
            return self.refuse_deref();
        }
        Ok((0..depth).fold(self.confirm(target, &ty), |place, _| place.reference()))
    }

    /// `base.name`, where the base has the type in the fact.
    pub(super) fn member(&mut self, base: &'static Expr, name: &str, ty: Option<FactId>, is_mutable: bool) -> Flow {
        let mut place = self.place_for(base, is_mutable)?;
        if let Some(ty) = ty.filter(|_| !self.all_forms_behind(&place, &|form| !form.has_deref())) {
            place = self.coerce(place, ty, is_mutable)?;
        }
        let has_field = |form: &Form| form.has_field(name);
        let owner = self.through_deref(place, is_mutable, &has_field)?;
        if let Some(user) = owner.form().filter(|form| form.has_deref()).and_then(|form| form.user.clone()) {
            let is_outside = !is_within(self.frame.instance.definition.module, user.module);
            // rustc passes over a field that is private here.
            let may_be_the_targets = is_outside && user.private.contains(&name);
            if may_be_the_targets && !self.is_in_deref(&user, is_mutable) && self.target_has(&owner, &has_field)? {
                return self.error(format!(
                    "`{}` and its `Deref` target both have a field `{name}`, and a kernel can't tell which this is; \
                     write `(*value).{name}` with as many `*` as it takes, or rename one",
                    user.identity.name
                ));
            }
        }
        self.field(owner, name)
    }

    /// Whether the call that would reach the type's target is in progress. No kernel recurses, so there is no second.
    fn is_in_deref(&mut self, user: &UserType, is_mutable: bool) -> bool {
        user.deref[..=usize::from(is_mutable)].iter().flatten().any(|method| {
            let Callee::Written(deref) = self.callee(method.0) else { return false };
            let is_it = |call: &&Rc<Instance>| std::ptr::eq(call.definition, deref.definition);
            self.stack.iter().filter(is_it).any(|call| call.receiver.leads_to(&user.identity))
        })
    }

    /// Whether something that the record dereferences to passes the test. This emits nothing.
    fn target_has(&mut self, record: &Place, test: &dyn Fn(&Form) -> bool) -> Flow<bool> {
        let (_, found) = self.nested(|this| {
            let target = this.call_deref(record.any_alternative(), false)?;
            Ok(this.through_deref(target, false, test)?.any_form(test))
        })?;
        Ok(found == Some(true))
    }

    /// What a pattern is matched against, if rustc has coerced the place to the pattern's type.
    pub(super) fn as_matched(&mut self, place: Place, pattern: &Pattern) -> Flow {
        match *pattern {
            Pattern::Named(Constructor::Written(.., fact), _) if let Fact::Resolved(ty, _) = *self.fact(fact) => {
                let ty = self.told_apart(&place, ty)?;
                self.matched_as(place, &|form| form.is_behind(&ty))
            }
            Pattern::Tuple(..) => self.matched_as(place, &|_| false),
            _ => Ok(place),
        }
    }

    fn matched_as(&mut self, place: Place, wanted: &dyn Fn(&Form) -> bool) -> Flow {
        if self.all_forms_behind(&place, &|form| !form.has_deref() || wanted(form)) {
            return Ok(place);
        }
        // Nothing shows whether the coercion was to a `&` or to a `&mut`.
        if !self
            .all_forms_behind(&place, &|form| wanted(form) || form.user.as_ref().is_none_or(|it| it.deref[1].is_none()))
        {
            return self.error(
                "a kernel can't match a reference that was coerced through a type with a `DerefMut`; \
                 first put it in a variable whose type is written",
            );
        }
        self.through_deref(place, false, wanted)
    }

    /// The key, made exact if the place leads both to a type of that name and on to another.
    fn told_apart(&mut self, place: &Place, ty: TypeKey) -> Flow<TypeKey> {
        let (exact, by_name) = (ty.exact(), |form: &Form| form.is_behind(&ty));
        let is_doubtful = |form: &Form| form.has_deref() && by_name(form) && !form.is_behind(&exact);
        if !ty.goes_by_name() || self.all_forms_behind(place, &|form| !form.has_deref() || form.is_behind(&exact)) {
            return Ok(ty);
        }
        let mut has_two = false;
        self.nested(|this| {
            let first = this.through_deref(place.clone(), false, &by_name)?;
            this.for_each_alternative(&first, &mut |this, place| {
                has_two |= place.form().is_some_and(is_doubtful) && this.target_has(place, &by_name)?;
                Ok(())
            })
        })?;
        Ok(if has_two { exact } else { ty })
    }
}
