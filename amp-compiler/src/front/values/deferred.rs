//! Variables that are allocated by the first store to them, because only that shows their type.
//!
//! After `let mut best = None;` nothing is known of what a `Some` would hold. That part of `best` is deferred until
//! `best = Some(x)` is compiled. Before then no thread can have that variant, so its match arms are not compiled.

use super::{Mention, Place, column};
use crate::front::builder::Builder;
use crate::ir::Value;

#[derive(Default)]
pub(super) struct DeferredVariables(Vec<Deferred>);

#[derive(Clone)]
pub(super) struct Deferred {
    pub name: &'static str,
    /// The lengths of the arrays around it, outermost first.
    pub lengths: Vec<usize>,
    pub place: Option<Place>,
}

impl DeferredVariables {
    pub fn declare(&mut self, name: &'static str, lengths: &[usize]) -> Place {
        self.0.push(Deferred { name, lengths: lengths.to_vec(), place: None });
        Place::Deferred(self.0.len() - 1, Vec::new())
    }

    pub fn define(&mut self, id: usize, place: Place) {
        self.0[id].place = Some(place);
    }

    pub fn all(&self) -> &[Deferred] {
        &self.0
    }

    /// The element at these indices, if the variable has been allocated.
    pub fn get(&self, ir: &Builder, id: usize, indices: &[Value]) -> Option<Place> {
        Some(indices.iter().fold(self.0[id].place.clone()?, |columns, index| column::row(ir, &columns, *index)))
    }

    /// Replaces each deferred part that has been allocated, behind references too.
    pub fn resolve(&self, ir: &Builder, mut place: Place) -> Place {
        place.for_each_mention(&mut |mention| {
            if let Mention::Deferred(part) = mention
                && let Place::Deferred(id, indices) = &*part
                && let Some(allocated) = self.get(ir, *id, indices)
            {
                *part = self.resolve(ir, allocated);
            }
        });
        place
    }
}
