//! Visitors that rewrite the types in a signature or a bound.

use syn::visit_mut::{self, VisitMut};
use syn::{Lifetime, Type, parse_quote};

/// Applies a function to each type, inner ones first.
pub struct EachType<F: FnMut(&mut Type)>(pub F);

impl<F: FnMut(&mut Type)> VisitMut for EachType<F> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        visit_mut::visit_type_mut(self, ty);
        self.0(ty);
    }
}

/// Replaces lifetimes, written or elided.
pub enum Lifetimes {
    AllToStatic,
    ElidedToAmp,
}

impl VisitMut for Lifetimes {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        match self {
            Self::AllToStatic => *lifetime = parse_quote!('static),
            Self::ElidedToAmp if lifetime.ident == "_" => *lifetime = parse_quote!('amp),
            Self::ElidedToAmp => {}
        }
    }

    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        reference.lifetime.get_or_insert(parse_quote!('_));
        visit_mut::visit_type_reference_mut(self, reference);
    }
}
