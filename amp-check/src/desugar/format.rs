//! Format strings.
//!
//! `println!("{x} of {}", y)` becomes `print!("{1:} of {0:}\n" desugared)(&(y), &(x))`. That is not Rust, but it parses as
//! a call, so later passes visit the arguments as they do any others. An argument that is constant text gets no `&`.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, Lit, LitStr, Token};

use crate::hygiene::generated_at;
use crate::spelling::is_text;
use crate::syntax::{bare, last_name};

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
        Some((last_name(&callee.mac.path), Self { pieces, arguments: Vec::new() }))
    }

    pub(super) fn text(text: &str) -> Self {
        Self { pieces: vec![Piece::Text(text.into())], arguments: Vec::new() }
    }

    /// As [`Self::parse`], for `panic!` and its like, whose lone argument is no format before Rust 2021.
    pub(super) fn parse_message(tokens: TokenStream, edition: u16) -> syn::Result<Option<Self>> {
        match Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens.clone()) {
            Ok(list) if edition < 2021 && list.len() == 1 && is_text(&list[0]) => Self::parse(quote!("{}", #list)),
            _ => Self::parse(tokens),
        }
    }

    /// Reads a string and its arguments, unless there are no tokens.
    pub(super) fn parse(tokens: TokenStream) -> syn::Result<Option<Self>> {
        let parse = |input: ParseStream| {
            let written: Expr = input.parse()?;
            if !is_text(&written) {
                return Err(syn::Error::new(
                    written.span(),
                    "the message must be a string literal, `concat!` or `stringify!`",
                ));
            }
            let mut names = Vec::new();
            let mut arguments = Vec::new();
            while !input.is_empty() && input.parse::<Token![,]>().map(|_| !input.is_empty())? {
                names.push(argument_name(input)?);
                arguments.push(input.parse()?);
            }
            let mut string = String::new();
            spell_out(&written, &mut string, &mut arguments)?;
            names.resize(arguments.len(), None);
            let string = LitStr::new(&string, bare(&written).span());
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
        let name = Ident::new(name, at);
        let string = self.string();
        let arguments = self.arguments.iter().map(|argument| match is_text(argument) {
            true => quote!(#argument),
            false => quote_spanned!(generated_at(at)=> &(#argument)),
        });
        quote_spanned!(at=> ::std::#name!(#string desugared)(#(#arguments),*))
    }
}

/// Adds constant text to a format string. A part that only rustc knows becomes one more argument.
fn spell_out(text: &Expr, string: &mut String, arguments: &mut Vec<Expr>) -> syn::Result<()> {
    match bare(text) {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(it), .. }) => *string += &it.value(),
        Expr::Lit(syn::ExprLit { lit: Lit::Char(it), .. }) => string.push(it.value()),
        Expr::Lit(syn::ExprLit { lit: Lit::Bool(it), .. }) => *string += &it.value.to_string(),
        Expr::Lit(syn::ExprLit { lit: Lit::Int(it), .. }) => *string += it.base10_digits(),
        Expr::Lit(syn::ExprLit { lit: Lit::Float(it), .. }) if !it.base10_digits().contains(['e', 'E']) => {
            *string += it.base10_digits();
        }
        Expr::Macro(call) if last_name(&call.mac.path) == "concat" => {
            let parts = call.mac.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)?;
            parts.iter().try_for_each(|part| spell_out(part, string, arguments))?;
        }
        Expr::Macro(call) if last_name(&call.mac.path) == "stringify" && call.mac.tokens.to_string().contains('{') => {
            *string += &call.mac.tokens.to_string();
        }
        Expr::Macro(call)
            if last_name(&call.mac.path) == "stringify"
                && let Some(token) = lone_token(call.mac.tokens.clone()) =>
        {
            *string += &token.to_string();
        }
        part if string.replace("{{", "").rsplit('}').next().is_some_and(|last| last.contains('{')) => {
            return Err(syn::Error::new(part.span(), "write this part of a placeholder as a literal"));
        }
        part => {
            *string += &format!("{{{}}}", arguments.len());
            arguments.push(syn::parse2(quote_spanned!(part.span()=> ::core::concat!(#part)))?);
        }
    }
    Ok(())
}

/// The only token, whose text no spacing can change.
fn lone_token(tokens: TokenStream) -> Option<TokenTree> {
    match <[_; 1]>::try_from(Vec::from_iter(tokens)).ok()? {
        [TokenTree::Group(group)] => lone_token(group.stream()).filter(|_| group.delimiter() == Delimiter::None),
        [token] => Some(token),
    }
}

/// Reads the `name =` before an argument, if it has one.
fn argument_name(input: ParseStream) -> syn::Result<Option<String>> {
    if !(input.peek(Ident::peek_any) && input.peek2(Token![=]) && !input.peek2(Token![==])) {
        return Ok(None);
    }
    let name = Ident::parse_any(input)?.unraw().to_string();
    input.parse::<Token![=]>().map(|_| Some(name))
}

/// Splits a format string. `number` finds the argument for what stands before a `:`.
fn pieces(string: &LitStr, mut number: impl FnMut(&str) -> Option<usize>) -> syn::Result<Vec<Piece>> {
    let value = string.value();
    let mut pieces = Vec::new();
    let mut rest = value.as_str();
    let refuse = |problem: &str| syn::Error::new(string.span(), problem);
    while let Some(start) = rest.find(['{', '}']) {
        pieces.push(Piece::Text(rest[..start].into()));
        let (brace, after) = rest[start..].split_at(1);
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

#[cfg(test)]
mod tests {
    #[test]
    fn a_placeholder_may_be_made_of_parts() {
        let read = |parts: &str| {
            let format = super::Format::parse(format!("concat!({parts}), v = x").parse().unwrap());
            format.map_or_else(|error| error.to_string(), |it| it.unwrap().string())
        };
        assert_eq!(read(r#""{:.", 0x3u8, "} {", 0, ':', 8.20, "} ", true"#), "{0:.3} {0:8.20} true");
        assert_eq!(read(r#""{", stringify!(v), "} {{", line!(), 1E3"#), "{0:} {{{1:}{2:}");
        assert_eq!(read(r#""{:.", line!(), "}""#), "write this part of a placeholder as a literal");
    }

    #[test]
    fn a_lone_message_is_a_format_only_since_2021() {
        let read = |source: &str, edition| {
            let format = super::Format::parse_message(source.parse().unwrap(), edition).unwrap().unwrap();
            let arguments = &format.arguments;
            format!("{} {}", format.string(), quote::quote!(#(#arguments)*))
        };
        assert_eq!(read(r#""a {x}""#, 2021), "a {0:} x");
        assert_eq!(read(r#""a {x}","#, 2018), r#"{0:} "a {x}""#);
        assert_eq!(read(r#""a {}", y"#, 2018), "a {0:} y");
    }
}
