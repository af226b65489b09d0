//! Calls of functions, methods and closures. A closure is a record of its captures, and its calls are always inlined.

use std::rc::Rc;

use amp_syntax::tree::{Body, Closure, Expr, FactId, Line, Local};
use amp_syntax::{Fact, Reflector};

use super::{Evaluator, Node};
use crate::error::{Code, CompileError};
use crate::front::builder::{Emitter, Stop};
use crate::front::calls::intrinsic;
use crate::front::frame::{Frame, Locals};
use crate::front::function::{Callee, Instance};
use crate::front::implicit::{Caller, borrow, deref, writable};
use crate::front::scopes::Holds;
use crate::front::values::coercion::Lent;
use crate::front::values::{Callable, Capture, Flow, Form, HasValues, Held, NestedClosure, Place, construct};
use crate::ir::{Function, Statement};

impl Caller for Evaluator {
    fn frame(&self) -> &Frame {
        &self.frame
    }

    fn call(&mut self, callee: Reflector, arguments: Vec<Place>) -> Flow {
        match self.callees.get(callee) {
            Callee::Intrinsic(op) => intrinsic::in_tile(&mut self.tile, &mut self.values, op, &arguments)?
                .map_or_else(|| intrinsic::call(self, op, &arguments), Ok),
            Callee::HostOnly(name) => {
                let message =
                    format!("this call reaches `{name}`, which is host code; mark it `#[restrict(cpu, amp)]`");
                self.ir().refuse(Code::HostCall, message)
            }
            Callee::Refused(location, reason) => Err(Stop::Error(CompileError::new(location, reason))),
            Callee::Written(callee) => {
                let before = self.ir().size();
                if let Some(result) = self.call_outlined(&callee, &arguments)? {
                    return Ok(result);
                }
                let result = self.inline_function(&callee, &[], arguments);
                self.outlines.note_inlined(&callee, self.values.ir.size() - before);
                result
            }
        }
    }

    fn call_closure(&mut self, closure: &Place, arguments: Vec<Place>) -> Flow {
        match closure {
            Place::Choice(..) => self.choose(closure, &mut |this, it| this.call_closure(it, arguments.clone())),
            Place::Closure(Callable::Function(function), captures) => match self.callees.get(*function) {
                Callee::Written(it) if !captures.is_empty() => self.inline_function(&it, captures, arguments),
                _ => self.call(*function, arguments),
            },
            Place::Closure(Callable::Nested(nested), captures) => {
                let mut locals = nested.environment.skeletons.clone();
                for (capture, held) in nested.environment.captures.iter().zip(captures.clone()) {
                    *locals.entry(capture.local).or_insert(Place::UNIT).part_mut(&capture.path) = match capture.held {
                        Held::Shared | Held::Unique => self.values.referent(held),
                        // Called as `FnOnce`, a closure changes its captures though it was never `mut`.
                        Held::Owned if capture.is_changed => writable(self, held)?,
                        Held::Owned | Held::Copied => held,
                    };
                }
                self.inline(nested.parent.clone(), &nested.tree.body, locals, arguments)
            }
            Place::Closure(Callable::Constructor(form, name), _) => {
                construct(self.ir(), Form::clone(form), name, arguments)
            }
            Place::Closure(Callable::Host, _) => {
                self.ir().refuse(Code::HostCall, "this calls a `#[restrict(cpu)]` closure; remove its specifier")
            }
            _ => self.ir().unexpected("a closure"),
        }
    }
}

impl Evaluator {
    /// What the name in `name(..)` stands for: a function, or else a local that holds a closure.
    pub(super) fn named_callee(&self, fact: FactId, local: Option<Local>) -> Flow {
        match *self.fact(fact) {
            Fact::Callee(callee) => Ok(Place::Closure(Callable::Function(callee), Vec::new())),
            _ if let Some(closure) = local.and_then(|local| self.frame.locals.get(&local)) => Ok(closure.clone()),
            _ => self.values.ir.unexpected("a function"),
        }
    }

    pub(super) fn call_method(
        &mut self,
        fact: FactId,
        receiver: Node,
        receiver_type: FactId,
        arguments: &'static [Expr],
        line: Line,
    ) -> Flow {
        let Fact::Callee(callee) = *self.fact(fact) else { return self.ir().unexpected("a function") };
        let wanted = self.callees.get(callee).receiver();
        let place = self.place(receiver, wanted.mutable).map(|place| self.confirm(place, receiver_type))?;
        self.ir().module.closure_may_differ |= self.may_be_hidden(callee, &place);
        let receiver = match deref::coerce(self, place, wanted, false)? {
            place if self.values.refs.depth(&place) == wanted.depth => self.values.take(&place)?,
            place => borrow(self, place, wanted.mutable)?,
        };
        let arguments = self.operands(vec![receiver], arguments)?;
        self.at(line);
        self.call(callee, arguments)
    }

