//! What a `$name:kind` matches.

use proc_macro2::{Delimiter, Ident, Literal, Spacing, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Item, Pat};

use super::tokens::{self, Form, Fragment, Token, first_len, group};
use crate::input::check_nesting;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Block,
    Expression,
    /// As an expression, but not `_` or a `const` block.
    Expression2021,
    Item,
    Lifetime,
    Literal,
    Meta,
    Name,
    Path,
    Pattern,
    /// A pattern with no `|` outside its brackets.
    Alternative,
    Statement,
    Tree,
    Type,
    Visibility,
}

const NAMES: [(&str, Kind); 15] = [
    ("block", Kind::Block),
    ("expr", Kind::Expression),
    ("expr_2021", Kind::Expression2021),
    ("ident", Kind::Name),
    ("item", Kind::Item),
    ("lifetime", Kind::Lifetime),
    ("literal", Kind::Literal),
    ("meta", Kind::Meta),
    ("pat", Kind::Pattern),
    ("pat_param", Kind::Alternative),
    ("path", Kind::Path),
    ("stmt", Kind::Statement),
    ("tt", Kind::Tree),
    ("ty", Kind::Type),
    ("vis", Kind::Visibility),
];

impl Kind {
    pub fn named(name: &str) -> Option<Self> {
        NAMES.iter().find(|(known, _)| *known == name).map(|(_, kind)| *kind)
    }

    pub fn name(self) -> &'static str {
        NAMES.iter().find(|(_, kind)| *kind == self).map_or("", |(name, _)| name)
    }

    pub fn in_edition(self, edition: u16) -> Self {
        match self {
            Self::Expression if edition < 2024 => Self::Expression2021,
            Self::Pattern if edition < 2021 => Self::Alternative,
            _ => self,
        }
    }

    /// How many tokens match, and what the name then stands for.
    pub fn take(self, input: &[Token]) -> Option<(usize, Vec<Token>)> {
        let (len, needs_parentheses) = match (self, input) {
            (Self::Tree, [_, ..]) => (first_len(input), false),
            (Self::Name, [Token::Name(text, ..), ..]) if &**text != "_" => (1, false),
            (Self::Lifetime, [quote, _, ..]) if quote.is('\'') => (2, false),
            (Self::Tree | Self::Name | Self::Lifetime, _) | (_, []) => return None,
            (Self::Literal, _) => (literal_len(input)?, false),
            (Self::Block, [Token::Group(Delimiter::Brace, ..), ..]) => (1, false),
            (Self::Item | Self::Statement, [Token::Fragment(it), ..])
                if it.kind == Some(Self::Item) || it.kind == Some(self) =>
            {
                (1, false)
            }
            _ => self.may_begin(input).then(|| self.parsed(input))??,
        };
        let mut taken = input[..len].to_vec();
        if matches!(self, Self::Tree | Self::Name | Self::Lifetime) {
            return Some((len, taken));
        }
        // A type may end in the middle of a `>>`.
        if let Some(Token::Punct(last)) = taken.last_mut() {
            *last = tokens::punct(last.as_char(), Spacing::Alone, last.span());
        }
        let span = input[0].span();
        let fragment = match &taken[..] {
            [Token::Fragment(inner)] if inner.kind.is_some() => Fragment { kind: Some(self), ..inner.clone() },
            _ => Fragment { kind: Some(self), needs_parentheses, span, tokens: taken.into() },
        };
        Some((len, vec![Token::Fragment(fragment)]))
    }

    /// Where this is false, rustc tries the next rule, even if the tokens would parse.
    fn may_begin(self, input: &[Token]) -> bool {
        use Kind::*;
        match (self, &input[0]) {
            (Expression | Expression2021, Token::Fragment(Fragment { kind: Some(kind), .. })) => {
                matches!(kind, Expression | Expression2021 | Literal | Path | Block)
            }
            (Type, Token::Fragment(Fragment { kind: Some(kind), .. })) => matches!(kind, Type | Path),
            (Expression, first) => first.name() != Some("let"),
            (Expression2021, first) => !matches!(first.name(), Some("let" | "_" | "const")),
            (Alternative, first) => !first.is('|'),
            _ => true,
        }
    }

    /// Has syn find the end. It gets the tokens only as far as a separator, so that a long list takes linear time.
    fn parsed(self, input: &[Token]) -> Option<(usize, bool)> {
        let separators = input.iter().enumerate().filter(|(_, it)| it.is(',') || it.is(';')).map(|(at, _)| at + 1);
        let mut ends = separators.enumerate().filter(|(count, _)| (count + 1).is_power_of_two()).map(|(_, end)| end);
        let attempt = |end: usize| {
            let outline = write_outline(&input[..end]);
            check_nesting(outline.clone()).ok()?;
            let parse = |stream: ParseStream| Ok((self.parse(stream)?, stream.parse::<TokenStream>()?));
            let (needs_parentheses, rest) = parse.parse2(outline).ok()?;
            Some((end.checked_sub(rest.into_iter().count())?, needs_parentheses))
        };
        ends.find_map(attempt).or_else(|| attempt(input.len()))
    }

    /// Parses a fragment, and says whether an operator beside it could split it.
    fn parse(self, input: ParseStream) -> syn::Result<bool> {
        match self {
            Self::Expression | Self::Expression2021 => {
                let starts_with_block = input.peek(syn::token::Brace) || input.peek(syn::Token![match]);
                return input.parse().map(|expr| is_loose(&expr, starts_with_block));
            }
            Self::Pattern => return Pat::parse_multi_with_leading_vert(input).map(|it| matches!(it, Pat::Or(_))),
            Self::Alternative => _ = Pat::parse_single(input)?,
            Self::Block => _ = input.parse::<syn::Block>()?,
            Self::Item => _ = input.parse::<Item>()?,
            Self::Meta => _ = input.parse::<syn::Meta>()?,
            Self::Path => _ = input.parse::<syn::TypePath>()?,
            Self::Type => _ = input.parse::<syn::Type>()?,
            Self::Visibility => _ = input.parse::<syn::Visibility>()?,
            _ => statement(input)?,
        }
        Ok(false)
    }
}

