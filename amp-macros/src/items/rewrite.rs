//! Visitors that rewrite the types in a signature or a bound.

use proc_macro2::Span;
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

/// Writes `impl Add<&V> for V` as `impl<'a> Add<&'a V> for V`, since a sibling's bounds repeat the trait's arguments.
pub fn name_trait_lifetimes(item: &mut syn::ItemImpl) {
    struct Namer<'a>(&'a mut syn::Generics);

    impl VisitMut for Namer<'_> {
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            if lifetime.ident == "_" {
                *lifetime = Lifetime::new(&format!("'amp_elided{}", self.0.params.len()), Span::call_site());
                self.0.params.insert(0, parse_quote!(#lifetime));
            }
        }

        fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
            reference.lifetime.get_or_insert(parse_quote!('_));
            visit_mut::visit_type_reference_mut(self, reference);
        }

        // In `fn(&T)`, `Fn(&T)` and a constant, an elided lifetime is not the impl's.
        fn visit_type_fn_ptr_mut(&mut self, _: &mut syn::TypeFnPtr) {}
        fn visit_parenthesized_generic_arguments_mut(&mut self, _: &mut syn::ParenthesizedGenericArguments) {}
        fn visit_expr_mut(&mut self, _: &mut syn::Expr) {}
    }

    if let Some((path, _)) = &mut item.trait_ {
        Namer(&mut item.generics).visit_path_mut(path);
    }
}
