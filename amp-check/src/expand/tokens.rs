//! Tokens as `macro_rules!` sees them, with the hygiene and the fragments that `proc_macro2` can't hold.
//!
//! Between two expansions the code is a tree of syn's. There a name carries its mark in its spelling, as in `kept__amp3`,
//! and a fragment among a macro's arguments starts with a name for its kind.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use proc_macro2::{Delimiter, Group, Ident, Literal, Punct, Spacing, Span, TokenStream, TokenTree};

use super::fragment::Kind;
use crate::hygiene::generated_at;

const MARK: &str = "__amp";
const FRAGMENT: &str = "__amp_fragment_";

const KEYWORDS: [&str; 51] = [
    "Self", "_", "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "crate", "do",
    "dyn", "else", "enum", "extern", "false", "final", "fn", "for", "if", "impl", "in", "let", "loop", "macro",
    "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return", "self", "static", "struct", "super",
    "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use", "virtual", "where", "while",
];

/// The operators that are one token.
const OPERATORS: [&str; 25] = [
    "::", "->", "=>", "==", "!=", "<=", ">=", "&&", "||", "+=", "-=", "*=", "/=", "%=", "^=", "&=", "|=", "<<", ">>",
    "<<=", ">>=", "..", "...", "..=", "<-",
];

/// Which expansions wrote a name. What the user wrote outside any macro has 0.
pub(super) type Mark = usize;

#[derive(Clone)]
pub(super) enum Token {
    Name(Rc<str>, Mark, Ident),
    Literal(Rc<str>, Mark, Span),
    /// It is joint if it makes one token with the next.
    Punct(Punct),
    Group(Delimiter, Span, Rc<[Token]>),
    Fragment(Fragment),
}

/// What a `$name:kind` has matched. Another macro can't look inside it.
#[derive(Clone)]
pub(super) struct Fragment {
    /// Unknown if rustc matched it.
    pub kind: Option<Kind>,
    pub needs_parentheses: bool,
    pub span: Span,
    pub tokens: Rc<[Token]>,
}

impl Token {
    pub fn name(&self) -> Option<&str> {
        if let Self::Name(text, ..) = self { Some(text) } else { None }
    }

    pub fn is(&self, mark: char) -> bool {
        matches!(self, Self::Punct(punct) if punct.as_char() == mark)
    }

    pub fn is_joint(&self) -> bool {
        matches!(self, Self::Punct(punct) if punct.spacing() == Spacing::Joint)
    }

    pub fn span(&self) -> Span {
        match self {
            Self::Name(_, _, name) => name.span(),
            Self::Punct(punct) => punct.span(),
            Self::Literal(_, _, span) | Self::Group(_, span, _) | Self::Fragment(Fragment { span, .. }) => *span,
        }
    }
}

pub(super) fn is_keyword(text: &str) -> bool {
    KEYWORDS.binary_search(&text).is_ok()
}

/// How many of these make the first of rustc's tokens, such as `..=` or `'a`.
pub(super) fn first_len(tokens: &[Token]) -> usize {
    tokens.iter().position(|token| !token.is_joint()).map_or(tokens.len(), |last| last + 1)
}

pub(super) fn punct(mark: char, spacing: Spacing, span: Span) -> Punct {
    let mut punct = Punct::new(mark, spacing);
    punct.set_span(span);
    punct
}

/// Splits the spelling of a name or a string into its text and its mark.
pub(super) fn split(spelling: &str) -> (&str, Mark) {
    spelling.rsplit_once(MARK).and_then(|(text, mark)| Some((text, mark.parse().ok()?))).unwrap_or((spelling, 0))
}

/// A name as the user wrote it.
pub(super) fn text(name: &Ident) -> String {
    split(&name.to_string()).0.to_string()
}

/// What a name is looked up by: `r#a` is `a`.
pub(super) fn key(name: &Ident) -> String {
    text(name).trim_start_matches("r#").into()
}

pub(super) fn unmarked(name: &Ident) -> Ident {
    if name == "$crate" { name.clone() } else { spell(&text(name), 0, name.span()) }
}

/// Whether it is or holds a fragment of our own matching.
pub(super) fn has_fragment(token: &Token) -> bool {
    match token {
        Token::Fragment(fragment) => fragment.kind.is_some(),
        Token::Group(_, _, inside) => inside.iter().any(has_fragment),
        _ => false,
    }
}

