//! The left side of a rule.
//!
//! rustc refuses a call that a rule could match in two ways, so for any other a search finds rustc's answer.

use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

use proc_macro2::Delimiter;

use super::fragment::Kind;
use super::tokens::{Mark, Token, first_len};

pub(super) struct Matcher {
    steps: Vec<Step>,
    pub variables: Vec<(Rc<str>, Mark)>,
}

/// What a variable has matched.
#[derive(Clone)]
pub(super) enum Binding {
    One(Vec<Token>),
    Many(Vec<Binding>),
}

enum Step {
    Token(Token),
    Group(Delimiter, Vec<Step>),
    Variable {
        number: usize,
        depth: usize,
        kind: Kind,
    },
    /// A repetition with these variables starts.
    Open {
        variables: Range<usize>,
        depth: usize,
    },
    /// Goes on, and if that fails goes to this step.
    Fork(usize),
    Jump(usize),
}

/// A variable, how many repetitions it is in, and what to add to it there.
type Event = (usize, usize, Binding);

/// Splits what follows `$(..)` into the separator, the operator and the rest.
pub(super) fn repetition(tokens: &[Token]) -> Option<(&[Token], char, &[Token])> {
    let operator = |at: usize| ['*', '+', '?'].into_iter().find(|it| tokens.get(at).is_some_and(|token| token.is(*it)));
    let len = if operator(0).is_some() && first_len(tokens) == 1 { 0 } else { first_len(tokens) };
    Some((&tokens[..len], operator(len)?, &tokens[len + 1..]))
}

impl Matcher {
    pub fn new(tokens: &[Token], edition: u16) -> Option<Self> {
        let mut matcher = Self { steps: Vec::new(), variables: Vec::new() };
        let mut steps = Vec::new();
        matcher.compile(tokens, 0, edition, &mut steps)?;
        Some(Self { steps, ..matcher })
    }

    fn compile(&mut self, mut tokens: &[Token], depth: usize, edition: u16, steps: &mut Vec<Step>) -> Option<()> {
        loop {
            tokens = match tokens {
                [] => return Some(()),
                [dollar, Token::Name(name, mark, _), colon, kind, rest @ ..] if dollar.is('$') && colon.is(':') => {
                    let kind = Kind::named(kind.name()?)?.in_edition(edition);
                    steps.push(Step::Variable { number: self.variables.len(), depth, kind });
                    self.variables.push((name.clone(), *mark));
                    rest
                }
                [dollar, Token::Group(Delimiter::Parenthesis, _, inside), rest @ ..] if dollar.is('$') => {
                    let (separator, operator, rest) = repetition(rest)?;
                    let (open, first_variable) = (steps.len(), self.variables.len());
                    let body = open + 2;
                    steps.extend([Step::Jump(0), Step::Jump(body)]);
                    self.compile(inside, depth + 1, edition, steps)?;
                    if operator != '?' {
                        steps.push(Step::Fork(steps.len() + separator.len() + 2));
                        steps.extend(separator.iter().cloned().map(Step::Token).chain([Step::Jump(body)]));
                    }
                    steps[open] = Step::Open { variables: first_variable..self.variables.len(), depth };
                    if operator != '+' {
                        steps[open + 1] = Step::Fork(steps.len());
                    }
                    rest
                }
                [Token::Group(delimiter, _, inside), rest @ ..] => {
                    let mut inner = Vec::new();
                    self.compile(inside, depth, edition, &mut inner)?;
                    steps.push(Step::Group(*delimiter, inner));
                    rest
                }
                [token, rest @ ..] => {
                    steps.push(Step::Token(token.clone()));
                    rest
                }
            };
        }
    }

    /// A binding for each variable, if the input matches.
    pub fn bind(&self, input: &[Token]) -> Option<Vec<Binding>> {
        let mut events = Vec::new();
        search(&self.steps, input, &mut events)?;
        let mut bindings = vec![Binding::Many(Vec::new()); self.variables.len()];
        for (variable, depth, value) in events {
            let mut binding = &mut bindings[variable];
            for _ in 1..depth {
                let Binding::Many(list) = binding else { return None };
                binding = list.last_mut()?;
            }
            match binding {
                Binding::Many(list) if depth > 0 => list.push(value),
                _ => *binding = value,
            }
        }
        Some(bindings)
    }
}

fn search(steps: &[Step], input: &[Token], events: &mut Vec<Event>) -> Option<()> {
    let mut untried = vec![(0, 0, events.len())];
    let mut seen = HashSet::new();
    while let Some((mut next, mut at, kept)) = untried.pop() {
        events.truncate(kept);
        loop {
            let Some(step) = steps.get(next) else {
                if at == input.len() {
                    return Some(());
                }
                break;
            };
            next += 1;
            match (step, input.get(at)) {
                (Step::Token(wanted), Some(token)) if is_same(wanted, token) => at += 1,
                (Step::Group(wanted, inner), Some(Token::Group(delimiter, _, inside)))
                    if wanted == delimiter && search(inner, inside, events).is_some() =>
                {
                    at += 1;
                }
                (Step::Variable { number, depth, kind }, _) if let Some((len, tokens)) = kind.take(&input[at..]) => {
                    events.push((*number, *depth, Binding::One(tokens)));
                    at += len;
                }
                (Step::Open { variables, depth }, _) => {
                    events.extend(variables.clone().map(|number| (number, *depth, Binding::Many(Vec::new()))));
                }
                (Step::Fork(other), _) if seen.insert((next, at)) => untried.push((*other, at, events.len())),
                (Step::Jump(target), _) => next = *target,
                _ => break,
            }
        }
    }
    None
}

fn is_same(wanted: &Token, token: &Token) -> bool {
    match (wanted, token) {
        (Token::Name(a, ..), Token::Name(b, ..)) | (Token::Literal(a, ..), Token::Literal(b, ..)) => a == b,
        (Token::Punct(a), Token::Punct(b)) => a.as_char() == b.as_char() && a.spacing() == b.spacing(),
        _ => false,
    }
}
