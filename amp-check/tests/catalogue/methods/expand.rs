//! Expands `macro_rules!`, in which the library defines many of its methods. There is no hygiene, since only names are read.

use std::collections::BTreeMap;

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Error, Result, Token};

/// The body of a `macro_rules!`.
pub struct Macro {
    rules: Vec<Rule>,
}

struct Rule {
    matcher: Vec<Piece>,
    template: Vec<Piece>,
}

enum Piece {
    Token(TokenTree),
    Group(Delimiter, Vec<Piece>),
    /// `$name:kind` in a matcher, and `$name` in a template.
    Variable(Ident, Option<Ident>),
    /// `$(..),*` and the like, with its separator.
    Repetition(Vec<Piece>, Vec<TokenTree>),
}

/// What a variable of a matcher took.
#[derive(Clone)]
enum Binding {
    Fragment(TokenStream),
    /// One for each time that the repetition around it matched.
    Repeated(Vec<Binding>),
}

type Bindings = BTreeMap<Ident, Binding>;

impl Macro {
    /// The template of the first rule that matches, filled in.
    pub fn expand(&self, arguments: &TokenStream) -> Result<TokenStream> {
        let expansion = self.rules.iter().find_map(|rule| {
            let bindings = (|input: ParseStream| bind(&rule.matcher, input)).parse2(arguments.clone()).ok()?;
            Some(fill(&rule.template, &bindings))
        });
        expansion.ok_or_else(|| Error::new(Span::call_site(), "no rule matches"))
    }
}

impl Parse for Macro {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut rules = Vec::new();
        while !input.is_empty() {
            let matcher = pieces(input.parse::<Group>()?.stream(), true);
            input.parse::<Token![=>]>()?;
            let template = pieces(input.parse::<Group>()?.stream(), false);
            input.parse::<Option<Token![;]>>()?;
            rules.push(Rule { matcher, template });
        }
        Ok(Self { rules })
    }
}

fn pieces(tokens: TokenStream, is_matcher: bool) -> Vec<Piece> {
    let is_one_of = |token: &TokenTree, all: &str| matches!(token, TokenTree::Punct(p) if all.contains(p.as_char()));
    let mut tokens = tokens.into_iter();
    let mut all = Vec::new();
    while let Some(token) = tokens.next() {
        all.push(match token {
            TokenTree::Group(group) => Piece::Group(group.delimiter(), pieces(group.stream(), is_matcher)),
            token if is_one_of(&token, "$") => match tokens.next().unwrap() {
                TokenTree::Group(group) => {
                    let separator = tokens.by_ref().take_while(|token| !is_one_of(token, "*+?")).collect();
                    Piece::Repetition(pieces(group.stream(), is_matcher), separator)
                }
                TokenTree::Ident(name) if name != "crate" => {
                    let kind = is_matcher.then(|| Ident::new(&tokens.nth(1).unwrap().to_string(), Span::call_site()));
                    Piece::Variable(name, kind)
                }
                token => Piece::Token(token),
            },
            token => Piece::Token(token),
        });
    }
    all
}

/// Matches the start of the input. A repetition takes all that it can, and never gives any back.
fn bind(matcher: &[Piece], input: ParseStream) -> Result<Bindings> {
    let mut bindings = Bindings::new();
    for piece in matcher {
        match piece {
            Piece::Token(token) => expect(token, input)?,
            Piece::Group(delimiter, inner) => {
                let group: Group = input.parse()?;
                if group.delimiter() != *delimiter {
                    return Err(input.error("another bracket"));
                }
                bindings.extend((|input: ParseStream| bind(inner, input)).parse2(group.stream())?);
            }
            Piece::Variable(name, kind) => {
                bindings.insert(name.clone(), Binding::Fragment(fragment(kind.as_ref().unwrap(), input)?));
            }
            Piece::Repetition(inner, separator) => {
                let rounds = repeat(inner, separator, input);
                for name in variables(inner) {
                    let each = rounds.iter().map(|round| round[name].clone());
                    bindings.insert(name.clone(), Binding::Repeated(each.collect()));
                }
            }
        }
    }
    Ok(bindings)
}

