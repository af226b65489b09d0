//! Making and calling closures. A closure is a record of its captures, and its calls are inlined.

use std::rc::Rc;

use amp_syntax::tree::{Body, Capture, Closure, Expr, Line, THROUGH};
use amp_syntax::{Reflector, Type};

use super::call::Callee;
use super::place::{Place, field_position};
use super::{Flow, Instance, Specialiser, Stop};

/// A closure's code, and the function whose facts it uses.
#[derive(Clone)]
pub(super) struct Code {
    instance: Rc<Instance>,
    /// `None` for an `amp!` closure, which is a function of its own.
    nested: Option<&'static Closure>,
}

impl Specialiser {
    fn closure_id(&mut self, code: Code) -> usize {
        let key = |code: &Code| (code.instance.id, code.nested.map(std::ptr::from_ref));
        self.closures.iter().position(|known| key(known) == key(&code)).unwrap_or_else(|| {
            self.closures.push(code);
            self.closures.len() - 1
        })
    }

    pub(super) fn captured_closure(&mut self, body: Reflector, captures: &'static Type, offset: usize) -> Place {
        let Callee::Written(instance) = self.callee(body) else { unreachable!("a closure has a body") };
        let captures = self.captured_values(instance.definition, captures, offset);
        Place::Closure(self.closure_id(Code { instance, nested: None }), captures)
    }

    pub(super) fn make_closure(&mut self, closure: &'static Closure) -> Flow {
        let captures = closure.captures.iter().map(|capture| self.capture(capture, closure.moves));
        let captures = captures.collect::<Flow<_>>()?;
        Ok(Place::Closure(
            self.closure_id(Code { instance: self.frame.instance.clone(), nested: Some(closure) }),
            captures,
        ))
    }

    fn capture(&mut self, capture: &Capture, moves: bool) -> Flow {
        let Some(place) = self.frame.locals.get(&capture.local).cloned() else { return self.unexpected("a variable") };
        if !moves {
            return self.share(&place, capture.shared, self.local_name(capture.local)).map(Place::reference);
        }
        // What the kernel itself captured never changes, so copying it can wait until it is read.
        if self.frame.instance.definition.captures > capture.local as usize && capture.shared.is_empty() {
            return Ok(place.reference());
        }
        self.load(&place)
    }

    /// The place as a closure sees it. The parent may later overwrite whatever the closure only
    /// moved or reborrowed, so everything outside `shared` is copied now.
    fn share(&mut self, place: &Place, shared: &[&[&str]], name: &'static str) -> Flow {
        let through_reference = self.depth(place) > 0;
        match place {
            _ if shared.iter().any(|path| path.is_empty() || *path == [THROUGH] && !through_reference) => {
                Ok(place.clone())
            }
            Place::Record(names, fields) if !shared.is_empty() => {
                let parts = fields.iter().enumerate().map(|(k, field)| {
                    let inside = shared.iter().filter(|path| field_position(names, path[0]) == Some(k));
                    self.share(field, &inside.map(|path| &path[1..]).collect::<Vec<_>>(), name)
                });
                Ok(place.with_parts(parts.collect::<Flow<_>>()?))
            }
            _ => self.load(place).and_then(|value| self.settle(&value, name)),
        }
    }

    pub(super) fn call_closure(&mut self, closure: Place, arguments: &'static [Expr], line: Line) -> Flow {
        let closure = self.peel(closure, 0);
        let arguments = self.values(arguments)?;
        self.at(line);
        if !matches!(closure, Place::Choice(..)) {
            return self.run_closure(&closure, arguments);
        }
        let mut result = None;
        self.for_each_alternative(&closure, &mut |this, closure| {
            let value = this.run_closure(closure, arguments.clone())?;
            this.merge(&mut result, value, "result")
        })?;
        self.load(&result.ok_or(Stop::Diverged)?)
    }

    fn run_closure(&mut self, closure: &Place, arguments: Vec<Place>) -> Flow {
        let Place::Closure(code, captures) = closure else { return self.unexpected("a closure") };
        let Code { instance, nested } = self.closures[*code].clone();
        let Some(nested) = nested else {
            let body: &Body = &instance.definition.body;
            return self.inline(instance, body, (0..).zip(captures.iter().cloned()).collect(), arguments);
        };
        let locals = nested.captures.iter().zip(captures).map(|(capture, held)| {
            let is_kernel_capture = instance.definition.captures > capture.local as usize;
            let place = match (nested.moves, capture.shared.is_empty()) {
                // Called as `FnOnce`, a closure changes its captures though it was never `mut`.
                (true, false) => self.writable(held.clone())?,
                (true, true) if !is_kernel_capture => held.clone(),
                _ => self.peel(held.clone(), self.depth(held) - 1),
            };
            Ok((capture.local, place))
        });
        let locals = locals.collect::<Flow<_>>()?;
        self.inline(instance, &nested.body, locals, arguments)
    }
}