fn is_loose(expr: &Expr, starts_with_block: bool) -> bool {
    use Expr::*;
    match expr {
        // It may become a pattern.
        Unary(unary) => !matches!((unary.op, &*unary.expr), (syn::UnOp::Neg(_), Lit(_))),
        Call(_) | Index(_) | MethodCall(_) | Try(_) => starts_with_block,
        Array(_) | Infer(_) | Lit(_) | Macro(_) | Paren(_) | Path(_) | Repeat(_) | Tuple(_) => false,
        Block(_) | Const(_) | ForLoop(_) | If(_) | Loop(_) | Match(_) | Unsafe(_) | While(_) => false,
        _ => true,
    }
}

/// A statement, without its `;` unless it is an item.
fn statement(input: ParseStream) -> syn::Result<()> {
    input.call(syn::Attribute::parse_outer)?;
    if input.parse::<Option<syn::Token![let]>>()?.is_none() {
        let is_item = input.fork().parse::<Item>().is_ok_and(|it| !matches!(it, Item::Macro(it) if it.ident.is_none()));
        return if is_item {
            input.parse::<Item>().map(drop)
        } else {
            Expr::parse_with_earlier_boundary_rule(input).map(drop)
        };
    }
    Pat::parse_single(input)?;
    if input.parse::<Option<syn::Token![:]>>()?.is_some() {
        input.parse::<syn::Type>()?;
    }
    if input.parse::<Option<syn::Token![=]>>()?.is_some() {
        input.parse::<Expr>()?;
    }
    if input.parse::<Option<syn::Token![else]>>()?.is_some() {
        input.parse::<syn::Block>()?;
    }
    Ok(())
}

fn literal_len(input: &[Token]) -> Option<usize> {
    match input {
        [Token::Literal(..), ..] => Some(1),
        [Token::Name(text, ..), ..] if matches!(&**text, "true" | "false") => Some(1),
        [minus, rest @ ..] if minus.is('-') => literal_len(rest.get(..1)?).map(|len| len + 1),
        [Token::Fragment(Fragment { kind, tokens, .. }), ..] => {
            let may_be = matches!(kind, None | Some(Kind::Literal | Kind::Expression | Kind::Expression2021));
            (may_be && literal_len(tokens) == Some(tokens.len())).then_some(1)
        }
        _ => None,
    }
}

/// One tree that parses as a token would. What is inside braces or a fragment can't move a fragment's end.
fn outline(token: &Token) -> TokenTree {
    let span = token.span();
    match token {
        Token::Group(Delimiter::Brace, ..) => group(Delimiter::Brace, span, TokenStream::new()),
        Token::Group(delimiter, _, inside) => group(*delimiter, span, write_outline(inside)),
        Token::Fragment(Fragment { kind: Some(kind), .. }) => match kind {
            Kind::Block | Kind::Item | Kind::Statement => group(Delimiter::Brace, span, TokenStream::new()),
            Kind::Expression | Kind::Expression2021 | Kind::Literal => Literal::u8_unsuffixed(0).into(),
            Kind::Visibility => Ident::new("pub", span).into(),
            _ => Ident::new("x", span).into(),
        },
        Token::Fragment(fragment) => group(Delimiter::None, span, tokens::write(&fragment.tokens, Form::Plain)),
        Token::Name(text, _, name) if &**text == "$crate" => name.clone().into(),
        Token::Name(text, ..) => tokens::spell(text, 0, span).into(),
        // `extern` wants a string.
        Token::Literal(text, ..) if text.starts_with('"') => Literal::string("").into(),
        Token::Literal(..) => Literal::u8_unsuffixed(0).into(),
        Token::Punct(punct) => punct.clone().into(),
    }
}

fn write_outline(tokens: &[Token]) -> TokenStream {
    tokens.iter().map(outline).collect()
}
