//! Closures made in amp code, and the questions that decide what they capture.
//!
//! rustc settles captures only after it has typed a body, so no bound can ask whether a closure is
//! `Copy` or `FnOnce`. A *move probe* asks instead: a closure that does the same thing to a boxed
//! value. It owns the box, and so needs dropping, exactly when that was a move.

use amp_check::syntax::{bare, member_name};
use amp_check::{LocalPath, Restriction, Variable};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Expr;

use super::{Lowered, Lowering, Tree, tree};
use crate::bounds;
use crate::positions;
use crate::tokens::{self, Spans, private, private_names};

impl Lowering<'_> {
    pub(super) fn closure(&mut self, expr: &Expr, closure: &syn::ExprClosure) -> Lowered {
        let syn::ExprClosure { attrs, capture, inputs_begin, inputs, inputs_end, output, body, .. } = closure;
        let own = Restriction::written(attrs).unwrap_or(self.restriction);
        if !own.has_amp() {
            return self.host_closure(quote!(#capture #inputs_begin #inputs #inputs_end #output), body);
        }
        let outer = std::mem::replace(&mut self.restriction, own);
        let lower = |(k, input)| self.pattern(input).in_place_of(input, &private("argument", k));
        let (inputs, parameters): (Vec<_>, _) = inputs.iter().enumerate().map(lower).unzip();
        let hints = positions::inner_hints(closure, self.analysis);
        let Lowered { tree, twin } = self.body(parameters, output, |this| {
            let Lowered { tree, twin } = this.expr(body);
            Lowered { tree, twin: if hints.is_empty() { twin } else { quote!({ #hints #twin }) } }
        });
        self.restriction = outer;
        let paths: Vec<_> = self.analysis.captured_paths(expr).iter().map(|path| self.captured_path(path)).collect();
        let moves = capture.is_some();
        let line = self.line(inputs_begin.span);
        let twin = quote_spanned!(Spans::of(body).last=> { __amp::never(); #twin });
        Lowered {
            tree: tree!(Closure, line, moves, paths, tree),
            twin: quote!(#capture #inputs_begin #(#inputs),* #inputs_end #output #twin),
        }
    }

    fn host_closure(&mut self, head: TokenStream, body: &Expr) -> Lowered {
        let has_receiver = self.analysis.locals.first().is_some_and(|first| first == "self");
        let mut body = body.to_token_stream();
        if has_receiver {
            body = tokens::map_names(body, &|name| if name == "self" { private("parameter", 0) } else { name });
        }
        let (fact, slot) = self.simple_fact("owns");
        let twin = Spans::of(&head).call("tie", quote!(#slot, #head { __amp::never(); #body }));
        Lowered { tree: tree!(HostClosure, fact), twin }
    }

    fn captured_path(&mut self, path: &LocalPath) -> Tree {
        let known = self.capturable.iter().find(|(known, _)| known == path).map(|(_, fact)| *fact);
        let fact = known.unwrap_or_else(|| {
            private_names!(copied);
            let ty = self.type_of(path);
            let moves = move_probe(&self.local_types[&path.local], &path.fields, |place| quote!(let #copied = #place;));
            let fact = self.add_fact(quote!(__amp::capturable(#ty, #moves, (&&#ty).cloner())));
            self.capturable.push((path.clone(), fact));
            fact
        });
        let local = self.number(Variable::Local(path.local));
        tree!(_, local, Vec::from_iter(path.fields.iter().map(member_name)), fact)
    }

    /// An expression for a slot with the path's type.
    pub(super) fn type_of(&self, path: &LocalPath) -> TokenStream {
        private_names!(root);
        let slot = &self.local_types[&path.local];
        match &path.fields[..] {
            [] => quote!(#slot),
            fields => quote!(__amp::part(#slot, |#root| { __amp::never(); __amp::slot_of(&#root #(.#fields)*) })),
        }
    }

    /// A closure that is called, and the fact that says whether the call consumes it.
    pub(super) fn callee(&mut self, callee: &Expr, arity: usize) -> (Lowered, Option<u32>) {
        let Lowered { tree, mut twin } = self.expr(callee);
        let at = Spans::of(callee);
        let (root, fields) = match self.analysis.local_path(callee) {
            Some(path) => (self.local_types[&path.local].clone(), path.fields),
            None if self.is_immovable(callee) => return (Lowered { tree, twin }, None),
            None => {
                let slot = self.slots.add();
                twin = at.call("tie", quote!(#slot, #twin));
                (slot, Vec::new())
            }
        };
        let arguments = vec![quote!(__amp::any()); arity];
        let consumes = move_probe(&root, &fields, |place| quote_spanned!(at.first=> (#place)(#(#arguments),*);));
        let fact = self.add_fact(quote!(__amp::Fact::Answer(#consumes)));
        (Lowered { tree, twin }, Some(fact))
    }

    /// Whether an expression is a place that nothing can be moved out of.
    fn is_immovable(&self, expr: &Expr) -> bool {
        match bare(expr) {
            expr if self.analysis.name(expr).is_some() => true,
            Expr::Field(field) => self.is_immovable(&field.base),
            expr => matches!(expr, Expr::Index(_) | Expr::Unary(_)),
        }
    }

    /// A slot for the type that a method takes by value, if its receiver is a capture.
    pub(super) fn taken_receiver(&mut self, receiver: &Expr) -> Option<Ident> {
        let path = self.analysis.local_path(receiver).filter(|_| self.analysis.is_captured_receiver(receiver))?;
        let slot = self.slots.add();
        self.taken_receivers.push((path, slot.clone()));
        Some(slot)
    }

    pub(super) fn by_value_checks(&self, origin: &str) -> Option<TokenStream> {
        let moved = self.analysis.moved.iter().map(|path| (path, self.type_of(path)));
        let taken = self.taken_receivers.iter().filter(|(path, _)| !self.analysis.moved.contains(path));
        let all = moved.chain(taken.map(|(path, slot)| (path, quote!(#slot))));
        bounds::by_value(origin, all.map(|(path, slot)| (Spans::of(&path.name), slot)))
    }
}

/// An expression for whether `act` moves the place at `fields` in a value of the type in `root`.
fn move_probe(root: &Ident, fields: &[syn::Member], act: impl FnOnce(TokenStream) -> TokenStream) -> TokenStream {
    let boxed = private("boxed", 0);
    let act = act(quote!((*#boxed) #(.#fields)*));
    quote!(__amp::moves(#root, |#boxed| { __amp::never(); || { __amp::never(); #act } }))
}
