//! Hands fragments whole to the macros that are not ours to expand.
//!
//! Only a `macro_rules!` can make one that another can't look inside. So where `$e` was `a + b`, `count!(x $e)` becomes
//! `relay!([count] [x] [a + b,])`, and the rule of that is `([$($v0:tt)*] [$($v1:tt)*] [$v2:expr,]) => { $($v0)*! { $($v1)* $v2 } }`.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::{self, VisitMut};

use super::arguments::visit_arguments;
use super::tokens::{self, Form, Fragment, Token, has_fragment};
use crate::desugar::is_std_macro;
use crate::hygiene::generated_at;
use crate::restriction::is_specifier;
use crate::spelling::RELAY;
use crate::syntax::{is_among, last_name};

/// The definitions of the relays so far.
#[derive(Default)]
pub(super) struct Relays(pub Vec<TokenStream>);

#[derive(Default)]
struct Relay {
    pattern: TokenStream,
    arguments: TokenStream,
    count: usize,
}

impl Relay {
    /// Passes tokens through the relay, and returns what stands for them in its rule.
    fn pass(&mut self, tokens: &[Token]) -> TokenStream {
        let mut template = TokenStream::new();
        for run in tokens.chunk_by(|a, b| !has_fragment(a) && !has_fragment(b)) {
            let name = format_ident!("v{}", self.count);
            self.count += 1;
            let (pattern, written, own) = match run {
                [Token::Fragment(Fragment { kind: Some(kind), tokens, .. })] => {
                    let (kind, written) = (format_ident!("{}", kind.name()), tokens::write(tokens, Form::Plain));
                    // An empty visibility matches only before another token.
                    (quote!($#name:#kind,), quote!(#written,), quote!($#name))
                }
                [group @ Token::Group(delimiter, span, inside)] if has_fragment(group) => {
                    template.extend([tokens::group(*delimiter, *span, self.pass(inside))]);
                    continue;
                }
                _ => (quote!($($#name:tt)*), tokens::write(run, Form::Plain), quote!($($#name)*)),
            };
            self.pattern.extend(quote!([#pattern]));
            self.arguments.extend(quote!([#written]));
            template.extend(own);
        }
        template
    }
}

impl VisitMut for Relays {
    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let (name, input) = (tokens::unmarked(last_name(&call.path)), tokens::read(call.tokens.clone()));
        if is_among(&name, &["amp", "macro_rules", "overload", "restricted"]) || !input.iter().any(has_fragment) {
            return;
        }
        if is_std_macro(&name.to_string()) {
            visit_arguments(call, |arguments| arguments.visit(self));
            return;
        }
        let mut relay = Relay::default();
        let (callee, template) = (relay.pass(&tokens::read(call.path.to_token_stream())), relay.pass(&input));
        // The name is its own, since a macro that we define can't hide another.
        let place = format!("{:?} {}", Span::call_site(), self.0.len());
        let number = BuildHasherDefault::<DefaultHasher>::new().hash_one(place);
        let (name, pattern) =
            (format_ident!("{}{RELAY}{number}", name, span = generated_at(name.span())), relay.pattern);
        self.0.push(quote!(#[allow(unused_macros)] macro_rules! #name { (#pattern) => { #callee! { #template } }; }));
        (call.path, call.tokens) = (name.into(), relay.arguments);
    }

    // A kernel in host code is expanded later, and must still see its macros.
    fn visit_expr_closure_mut(&mut self, closure: &mut syn::ExprClosure) {
        if !closure.attrs.iter().any(is_specifier) {
            visit_mut::visit_expr_closure_mut(self, closure);
        }
    }
}
