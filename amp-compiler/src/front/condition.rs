//! `match`, `if let`, `while let` and `let else`.
//!
//! Each arm is tried in turn, and one that is taken jumps past the rest. Trying gives `Some` value
//! if the arm is known to be taken, so that it needs no jump.

use amp_syntax::Scalar;
use amp_syntax::tree::{Arm, BinaryOp, Expr, Pattern};

use super::matching::{Name, Picks};
use super::place::Place;
use super::scope::Holds;
use super::{Flow, Specialiser, Stop};
use crate::ir::Value;

type Taken = Flow<Option<Place>>;
/// What runs if the conditions so far hold.
type Then<'a> = &'a mut dyn FnMut(&mut Specialiser) -> Taken;

/// A pattern that has been tested.
pub(super) struct Selection {
    pub holds: Value,
    /// The ways that may have matched.
    ways: Vec<Picks>,
    /// Which of them did, if there are several.
    way: Option<Value>,
}

/// Whether a condition binds names.
pub(super) fn has_let(condition: &Expr) -> bool {
    match condition {
        Expr::And(left, right) => has_let(left) || has_let(right),
        _ => matches!(condition, Expr::Is(..)),
    }
}

fn links(condition: &'static Expr) -> Vec<&'static Expr> {
    match condition {
        Expr::And(left, right) if has_let(condition) => [links(left), links(right)].concat(),
        _ => vec![condition],
    }
}

impl Specialiser {
    pub(super) fn match_arms(&mut self, scrutinee: &'static Expr, arms: &'static [Arm]) -> Flow {
        let place = self.scrutinee(scrutinee, arms.iter().map(|arm| &arm.pattern))?;
        self.with_exit(|this, exit| {
            for arm in arms {
                this.start_line(arm.line);
                let mut body = |this: &mut Self| this.full_value(&arm.body).map(Some);
                if let Some(value) = this.try_arm(exit, &arm.pattern, &place, arm.guard, &mut body)? {
                    return Ok(value);
                }
            }
            this.unreachable()
        })
    }

    pub(super) fn scrutinee<'a>(
        &mut self,
        expr: &'static Expr,
        mut patterns: impl Iterator<Item = &'a Pattern>,
    ) -> Flow {
        let is_mutable = patterns.any(|pattern| {
            pattern.any(&|part| matches!(part, Pattern::Bind(_, amp_syntax::tree::Binding::MutableReference, _)))
        });
        self.place_for(expr, is_mutable)
    }

    /// Runs `then` if the condition holds. Its value goes to the target `exit`.
    fn when(&mut self, exit: usize, condition: Value, then: Then<'_>) -> Taken {
        if self.module.constant(condition) == Some(1) {
            return then(self);
        }
        self.only_if(condition, |this| then(this)?.map_or(Ok(()), |value| this.jump(exit, value))).map(|()| None)
    }

    fn try_arm(
        &mut self,
        exit: usize,
        pattern: &'static Pattern,
        place: &Place,
        guard: Option<&'static Expr>,
        then: Then<'_>,
    ) -> Taken {
        let binding_guard = guard.filter(|guard| has_let(guard));
        if binding_guard.is_some() && self.ways(pattern, true)?.len() > 1 {
            return self.error("in a kernel, an arm with an `if let` guard can't have `|` in its pattern; split it");
        }
        let selection = self.select(pattern, place, guard.filter(|_| binding_guard.is_none()))?;
        self.when(exit, selection.holds, &mut |this| {
            let names = this.selected_names(pattern, place, &selection)?;
            this.scoped(Holds::Variables, |this| {
                // The guard sees the names in place. They are moved only once it has passed.
                this.view(&names);
                let mut finish = |this: &mut Self| this.bind_names(&names).and_then(|()| then(this));
                this.try_links(exit, &binding_guard.map(links).unwrap_or_default(), &mut finish)
            })
        })
    }

    fn try_links(&mut self, exit: usize, links: &[&'static Expr], then: Then<'_>) -> Taken {
        let Some((first, rest)) = links.split_first() else { return then(self) };
        let mut go_on = |this: &mut Self| this.try_links(exit, rest, then);
        let Expr::Is(pattern, value) = first else {
            return self.condition(first).and_then(|holds| self.when(exit, holds, &mut go_on));
        };
        self.scoped(Holds::Temporaries, |this| {
            let place = this.scrutinee(value, [pattern].into_iter())?;
            this.try_arm(exit, pattern, &place, None, &mut go_on)
        })
    }

    /// An `if` or a `while` whose condition binds names.
    pub(super) fn try_condition(&mut self, exit: usize, condition: &'static Expr, then: Then<'_>) -> Taken {
        self.try_links(exit, &links(condition), then)
    }

    pub(super) fn if_let(
        &mut self,
        condition: &'static Expr,
        then: &'static Expr,
        otherwise: Option<&'static Expr>,
    ) -> Flow {
        // Before edition 2024, the temporaries of the value outlive the `else`.
        let early = match condition {
            Expr::Is(pattern, value) if !self.frame.instance.definition.drops_tail_first => {
                Some((pattern, self.scrutinee(value, [pattern].into_iter())?))
            }
            _ => None,
        };
        self.with_exit(|this, exit| {
            let mut then = |this: &mut Self| this.full_value(then).map(Some);
            let taken = match &early {
                Some((pattern, place)) => this.try_arm(exit, pattern, place, None, &mut then)?,
                None => this.try_condition(exit, condition, &mut then)?,
            };
            taken.map_or_else(|| otherwise.map_or(Ok(Place::UNIT), |otherwise| this.full_value(otherwise)), Ok)
        })
    }

    pub(super) fn let_else(
        &mut self,
        pattern: &'static Pattern,
        value: &'static Expr,
        otherwise: &'static Expr,
    ) -> Flow {
        let mark = self.mark_owners();
        self.extend_temporaries(pattern, value);
        let place = self.scrutinee(value, [pattern].into_iter())?;
        let selection = self.select(pattern, &place, None)?;
        let fails = self.not(selection.holds);
        self.only_if(fails, |this| {
            this.drop_early(mark)?;
            this.full_value(otherwise).and_then(|_| this.unreachable())
        })?;
        let names = self.selected_names(pattern, &place, &selection)?;
        self.bind_names(&names).map(|()| Place::UNIT)
    }

    fn view(&mut self, names: &[Name]) {
        self.frame.locals.extend(names.iter().map(|name| (name.local, name.source.clone())));
    }

    pub(super) fn select(
        &mut self,
        pattern: &'static Pattern,
        place: &Place,
        guard: Option<&'static Expr>,
    ) -> Flow<Selection> {
        let passes = |this: &mut Self, picks: &Picks| {
            let matches = this.test(pattern, place.clone(), picks)?;
            let Some(guard) = guard else { return Ok(matches) };
            this.lazily(BinaryOp::BitAnd, matches, |this| {
                let mut names = Vec::new();
                this.collect_names((pattern, place.clone()), false, picks, &mut names)?;
                this.view(&names);
                this.condition(guard)
            })
        };
        let (mut holds, mut ways) = (self.integer(0, Scalar::Bool), Vec::new());
        let mut failures = self.integer(0, Scalar::U32);
        for picks in self.ways(pattern, guard.is_some())? {
            let (before, count) = (holds, failures);
            holds = self.lazily(BinaryOp::BitOr, holds, |this| passes(this, &picks))?;
            if holds == before || self.module.constant(holds) == Some(0) {
                continue;
            }
            if !ways.is_empty() {
                let missed = self.not(before);
                let missed = self.cast(missed, Scalar::U32);
                failures = self.raw(BinaryOp::Add, count, missed);
            }
            ways.push(picks);
        }
        Ok(Selection { holds, way: (ways.len() > 1).then_some(failures), ways })
    }

    pub(super) fn selected_names(
        &mut self,
        pattern: &'static Pattern,
        place: &Place,
        selection: &Selection,
    ) -> Flow<Vec<Name>> {
        let mut each = Vec::new();
        for picks in &selection.ways {
            each.push(Vec::new());
            self.collect_names((pattern, place.clone()), false, picks, each.last_mut().expect("pushed above"))?;
        }
        let mut names = each.first().ok_or(Stop::Diverged)?.clone();
        // Variables are declared in the order of the first alternative as written.
        let mut order = Vec::new();
        super::pattern::for_each_name(pattern, &mut |local| order.push(local));
        names.sort_by_key(|name| order.iter().position(|local| *local == name.local));
        if let Some(way) = selection.way {
            for name in &mut names {
                let sources = each.iter().flatten().filter(|other| other.local == name.local);
                name.source = Place::Choice(way, sources.map(|other| other.source.clone()).collect());
            }
        }
        Ok(names)
    }
}
