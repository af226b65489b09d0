//! `panic!` and `print!`. Each placeholder becomes a function that formats its argument on the host.

use amp_check::desugar::{Format, Piece};
use amp_check::spelling::is_text;
use proc_macro2::Ident;
use quote::quote;

use super::tree::NONE;
use super::{Lowered, Lowering, tree};
use crate::tokens::{Spans, private_at};

impl Lowering<'_> {
    pub(super) fn format(&mut self, call: &syn::ExprCall, name: &Ident, format: &Format) -> Lowered {
        let mut trees = Vec::new();
        let mut twins = Vec::new();
        let mut slots = Vec::new();
        for argument in &call.args {
            let slot = (!is_text(argument)).then(|| self.slots.add());
            let Lowered { tree, twin } = self.expr(argument);
            trees.push(if slot.is_some() { tree } else { tree!(Tuple, NONE) });
            twins.extend(slot.iter().map(|slot| quote!(__amp::at(#slot, #twin);)));
            slots.push(slot);
        }
        let pieces = format.pieces.iter().filter_map(|piece| match piece {
            Piece::Text(text) => (!text.is_empty()).then(|| tree!(Text, self.tables.string(quote!(#text)))),
            Piece::Argument(number, options) => {
                let string = format!("{{:{options}}}");
                let text = call.args.get(*number)?;
                let value = private_at("value", 0, Spans::of(text).last);
                let fact = self.add_fact(match &slots[*number] {
                    Some(slot) => {
                        quote!((&&&(&&&&#slot).referent()).format_argument().fact(|#value| ::std::format!(#string, #value)))
                    }
                    None => quote!(__amp::shown_text(|_| ::std::format!(#string, #text))),
                });
                Some(tree!(Argument, number, fact))
            }
        });
        let pieces: Vec<_> = pieces.collect();
        let (sink, end) = match &*name.to_string() {
            "panic" => (tree!(Panic), quote!(loop {})),
            "print" => (tree!(Output), quote!()),
            _ => (tree!(Error), quote!()),
        };
        let line = self.line(name.span());
        Lowered { tree: tree!(Format, sink, trees, pieces, line), twin: quote!(({ #(#twins)* #end })) }
    }
}
