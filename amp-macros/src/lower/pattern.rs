//! Patterns. The twin keeps them as written, and follows each with statements that tie its variables to slots.

use amp_check::Variable;
use amp_check::spelling::{is_capitalised, is_variant};
use amp_check::syntax::{is_opaque, member_name, ungrouped};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Pat, Type, parse_quote};

use super::constructor::{Constructor, Fields};
use super::literal::literal_text;
use super::tree::NONE;
use super::{Lowered, Lowering, Tree, tree, unzip};
use crate::tokens::{Spans, private, private_names};

/// A pattern in both forms.
pub struct Matched {
    pub tree: Tree,
    /// The statements that follow it in the twin.
    pub ties: TokenStream,
    /// If those need the type of the value that is matched, a slot for it.
    pub(super) subject: Option<Ident>,
}

impl Matched {
    /// The twin of the value that is matched.
    pub(super) fn subject(&self, value: &Expr, twin: TokenStream) -> TokenStream {
        let Some(slot) = &self.subject else { return twin };
        let at = Spans::of(value);
        let reference = at.call("at", quote!(#slot, &(#twin,).0));
        quote_spanned!(at.first=> (*#reference))
    }

    /// For a pattern that is matched against this variable.
    pub fn of_variable(self, name: &Ident) -> Lowered {
        let Self { tree, ties, subject } = self;
        let slot = subject.iter();
        Lowered { tree, twin: quote!(#(__amp::at(#slot, &#name);)* #ties) }
    }

    /// For the pattern of a closure's parameter or of a `for`: what the twin has there, and the statements that follow.
    pub(super) fn in_place_of(self, pattern: &Pat, name: &Ident) -> (TokenStream, Lowered) {
        if self.subject.is_none() {
            return (quote!(#pattern), self.of_variable(name));
        }
        let (pattern, parameter) = match pattern {
            Pat::Type(syn::PatType { pat, ty, .. }) => (&**pat, quote!(#name: #ty)),
            _ => (pattern, quote!(#name)),
        };
        let Lowered { tree, twin } = self.of_variable(name);
        (parameter, Lowered { tree, twin: quote!(let #pattern = #name; #twin) })
    }
}

/// Where a part of a pattern stands in the whole.
#[derive(Clone, Copy)]
struct Position<'a> {
    /// Whether it is under a `&`.
    is_dereferenced: bool,
    /// Builds the whole with something else for the part, and `_` for the rest: `(_, Some(new))` for `x` in `(a, Some(x))`.
    around: &'a dyn Fn(TokenStream) -> TokenStream,
}

/// A pattern that may fail, rewritten so that it compiles only if each name is what its spelling suggests:
/// a variable `x` becomes `x @ _`, and a variant `None` becomes `None { .. }`.
pub(super) fn confirmed(pattern: &Pat) -> Pat {
    let mut pattern = pattern.clone();
    Confirm.visit_pat_mut(&mut pattern);
    pattern
}

/// Whether a type is spelt as a reference.
fn is_reference(ty: &Type) -> bool {
    matches!(ungrouped(ty), Type::Reference(_))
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
        let Lowered { tree: fact, twin: tie } = self.variable_type(name);
        Lowered { tree: tree!(Typed, tree, fact), twin: quote!(#tie #twin) }
    }

    /// An optional fact with the type of a variable, and the statement that fills its slot.
    fn variable_type(&mut self, name: Option<&Ident>) -> Lowered {
        let (fact, slot) = name.map(|_| self.simple_fact("type_of")).unzip();
        let slot = slot.iter();
        Lowered { tree: tree!(_, fact), twin: quote!(#(__amp::at(#slot, &#name);)*) }
    }

    /// The same for a body's result, if that may be coerced.
    pub(super) fn output(&mut self, output: &syn::ReturnType) -> Lowered {
        match output {
            syn::ReturnType::Type(_, ty) if is_reference(ty) && !is_opaque(ty) => {
                let (fact, slot) = self.simple_fact("type_of");
                Lowered { tree: tree!(_, Some(fact)), twin: quote!(if false { return __amp::conjure(#slot); }) }
            }
            _ => Lowered { tree: tree!(_, NONE), twin: quote!() },
        }
    }

    pub fn receiver(&mut self, receiver: &syn::Receiver) -> Lowered {
        let local = self.number(Variable::Local(0));
        let binding = if receiver.mutability.is_some() { tree!(Mutable) } else { tree!(Value) };
        let twin = self.remember_type(0, &private("parameter", 0));
        Lowered { tree: tree!(Bind, local, binding, NONE), twin }
    }

    /// Ties a local to a slot, if the compiler needs its type.
    fn remember_type(&mut self, local: usize, name: &Ident) -> TokenStream {
        if !self.analysis.needs_type(local) {
            return quote!();
        }
        let (fact, slot) = self.simple_fact("type_of");
        self.path_types.insert((local, Vec::new()), fact);
        self.local_types.insert(local, slot.clone());
        quote!(__amp::at(#slot, &#name);)
    }

    fn subpattern(&mut self, pattern: &Pat, position: Position) -> Lowered {
        match pattern {
            Pat::Ident(binder) => self.binder(binder, position),
            Pat::Paren(syn::PatParen { pat, .. }) => self.subpattern(pat, position),
            Pat::Type(syn::PatType { pat, ty, .. }) => self.with_type(pat, ty, position),
            Pat::Reference(syn::PatReference { mutability, pat, .. }) => {
                let around = |part| (position.around)(quote!(&#mutability (#part)));
                self.subpattern(pat, Position { is_dereferenced: true, around: &around }).map(|tree| tree!(Deref, tree))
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
                let named = fields.iter().zip(trees).map(|(field, tree)| tree!(_, member_name(&field.member), tree));
                let fields = Lowered { tree: tree!(Fields, Vec::from_iter(named)), twin: quote!(#(#twins)*) };
                self.named(&path, Fields::Record, fields, position)
            }
            Pat::Or(alternatives) => {
                let (trees, twins) = unzip(alternatives.cases.iter().map(|case| self.subpattern(case, position)));
                Lowered { tree: tree!(Or, trees), twin: quote!(#(#twins)*) }
            }
            Pat::Path(path) => self.path_pattern(path.clone(), position),
            Pat::Lit(literal) => self.bound(&Expr::Lit(literal.clone())).map(|tree| tree!(Equal, tree)),
            Pat::Range(range) => {
                let [low, high] = [&range.start, &range.end].map(|end| end.as_ref().map(|end| self.bound(end)));
                let twin = [&low, &high].into_iter().flatten().map(|end| end.twin.clone()).collect();
                let [low, high] = [low, high].map(|end| end.map(|end| end.tree));
                let inclusive = matches!(range.limits, syn::RangeLimits::Closed(_));
                Lowered { tree: tree!(Range, low, high, inclusive), twin }
            }
            _ => Lowered { tree: tree!(Wild), twin: quote!() },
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
        let before = &trees[..rest];
        let after = trees.get(rest + 1..).unwrap_or_default();
        let tree = if is_slice { tree!(Slice, before, trees.get(rest), after) } else { tree!(Tuple, before, after) };
        Lowered { tree, twin: quote!(#(#twins)*) }
    }

    /// A struct or a variant. The twin matches the value again, against this path alone, to learn its type there.
    fn named(&mut self, path: &syn::ExprPath, form: Fields, fields: Lowered, position: Position) -> Lowered {
        private_names!(matched);
        let Constructor { tree, probe } = self.constructor_path(path, form);
        let Lowered { tree: fields, twin } = fields;
        let probe = probe.map(|(slot, statements)| {
            let subject = self.subject.clone().unwrap_or_else(|| self.slots.add());
            let subject = self.subject.insert(subject);
            let pattern = (position.around)(quote!(#matched));
            quote!(if let #pattern = *__amp::subject(#subject) { #statements __amp::right_at(#slot, &#matched); })
        });
        Lowered { tree: tree!(Named, tree, fields), twin: quote!(#probe #twin) }
    }

    fn path_pattern(&mut self, path: syn::ExprPath, position: Position) -> Lowered {
        if is_variant(&path.path) {
            return self.named(&path, Fields::None, Lowered { tree: tree!(Fields, NONE), twin: quote!() }, position);
        }
        self.bound(&Expr::Path(path)).map(|tree| tree!(Equal, tree))
    }

    fn bound(&mut self, value: &Expr) -> Lowered {
        if let Some(text) = literal_text(value) {
            return Lowered { tree: tree!(Number, text), twin: quote!() };
        }
        let (fact, twin) = self.constant_fact(value);
        Lowered { tree: tree!(Constant, fact), twin: quote!(#twin;) }
    }

    fn binder(&mut self, binder: &syn::PatIdent, position: Position) -> Lowered {
        let name = &binder.ident;
        let Some(variable) = self.analysis.binder(binder) else {
            return self.path_pattern(parse_quote!(#name), position);
        };
        let binding = match (binder.by_ref.is_some(), binder.mutability.is_some()) {
            (false, false) => tree!(Value),
            (false, true) => tree!(Mutable),
            (true, false) => tree!(Reference),
            (true, true) => tree!(MutableReference),
        };
        let local = self.number(Variable::Local(variable));
        let Lowered { tree: ty, mut twin } = self.variable_type(position.is_dereferenced.then_some(name));
        twin.extend(self.remember_type(variable, name));
        let tree = tree!(Bind, local, binding, ty);
        let Some((_, inner)) = &binder.subpat else { return Lowered { tree, twin } };
        let Lowered { tree: inner, twin: more } = self.subpattern(inner, position);
        Lowered { tree: tree!(At, tree, inner), twin: quote!(#twin #more) }
    }
}
