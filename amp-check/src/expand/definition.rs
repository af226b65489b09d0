//! A `macro_rules!`, and what one call of it expands to.

use std::collections::HashMap;
use std::rc::Rc;

use proc_macro2::{Delimiter, Ident, Span, TokenStream};

use super::fragment::Kind;
use super::matcher::{Binding, Matcher, repetition};
use super::tokens::{self, Fragment, Mark, Token, is_keyword};
use crate::desugar::is_std_macro;
use crate::hygiene::{generated_at, in_same_file};

/// How many tokens the macros of one item may write, so that one which doubles its input is soon refused.
pub(super) const MAX_TOKENS: usize = 1_000_000;

/// For each mark, the one that its names had before, and the definition whose expansion replaced that.
pub(super) struct Marks(Vec<(Mark, Mark)>);

impl Marks {
    pub fn new() -> Self {
        Self(vec![(0, 0)])
    }

    /// A mark on top of another. A definition is known by a mark of its own.
    pub fn add(&mut self, earlier: Mark, definition: Mark) -> Mark {
        self.0.push((earlier, definition));
        self.0.len() - 1
    }

    pub fn origin(&self, mark: Mark) -> (Mark, Mark) {
        self.0.get(mark).copied().unwrap_or_default()
    }
}

/// Where a macro is defined.
#[derive(Clone)]
pub(super) enum Home {
    /// In the code that is being expanded.
    Here,
    /// Elsewhere in this crate. It may use the variables around an `amp!`.
    Outside { sees_variables: bool },
    /// In the crate that this `$crate` names.
    Dependency(Ident),
}

pub(super) struct Definition {
    pub mark: Mark,
    pub fingerprint: u64,
    home: Home,
    rules: Vec<(Matcher, Vec<Token>)>,
}

impl Definition {
    /// None if it is malformed, which rustc reports.
    pub fn parse(rules: TokenStream, edition: u16, home: Home, marks: &mut Marks) -> Option<Self> {
        let tokens = tokens::read(rules);
        let each = tokens.split(|token| token.is(';')).filter(|rule| !rule.is_empty()).map(|rule| match rule {
            [Token::Group(_, _, left), _, _, Token::Group(_, _, right)] => {
                Some((Matcher::new(left, edition)?, right.to_vec()))
            }
            _ => None,
        });
        Some(Self {
            rules: each.collect::<Option<_>>()?,
            home,
            mark: marks.add(0, 0),
            fingerprint: tokens::fingerprint(&tokens),
        })
    }

    /// `call` is the name in the outermost call, and `budget` the number of tokens that may still be written.
    pub fn expand(
        &self,
        input: &[Token],
        call: Span,
        marks: &mut Marks,
        budget: &mut usize,
    ) -> Result<Vec<Token>, Failure> {
        let mut matches = self.rules.iter().filter_map(|(left, right)| Some((left, left.bind(input)?, right)));
        let (matcher, bindings, template) = matches.next().ok_or(Failure::NoRule)?;
        let guesses = guessed_kinds(&bindings);
        // A pattern's rule takes the other kinds too.
        let is_doubtful = |(tokens, other): &(Rc<[Token]>, Kind)| {
            guesses.iter().any(|(own, kind)| Rc::ptr_eq(own, tokens) && kind != other && *kind != Kind::Pattern)
        };
        if !guesses.is_empty() && matches.any(|(_, others, _)| guessed_kinds(&others).iter().any(is_doubtful)) {
            return Err(Failure::Ambiguous);
        }
        let is_near =
            matches!(self.home, Home::Here) || template.first().is_some_and(|it| in_same_file(it.span(), call));
        let mut transcriber = Transcriber {
            definition: self,
            matcher,
            bindings: &bindings,
            rounds: Vec::new(),
            call,
            is_near,
            marks,
            renewed: HashMap::new(),
            budget,
        };
        transcriber.list(template)
    }
}

