//! Making structs and enums, and reading an enum's variant.
//!
//! An enum is a record: the index of its variant, and then a record of each variant's fields. Types flow
//! forward, so `None` tells nothing of what a `Some` would hold, and that part is [`Place::Absent`].

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use super::{Flow, Form, Place, Values, column};
use crate::front::builder::Builder;
use crate::ir::Value;

/// A value of the struct, or of the enum's variant with this name.
pub fn construct(ir: &mut Builder, form: Form, name: &str, mut parts: Vec<Place>) -> Flow {
    if form.is_enum() {
        let Some(chosen) = form.variants.iter().position(|it| it.name == name) else {
            return ir.unexpected("a variant");
        };
        let payload = Place::Record(Form::named(form.variants[chosen].fields.to_vec()), parts);
        parts = vec![Place::Value(ir.integer(chosen as i128, Scalar::U32))];
        parts.extend(form.variants.iter().map(|it| if it.fields.is_empty() { Place::UNIT } else { Place::Absent }));
        parts[1 + chosen] = payload;
    }
    let drop_flag = form.drop.map(|_| Place::Value(ir.boolean(true)));
    parts.extend(drop_flag);
    Ok(Place::Record(form, parts))
}

impl Values {
    /// The record of a variant's fields, or [`Place::Absent`] if no thread can have that variant.
    pub fn payload(&mut self, place: Place, variant: usize) -> Flow {
        self.project(place, &mut |this, place| match &place.parts()[1 + variant] {
            Place::Deferred(id, indices) => Ok(this.deferred.get(&this.ir, *id, indices).unwrap_or(Place::Absent)),
            payload => Ok(payload.clone()),
        })
    }

    /// The one field of a variant such as `Some`, which the place is known to have.
    pub fn unwrap(&mut self, place: Place, variant: usize) -> Flow {
        self.payload(place, variant).and_then(|payload| self.field(payload, "0")).and_then(|it| self.present(it))
    }

    fn tag(&mut self, place: Place) -> Flow<Value> {
        self.project(place, &mut |_, place| Ok(place.parts()[0].clone())).and_then(|tag| self.scalar(tag))
    }

    pub fn is_variant(&mut self, place: &Place, variant: usize) -> Flow<Value> {
        let is_only = place.variants().len() == 1;
        if is_only || self.payload(place.clone(), variant)? == Place::Absent {
            return Ok(self.ir.boolean(is_only));
        }
        self.tag(place.clone()).map(|tag| self.ir.with_constant(BinaryOp::Eq, tag, variant as i128))
    }

    /// What `as` gives for an enum, in a type that holds it.
    pub fn discriminant(&mut self, place: Place) -> Flow<Value> {
        let variants = place.variants();
        self.by_variant(place, variants.iter().map(|variant| variant.discriminant).collect())
    }

    /// How many of an enum's variants have a smaller discriminant than the current one.
    pub fn rank(&mut self, place: Place) -> Flow<Value> {
        let place = self.peel(place, 0);
        let variants = place.variants();
        let earlier = |own: i128| variants.iter().filter(|other| other.discriminant < own).count() as i128;
        self.by_variant(place, variants.iter().map(|variant| earlier(variant.discriminant)).collect())
    }

    /// The one of `numbers` that belongs to the current variant.
    fn by_variant(&mut self, place: Place, numbers: Vec<i128>) -> Flow<Value> {
        let holds_all = |ty: &Scalar| numbers.iter().all(|number| (ty.range().0..=ty.range().1).contains(number));
        let scalar = [Scalar::U32, Scalar::I32, Scalar::I64].into_iter().find(holds_all).unwrap_or(Scalar::U64);
        let tag = self.tag(place)?;
        if numbers.array_windows().all(|[a, b]| a + 1 == *b) {
            let tag = self.ir.cast(tag, scalar);
            return Ok(self.ir.with_constant(BinaryOp::Add, tag, numbers[0]));
        }
        let table: Vec<_> = numbers.iter().map(|number| Place::Value(self.ir.integer(*number, scalar))).collect();
        let table = column::compose(&mut self.ir, &table)?;
        let index = self.ir.cast(tag, Scalar::Usize);
        self.element(table, index).and_then(|number| self.scalar(number))
    }
}
