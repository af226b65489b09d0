//! Making, calling and cloning closures. A closure is a record of its captures, and its calls are inlined.

use std::collections::HashMap;
use std::rc::Rc;

use amp_syntax::tree::{Closure, Expr, FactId, Line};
use amp_syntax::{Reflector, Type};

use super::call::Callee;
use super::captures::{Capture, Held, Plan};
use super::place::{Form, FunctionId, Place};
use super::scope::Holds;
use super::{Flow, Instance, Specialiser, Stop};

/// A closure's code, and the function whose facts it uses.
#[derive(Clone)]
pub(super) enum Code {
    /// An `amp!` closure, which is a function of its own.
    Captured(Rc<Instance>),
    Nested(Rc<Instance>, &'static Closure, Rc<Plan>),
    Function(FunctionId),
    /// A tuple struct, or its variant with this name.
    Constructor(Form, &'static str),
    Host,
}

impl PartialEq for Code {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Captured(a), Self::Captured(b)) => a.id == b.id,
            (Self::Nested(a, a_code, a_plan), Self::Nested(b, b_code, b_plan)) => {
                a.id == b.id && std::ptr::eq(*a_code, *b_code) && a_plan == b_plan
            }
            (Self::Function(a), Self::Function(b)) => a == b,
            (Self::Constructor(a, a_name), Self::Constructor(b, b_name)) => (a, a_name) == (b, b_name),
            _ => matches!((self, other), (Self::Host, Self::Host)),
        }
    }
}

impl Specialiser {
    fn closure(&mut self, code: Code, captures: Vec<Place>) -> Place {
        let id = self.closures.iter().position(|known| *known == code).unwrap_or_else(|| {
            self.closures.push(code);
            self.closures.len() - 1
        });
        Place::Closure(id, captures)
    }

    /// The plan of the closure in a place, if that holds one that was made in amp code.
    pub(super) fn plan_of(&self, place: &Place) -> Option<Rc<Plan>> {
        let Place::Closure(code, _) = place else { return None };
        if let Code::Nested(_, _, plan) = &self.closures[*code] { Some(plan.clone()) } else { None }
    }

    pub(super) fn captured_closure(&mut self, body: Reflector, captures: &'static Type, offset: usize) -> Flow {
        match self.callee(body) {
            Callee::Written(instance) if !instance.definition.captures.is_empty() => {
                let captures = self.captured_values(instance.definition, captures, offset)?;
                Ok(self.closure(Code::Captured(instance), captures))
            }
            _ => Ok(self.function_value(body)),
        }
    }

    pub(super) fn function_value(&mut self, function: Reflector) -> Place {
        self.closure(Code::Function(FunctionId(function)), Vec::new())
    }

    pub(super) fn constructor_value(&mut self, form: Form, name: &'static str) -> Place {
        self.closure(Code::Constructor(form, name), Vec::new())
    }

    pub(super) fn host_closure(&mut self, needs_drop: FactId) -> Flow {
        if self.answer(needs_drop) {
            return self.error("AMP0015: a kernel can't drop what this `#[restrict(cpu)]` closure owns; let it borrow");
        }
        Ok(self.closure(Code::Host, Vec::new()))
    }

    pub(super) fn make_closure(&mut self, closure: &'static Closure) -> Flow {
        let plan = self.plan(closure)?;
        let captures = plan.captures.iter().map(|capture| self.capture(capture)).collect::<Flow<_>>()?;
        Ok(self.closure(Code::Nested(self.frame.instance.clone(), closure, Rc::new(plan)), captures))
    }

    fn capture(&mut self, capture: &Capture) -> Flow {
        let place = self.frame.locals[&capture.local].part(&capture.path).clone();
        match capture.held {
            Held::Shared => self.borrow(&place),
            Held::Unique => self.writable(place).map(Place::reference),
            Held::Copied | Held::Owned => self.take(&place),
        }
    }

    /// `consumes` is set if the call is known to go through `FnOnce`.
    pub(super) fn call_closure(
        &mut self,
        closure: Place,
        consumes: bool,
        arguments: &'static [Expr],
        line: Line,
    ) -> Flow {
        let is_borrowed = self.depth(&closure) > 0;
        let closure = self.peel(closure, 0);
        if !is_borrowed && (consumes || self.plan_of(&closure).is_some_and(|plan| plan.consumes)) {
            let closure = self.take(&closure)?;
            let mut arguments = self.values_after(vec![closure], arguments)?;
            self.at(line);
            return self.scoped(Holds::Variables, |this| {
                this.own(arguments.remove(0)).and_then(|closure| this.run_closure(&closure, arguments))
            });
        }
        let arguments = self.values(arguments)?;
        self.at(line);
        self.choose(&closure, &mut |this, closure| this.run_closure(closure, arguments.clone()))
    }

    /// What `compute` gives for the place, or for the alternative that a choice picks.
    pub(super) fn choose(&mut self, place: &Place, compute: &mut dyn FnMut(&mut Self, &Place) -> Flow) -> Flow {
        if !matches!(place, Place::Choice(..)) {
            return compute(self, place);
        }
        let mut result = None;
        self.for_each_alternative(place, &mut |this, alternative| {
            let value = compute(this, alternative)?;
            this.merge(&mut result, value, "result")
        })?;
        self.load(&result.ok_or(Stop::Diverged)?)
    }

    pub(super) fn run_closure(&mut self, closure: &Place, arguments: Vec<Place>) -> Flow {
        let Place::Closure(code, captures) = closure else { return self.unexpected("a closure") };
        match self.closures[*code].clone() {
            Code::Captured(instance) => {
                let body = &instance.definition.body;
                self.inline(instance, body, (0..).zip(captures.iter().cloned()).collect(), arguments)
            }
            Code::Nested(instance, nested, plan) => {
                let mut locals: HashMap<_, _> = plan.outlines.iter().cloned().collect();
                for (capture, held) in plan.captures.iter().zip(captures) {
                    let place = match capture.held {
                        Held::Shared | Held::Unique => self.peel(held.clone(), self.depth(held) - 1),
                        // Called as `FnOnce`, a closure changes its captures though it was never `mut`.
                        Held::Owned if capture.is_changed => self.writable(held.clone())?,
                        Held::Owned | Held::Copied => held.clone(),
                    };
                    *locals.entry(capture.local).or_insert(Place::UNIT).part_mut(&capture.path) = place;
                }
                self.inline(instance, &nested.body, locals, arguments)
            }
            Code::Function(function) => self.call(function.0, arguments),
            Code::Constructor(form, name) => self.construct(form, name, |_, _| Ok(arguments)),
            Code::Host => self.error("AMP0002: this calls a `#[restrict(cpu)]` closure; remove its specifier"),
        }
    }

    pub(super) fn clone_closure(&mut self, code: usize, captures: &[Place]) -> Flow {
        let closure = Place::Closure(code, captures.to_vec());
        // An `amp!` closure is `Clone` only where it is a plain copy.
        let Some(plan) = self.plan_of(&closure) else { return self.load(&closure) };
        let clones = plan.captures.iter().zip(captures).map(|(capture, held)| match (capture.held, capture.clone) {
            (Held::Owned, Some(clone)) => self.borrow(held).and_then(|held| self.call(clone.0, vec![held])),
            (Held::Owned, None) => self.clone_place(held.clone(), false),
            _ => self.load(held),
        });
        Ok(Place::Closure(code, clones.collect::<Flow<_>>()?))
    }
}
