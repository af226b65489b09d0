//! References, which the IR lacks.
//!
//! A reference is simply the place that it names. A variable that holds one lists every target that is ever stored
//! in it, and keeps the number of the current one in an IR variable:
//!
//! ```text
//! let mut r = &a[i];         r = 0; at0 = position of a[i]
//! if c { r = &b[j]; }        if c { r = 1; at1 = position of b[j] }
//! x = *r;                    if r == 0 { x = load a, at0 }  if r == 1 { x = load b, at1 }
//! ```

use amp_syntax::Scalar;

use super::coercion::{self, PointVariable};
use super::{Form, Place, column, for_each_alternative};
use crate::front::builder::{Builder, Flow};
use crate::ir::{Memory, Value, Variable};

/// The variables that hold references. Only with these can a place be followed through its references.
#[derive(Default)]
pub struct References(Vec<RefVariable>);

struct RefVariable {
    /// Holds the index of the current target.
    selector: Variable,
    /// Whether every element of an array shares it, so that it can have only one target.
    is_shared: bool,
    /// Each target without its values, and the variables that hold those.
    targets: Vec<(Place, Vec<Variable>)>,
    coercible_since: PointVariable,
}

impl References {
    /// Variables that could hold `references` in each element of the `outer` arrays.
    pub(super) fn allocate(
        &mut self,
        ir: &mut Builder,
        references: &Place,
        name: &'static str,
        outer: &[usize],
        is_shared: bool,
    ) -> Place {
        let mut allocate = |references, outer| self.allocate(ir, references, name, outer, is_shared);
        match (outer, references) {
            ([len, inner @ ..], _) => {
                Place::Each((0..column::references_kept(*len)).map(|_| allocate(references, inner)).collect())
            }
            (_, Place::Each(parts)) => Place::Each(parts.iter().map(|part| allocate(part, outer)).collect()),
            _ => {
                let selector = ir.variable(Scalar::U32.into(), name);
                self.0.push(RefVariable { selector, is_shared, targets: vec![], coercible_since: Default::default() });
                Place::RefVariable(self.0.len() - 1, None)
            }
        }
    }

    /// Makes a variable refer to `target`.
    pub(super) fn store(&mut self, ir: &mut Builder, id: usize, target: &Place) -> Flow<()> {
        let variable = &mut self.0[id];
        for_each_alternative(ir, target, &mut |ir, target| {
            let (shape, values) = variable.coercible_since.take_from(ir, target.clone()).take_values();
            let index = variable.index_of(ir, shape, &values);
            if variable.is_shared && (index > 0 || !values.is_empty()) {
                return column::refuse_references(ir);
            }
            let number = ir.integer(index as i128, Scalar::U32);
            for (variable, value) in variable.targets[index].1.iter().zip(values).chain([(&variable.selector, number)])
            {
                ir.store(*variable, &[], value);
            }
            Ok(())
        })
    }

    /// The place that a variable refers to now.
    pub(super) fn load(&self, ir: &mut Builder, id: usize, coercible_since: Option<Value>) -> Place {
        let variable = &self.0[id];
        let mut alternatives = Vec::new();
        for (shape, variables) in &variable.targets {
            let values: Vec<_> = variables.iter().map(|variable| ir.load(*variable, &[])).collect();
            alternatives.push(shape.clone().with_values(&values));
        }
        let mut target = match alternatives.len() {
            1 => alternatives.remove(0),
            _ => Place::Choice(ir.load(variable.selector, &[]), alternatives),
        };
        variable.coercible_since.restore_to(ir, &mut target);
        if coercible_since.is_some() {
            coercion::mark(ir, &mut target, coercible_since);
        }
        target
    }

    /// Each place that a variable may refer to, without its values.
    pub(super) fn targets(&self, id: usize) -> impl Iterator<Item = &Place> {
        self.0[id].targets.iter().map(|(shape, _)| shape)
    }

    pub(super) fn target_counts(&self) -> Vec<usize> {
        self.0.iter().map(|variable| variable.targets.len()).collect()
    }

    pub(super) fn coercible_since(&self, id: usize) -> &PointVariable {
        &self.0[id].coercible_since
    }

    /// How many references deep the place's contents are.
    ///
    /// This can exceed the depth of the Rust type, since a coercion from `&&T` to `&T` leaves no
    /// trace in the syntax. So dereferencing means peeling down to the depth that rustc reports.
    pub fn depth(&self, place: &Place) -> usize {
        match place {
            Place::Reference(target) => 1 + self.depth(target),
            Place::RefVariable(id, _) => 1 + self.targets(*id).map(|target| self.depth(target)).max().unwrap_or(0),
            Place::Choice(_, alternatives) => alternatives.iter().map(|place| self.depth(place)).max().unwrap_or(0),
            _ => 0,
        }
    }

    /// The form of the record behind any references.
    pub fn form_behind<'a>(&'a self, place: &'a Place) -> Option<&'a Form> {
        match place.any_alternative() {
            Place::Reference(target) => self.form_behind(target),
            Place::RefVariable(id, _) => self.form_behind(self.targets(*id).next()?),
            place => place.form(),
        }
    }

    /// Whether some record that the place may lead to passes the test.
    pub fn may_lead_to(&self, place: &Place, test: &dyn Fn(&Form) -> bool) -> bool {
        match place {
            Place::Record(form, _) => test(form),
            Place::Reference(target) => self.may_lead_to(target, test),
            Place::RefVariable(id, _) => self.targets(*id).any(|target| self.may_lead_to(target, test)),
            Place::Choice(_, alternatives) => alternatives.iter().any(|place| self.may_lead_to(place, test)),
            _ => false,
        }
    }
}

impl RefVariable {
    /// The index of a target, which is added if it is new.
    fn index_of(&mut self, ir: &mut Builder, shape: Place, values: &[Value]) -> usize {
        let holds = |(variable, value): (&Variable, &Value)| ir.variable_ty(*variable) == ir.ty(*value);
        let fits = |(known, variables): &(Place, Vec<_>)| *known == shape && variables.iter().zip(values).all(holds);
        self.targets.iter().position(fits).unwrap_or_else(|| {
            // Targets in tile memory share their variables, as do slices that have a program point. Otherwise one that
            // is no longer current would seem to be held across a barrier.
            let in_tile = |place: &Place| matches!(place.memory(), Some(Memory::Tile(_)));
            let is_dated =
                |place: &Place| matches!(place, Place::Slice(whole, ..) if ir.is_tiled() && whole.memory().is_some());
            let is_alike = |known: &Place| in_tile(known) && in_tile(&shape) || is_dated(known) && is_dated(&shape);
            let variables = match self.targets.iter().find(|(known, _)| is_alike(known)) {
                Some((_, variables)) => variables.clone(),
                None => values.iter().map(|value| ir.variable(ir.ty(*value).clone(), "at")).collect(),
            };
            self.targets.push((shape, variables));
            self.targets.len() - 1
        })
    }
}