/// That of the tokens as rustc gets them, with what [`write`] adds to a fragment.
pub(super) fn fingerprint(tokens: &[Token]) -> u64 {
    fn add(tokens: &[Token], hasher: &mut DefaultHasher) {
        for token in tokens {
            match token {
                Token::Name(text, ..) | Token::Literal(text, ..) => text.hash(hasher),
                Token::Punct(punct) => punct.as_char().hash(hasher),
                Token::Group(delimiter, _, tokens) => {
                    (*delimiter as u8).hash(hasher);
                    add(tokens, hasher);
                    ')'.hash(hasher);
                }
                Token::Fragment(fragment) => add(&fragment.tokens, hasher),
            }
        }
    }
    let written = tokens.iter().any(has_fragment).then(|| read(write(tokens, Form::Plain)));
    let mut hasher = DefaultHasher::new();
    add(written.as_deref().unwrap_or(tokens), &mut hasher);
    hasher.finish()
}

pub(super) fn spell(text: &str, mark: Mark, span: Span) -> Ident {
    match text.strip_prefix("r#") {
        _ if mark != 0 => spell(&format!("{text}{MARK}{mark}"), 0, span),
        Some(raw) => Ident::new_raw(raw, span),
        None => Ident::new(text, span),
    }
}

pub(super) fn read(stream: TokenStream) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut operator = String::new();
    let mut trees = stream.into_iter().peekable();
    while let Some(tree) = trees.next() {
        match tree {
            TokenTree::Ident(name) => {
                let spelling = name.to_string();
                let (text, mark) = split(&spelling);
                tokens.push(Token::Name(text.into(), mark, name));
            }
            TokenTree::Literal(literal) => {
                let spelling = literal.to_string();
                let (text, mark) = split(&spelling);
                tokens.push(Token::Literal(text.into(), mark, literal.span()));
            }
            TokenTree::Punct(own) => {
                operator.push(own.as_char());
                let goes_on = own.spacing() == Spacing::Joint
                    && matches!(trees.peek(), Some(TokenTree::Punct(next)) if OPERATORS.contains(&&*format!("{operator}{next}")));
                if !goes_on {
                    operator.clear();
                }
                let spacing = if goes_on || own.as_char() == '\'' { Spacing::Joint } else { Spacing::Alone };
                tokens.push(Token::Punct(punct(own.as_char(), spacing, own.span())));
            }
            TokenTree::Group(group) => match (group.delimiter(), read(group.stream())) {
                (Delimiter::None, inside) if inside.len() == 2 && inside[0].is('\'') => tokens.extend(inside),
                (Delimiter::None, inside) => tokens.push(Token::Fragment(fragment(inside, group.span()))),
                (delimiter, inside) => tokens.push(Token::Group(delimiter, group.span(), inside.into())),
            },
        }
    }
    tokens
}

