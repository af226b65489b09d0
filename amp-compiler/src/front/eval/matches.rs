//! `match`, `if let`, `while let` and `let else`.
//!
//! The arms are tried in turn inside a block, and one that is taken breaks out of it with its value.

use amp_syntax::tree::{Arm, Expr, Label, Pattern};

use super::{Evaluator, Node};
use crate::front::builder::Emitter;
use crate::front::implicit::drop_place;
use crate::front::patterns::{Match, Name, borrows_mutably, expansions};
use crate::front::scopes::Holds;
use crate::front::values::{Flow, Place};
use crate::ir::Value;

/// The label of a block that no jump of the user's can name.
const UNNAMED: Option<Label> = Some(Label::MAX);

/// The value of an arm that is known at compile time to be taken. It needs no jump, and ends the search.
type Taken = Flow<Option<Place>>;
/// What runs if the conditions so far hold.
type Then<'a> = &'a mut dyn FnMut(&mut Evaluator) -> Taken;

impl Evaluator {
    pub(super) fn match_arms(&mut self, scrutinee: Node, arms: &'static [Arm]) -> Flow {
        let place = self.place(scrutinee, arms.iter().any(|arm| borrows_mutably(&arm.pattern)))?;
        self.breakable(UNNAMED, |this, exit| {
            for arm in arms {
                this.start_line(arm.line);
                let mut body = |this: &mut Self| this.full_value(&arm.body).map(Some);
                if let Some(value) = this.try_arm(exit, &arm.pattern, place.clone(), arm.guard, &mut body)? {
                    return Ok(value);
                }
            }
            this.ir().unreachable()
        })
    }

    /// Runs `then` if the condition holds. Its value goes to the target `exit`.
    fn when(&mut self, exit: usize, condition: Value, then: Then<'_>) -> Taken {
        if self.ir().constant(condition) == Some(1) {
            return then(self);
        }
        self.only_if(condition, |this| then(this)?.map_or(Ok(()), |value| this.jump(exit, value))).map(|()| None)
    }

    fn try_arm(
        &mut self,
        exit: usize,
        pattern: &'static Pattern,
        place: Place,
        guard: Option<Node>,
        then: Then<'_>,
    ) -> Taken {
        // A guard sees the names in place. They are moved only once it has passed.
        let show = |this: &mut Self, names: &[Name]| {
            this.frame.locals.extend(names.iter().map(|name| (name.local, name.source.clone())));
        };
        let let_guard = guard.filter(|guard| has_let(guard));
        if let_guard.is_some() && expansions(self, pattern, true)?.len() > 1 {
            let message = "in a kernel, an arm with an `if let` guard can't have `|` in its pattern; split it";
            return self.ir().error(message);
        }
        let plain_guard = guard.filter(|_| let_guard.is_none()).map(|guard| {
            move |this: &mut Self, names: &[Name]| {
                show(this, names);
                this.condition(guard)
            }
        });
        let matched = Match::new(self, pattern, place, plain_guard.as_ref().map(|guard| guard as _))?;
        self.when(exit, matched.holds, &mut |this| {
            let names = matched.names(this)?;
            this.scoped(Holds::Variables, |this| {
                show(this, &names);
                let mut finish = |this: &mut Self| this.bind(&names).and_then(|()| then(this));
                this.try_links(exit, &let_guard.map(links).unwrap_or_default(), &mut finish)
            })
        })
    }

    /// Runs `then` if each of the [`links`] of a condition holds.
    pub(super) fn try_links(&mut self, exit: usize, links: &[Node], then: Then<'_>) -> Taken {
        let Some((first, rest)) = links.split_first() else { return then(self) };
        let mut go_on = |this: &mut Self| this.try_links(exit, rest, then);
        let Expr::Is(pattern, value) = first else {
            return self.condition(first).and_then(|holds| self.when(exit, holds, &mut go_on));
        };
        self.scoped(Holds::Temporaries, |this| {
            let place = this.place(value, borrows_mutably(pattern))?;
            this.try_arm(exit, pattern, place, None, &mut go_on)
        })
    }

    pub(super) fn if_let(&mut self, test: Node, then: Node, otherwise: Option<Node>) -> Flow {
        // Before edition 2024, the temporaries of the value outlive the `else`.
        let early = match test {
            Expr::Is(pattern, value) if !self.frame.function.definition.drops_tail_first => {
                Some((pattern, self.place(value, borrows_mutably(pattern))?))
            }
            _ => None,
        };
        self.breakable(UNNAMED, |this, exit| {
            let mut then = |this: &mut Self| this.full_value(then).map(Some);
            let taken = match early {
                Some((pattern, place)) => this.try_arm(exit, pattern, place, None, &mut then)?,
                None => this.try_links(exit, &links(test), &mut then)?,
            };
            taken.map_or_else(|| this.else_value(otherwise), Ok)
        })
    }

    pub(super) fn let_else(&mut self, pattern: &'static Pattern, value: Node, otherwise: Node) -> Flow {
        let mark = self.frame.scopes.mark();
        self.frame.scopes.extend_temporaries(pattern, value);
        let place = self.place(value, borrows_mutably(pattern))?;
        let matched = Match::new(self, pattern, place, None)?;
        let fails = self.ir().not(matched.holds);
        self.only_if(fails, |this| {
            // The value's temporaries are dropped before the `else`, and not again when that jumps.
            for temporary in this.frame.scopes.temporaries_since(mark) {
                drop_place(this, &temporary).and_then(|()| this.values.clear_drop_flags(&temporary))?;
            }
            this.full_value(otherwise).and_then(|_| this.ir().unreachable())
        })?;
        matched.names(self).and_then(|names| self.bind(&names)).map(|()| Place::UNIT)
    }
}

/// Whether a condition binds names.
pub(super) fn has_let(condition: &Expr) -> bool {
    match condition {
        Expr::And(left, right) => has_let(left) || has_let(right),
        _ => matches!(condition, Expr::Is(..)),
    }
}

/// The parts of a chain such as `let Some(x) = a && x > 0`.
pub(super) fn links(condition: Node) -> Vec<Node> {
    match condition {
        Expr::And(left, right) if has_let(condition) => [links(left), links(right)].concat(),
        _ => vec![condition],
    }
}
