//! Symbolic values and places, and what can be done with them without calling the user's code.
//!
//! This file allocates, loads, stores and projects them. [`Place`] is the data that all of it works on.

mod buffer;
mod choice;
pub mod coercion;
pub mod column;
mod deferred;
mod form;
mod identical;
mod lending;
mod lens;
mod moves;
mod place;
mod reference;
mod slice;
mod stored;
mod unpacked;
mod variant;

pub use self::buffer::poison;
pub use self::choice::{HasValues, for_each_alternative};
use self::deferred::{Deferred, DeferredVariables};
pub use self::form::*;
pub use self::lens::Lens;
use self::moves::ArrayMoves;
pub use self::place::*;
use self::reference::References;
pub use self::variant::construct;
use super::builder::{Builder, Stop};
use super::inputs::Inputs;
use crate::ir::{Memory, Module, Value};

/// Most operations here and above give a place.
pub type Flow<T = Place> = Result<T, Stop>;

/// The tables that places point into, and the builder that their operations emit to.
#[derive(Default)]
pub struct Values {
    /// While the fields of a variant are stored in a buffer, whether the value has that variant.
    is_present: Option<Value>,
    pub ir: Builder,
    pub inputs: Inputs,
    pub refs: References,
    deferred: DeferredVariables,
    array_moves: ArrayMoves,
    /// For each `deref` that was [backdated](coercion::backdate): to when, and the shared memory that it leads into.
    backdated: Vec<(Value, Memory)>,
    /// In a tiled kernel, the marker of each use of a slice of shared memory. See `lending.rs`.
    pub slice_uses: Vec<Value>,
}

impl Values {
    pub fn new(module: Module) -> Self {
        Self { ir: Builder::new(module), ..Self::default() }
    }

    /// A test of whether any variable that exists now has since gained a target or a variant.
    pub fn watch(&self) -> impl Fn(&Self) -> bool + use<> {
        let allocated = |this: &Self| Vec::from_iter(this.deferred.all().iter().map(|it| it.place.is_some()));
        let targets_then = self.refs.target_counts();
        let allocated_then = allocated(self);
        move |now| !now.refs.target_counts().starts_with(&targets_then) || !allocated(now).starts_with(&allocated_then)
    }

    /// New variables that could hold `value`, within arrays of these `lengths`. It is an element of the `outer` ones.
    fn allocate(&mut self, value: &Place, name: &'static str, outer: &[usize], lengths: &[usize]) -> Place {
        match value {
            Place::Value(value) => {
                let ty = outer.iter().rfold(self.ir.ty(*value).clone(), |ty, len| ty.array(*len));
                Place::Variable(self.ir.variable(ty, name), Vec::new())
            }
            Place::Reference(_) | Place::Each(_) => {
                let is_shared = lengths.iter().any(|len| column::references_kept(*len) < *len);
                self.refs.allocate(&mut self.ir, value, name, outer, is_shared)
            }
            Place::Absent => self.deferred.declare(name, lengths),
            _ => {
                let lengths = if let Place::Array(len, _) = value { &[lengths, &[*len]].concat() } else { lengths };
                value.with_parts(value.parts().iter().map(|part| self.allocate(part, name, outer, lengths)).collect())
            }
        }
    }

    /// Copies a value into new variables.
    pub fn in_variables(&mut self, value: Place, name: &'static str) -> Flow {
        let place = self.allocate(&value, name, &[], &[]);
        self.store(&place, value).map(|()| place)
    }

    /// Copies only a value's arrays into variables, since the IR can index nothing else.
    pub fn make_indexable(&mut self, value: &Place, name: &'static str) -> Flow {
        value.map_leaves(&mut |leaf| match leaf {
            Place::Value(value) if !self.ir.ty(*value).lengths.is_empty() => self.in_variables(leaf.clone(), name),
            _ => Ok(leaf.clone()),
        })
    }

    /// Stores one of several values that reach the same point. The first one allocates the variables.
    pub fn merge(&mut self, merged: &mut Option<Place>, value: Place, name: &'static str) -> Flow<()> {
        let place = merged.get_or_insert_with(|| self.allocate(&value, name, &[], &[]));
        self.store(place, value)
    }

