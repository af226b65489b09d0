//! Format strings.
//!
//! A desugared `panic!` or `print!` is a call whose callee is the macro, with only the string in it.
//! Its placeholders are numbered, and its arguments are references or else constant text.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Expr, ExprCall, LitStr, Token};

use super::ours;
use crate::spelling::bare;

/// A format string and its arguments.
#[derive(Default)]
pub struct Format {
    /// Its text and placeholders.
    pub pieces: Vec<Piece>,
    arguments: Vec<Expr>,
}

/// A piece of a format string.
pub enum Piece {
    /// Text, with no escapes.
    Text(String),
    /// The argument with this number, and what follows its `:`.
    Argument(usize, String),
}

impl Format {
    /// The macro's name and the format of a desugared `panic!` or `print!`.
    pub fn of_call(call: &ExprCall) -> Option<(&Ident, Self)> {
        let Expr::Macro(callee) = &*call.func else { return None };
        let (string, marker) =
            callee.mac.parse_body_with(|it: ParseStream| Ok((it.parse()?, it.parse::<Ident>()?))).ok()?;
        let pieces = pieces(&string, |name| name.parse().ok()).ok().filter(|_| marker == "desugared")?;
        Some((&callee.mac.path.segments.last()?.ident, Self { pieces, arguments: Vec::new() }))
    }

    /// Whether an argument of such a call is constant text, and not a reference.
    pub fn is_text(argument: &Expr) -> bool {
        let is_constant =
            |name: &Ident| ["file", "line", "column", "stringify", "concat", "module_path"].iter().any(|it| name == it);
        match bare(argument) {
            Expr::Lit(literal) => matches!(literal.lit, syn::Lit::Str(_)),
            Expr::Macro(call) => call.mac.path.segments.last().is_some_and(|last| is_constant(&last.ident)),
            _ => false,
        }
    }

    pub(super) fn text(text: &str) -> Self {
        Self { pieces: vec![Piece::Text(text.into())], arguments: Vec::new() }
    }

    /// Reads a string and its arguments, unless there are no tokens.
    pub(super) fn parse(tokens: TokenStream) -> syn::Result<Option<Self>> {
        let parse = |input: ParseStream| {
            let (string, mut names, mut arguments): (LitStr, _, _) = (input.parse()?, Vec::new(), Vec::new());
            while !input.is_empty() && input.parse::<Token![,]>().map(|_| !input.is_empty())? {
                let is_named = input.peek(Ident::peek_any) && input.peek2(Token![=]) && !input.peek2(Token![==]);
                let name =
                    is_named.then(|| Ok::<_, syn::Error>((Ident::parse_any(input)?, input.parse::<Token![=]>()?)));
                names.push(name.transpose()?.map(|(name, _)| name.unraw().to_string()));
                arguments.push(input.parse()?);
            }
            let mut next = 0..;
            let pieces = pieces(&string, |name| match name.parse() {
                Ok(number) => Some(number).filter(|number| *number < names.len()),
                Err(_) if name.is_empty() => next.next().filter(|number| *number < names.len()),
                Err(_) if let Some(number) = names.iter().position(|known| known.as_deref() == Some(name)) => {
                    Some(number)
                }
                Err(_) => {
                    let mut variable = Ident::parse_any.parse_str(name).ok()?;
                    variable.set_span(string.span());
                    arguments.push(syn::parse2(quote!(#variable)).ok()?);
                    names.push(Some(name.into()));
                    Some(names.len() - 1)
                }
            })?;
            Ok(Self { pieces, arguments })
        };
        (!tokens.is_empty()).then(|| parse.parse2(tokens)).transpose()
    }

    /// One format after another, with `separator` before the last if there is one.
    pub(super) fn join(mut first: Self, separator: &str, last: Option<Self>) -> Self {
        let Some(last) = last else { return first };
        let earlier = first.arguments.len();
        first.pieces.push(Piece::Text(separator.into()));
        first.pieces.extend(last.pieces.into_iter().map(|piece| match piece {
            Piece::Argument(number, options) => Piece::Argument(earlier + number, options),
            text => text,
        }));
        first.arguments.extend(last.arguments);
        first
    }

    /// The format string, with each placeholder numbered.
    pub fn string(&self) -> String {
        let each = self.pieces.iter().map(|piece| match piece {
            Piece::Text(text) => text.replace('{', "{{").replace('}', "}}"),
            Piece::Argument(number, options) => format!("{{{number}:{options}}}"),
        });
        each.collect()
    }

    /// The desugared call of `panic`, `print` or `eprint`, on the line of `at`.
    pub(super) fn call(self, name: &str, at: Span) -> TokenStream {
        let (name, string) = (Ident::new(name, at), self.string());
        let arguments = self.arguments.iter().map(|argument| match Self::is_text(argument) {
            true => quote!(#argument),
            false => quote_spanned!(ours(at)=> &(#argument)),
        });
        quote_spanned!(at=> ::std::#name!(#string desugared)(#(#arguments),*))
    }
}

/// Splits a format string. `number` finds the argument for what stands before a `:`.
fn pieces(string: &LitStr, mut number: impl FnMut(&str) -> Option<usize>) -> syn::Result<Vec<Piece>> {
    let (value, mut pieces) = (string.value(), Vec::new());
    let mut rest = value.as_str();
    let refuse = |problem: &str| syn::Error::new(string.span(), problem);
    while let Some(start) = rest.find(['{', '}']) {
        let (text, brace, after) = (&rest[..start], &rest[start..=start], &rest[start + 1..]);
        pieces.push(Piece::Text(text.into()));
        if let Some(later) = after.strip_prefix(brace) {
            pieces.push(Piece::Text(brace.into()));
            rest = later;
            continue;
        }
        let (placeholder, later) =
            after.split_once('}').filter(|_| brace == "{").ok_or_else(|| refuse("a brace is unmatched"))?;
        let (name, options) = placeholder.split_once(':').unwrap_or((placeholder, ""));
        let after_fill = options.trim_start_matches(|c| !"<^>".contains(c));
        let counts = if after_fill.is_empty() { options } else { after_fill };
        if counts.contains(['$', '*']) || counts.ends_with('p') {
            return Err(refuse("write a width or a precision as a number, and print no addresses"));
        }
        let number = number(name.trim()).ok_or_else(|| refuse("a placeholder has no argument"))?;
        pieces.push(Piece::Argument(number, options.into()));
        rest = later;
    }
    pieces.push(Piece::Text(rest.into()));
    Ok(pieces)
}
