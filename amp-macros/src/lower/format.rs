//! `panic!` and `print!`. Each placeholder becomes a function that formats its argument on the host.

use amp_check::desugar::{Format, Piece};
use amp_check::spelling::is_text;
use proc_macro2::Ident;
use quote::quote;

use super::{Lowered, Lowering};
use crate::tokens::{Spans, line, private_at};

impl Lowering<'_> {
    pub(super) fn format(&mut self, call: &syn::ExprCall, name: &Ident, format: &Format) -> Lowered {
        let mut trees = Vec::new();
        let mut twins = Vec::new();
        let mut slots = Vec::new();
        for argument in &call.args {
            let slot = (!is_text(argument)).then(|| self.spare_slot(Spans::of(argument)));
            let Lowered { tree, twin } = self.expr(argument);
            trees.push(if slot.is_some() { tree } else { quote!(E::Tuple(&[])) });
            twins.extend(slot.iter().map(|slot| quote!(__amp::at(#slot, #twin);)));
            slots.push(slot);
        }
        let pieces = format.pieces.iter().filter_map(|piece| match piece {
            Piece::Text(text) => (!text.is_empty()).then(|| quote!(Piece::Text(#text))),
            Piece::Argument(number, options) => {
                let string = format!("{{:{options}}}");
                let text = call.args.get(*number)?;
                let value = private_at("value", 0, Spans::of(text).last);
                let fact = self.plain_fact(match &slots[*number] {
                    Some(slot) => {
                        quote!((&&&(&&&&#slot).referent()).format_argument().fact(|#value| ::std::format!(#string, #value)))
                    }
                    None => quote!(__amp::shown_text(|_| ::std::format!(#string, #text))),
                });
                Some(quote!(Piece::Argument(#number, #fact)))
            }
        });
        let (sink, end) = match &*name.to_string() {
            "panic" => (quote!(Panic), quote!(loop {})),
            "print" => (quote!(Output), quote!()),
            _ => (quote!(Error), quote!()),
        };
        let line = line(name.span());
        Lowered {
            tree: quote!(E::Format(Sink::#sink, &[#(#trees),*], &[#(#pieces),*], #line)),
            twin: quote!(({ #(#twins)* #end })),
        }
    }
}