fn repeat(matcher: &[Piece], separator: &[TokenTree], input: ParseStream) -> Vec<Bindings> {
    let mut rounds = Vec::new();
    while !input.is_empty() {
        let attempt = input.fork();
        if !rounds.is_empty() && separator.iter().any(|token| expect(token, &attempt).is_err()) {
            break;
        }
        let Ok(round) = bind(matcher, &attempt) else { break };
        input.advance_to(&attempt);
        rounds.push(round);
    }
    rounds
}

fn expect(token: &TokenTree, input: ParseStream) -> Result<()> {
    let found: TokenTree = input.parse()?;
    if found.to_string() == token.to_string() { Ok(()) } else { Err(input.error("another token")) }
}

fn fragment(kind: &Ident, input: ParseStream) -> Result<TokenStream> {
    fn tokens<T: Parse + ToTokens>(input: ParseStream) -> Result<TokenStream> {
        input.parse::<T>().map(T::into_token_stream)
    }
    match kind.to_string().as_str() {
        "block" => tokens::<syn::Block>(input),
        "expr" => tokens::<syn::Expr>(input),
        "ident" => Ident::parse_any(input).map(Ident::into_token_stream),
        "item" => tokens::<syn::Item>(input),
        "lifetime" => tokens::<syn::Lifetime>(input),
        "literal" => tokens::<syn::Lit>(input),
        "meta" => tokens::<syn::Meta>(input),
        "pat" | "pat_param" => syn::Pat::parse_single(input).map(syn::Pat::into_token_stream),
        "path" => tokens::<syn::Path>(input),
        // These are one token to rustc, but several to `proc_macro2`.
        "tt" if input.peek(syn::Lifetime) => tokens::<syn::Lifetime>(input),
        "tt" if input.fork().parse::<syn::BinOp>().is_ok() => tokens::<syn::BinOp>(input),
        "tt" => tokens::<TokenTree>(input),
        "ty" => tokens::<syn::Type>(input),
        "vis" => tokens::<syn::Visibility>(input),
        _ => panic!("`${kind}` fragments are not supported"),
    }
}

fn fill(template: &[Piece], bindings: &Bindings) -> TokenStream {
    let filled = template.iter().map(|piece| match piece {
        Piece::Token(token) => token.to_token_stream(),
        Piece::Group(delimiter, inner) => Group::new(*delimiter, fill(inner, bindings)).into_token_stream(),
        Piece::Variable(name, _) => match bindings.get(name) {
            Some(Binding::Fragment(tokens)) => tokens.clone(),
            _ => panic!("`${name}` is not bound at this depth"),
        },
        Piece::Repetition(inner, separator) => {
            let rounds = rounds(inner, bindings).into_iter().map(|round| fill(inner, &round));
            rounds.reduce(|earlier, next| quote!(#earlier #(#separator)* #next)).unwrap_or_default()
        }
    });
    filled.collect()
}

/// The bindings for each time that a template repeats.
fn rounds(template: &[Piece], bindings: &Bindings) -> Vec<Bindings> {
    let mut rounds = Vec::new();
    for name in variables(template) {
        if let Some(Binding::Repeated(each)) = bindings.get(name) {
            rounds.resize(each.len(), bindings.clone());
            for (round, binding) in rounds.iter_mut().zip(each) {
                round.insert(name.clone(), binding.clone());
            }
        }
    }
    rounds
}

fn variables(pieces: &[Piece]) -> Vec<&Ident> {
    let each = pieces.iter().flat_map(|piece| match piece {
        Piece::Token(_) => Vec::new(),
        Piece::Variable(name, _) => vec![name],
        Piece::Group(_, inner) | Piece::Repetition(inner, _) => variables(inner),
    });
    each.collect()
}