fn fragment(tokens: Vec<Token>, span: Span) -> Fragment {
    match tokens.first().and_then(Token::name).and_then(|tag| tag.strip_prefix(FRAGMENT)?.split_once('_')) {
        Some((flag, kind)) => {
            Fragment { kind: Kind::named(kind), needs_parentheses: flag == "true", span, tokens: tokens[1..].into() }
        }
        None => Fragment { kind: None, needs_parentheses: false, span, tokens: tokens.into() },
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// For syn to parse, with marks.
    Code,
    /// For [`read`], with marks and fragments.
    Arguments,
    /// For rustc.
    Plain,
    /// For rustc to turn into text.
    Text,
}

pub(super) fn write(tokens: &[Token], form: Form) -> TokenStream {
    let mut trees = Vec::new();
    write_into(&mut trees, tokens, form);
    trees.into_iter().collect()
}

/// The code for rustc. Arguments that have no marks stay as they are, since a copy loses the spacing that `stringify!` shows.
pub(super) fn plain(code: TokenStream) -> TokenStream {
    let mut trees: Vec<TokenTree> = Vec::new();
    for tree in code {
        let is_bang = |tree: &TokenTree| matches!(tree, TokenTree::Punct(it) if it.as_char() == '!');
        let callee = trees.len().saturating_sub(3);
        match &tree {
            TokenTree::Group(it) if !trees.iter().rev().take(2).any(is_bang) => {
                trees.push(group(it.delimiter(), it.span(), plain(it.stream())));
            }
            TokenTree::Punct(_) => trees.push(tree),
            _ if !tree.to_string().contains(MARK) => trees.push(tree),
            TokenTree::Group(it) => {
                let is_text = trees[callee..].iter().any(|it| matches!(it, TokenTree::Ident(it) if it == "stringify"));
                let form = if is_text { Form::Text } else { Form::Plain };
                trees.push(group(it.delimiter(), it.span(), write(&read(it.stream()), form)));
            }
            _ => write_into(&mut trees, &read(tree.into()), Form::Plain),
        }
    }
    trees.into_iter().collect()
}

fn write_into(trees: &mut Vec<TokenTree>, tokens: &[Token], form: Form) {
    let has_marks = matches!(form, Form::Code | Form::Arguments);
    for (at, token) in tokens.iter().enumerate() {
        let rest = &tokens[at + 1..];
        match token {
            Token::Name(text, _, name) if &**text == "$crate" => trees.push(name.clone().into()),
            Token::Name(text, mark, name) => {
                let is_marked = form == Form::Arguments || has_marks && !is_weak_keyword(text, rest);
                trees.push(spell(text, if is_marked { *mark } else { 0 }, name.span()).into());
            }
            Token::Literal(text, mark, span) => {
                let spelling = if has_marks && *mark != 0 { format!("{text}{MARK}{mark}") } else { text.to_string() };
                trees.extend(spelling.parse().ok().map(|mut literal: Literal| {
                    literal.set_span(*span);
                    TokenTree::from(literal)
                }));
            }
            Token::Punct(punct) => trees.push(punct.clone().into()),
            Token::Group(delimiter, span, inside) => {
                trees.push(group(*delimiter, *span, write(inside, form_after(&tokens[..at], form))));
            }
            Token::Fragment(fragment) => write_fragment(trees, fragment, rest.first(), form),
        }
    }
}

/// Whether a name that a variable could have is a keyword here.
fn is_weak_keyword(text: &str, rest: &[Token]) -> bool {
    match (text, rest.first()) {
        ("raw", Some(next)) => matches!(next.name(), Some("const" | "mut")),
        ("union" | "safe", Some(next)) => next.name().is_some_and(|next| !matches!(next, "as" | "if" | "in" | "else")),
        _ => false,
    }
}

/// The form of a group that follows these tokens.
fn form_after(before: &[Token], form: Form) -> Form {
    let callee = match before {
        [.., name, bang] if bang.is('!') => name.name().filter(|name| !is_keyword(name)),
        [.., name, bang, _] if bang.is('!') => name.name().filter(|name| *name == "macro_rules"),
        _ => None,
    };
    let is_attribute = before.iter().rev().take(2).find(|it| !it.is('!')).is_some_and(|it| it.is('#'));
    match (form, callee) {
        (Form::Code, Some(_)) => Form::Arguments,
        (Form::Code, _) if is_attribute => Form::Plain,
        (Form::Plain, Some("stringify")) => Form::Text,
        _ => form,
    }
}

/// rustc ignores invisible delimiters that come from a procedural macro, so a fragment may need real ones.
fn write_fragment(trees: &mut Vec<TokenTree>, fragment: &Fragment, next: Option<&Token>, form: Form) {
    let Fragment { kind, needs_parentheses, span, tokens } = fragment;
    let is_negative_receiver =
        tokens.first().is_some_and(|it| it.is('-')) && next.is_some_and(|it| it.is('.') && !it.is_joint());
    match kind {
        Some(kind) if form == Form::Arguments => {
            let mut tagged = vec![Ident::new(&format!("{FRAGMENT}{needs_parentheses}_{}", kind.name()), *span).into()];
            write_into(&mut tagged, tokens, form);
            trees.push(group(Delimiter::None, *span, tagged.into_iter().collect()));
        }
        None | Some(Kind::Type) => trees.push(group(Delimiter::None, *span, write(tokens, form))),
        Some(Kind::Path) if tokens.iter().any(|it| it.is('<')) => {
            trees.push(group(Delimiter::None, *span, write(tokens, form)));
        }
        _ if form != Form::Text && (*needs_parentheses || is_negative_receiver) => {
            trees.push(group(Delimiter::Parenthesis, generated_at(*span), write(tokens, form)));
        }
        _ => {
            write_into(trees, tokens, form);
            let is_binding = tokens.first().and_then(Token::name) == Some("let");
            if *kind == Some(Kind::Statement) && form != Form::Text && next.map_or(is_binding, |next| !next.is(';')) {
                trees.push(punct(';', Spacing::Alone, generated_at(*span)).into());
            }
        }
    }
}

pub(super) fn group(delimiter: Delimiter, span: Span, inside: TokenStream) -> TokenTree {
    let mut group = Group::new(delimiter, inside);
    group.set_span(span);
    group.into()
}
