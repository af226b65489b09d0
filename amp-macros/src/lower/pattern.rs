//! Patterns. The twin keeps them as written; here its part is the statements that follow one.

use amp_check::Variable;
use amp_check::spelling::{is_capitalised, is_variant, member_name};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Pat, Type, parse_quote};

use super::constructor::{Constructor, Fields};
use super::expr::literal_text;
use super::{Lowered, Lowering, optional, unzip};
use crate::tokens::{Extent, private};

/// A pattern in both forms.
pub struct Matched {
    pub tree: TokenStream,
    /// The statements that follow it in the twin.
    pub ties: TokenStream,
    /// If those need the type of the value that is matched, a slot for it.
    pub(super) subject: Option<Ident>,
}

impl Matched {
    /// The twin of the value that is matched.
    pub(super) fn subject(&self, value: &Expr, twin: TokenStream) -> TokenStream {
        let (Some(slot), extent) = (&self.subject, Extent::of(value)) else { return twin };
        let reference = extent.call("at", quote!(#slot, &(#twin,).0));
        quote_spanned!(extent.first=> (*#reference))
    }

    /// For a pattern that is matched against this variable.
    pub fn of_variable(self, name: &Ident) -> Lowered {
        let (Self { tree, ties, .. }, slot) = (&self, self.subject.iter());
        Lowered { tree: tree.clone(), twin: quote!(#(__amp::at(#slot, &#name);)* #ties) }
    }

    /// For a pattern with no expression beside it: what to write in its place, and what follows that.
    pub(super) fn in_place_of(self, pattern: &Pat, name: &Ident) -> (TokenStream, Lowered) {
        if self.subject.is_none() {
            return (quote!(#pattern), self.of_variable(name));
        }
        let (pattern, ty) =
            if let Pat::Type(typed) = pattern { (&*typed.pat, Some(&typed.ty)) } else { (pattern, None) };
        let (ty, lowered) = (ty.into_iter(), self.of_variable(name));
        let ties = lowered.twin;
        (quote!(#name #(: #ty)*), Lowered { tree: lowered.tree, twin: quote!(let #pattern = #name; #ties) })
    }
}

/// Where a part of a pattern stands in the whole.
#[derive(Clone, Copy)]
struct Position<'a> {
    /// Whether it is under a `&`.
    is_dereferenced: bool,
    /// The whole, with this in place of the part and nothing else bound or tested.
    around: &'a dyn Fn(TokenStream) -> TokenStream,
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
    pub fn pattern(&mut self, pattern: &Pat) -> Matched {
        self.whole_pattern(|this, top| this.subpattern(pattern, top))
    }

    /// `pattern: ty`.
    pub fn typed_pattern(&mut self, pattern: &Pat, ty: &Type) -> Matched {
        self.whole_pattern(|this, top| this.with_type(pattern, ty, top))
    }

    fn whole_pattern(&mut self, lower: impl FnOnce(&mut Self, Position) -> Lowered) -> Matched {
        let Lowered { tree, twin } = lower(self, Position { is_dereferenced: false, around: &|part| part });
        Matched { tree, ties: twin, subject: self.subject.take() }
    }

    /// A reference to a struct may have been coerced to the type.
    fn with_type(&mut self, pattern: &Pat, ty: &Type, position: Position) -> Lowered {
        let Lowered { tree, twin } = self.subpattern(pattern, position);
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
        let (Variable::Local(index), true) = (local, self.analysis.is_probed(local)) else { return quote!() };
        let (fact, slot) = self.simple_fact(Extent::of(name), "type_of");
        self.path_types.insert((index, Vec::new()), fact);
        self.local_types.insert(self.number(local), slot.clone());
        quote!(__amp::at(#slot, &#name);)
    }

    fn subpattern(&mut self, pattern: &Pat, position: Position) -> Lowered {
        match pattern {
            Pat::Ident(binder) => self.binder(binder, position),
            Pat::Paren(syn::PatParen { pat, .. }) => self.subpattern(pat, position),
            Pat::Type(syn::PatType { pat, ty, .. }) => self.with_type(pat, ty, position),
            Pat::Reference(syn::PatReference { mutability, pat, .. }) => {
                let around = |part| (position.around)(quote!(&#mutability (#part)));
                self.subpattern(pat, Position { is_dereferenced: true, around: &around })
                    .map(|tree| quote!(P::Deref(&#tree)))
            }
            Pat::Tuple(tuple) => self.sequence(&tuple.elems, false, position, &|parts| quote!((#parts))),
            Pat::Slice(slice) => self.sequence(&slice.elems, true, position, &|parts| quote!([#parts])),
            Pat::TupleStruct(syn::PatTupleStruct { qself, path, elems, .. }) => {
                let path = syn::ExprPath { attrs: Vec::new(), qself: qself.clone(), path: path.clone() };
                let fields = self.sequence(elems, false, position, &|parts| quote!(#path(#parts)));
                self.named(&path, Fields::Tuple, fields, position)
            }
            Pat::Struct(syn::PatStruct { qself, path, fields, .. }) => {
                let path = syn::ExprPath { attrs: Vec::new(), qself: qself.clone(), path: path.clone() };
                let (trees, twins) = unzip(fields.iter().map(|syn::FieldPat { member, pat, .. }| {
                    let around = |part| (position.around)(quote!(#path { #member: #part, .. }));
                    self.subpattern(pat, Position { around: &around, ..position })
                }));
                let names = fields.iter().map(|field| member_name(&field.member));
                let fields = Lowered { tree: quote!(P::Fields(&[#((#names, #trees)),*])), twin: quote!(#(#twins)*) };
                self.named(&path, Fields::Record, fields, position)
            }
            Pat::Or(alternatives) => {
                let (trees, twins) = unzip(alternatives.cases.iter().map(|case| self.subpattern(case, position)));
                Lowered { tree: quote!(P::Or(&[#(#trees),*])), twin: quote!(#(#twins)*) }
            }
            Pat::Path(path) => self.path_pattern(path.clone(), position),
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
        position: Position,
        enclose: &dyn Fn(TokenStream) -> TokenStream,
    ) -> Lowered {
        let is_rest = |part: &Pat| match part {
            Pat::Ident(syn::PatIdent { subpat: Some((_, inner)), .. }) => matches!(**inner, Pat::Rest(_)),
            _ => matches!(part, Pat::Rest(_)),
        };
        let (trees, twins) = unzip(parts.into_iter().enumerate().map(|(k, part)| {
            let around = |this: TokenStream| {
                let each = parts.into_iter().enumerate().map(|(j, other)| match is_rest(other) {
                    true => quote!(..),
                    false if j == k => this.clone(),
                    false => quote!(_),
                });
                (position.around)(enclose(quote!(#(#each,)*)))
            };
            self.subpattern(part, Position { around: &around, ..position })
        }));
        let rest = parts.into_iter().position(is_rest).unwrap_or(trees.len());
        let (before, after) = (&trees[..rest], trees.iter().skip(rest + 1));
        let tree = if is_slice {
            let rest = optional(trees.get(rest).map(|rest| quote!(&#rest)));
            quote!(P::Slice(&[#(#before),*], #rest, &[#(#after),*]))
        } else {
            quote!(P::Tuple(&[#(#before),*], &[#(#after),*]))
        };
        Lowered { tree, twin: quote!(#(#twins)*) }
    }

    /// A struct or a variant. The twin matches the value again, against this path alone, to learn its type there.
    fn named(&mut self, path: &syn::ExprPath, form: Fields, fields: Lowered, position: Position) -> Lowered {
        let (Constructor { tree, probe }, Lowered { tree: fields, twin }) = (self.constructor_path(path, form), fields);
        let probe = probe.map(|probe| {
            let subject = self.subject.clone().unwrap_or_else(|| self.spare_slot(Extent::of(path)));
            let (subject, value) = (self.subject.insert(subject), private("matched", 0));
            let (pattern, statements) = ((position.around)(quote!(#value)), probe.of(quote!(&#value)));
            quote!(if let #pattern = *__amp::subject(#subject) { #statements })
        });
        Lowered { tree: quote!(P::Named(#tree, &#fields)), twin: quote!(#probe #twin) }
    }

    fn path_pattern(&mut self, path: syn::ExprPath, position: Position) -> Lowered {
        if is_variant(&path.path) {
            return self.named(&path, Fields::None, Lowered { tree: quote!(P::Fields(&[])), twin: quote!() }, position);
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

    fn binder(&mut self, binder: &syn::PatIdent, position: Position) -> Lowered {
        let name = &binder.ident;
        let Some(variable) = self.analysis.binder(binder) else {
            return self.path_pattern(parse_quote!(#name), position);
        };
        let binding = match (binder.by_ref.is_some(), binder.mutability.is_some()) {
            (false, false) => quote!(Value),
            (false, true) => quote!(Mutable),
            (true, false) => quote!(Reference),
            (true, true) => quote!(MutableReference),
        };
        let (fact, slot) = position.is_dereferenced.then(|| self.simple_fact(Extent::of(name), "type_of")).unzip();
        let (ty, slot, local) = (optional(fact.map(|fact| quote!(#fact))), slot.iter(), self.number(variable));
        let (tree, remembered) = (quote!(P::Bind(#local, Binding::#binding, #ty)), self.remember_type(variable, name));
        let twin = quote!(#(__amp::at(#slot, &#name);)* #remembered);
        let Some((_, inner)) = &binder.subpat else { return Lowered { tree, twin } };
        let Lowered { tree: inner, twin: more } = self.subpattern(inner, position);
        Lowered { tree: quote!(P::At(&#tree, &#inner)), twin: quote!(#twin #more) }
    }
}
