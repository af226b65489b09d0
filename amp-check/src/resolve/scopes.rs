//! The names in scope at one point of a body.

use std::collections::HashMap;

use proc_macro2::Span;
use syn::Ident;

use crate::analysis::Ambiguity;
use crate::hygiene::{Hygienic, contexts_are_visible};

/// A `use Enum::*` is recorded as an item of this name, which no variable can have.
const VARIANTS: &str = "crate";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Resolution {
    Local(usize),
    /// An item declared in the body.
    Item,
}

struct Declaration {
    name: Ident,
    hygienic: Hygienic,
    resolution: Resolution,
}

#[derive(Default)]
pub(super) struct Scopes {
    /// The declarations of each spelling, outermost first.
    declarations: HashMap<String, Vec<Declaration>>,
    /// Spellings in order of declaration.
    order: Vec<String>,
}

impl Scopes {
    pub fn declare(&mut self, name: &Ident, resolution: Resolution) {
        let hygienic = Hygienic::of(name);
        self.order.push(hygienic.text.clone());
        let namesakes = self.declarations.entry(hygienic.text.clone()).or_default();
        namesakes.push(Declaration { name: name.clone(), hygienic, resolution });
    }

    pub fn mark(&self) -> usize {
        self.order.len()
    }

    /// Forgets what was declared since `mark`.
    pub fn leave(&mut self, mark: usize) {
        for text in self.order.drain(mark..) {
            self.declarations.get_mut(&text).and_then(Vec::pop);
        }
    }

    /// Notes that a `use Enum::*` is in scope.
    pub fn declare_variants(&mut self) {
        self.declare(&Ident::new(VARIANTS, Span::call_site()), Resolution::Item);
    }

    pub fn has_variants(&self) -> bool {
        self.declarations.get(VARIANTS).is_some_and(|globs| !globs.is_empty())
    }

    pub fn has_local(&self, name: &Ident) -> bool {
        matches!(self.resolve(name, &mut Vec::new()), Some(Resolution::Local(_)))
    }

    /// What a name refers to, if it is declared in the body.
    pub fn resolve(&self, name: &Ident, ambiguities: &mut Vec<Ambiguity>) -> Option<Resolution> {
        let wanted = Hygienic::of(name);
        let all = self.declarations.get(&wanted.text)?;
        // An item is visible whichever macro named it, and hides all that is further out.
        let item = all.iter().rposition(|declaration| declaration.resolution == Resolution::Item);
        let locals = &all[item.map_or(0, |item| item + 1)..];
        let chosen = locals.iter().rposition(|local| local.hygienic == wanted);
        if chosen != locals.len().checked_sub(1) || !locals.is_empty() && !contexts_are_visible() {
            let candidates = locals.iter().map(|local| local.name.clone()).collect();
            ambiguities.push(Ambiguity { name: name.clone(), candidates, chosen });
        }
        chosen.map(|chosen| locals[chosen].resolution).or(item.map(|_| Resolution::Item))
    }
}
