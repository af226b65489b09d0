//! Moving, dropping and cloning.
//!
//! Each record that implements `Drop` carries a flag, which a move lowers and a drop tests. That
//! covers conditional and partial moves, and the passes remove the flags that are known.

use amp_syntax::{Cloning, Scalar};

use super::place::{Form, Place};
use super::{Flow, Specialiser};
use crate::ir::{Block, Op, Statement};

impl Specialiser {
    pub(super) fn raised_flag(&mut self) -> Place {
        Place::Value(self.integer(1, Scalar::Bool))
    }

    /// Copies or moves the value out of a place.
    pub(super) fn take(&mut self, place: &Place) -> Flow {
        if !place.needs_drop() {
            return self.load(place);
        }
        match place {
            Place::Choice(..) => return self.choose(place, &mut Self::take),
            Place::Slice(..) => {
                let elements = self.elements(place)?.iter().map(|element| self.take(element)).collect::<Flow<_>>()?;
                return self.compose(elements);
            }
            _ => {}
        }
        let (value, place) = (self.load(place)?, &self.shaped(place));
        place.flag_variables().into_iter().try_for_each(|(flag, indices)| self.note_move(flag, indices))?;
        self.lower_flags(place)?;
        Ok(value)
    }

    pub(super) fn lower_flags(&mut self, place: &Place) -> Flow<()> {
        if matches!(place, Place::Choice(..)) && place.needs_drop() {
            return self.for_each_alternative(place, &mut Self::lower_flags);
        }
        self.shaped(place).flag_variables().into_iter().try_for_each(|(flag, indices)| {
            let ty = self.module.variables[flag.0].ty.element(indices.len());
            let mut lowered = self.integer(0, Scalar::Bool);
            for depth in (0..ty.lengths.len()).rev() {
                lowered = self.op(Op::Splat, &[lowered], ty.element(depth));
            }
            self.store(&Place::Variable(flag, indices.to_vec()), Place::Value(lowered))
        })
    }

    pub(super) fn drop_value(&mut self, value: Place) -> Flow<()> {
        if !value.needs_drop() {
            return Ok(());
        }
        self.in_variables(value, "dropped").and_then(|place| self.drop_place(&place))
    }

    /// Runs the `drop` of the place and then of its parts, for each that has not been moved.
    pub(super) fn drop_place(&mut self, place: &Place) -> Flow<()> {
        if !place.needs_drop() {
            return Ok(());
        }
        match (place, place.flag()) {
            (Place::Choice(..), _) => return self.for_each_alternative(place, &mut Self::drop_place),
            (Place::Slice(..), _) => return self.elements(place)?.iter().try_for_each(|it| self.drop_place(it)),
            (Place::Array(len, _), _) => {
                return self
                    .drop_order(&self.shaped(place), *len)
                    .into_iter()
                    .try_for_each(|k| self.nth(place.clone(), k).and_then(|it| self.drop_place(&it)));
            }
            (Place::Record(Form { drop: Some(drop), .. }, _), Some(flag)) => {
                let is_alive = self.scalar(flag.clone())?;
                let (call, _) = self.nested(|this| this.call(drop.0, vec![place.clone().reference()]))?;
                self.block.push(Statement::If(is_alive, call, Block::new()));
            }
            _ => {}
        }
        if place.form().is_some_and(|form| !form.variants.is_empty()) {
            return self.for_each_variant(place, Place::needs_drop, |this, _, fields| this.drop_place(&fields));
        }
        place.fields().iter().try_for_each(|field| self.drop_place(field))
    }

    /// Clones a place whose type has no name to call `clone` by. `is_borrowed` if this is a reference to it.
    pub(super) fn clone_place(&mut self, place: Place, is_borrowed: bool) -> Flow {
        if is_borrowed {
            let place = self.peel(place, 0);
            return self.choose(&place, &mut |this, place| this.clone_place(place.clone(), false));
        }
        match &place {
            Place::Closure(code, captures) => self.clone_closure(*code, captures),
            Place::Array(len, element) if !element.is_leaf() => {
                let clones = (0..*len).map(|k| self.nth(place.clone(), k).and_then(|it| self.clone_place(it, false)));
                clones.collect::<Flow<_>>().and_then(|clones| self.compose(clones))
            }
            Place::Record(form @ Form { cloning: Cloning::Fieldwise, variants: [_, ..], .. }, _) => {
                let mut clone = None;
                self.for_each_variant(
                    &place,
                    |_| true,
                    |this, variant, fields| {
                        let fields = this.clone_place(fields, false)?.parts().to_vec();
                        let value = this.construct(form.clone(), form.variants[variant].name, |_, _| Ok(fields))?;
                        this.merge(&mut clone, value, "clone")
                    },
                )?;
                self.merged(clone)
            }
            Place::Record(form @ Form { cloning: Cloning::Fieldwise, .. }, _) => {
                let clones = place.fields().iter().map(|field| self.clone_place(field.clone(), false));
                let mut parts = clones.collect::<Flow<Vec<_>>>()?;
                parts.extend(form.drop.map(|_| self.raised_flag()));
                Ok(place.with_parts(parts))
            }
            Place::Record(Form { cloning: Cloning::Written, .. }, _) => self.error(
                "AMP0014: this clones a closure, and can't reach the `clone` of a struct that it holds; \
                 mark that impl `#[restrict(cpu, amp)]`, and capture the struct from a variable of its own",
            ),
            _ => self.load(&place),
        }
    }

    pub(super) fn clone_elements(&mut self, array: Place, clone: &Place) -> Flow {
        let array = self.peel(array, 0);
        let (len, _) = self.sequence_len(&array)?;
        // A large table of numbers is copied whole.
        if len == 0 || self.nth(array.clone(), 0).and_then(|first| self.load(&first)).map(|it| is_plain(&it))? {
            return self.load(&array);
        }
        let clones = (0..len).map(|k| {
            let element = self.nth(array.clone(), k).and_then(|element| self.borrow(&element))?;
            self.run_closure(clone, vec![element])
        });
        clones.collect::<Flow<_>>().and_then(|clones| self.compose(clones))
    }
}

/// Whether cloning a value runs none of the user's code.
fn is_plain(value: &Place) -> bool {
    match value {
        Place::Record(Form { cloning: Cloning::Bitwise, .. }, _) => true,
        Place::Record(Form { cloning: Cloning::Written, .. }, _) => false,
        _ => !value.needs_drop() && value.parts().iter().all(is_plain),
    }
}