/// The fragments of rustc's, whose kinds don't show, that a rule has taken for a type, an expression or a pattern.
fn guessed_kinds(bindings: &[Binding]) -> Vec<(Rc<[Token]>, Kind)> {
    let one = |tokens: &[Token]| {
        let [Token::Fragment(Fragment { kind: Some(kind), tokens, .. })] = tokens else { return None };
        let [Token::Fragment(Fragment { kind: None, tokens, .. })] = &tokens[..] else { return None };
        let kind = match kind {
            Kind::Expression | Kind::Expression2021 => Kind::Expression,
            Kind::Pattern | Kind::Alternative => Kind::Pattern,
            Kind::Type => Kind::Type,
            _ => return None,
        };
        Some((tokens.clone(), kind))
    };
    let each = bindings.iter().flat_map(|binding| match binding {
        Binding::One(tokens) => Vec::from_iter(one(tokens)),
        Binding::Many(list) => guessed_kinds(list),
    });
    each.collect()
}

pub(super) enum Failure {
    /// Which rule matches depends on what only rustc can see.
    Ambiguous,
    NoRule,
    Repetition,
    TooLong,
}

struct Transcriber<'a> {
    definition: &'a Definition,
    matcher: &'a Matcher,
    bindings: &'a [Binding],
    /// How far each open repetition has come.
    rounds: Vec<usize>,
    call: Span,
    /// Whether the definition is in the call's file. A fault names a line, but takes the file from its function.
    is_near: bool,
    marks: &'a mut Marks,
    renewed: HashMap<Mark, Mark>,
    budget: &'a mut usize,
}

impl<'a> Transcriber<'a> {
    fn list(&mut self, template: &[Token]) -> Result<Vec<Token>, Failure> {
        let mut output = Vec::new();
        self.append(template, &mut output).map(|()| output)
    }

    fn append(&mut self, mut template: &[Token], output: &mut Vec<Token>) -> Result<(), Failure> {
        loop {
            template = match template {
                [] => return Ok(()),
                [dollar, Token::Name(text, mark, name), rest @ ..]
                    if dollar.is('$') && (&**text == "crate" || self.binding(text, *mark).is_some()) =>
                {
                    match self.binding(text, *mark) {
                        Some(Binding::One(tokens)) => {
                            self.spend(size(tokens))?;
                            output.extend_from_slice(tokens);
                        }
                        Some(Binding::Many(_)) => return Err(Failure::Repetition),
                        None => output.push(self.own_crate(name.span())),
                    }
                    rest
                }
                [dollar, Token::Group(Delimiter::Parenthesis, _, inside), rest @ ..] if dollar.is('$') => {
                    let (separator, _, rest) = repetition(rest).ok_or(Failure::Repetition)?;
                    let mut counts = Vec::new();
                    self.counts(inside, &mut counts);
                    let count = counts.first().filter(|first| counts.iter().all(|count| count == *first));
                    for round in 0..*count.ok_or(Failure::Repetition)? {
                        self.append(if round == 0 { &[] } else { separator }, output)?;
                        self.rounds.push(round);
                        self.append(inside, output)?;
                        self.rounds.pop();
                    }
                    rest
                }
                [token, rest @ ..] => {
                    self.spend(1)?;
                    let token = self.copy(token, output.last(), rest.first())?;
                    output.push(token);
                    rest
                }
            };
        }
    }

    fn spend(&mut self, tokens: usize) -> Result<(), Failure> {
        self.budget.checked_sub(tokens).map(|left| *self.budget = left).ok_or(Failure::TooLong)
    }

