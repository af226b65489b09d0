//! Enums.
//!
//! An enum is a record: the number of its variant, then a record of each variant's fields. Types
//! flow forward, so `None` tells nothing of what a `Some` would hold, and that part is
//! [`Place::Absent`]. A variable made from it has a [`Late`] there, which takes its shape from the
//! first value stored. Until then no thread can have that variant, and its arms are not compiled.

use amp_syntax::tree::{BinaryOp, Constructor, Expr, FactId, Line};
use amp_syntax::{Fact, Scalar, Variant};

use super::place::{Form, Mention, Place};
use super::{Flow, Specialiser};
use crate::ir::{Op, Value};

pub(super) struct Late {
    name: &'static str,
    /// The lengths of the arrays around it, outermost first.
    lengths: Vec<usize>,
    pub place: Option<Place>,
}

impl Specialiser {
    pub(super) fn new_late(&mut self, name: &'static str, lengths: &[usize]) -> Place {
        self.lates.push(Late { name, lengths: lengths.to_vec(), place: None });
        Place::Late(self.lates.len() - 1, Vec::new())
    }

    /// How many of the first `lates` have a shape.
    pub(super) fn count_shapes(&self, lates: usize) -> usize {
        self.lates[..lates].iter().filter(|late| late.place.is_some()).count()
    }

    pub(super) fn late_place(&self, late: usize, indices: &[Value]) -> Option<Place> {
        Some(indices.iter().fold(self.lates[late].place.clone()?, |columns, index| self.row(&columns, *index)))
    }

    pub(super) fn store_late(&mut self, late: usize, indices: &[Value], value: Place) -> Flow<()> {
        if self.lates[late].place.is_none() {
            let Late { name, ref lengths, .. } = self.lates[late];
            let lengths = lengths.clone();
            self.lates[late].place = Some(self.allocate_within(&value, name, &lengths[..indices.len()], &lengths));
        }
        self.store(&self.late_place(late, indices).expect("it was shaped above"), value)
    }

    /// The place with every [`Late`] that has a shape replaced by it, behind references too.
    pub(super) fn shaped(&self, place: &Place) -> Place {
        let mut place = place.clone();
        place.for_each_mention(&mut |mention| {
            if let Mention::Late(late) = mention
                && let Place::Late(id, indices) = &*late
                && let Some(shape) = self.late_place(*id, indices)
            {
                *late = self.shaped(&shape);
            }
        });
        place
    }

