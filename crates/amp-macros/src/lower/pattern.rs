//! Patterns. The twin keeps them as written; here its part is the statements that follow one.

use amp_check::Variable;
use amp_check::spelling::{is_capitalised, is_variant, member_name};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Pat, Path, Type, parse_quote};

use super::expr::literal_text;
use super::{Lowered, Lowering, optional, unzip};
use crate::tokens::{Extent, private};

/// The last name in a path, as the compiler knows it.
pub(super) fn last_name(path: &Path) -> String {
    path.segments.last().map(|last| last.ident.unraw().to_string()).unwrap_or_default()
}

/// A pattern that may fail, rewritten so that it compiles only if each name is what its spelling suggests.
pub(super) fn confirmed(pattern: &Pat) -> Pat {
    let mut pattern = pattern.clone();
    Confirm.visit_pat_mut(&mut pattern);
    pattern
}

/// Whether a type is spelt as a reference.
fn is_reference(ty: &Type) -> bool {
    match ty {
        Type::Group(group) => is_reference(&group.elem),
        _ => matches!(ty, Type::Reference(_)),
    }
}

fn is_opaque(ty: &Type) -> bool {
    crate::tokens::mentions(ty.to_token_stream(), &[&Ident::new("impl", proc_macro2::Span::call_site())])
}

struct Confirm;

impl VisitMut for Confirm {
    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        visit_mut::visit_pat_mut(self, pattern);
        match pattern {
            Pat::Ident(binder @ syn::PatIdent { subpat: None, .. }) if !is_capitalised(&binder.ident) => {
                binder.subpat = Some((Default::default(), parse_quote!(_)));
            }
            Pat::Ident(binder)
                if binder.to_token_stream().into_iter().count() == 1 && is_variant(&binder.ident.clone().into()) =>
            {
                *pattern = parse_quote!(#binder { .. });
            }
            Pat::Path(path @ syn::PatPath { qself: None, .. }) if is_variant(&path.path) => {
                *pattern = parse_quote!(#path { .. })
            }
            _ => {}
        }
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        field.colon_token.get_or_insert_default();
        self.visit_pat_mut(&mut field.pat);
    }

    fn visit_expr_mut(&mut self, _: &mut Expr) {}
}

impl Lowering<'_> {
    pub fn pattern(&mut self, pattern: &Pat) -> Lowered {
        self.subpattern(pattern, false)
    }