    fn binding(&self, text: &str, mark: Mark) -> Option<&'a Binding> {
        let number = self.matcher.variables.iter().position(|(name, own)| &**name == text && *own == mark)?;
        self.rounds.iter().try_fold(&self.bindings[number], |binding, round| match binding {
            Binding::Many(list) => list.get(*round),
            Binding::One(_) => Some(binding),
        })
    }

    /// The length of each variable in a template that still repeats.
    fn counts(&self, template: &[Token], counts: &mut Vec<usize>) {
        for (at, token) in template.iter().enumerate() {
            match token {
                Token::Group(_, _, inside) => self.counts(inside, counts),
                Token::Name(text, mark, _) if at > 0 && template[at - 1].is('$') => {
                    if let Some(Binding::Many(list)) = self.binding(text, *mark) {
                        counts.push(list.len());
                    }
                }
                _ => {}
            }
        }
    }

    fn own_crate(&self, span: Span) -> Token {
        let mut name = if let Home::Dependency(name) = &self.definition.home {
            name.clone()
        } else {
            Ident::new("crate", self.place(span, false))
        };
        name.set_span(name.span().located_at(self.place(span, false)));
        Token::Name(name.to_string().into(), 0, name)
    }

    /// Rules from outside arrive in an expansion of rustc's, whose line is that of the marked item. So their tokens
    /// join the call's context, unless rustc needs their own to find a variable.
    fn place(&self, span: Span, may_be_variable: bool) -> Span {
        match self.definition.home {
            _ if !self.is_near => self.call,
            Home::Here => span,
            Home::Outside { sees_variables: true } if may_be_variable => span,
            _ => span.resolved_at(self.call),
        }
    }

    fn renew(&mut self, mark: Mark) -> Mark {
        *self.renewed.entry(mark).or_insert_with(|| self.marks.add(mark, self.definition.mark))
    }

    fn copy(&mut self, token: &Token, last: Option<&Token>, next: Option<&Token>) -> Result<Token, Failure> {
        Ok(match token {
            Token::Name(text, ..) if &**text == "$crate" => token.clone(),
            Token::Name(text, mark, name) => {
                // A macro, or the start of a path, is never a variable.
                let is_callee = next.is_some_and(|next| next.is('!') && !next.is_joint());
                let is_fixed =
                    is_callee || is_keyword(text) || next.is_some_and(|next| next.is(':') && next.is_joint());
                let is_member = last.is_some_and(|last| last.is('.'));
                let may_be_variable =
                    !is_fixed && !is_member && !text.starts_with(char::is_uppercase) || &**text == "self";
                let mut span = self.place(name.span(), may_be_variable);
                if is_callee && is_std_macro(text) {
                    span = span.located_at(self.call);
                }
                Token::Name(text.clone(), if is_fixed { 0 } else { self.renew(*mark) }, tokens::spell(text, 0, span))
            }
            Token::Literal(text, mark, span) => {
                let may_be_format = text.starts_with(['"', 'r']) && text.contains('{');
                let mark = if may_be_format { self.renew(*mark) } else { 0 };
                Token::Literal(text.clone(), mark, self.place(*span, may_be_format))
            }
            Token::Punct(own) => {
                Token::Punct(tokens::punct(own.as_char(), own.spacing(), self.place(own.span(), false)))
            }
            Token::Group(delimiter, span, inside) => {
                let span = self.place(*span, false);
                // A macro must often write parentheses that a lint would find needless.
                let is_arguments =
                    last.is_some_and(|last| !matches!(last, Token::Punct(_)) && !last.name().is_some_and(is_keyword));
                let is_grouping = *delimiter == Delimiter::Parenthesis && !is_arguments;
                Token::Group(*delimiter, if is_grouping { generated_at(span) } else { span }, self.list(inside)?.into())
            }
            Token::Fragment(fragment) => {
                Token::Fragment(Fragment { tokens: self.list(&fragment.tokens)?.into(), ..fragment.clone() })
            }
        })
    }
}

fn size(tokens: &[Token]) -> usize {
    let each = tokens.iter().map(|token| match token {
        Token::Group(_, _, tokens) | Token::Fragment(Fragment { tokens, .. }) => 1 + size(tokens),
        _ => 1,
    });
    each.sum()
}