    /// A value of the struct, or of its variant whose own name this is. `fields` gives those of the names that it is given.
    pub(super) fn construct(
        &mut self,
        form: Form,
        name: &str,
        fields: impl FnOnce(&mut Self, &[&'static str]) -> Flow<Vec<Place>>,
    ) -> Flow {
        let mut parts = if form.variants.is_empty() {
            fields(self, &form.names)?
        } else {
            let chosen = self.variant_named(&form, name)?;
            let names = form.variants[chosen].fields;
            let payload = Place::Record(Form::named(names.to_vec()), fields(self, names)?);
            self.enum_parts(&form, chosen, payload)
        };
        parts.extend(form.drop.map(|_| self.raised_flag()));
        Ok(Place::Record(form, parts))
    }

    pub(super) fn enum_parts(&mut self, form: &Form, chosen: usize, payload: Place) -> Vec<Place> {
        let unused = form.variants.iter().map(|it| if it.fields.is_empty() { Place::UNIT } else { Place::Absent });
        let mut parts: Vec<_> = unused.collect();
        parts[chosen] = payload;
        parts.insert(0, Place::Value(self.integer(chosen as i128, Scalar::U32)));
        parts
    }

    fn variant_named(&self, form: &Form, name: &str) -> Flow<usize> {
        form.variants.iter().position(|variant| variant.name == name).map_or_else(|| self.unexpected("a variant"), Ok)
    }

    /// The own name of the variant that a path stands for, if that is certain.
    pub(super) fn own_name(&self, path: Constructor) -> Option<&'static str> {
        match path {
            Constructor::Own(name) => Some(name),
            Constructor::Written(name, true, _) => Some(name),
            Constructor::Written(.., fact) if let Fact::Resolved(_, name) = *self.fact(fact) => name,
            Constructor::Written(..) => None,
        }
    }

    /// The variant of an enum that a path stands for, where it is written with these fields.
    pub(super) fn variant_of(&self, form: &Form, path: Constructor, fields: &[&str]) -> Flow<usize> {
        if let Some(name) = self.own_name(path) {
            return self.variant_named(form, name);
        }
        // rustc can't tell for `Name { .. }` in an enum that holds references or arrays, of which it has no value to try.
        let Constructor::Written(name, ..) = path else { unreachable!("it has no name of its own") };
        let has_fields = |variant: &Variant| fields.iter().all(|field| variant.fields.contains(field));
        match Vec::from_iter((0..form.variants.len()).filter(|k| has_fields(&form.variants[*k])))[..] {
            [only] => Ok(only),
            _ => self.error(format!(
                "a kernel can't tell which variant `{name}` is; write the enum's own name before it, as in `Enum::{name}`"
            )),
        }
    }

    /// The record of a variant's fields, or [`Place::Absent`] if no thread can have that variant.
    pub(super) fn payload(&mut self, place: Place, variant: usize) -> Flow {
        self.project(place, &mut |this, place| match &place.parts()[1 + variant] {
            Place::Late(late, indices) => Ok(this.late_place(*late, indices).unwrap_or(Place::Absent)),
            payload => Ok(payload.clone()),
        })
    }

    fn tag(&mut self, place: Place) -> Flow<Value> {
        self.project(place, &mut |_, place| Ok(place.parts()[0].clone())).and_then(|tag| self.scalar(tag))
    }

    pub(super) fn is_variant(&mut self, place: &Place, variant: usize) -> Flow<Value> {
        let is_only = place.form().is_some_and(|form| form.variants.len() == 1);
        if is_only || self.payload(place.clone(), variant)? == Place::Absent {
            return Ok(self.integer(is_only.into(), Scalar::Bool));
        }
        let (tag, wanted) = (self.tag(place.clone())?, self.integer(variant as i128, Scalar::U32));
        Ok(self.raw(BinaryOp::Eq, tag, wanted))
    }

    /// Runs `act` on the fields of each variant that `is_wanted`, under the test for that variant.
    pub(super) fn for_each_variant(
        &mut self,
        place: &Place,
        is_wanted: impl Fn(&Place) -> bool,
        mut act: impl FnMut(&mut Self, usize, Place) -> Flow<()>,
    ) -> Flow<()> {
        for variant in 0..place.form().map_or(0, |form| form.variants.len()) {
            let payload = self.payload(place.clone(), variant)?;
            if is_wanted(&payload) {
                let holds = self.is_variant(place, variant)?;
                self.only_if(holds, |this| act(this, variant, payload))?;
            }
        }
        Ok(())
    }

    /// What `as` gives for an enum, in a type that holds it.
    pub(super) fn discriminant(&mut self, place: Place) -> Flow<Value> {
        let variants = place.form().map_or(&[][..], |form| form.variants);
        self.by_variant(place, variants.iter().map(|variant| variant.discriminant).collect())
    }

    /// The place of an enum's variant in the order of the discriminants.
    pub(super) fn rank(&mut self, place: Place) -> Flow<Value> {
        let place = self.peel(place, 0);
        let variants = place.form().map_or(&[][..], |form| form.variants);
        let earlier = |own: i128| variants.iter().filter(|other| other.discriminant < own).count() as i128;
        self.by_variant(place, variants.iter().map(|variant| earlier(variant.discriminant)).collect())
    }

    fn by_variant(&mut self, place: Place, numbers: Vec<i128>) -> Flow<Value> {
        let holds_all = |ty: &Scalar| numbers.iter().all(|number| (ty.range().0..=ty.range().1).contains(number));
        let scalar = [Scalar::U32, Scalar::I32].into_iter().find(holds_all).unwrap_or(Scalar::U64);
        let tag = self.tag(place)?;
        if numbers.array_windows().all(|[a, b]| a + 1 == *b) {
            let (tag, first) = (self.op(Op::Cast, &[tag], scalar), self.integer(numbers[0], scalar));
            return Ok(self.raw(BinaryOp::Add, tag, first));
        }
        let table = numbers.iter().map(|number| Place::Value(self.integer(*number, scalar))).collect();
        let (table, index) = (self.compose(table)?, self.op(Op::Cast, &[tag], Scalar::Usize));
        self.element(&table, index).and_then(|number| self.scalar(number))
    }

    /// `value?`, on an `Option` or a `Result`.
    pub(super) fn attempt(&mut self, value: &'static Expr, fact: FactId, line: Line) -> Flow {
        let value = self.value(value)?;
        let Fact::Try(convert, success) = *self.fact(fact) else { return self.unexpected("an `Option` or a `Result`") };
        self.at(line);
        let fails = self.is_variant(&value, 1 - success)?;
        self.only_if(fails, |this| {
            let failure = this.call(convert, vec![value.clone()])?;
            this.jump(this.target(None)?, failure)
        })?;
        self.payload(value, success).and_then(|payload| self.field(payload, "0")).and_then(|it| self.present(it))
    }
}
