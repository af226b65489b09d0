//! Matching a place against a pattern: whether it matches, and what the pattern's names stand for.
//!
//! A pattern with `|` in it is tried as several patterns, unless it makes no difference which alternative
//! matches. `(Some(x), _) | (_, Some(x))` has two *expansions*, and `1 | 2` has one.

mod names;
mod test;

use amp_syntax::Scalar;
use amp_syntax::tree::{BinaryOp, Binding, Bound, Pattern};

pub use self::names::{Name, declared_names};
use super::builder::{Flow, Stop};
use super::function::Instance;
use super::implicit::Caller;
use super::values::Place;
use crate::ir::Value;

const MAX_EXPANSIONS: usize = 256;

/// For each `|` that is tried one alternative at a time, which one.
#[derive(Clone, Default)]
pub struct Expansion(Vec<(*const Pattern, &'static Pattern)>);

impl Expansion {
    fn alternative(&self, or: *const Pattern) -> Option<&'static Pattern> {
        self.0.iter().find(|(known, _)| *known == or).map(|(_, alternative)| *alternative)
    }
}

/// A pattern that has been tested against a place.
pub struct Match {
    pub holds: Value,
    pattern: &'static Pattern,
    place: Place,
    /// Those that may have matched.
    expansions: Vec<Expansion>,
    /// The index of the one that did.
    matched: Value,
}

/// Evaluates an arm's guard, given the names that it can see.
pub type Guard<'a, C> = &'a dyn Fn(&mut C, &[Name]) -> Flow<Value>;

impl Match {
    /// Tests the place. As in Rust, the guard runs once for each expansion that matches, until it passes.
    pub fn new<C: Caller>(
        cx: &mut C,
        pattern: &'static Pattern,
        place: Place,
        guard: Option<Guard<'_, C>>,
    ) -> Flow<Self> {
        let passes = |cx: &mut C, expansion: &Expansion| {
            let matches = test::test(cx, pattern, place.clone(), expansion)?;
            let Some(guard) = guard else { return Ok(matches) };
            cx.short_circuit(BinaryOp::BitAnd, matches, |cx| {
                names::names(cx, pattern, place.clone(), false, expansion).and_then(|names| guard(cx, &names))
            })
        };
        let mut holds = cx.ir().boolean(false);
        let mut matched = cx.ir().integer(0, Scalar::U32);
        let mut possible = Vec::new();
        for expansion in expansions(cx, pattern, guard.is_some())? {
            let before = holds;
            holds = cx.short_circuit(BinaryOp::BitOr, holds, |cx| passes(cx, &expansion))?;
            let ir = cx.ir();
            if holds == before || ir.constant(holds) == Some(0) {
                continue;
            }
            if !possible.is_empty() {
                let missed = ir.not(before);
                let missed = ir.cast(missed, Scalar::U32);
                matched = ir.binary(BinaryOp::Add, matched, missed);
            }
            possible.push(expansion);
        }
        Ok(Self { holds, pattern, place, expansions: possible, matched })
    }

    /// The pattern's names, where it has matched.
    pub fn names(&self, cx: &mut impl Caller) -> Flow<Vec<Name>> {
        let each = self.expansions.iter().map(|it| names::names(cx, self.pattern, self.place.clone(), false, it));
        let each = each.collect::<Flow<Vec<_>>>()?;
        let mut names = each.first().ok_or(Stop::Diverged)?.clone();
        // Variables are declared in the order of the first alternative as written.
        let order = declared_names(self.pattern);
        names.sort_by_key(|name| order.iter().position(|local| *local == name.local));
        for name in names.iter_mut().filter(|_| each.len() > 1) {
            let sources = each.iter().flatten().filter(|other| other.local == name.local);
            name.source = Place::Choice(self.matched, sources.map(|other| other.source.clone()).collect());
        }
        Ok(names)
    }
}

/// The names of a pattern that always matches.
pub fn irrefutable(cx: &mut impl Caller, pattern: &'static Pattern, place: Place) -> Flow<Vec<Name>> {
    if pattern.any(&|part| matches!(part, Pattern::Or(_))) {
        return Match::new(cx, pattern, place, None)?.names(cx);
    }
    names::names(cx, pattern, place, false, &Expansion::default())
}

/// The expansions of a pattern, in the order to try them.
pub fn expansions(cx: &mut impl Caller, pattern: &'static Pattern, has_guard: bool) -> Flow<Vec<Expansion>> {
    let mut all = vec![Expansion::default()];
    match pattern {
        Pattern::Or(each) if has_guard && !are_disjoint(&cx.frame().function, each) || binds(pattern) => {
            all.clear();
            for alternative in *each {
                let mut inner = expansions(cx, alternative, has_guard)?;
                inner.iter_mut().for_each(|expansion| expansion.0.push((pattern, alternative)));
                all.extend(inner);
            }
        }
        Pattern::Or(_) => {}
        _ => {
            for part in pattern.parts() {
                let inner = expansions(cx, part, has_guard)?;
                let product = all.iter().flat_map(|a| inner.iter().map(|b| Expansion([&a.0[..], &b.0].concat())));
                all = product.take(MAX_EXPANSIONS + 1).collect();
            }
        }
    }
    if all.len() > MAX_EXPANSIONS {
        return cx.ir().error(format!("this pattern has more than {MAX_EXPANSIONS} alternatives; split it"));
    }
    Ok(all)
}

pub fn borrows_mutably(pattern: &Pattern) -> bool {
    pattern.any(&|part| matches!(part, Pattern::Bind(_, Binding::MutableReference, _)))
}

fn binds(pattern: &Pattern) -> bool {
    pattern.any(&|part| matches!(part, Pattern::Bind(..)))
}

/// Whether no value matches two of these.
fn are_disjoint(function: &Instance, alternatives: &[Pattern]) -> bool {
    let key = |pattern: &Pattern| match *pattern {
        Pattern::Equal(Bound::Number(text)) => Some(text),
        Pattern::Named(path, Pattern::Fields([])) => function.variant_name(path),
        _ => None,
    };
    let keys: Vec<_> = alternatives.iter().map(key).collect();
    keys.iter().enumerate().all(|(k, key)| key.is_some() && !keys[..k].contains(key))
}
