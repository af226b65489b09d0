//! Patterns. The twin keeps them as written; here its part is the statements that follow one.

use amp_check::Variable;
use amp_check::spelling::member_name;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::Pat;

use super::{Lowered, Lowering, optional, unzip};
use crate::tokens::{Extent, private};

impl Lowering<'_> {
    pub fn pattern(&mut self, pattern: &Pat) -> Lowered {
        self.subpattern(pattern, false)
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

    fn subpattern(&mut self, pattern: &Pat, dereferenced: bool) -> Lowered {
        match pattern {
            Pat::Ident(binder) => self.binder(binder, dereferenced),
            Pat::Paren(syn::PatParen { pat, .. }) | Pat::Type(syn::PatType { pat, .. }) => {
                self.subpattern(pat, dereferenced)
            }
            Pat::Reference(reference) => {
                let Lowered { tree, twin } = self.subpattern(&reference.pat, true);
                Lowered { tree: quote!(P::Deref(&#tree)), twin }
            }
            Pat::Tuple(syn::PatTuple { elems, .. })
            | Pat::TupleStruct(syn::PatTupleStruct { elems, .. })
            | Pat::Slice(syn::PatSlice { elems, .. }) => {
                let rest = elems.iter().position(|part| matches!(part, Pat::Rest(_))).unwrap_or(elems.len());
                let (trees, twins) = unzip(elems.iter().map(|part| self.subpattern(part, dereferenced)));
                let (before, after) = (&trees[..rest], trees.iter().skip(rest + 1));
                Lowered { tree: quote!(P::Sequence(&[#(#before),*], &[#(#after),*])), twin: quote!(#(#twins)*) }
            }
            Pat::Struct(record) => {
                let (trees, twins) = unzip(record.fields.iter().map(|field| self.subpattern(&field.pat, dereferenced)));
                let names = record.fields.iter().map(|field| member_name(&field.member));
                Lowered { tree: quote!(P::Struct(&[#((#names, #trees)),*])), twin: quote!(#(#twins)*) }
            }
            _ => Lowered { tree: quote!(P::Wild), twin: quote!() },
        }
    }

    fn binder(&mut self, binder: &syn::PatIdent, dereferenced: bool) -> Lowered {
        let (local, name) = (self.number(self.analysis.binder(binder)), &binder.ident);
        let binding = match (binder.by_ref.is_some(), binder.mutability.is_some()) {
            (false, false) => quote!(Value),
            (false, true) => quote!(Mutable),
            (true, false) => quote!(Reference),
            (true, true) => quote!(MutableReference),
        };
        let (fact, slot) = dereferenced.then(|| self.simple_fact(Extent::of(name), "depth")).unzip();
        let (depth, slot) = (optional(fact.map(|fact| quote!(#fact))), slot.iter());
        let remembered = self.remember_type(self.analysis.binder(binder), name);
        Lowered {
            tree: quote!(P::Bind(#local, Binding::#binding, #depth)),
            twin: quote!(#(__amp::at(#slot, &#name);)* #remembered),
        }
    }
}
