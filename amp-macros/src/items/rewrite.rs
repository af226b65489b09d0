//! Visitors that rewrite the types in a signature, a bound or an impl.

use amp_check::spelling::is_primitive;
use amp_check::std_methods;
use amp_check::syntax::type_name;
use proc_macro2::Span;
use syn::visit_mut::{self, VisitMut};
use syn::{Lifetime, Type, parse_quote, parse_quote_spanned};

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

    let written = item.generics.params.len();
    if let Some((path, _)) = &mut item.trait_ {
        Namer(&mut item.generics).visit_path_mut(path);
    }
    if item.generics.params.len() > written {
        item.attrs.push(parse_quote!(#[allow(clippy::needless_lifetimes, clippy::elidable_lifetime_names)]));
    }
}

/// In an impl for `f32`, writes `Self::sqrt` as `<f32>::sqrt`. Only by that spelling does a twin prefer the number's own
/// method to the trait's, as rustc does.
pub fn name_number(item: &mut syn::ItemImpl) {
    struct Namer<'a>(&'a Type, String);

    impl VisitMut for Namer<'_> {
        fn visit_expr_path_mut(&mut self, callee: &mut syn::ExprPath) {
            let Self(ty, name) = self;
            if let [parent, method] = Vec::from_iter(&callee.path.segments)[..]
                && parent.ident == "Self"
                && std_methods::trait_with(name, &method.ident.to_string()).is_some()
            {
                *callee = parse_quote_spanned!(parent.ident.span()=> <#ty>::#method);
            }
        }

        // It has a `Self` of its own.
        fn visit_item_mut(&mut self, _: &mut syn::Item) {}
    }

    if let Some(name) = type_name(&item.self_ty).filter(|name| is_primitive(name)) {
        let mut namer = Namer(&item.self_ty, name.to_string());
        item.items.iter_mut().for_each(|member| namer.visit_impl_item_mut(member));
    }
}