    /// `pattern: ty`. A reference to a struct may have been coerced to that type.
    pub fn typed_pattern(&mut self, pattern: &Pat, ty: &Type) -> Lowered {
        let Lowered { tree, twin } = self.pattern(pattern);
        let name = match pattern {
            Pat::Ident(syn::PatIdent { by_ref: None, ident, .. }) if is_reference(ty) => Some(ident),
            _ => None,
        };
        let (fact, slot) = name.map(|_| self.simple_fact(Extent::of(ty), "type_of")).unzip();
        let (fact, slot) = (optional(fact.map(|fact| quote!(#fact))), slot.iter());
        Lowered { tree: quote!(P::Typed(&#tree, #fact)), twin: quote!(#(__amp::at(#slot, &#name);)* #twin) }
    }

    /// The fact about a body's result, if that may be coerced, and the statement that fills its slot.
    pub fn output(&mut self, output: &syn::ReturnType) -> (TokenStream, TokenStream) {
        match output {
            syn::ReturnType::Type(_, ty) if is_reference(ty) && !is_opaque(ty) => {
                let (fact, slot) = self.simple_fact(Extent::of(ty), "type_of");
                (optional(Some(quote!(#fact))), quote!(if false { return __amp::conjure(#slot); }))
            }
            _ => (optional(None), quote!()),
        }
    }

    pub fn receiver(&mut self, receiver: &syn::Receiver) -> Lowered {
        let local = self.number(Variable::Local(0));
        let binding = if receiver.mutability.is_some() { quote!(Mutable) } else { quote!(Value) };
        let (depth, twin) = (optional(None), self.remember_type(Variable::Local(0), &private("parameter", 0)));
        Lowered { tree: quote!(P::Bind(#local, Binding::#binding, #depth)), twin }
    }

    /// Ties a local to a slot, if its type will be asked for.
    fn remember_type(&mut self, local: Variable, name: &Ident) -> TokenStream {
        if !self.analysis.is_probed(local) {
            return quote!();
        }
        let slot = self.spare_slot(Extent::of(name));
        self.local_types.insert(self.number(local), slot.clone());
        quote!(__amp::at(#slot, &#name);)
    }

    fn subpatterns<'p>(
        &mut self,
        patterns: impl IntoIterator<Item = &'p Pat>,
        dereferenced: bool,
    ) -> (Vec<TokenStream>, TokenStream) {
        let (trees, twins) = unzip(patterns.into_iter().map(|part| self.subpattern(part, dereferenced)));
        (trees, twins.into_iter().collect())
    }

    fn subpattern(&mut self, pattern: &Pat, dereferenced: bool) -> Lowered {
        match pattern {
            Pat::Ident(binder) => self.binder(binder, dereferenced),
            Pat::Paren(syn::PatParen { pat, .. }) => self.subpattern(pat, dereferenced),
            Pat::Type(syn::PatType { pat, ty, .. }) => self.typed_pattern(pat, ty),
            Pat::Reference(reference) => self.subpattern(&reference.pat, true).map(|tree| quote!(P::Deref(&#tree))),
            Pat::Tuple(tuple) => self.sequence(&tuple.elems, false, dereferenced),
            Pat::Slice(slice) => self.sequence(&slice.elems, true, dereferenced),
            Pat::TupleStruct(record) => {
                let name = last_name(&record.path);
                self.sequence(&record.elems, false, dereferenced).map(|tree| quote!(P::Named(#name, &#tree)))
            }
            Pat::Struct(record) => {
                let (trees, twin) = self.subpatterns(record.fields.iter().map(|field| &*field.pat), dereferenced);
                let (name, names) =
                    (last_name(&record.path), record.fields.iter().map(|field| member_name(&field.member)));
                Lowered { tree: quote!(P::Named(#name, &P::Fields(&[#((#names, #trees)),*]))), twin }
            }
            Pat::Or(alternatives) => {
                let (trees, twin) = self.subpatterns(&alternatives.cases, dereferenced);
                Lowered { tree: quote!(P::Or(&[#(#trees),*])), twin }
            }
            Pat::Path(path) => self.path_pattern(path.clone()),
            Pat::Lit(literal) => self.bound(&Expr::Lit(literal.clone())).map(|tree| quote!(P::Equal(#tree))),
            Pat::Range(range) => {
                let [low, high] = [&range.start, &range.end].map(|end| end.as_ref().map(|end| self.bound(end)));
                let twin = [&low, &high].into_iter().flatten().map(|end| end.twin.clone()).collect();
                let [low, high] = [low, high].map(|end| optional(end.map(|end| end.tree)));
                let inclusive = matches!(range.limits, syn::RangeLimits::Closed(_));
                Lowered { tree: quote!(P::Range(#low, #high, #inclusive)), twin }
            }
            _ => Lowered { tree: quote!(P::Wild), twin: quote!() },
        }
    }

    fn sequence<'p>(
        &mut self,
        parts: impl IntoIterator<Item = &'p Pat> + Copy,
        is_slice: bool,
        dereferenced: bool,
    ) -> Lowered {
        let is_rest = |part: &Pat| match part {
            Pat::Ident(syn::PatIdent { subpat: Some((_, inner)), .. }) => matches!(**inner, Pat::Rest(_)),
            _ => matches!(part, Pat::Rest(_)),
        };
        let (trees, twin) = self.subpatterns(parts, dereferenced);
        let rest = parts.into_iter().position(is_rest).unwrap_or(trees.len());
        let (before, after) = (&trees[..rest], trees.iter().skip(rest + 1));
        let tree = if is_slice {
            let rest = optional(trees.get(rest).map(|rest| quote!(&#rest)));
            quote!(P::Slice(&[#(#before),*], #rest, &[#(#after),*]))
        } else {
            quote!(P::Tuple(&[#(#before),*], &[#(#after),*]))
        };
        Lowered { tree, twin }
    }

    fn path_pattern(&mut self, path: syn::ExprPath) -> Lowered {
        if is_variant(&path.path) {
            let name = last_name(&path.path);
            return Lowered { tree: quote!(P::Named(#name, &P::Fields(&[]))), twin: quote!() };
        }
        self.bound(&Expr::Path(path)).map(|tree| quote!(P::Equal(#tree)))
    }

    fn bound(&mut self, value: &Expr) -> Lowered {
        if let Some(text) = literal_text(value) {
            return Lowered { tree: quote!(Bound::Number(#text)), twin: quote!() };
        }
        let (fact, twin) = self.constant_fact(value);
        Lowered { tree: quote!(Bound::Constant(#fact)), twin: quote!(#twin;) }
    }

    fn binder(&mut self, binder: &syn::PatIdent, dereferenced: bool) -> Lowered {
        let name = &binder.ident;
        let Some(variable) = self.analysis.binder(binder) else { return self.path_pattern(parse_quote!(#name)) };
        let binding = match (binder.by_ref.is_some(), binder.mutability.is_some()) {
            (false, false) => quote!(Value),
            (false, true) => quote!(Mutable),
            (true, false) => quote!(Reference),
            (true, true) => quote!(MutableReference),
        };
        let (fact, slot) = dereferenced.then(|| self.simple_fact(Extent::of(name), "type_of")).unzip();
        let (ty, slot, local) = (optional(fact.map(|fact| quote!(#fact))), slot.iter(), self.number(variable));
        let (tree, remembered) = (quote!(P::Bind(#local, Binding::#binding, #ty)), self.remember_type(variable, name));
        let twin = quote!(#(__amp::at(#slot, &#name);)* #remembered);
        let Some((_, inner)) = &binder.subpat else { return Lowered { tree, twin } };
        let Lowered { tree: inner, twin: more } = self.subpattern(inner, dereferenced);
        Lowered { tree: quote!(P::At(&#tree, &#inner)), twin: quote!(#twin #more) }
    }
}