    /// Loads what [`Self::merge`] stored. If it stored nothing, no path gets here.
    pub fn merged(&mut self, merged: Option<Place>) -> Flow {
        let start = self.ir.block.len();
        self.load(&merged.ok_or(Stop::Diverged)?).inspect(|_| self.ir.mark_results(start))
    }

    /// The value in a place. Unlike [`Self::take`], this never moves it.
    pub fn load(&mut self, place: &Place) -> Flow {
        let mut value = place.map_leaves(&mut |leaf| match leaf {
            Place::Variable(variable, indices) => Ok(Place::Value(self.ir.load(*variable, indices))),
            Place::Stored(origin, ty) => self.load_stored(*origin, ty.0),
            Place::RefVariable(id, since) => Ok(self.refs.load(&mut self.ir, *id, *since).reference()),
            Place::Deferred(id, indices) => {
                self.deferred.get(&self.ir, *id, indices).map_or(Ok(Place::Absent), |it| self.load(&it))
            }
            Place::Slice(..) | Place::Lens(..) => self.gather(leaf, Self::load),
            Place::Choice(..) => self.choose(leaf, &mut Self::load),
            value => Ok(value.clone()),
        })?;
        // The mark was about the reference that led here.
        if let Place::Record(form, _) = &mut value {
            form.coercible_since = None;
        }
        Ok(value)
    }

    /// The array of what `read` gives for each element of a slice whose length is known.
    fn gather(&mut self, slice: &Place, read: fn(&mut Self, &Place) -> Flow) -> Flow {
        let elements = self.elements(slice)?;
        column::from_fn(self, elements.len(), |this, k| read(this, &elements[k]))
    }

    /// Loads a scalar from behind any references.
    pub fn scalar(&mut self, place: Place) -> Flow<Value> {
        let place = self.peel(place, 0);
        match self.load(&place)? {
            Place::Value(value) => Ok(value),
            Place::Absent => self.ir.unreachable(),
            _ => self.ir.unexpected("a number or a `bool`"),
        }
    }

    /// Overwrites a place, and drops nothing.
    pub fn store(&mut self, place: &Place, value: Place) -> Flow<()> {
        match (place, value) {
            (Place::Variable(variable, indices), Place::Value(value)) => {
                self.ir.store(*variable, indices, value);
                Ok(())
            }
            (Place::Stored(origin, ty), value) => self.store_stored(*origin, ty.0, value),
            // An element of a buffer is written whole, so that nothing of a faulted one is left.
            (_, Place::Absent) => place.parts().iter().try_for_each(|part| self.store(part, Place::Absent)),
            (Place::Deferred(id, indices), value) => {
                if let Deferred { name, lengths, place: None } = self.deferred.all()[*id].clone() {
                    let variables = self.allocate(&value, name, &lengths[..indices.len()], &lengths);
                    self.deferred.define(*id, variables);
                }
                self.store(&self.deferred.get(&self.ir, *id, indices).expect("it was defined above"), value)
            }
            (Place::Slice(..) | Place::Lens(..), value) => {
                let mut pairs = self.elements(place)?.into_iter().zip(self.elements(&value)?);
                pairs.try_for_each(|(place, part)| self.load(&part).and_then(|part| self.store(&place, part)))
            }
            (Place::RefVariable(id, _), Place::Reference(target)) => self.refs.store(&mut self.ir, *id, &target),
            (Place::Choice(..), value) => {
                for_each_alternative(self, place, &mut |this, it| this.store(it, value.clone()))
            }
            (Place::Closure(code, _), Place::Closure(other, _)) if *code != other => {
                self.ir.error("one variable can't hold two different closures in a kernel; call each in its own branch")
            }
            (Place::Buffer(..), value) if *place == value => Ok(()),
            (Place::Buffer(..) | Place::Reference(_), _) => refuse_change_of_capture(&self.ir),
            (Place::Record(form, parts), value @ Place::Record(..))
                if form.is_enum() && matches!(parts[0], Place::Stored(..)) && parts.len() == value.parts().len() =>
            {
                self.store_enum(parts, &value)
            }
            (place, value) if !place.is_leaf() && place.parts().len() == value.parts().len() => {
                place.parts().iter().zip(value.parts()).try_for_each(|(place, part)| self.store(place, part.clone()))
            }
            _ => self.ir.unexpected("a place that can hold the value"),
        }
    }