    /// Whether rustc might call an unmarked method of the same name, which no macro can see: a private one of the
    /// receiver's type, or one on the way through its `Deref`.
    fn may_be_hidden(&self, callee: Reflector, receiver: &Place) -> bool {
        let Callee::Written(method) = self.callees.get(callee) else { return false };
        let (user, is_trait) = (receiver.form().filter(|form| form.user.is_some()), !method.definition.is_inherent);
        match receiver {
            _ if self.frame.function.definition.location.in_library => false,
            Place::Reference(target) => self.may_be_hidden(callee, target),
            Place::Choice(_, alternatives) => alternatives.iter().any(|it| self.may_be_hidden(callee, it)),
            Place::RefVariable(..) => is_trait || !method.definition.location.in_library,
            _ => user.is_some_and(|form| is_trait || form.has_deref()),
        }
    }

    /// `consumes` is set if the call is known to go through `FnOnce`.
    pub(super) fn call_value(&mut self, callee: Place, consumes: bool, arguments: &'static [Expr], line: Line) -> Flow {
        let is_borrowed = self.values.refs.depth(&callee) > 0;
        let closure = self.values.peel(callee, 0);
        if !is_borrowed && (consumes || closure.environment().is_some_and(|environment| environment.consumes)) {
            let closure = self.values.take(&closure)?;
            let mut arguments = self.operands(vec![closure], arguments)?;
            self.at(line);
            return self.scoped(Holds::Variables, |this| {
                this.own(arguments.remove(0)).and_then(|closure| this.call_closure(&closure, arguments))
            });
        }
        let arguments = self.operands(Vec::new(), arguments)?;
        self.at(line);
        self.call_closure(&closure, arguments)
    }

    /// Only an `amp!` closure has `captures`.
    pub(super) fn inline_function(&mut self, callee: &Rc<Instance>, captures: &[Place], arguments: Vec<Place>) -> Flow {
        self.inline(callee.clone(), &callee.definition.body, (0..).zip(captures.to_vec()).collect(), arguments)
    }

    /// Compiles the body of a function, or of a closure in it, in place. `locals` holds its captures.
    fn inline(&mut self, callee: Rc<Instance>, body: &'static Body, locals: Locals, arguments: Vec<Place>) -> Flow {
        self.stack.push(&mut self.values.ir, callee.clone())?;

        let location = self.ir().location;
        let waits = self.tile.waits();
        let mut lent = Lent::new(&self.values, &arguments);
        let frame = Frame::new(callee, locals, self.frame.checks_overflow);
        let caller = std::mem::replace(&mut self.frame, frame);
        let result = self.scoped(Holds::Variables, |this| {
            for (pattern, value) in body.parameters.iter().zip(arguments) {
                this.bind_argument(pattern, value)?;
            }
            lent.add_parameters(&mut this.values, this.frame.locals.values().collect());
            let result = this.breakable(None, |this, _| this.full_value(&body.value))?;
            match body.output.map(|output| this.fact(output)) {
                Some(&Fact::Type(ty)) => deref::coerce_if_tracked(this, result, ty),
                _ => Ok(result),
            }
        });
        self.frame = caller;
        self.stack.pop();
        self.ir().location = location;
        self.ir().push(Statement::Line(location));
        if self.tile.waits() != waits {
            self.tile.hold_across_barrier(&mut self.values, lent);
        }
        result
    }

    /// The call's result, or `None` if it is to be inlined.
    fn call_outlined(&mut self, callee: &Rc<Instance>, arguments: &[Place]) -> Flow<Option<Place>> {
        let Some(site) = self.outlines.site(&self.values, &self.frame, callee, arguments) else { return Ok(None) };
        if !self.outlines.is_known(&site) {
            let (function, arguments) = site.declare(self.ir(), callee.definition.name);
            let before = (self.tile.operations(), self.values.slice_uses.len());
            let (body, result) = self.nested(|this| this.inline_function(callee, &[], arguments))?;
            // Only the kernel itself knows its tile, and has its barriers and its slices checked.
            let result = result.filter(|_| (self.tile.operations(), self.values.slice_uses.len()) == before);
            self.outlines.define(&mut self.values, &site, Function { body, ..function }, result);
        }
        Ok(self.outlines.call(&mut self.values.ir, site))
    }

    /// A closure expression.
    pub(super) fn closure(&mut self, tree: &'static Closure) -> Flow {
        let environment = self.analysis().environment(tree)?;
        let capture = |capture: &Capture| {
            let place = self.frame.locals[&capture.local].part(&capture.path).clone();
            match capture.held {
                Held::Shared | Held::Unique => borrow(self, place, capture.held == Held::Unique),
                Held::Copied | Held::Owned => self.values.take(&place),
            }
        };
        let captures = environment.captures.iter().map(capture).collect::<Flow<_>>()?;
        let closure = Rc::new(NestedClosure { parent: self.frame.function.clone(), tree, environment });
        if !self.closures.contains(&closure) {
            self.closures.push(closure.clone());
        }
        Ok(Place::Closure(Callable::Nested(closure), captures))
    }
}