    /// `&place`. References inside it are read now: a reborrow may outlive a change to them.
    pub fn borrow(&mut self, place: &Place) -> Flow {
        let frozen = place.map_leaves(&mut |leaf| match leaf {
            Place::RefVariable(..) | Place::Choice(..) if self.refs.depth(leaf) > 0 => self.load(leaf),
            Place::Deferred(id, indices) if let Some(allocated) = self.deferred.get(&self.ir, *id, indices) => {
                self.borrow(&allocated).map(|reference| self.referent(reference))
            }
            _ => self.make_indexable(leaf, "temporary"),
        })?;
        Ok(frozen.reference())
    }

    /// Follows references until the contents are at most `depth` deep.
    pub fn peel(&mut self, place: Place, depth: usize) -> Place {
        match place {
            _ if self.refs.depth(&place) <= depth => place,
            Place::Reference(target) => self.peel(*target, depth),
            Place::RefVariable(id, since) => {
                let target = self.refs.load(&mut self.ir, id, since);
                self.peel(target, depth)
            }
            Place::Choice(selector, alternatives) => {
                Place::choice(selector, alternatives.into_iter().map(|place| self.peel(place, depth)).collect())
            }
            place => place,
        }
    }

    /// Follows one reference.
    pub fn referent(&mut self, reference: Place) -> Place {
        let depth = self.refs.depth(&reference).saturating_sub(1);
        self.peel(reference, depth)
    }

    /// `place.name`, through any references.
    pub fn field(&mut self, place: Place, name: &str) -> Flow {
        self.project(place, &mut |this, place| match place {
            Place::Record(form, mut fields) => match form.position(name) {
                Some(index) if index < fields.len() => Ok(fields.swap_remove(index)),
                _ => this.ir.unexpected(&format!("a field `{name}`")),
            },
            _ => this.ir.unexpected("a struct or a tuple"),
        })
    }

    /// Applies a projection, which has no effects, to each place that `place` may lead to.
    fn project(&mut self, place: Place, step: &mut dyn FnMut(&mut Self, Place) -> Flow) -> Flow {
        match self.peel(place, 0) {
            Place::Choice(selector, alternatives) => {
                let alternatives = alternatives.into_iter().map(|alternative| self.project(alternative, step));
                let choice = Place::Choice(selector, alternatives.collect::<Flow<_>>()?);
                Ok(if *choice.any_alternative() == Place::Absent { Place::Absent } else { choice })
            }
            Place::Absent => Ok(Place::Absent),
            place => step(self, place),
        }
    }

    /// The place, for code that uses it. If it is absent, no thread gets there.
    pub fn present(&mut self, place: Place) -> Flow {
        if place == Place::Absent { self.ir.unreachable() } else { Ok(place) }
    }

    /// The place with its deferred parts replaced by their variables, where those exist.
    pub fn resolved(&self, place: &Place) -> Place {
        self.deferred.resolve(&self.ir, place.clone())
    }

    /// In a tiled kernel, the shared memory that these places lie in or hold references into.
    pub fn borrowed_memory<'a>(&self, places: impl IntoIterator<Item = &'a Place>) -> Vec<Memory> {
        self.reachable(places.into_iter().collect()).into_iter().filter_map(Place::memory).collect()
    }

    /// In a tiled kernel, these places and all that they hold or lead to.
    pub fn reachable<'a>(&'a self, mut pending: Vec<&'a Place>) -> Vec<&'a Place> {
        let mut found = Vec::new();
        while let Some(place) = pending.pop().filter(|_| self.ir.is_tiled()) {
            found.push(place);
            match place {
                Place::Reference(inner) | Place::Slice(inner, ..) | Place::Lens(_, inner, _) => pending.push(inner),
                Place::RefVariable(id, _) => pending.extend(self.refs.targets(*id)),
                Place::Deferred(id, _) => pending.extend(&self.deferred.all()[*id].place),
                Place::Choice(_, alternatives) => pending.extend(alternatives),
                _ => pending.extend(place.parts()),
            }
        }
        found
    }
}

fn refuse_change_of_capture(ir: &Builder) -> Flow<()> {
    ir.error("a kernel can't change a captured variable or replace an array; write to an element of an `Array`")
}
