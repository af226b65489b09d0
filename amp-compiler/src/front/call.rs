//! Calls of functions and methods.

use std::collections::HashMap;
use std::rc::Rc;

use amp_syntax::tree::{Body, Expr, FactId, Line, Local};
use amp_syntax::{Fact, Function, Intrinsic, Location, Reflector, TypeKey};

use super::outline::Outlines;
use super::place::Place;
use super::scope::Holds;
use super::{Flow, Frame, Instance, Specialiser, Stop};
use crate::error::CompileError;

/// How deep calls may nest.
const MAX_CALL_DEPTH: usize = 256;
/// Calls are inlined, which lets proofs see through them, until the kernel has this many values.
const INLINE_BUDGET: usize = 8_000;
/// A function that makes no more values than this is inlined even then.
const ALWAYS_INLINED: usize = 60;

#[derive(Clone)]
pub(super) enum Callee {
    Intrinsic(Intrinsic),
    HostOnly(&'static str),
    Refused(Location, String),
    Written(Rc<Instance>),
}

/// The functions met so far, by the address of their reflectors.
#[derive(Default)]
pub(super) struct Callees {
    known: HashMap<usize, Callee>,
    /// How many values each made when it was last inlined.
    sizes: HashMap<usize, usize>,
    pub outlines: Outlines,
}

impl Specialiser {
    pub(super) fn callee(&mut self, reflector: Reflector) -> Callee {
        let id = reflector as usize;
        let describe = || match reflector() {
            Function::Intrinsic(intrinsic) => Callee::Intrinsic(intrinsic),
            Function::HostOnly(name) => Callee::HostOnly(name),
            Function::Refused(location, reason) => Callee::Refused(location, reason),
            Function::Written { definition, facts, receiver } => {
                Callee::Written(Rc::new(Instance { id, definition, facts, receiver }))
            }
        };
        self.callees.known.entry(id).or_insert_with(describe).clone()
    }

    pub(super) fn callee_fact(&self, fact: FactId) -> Flow<Reflector> {
        if let Fact::Callee(callee) = *self.fact(fact) { Ok(callee) } else { self.unexpected("a function") }
    }

    pub(super) fn call_by_name(
        &mut self,
        fact: FactId,
        closure: Option<Local>,
        arguments: &'static [Expr],
        line: Line,
    ) -> Flow {
        if let Fact::Callee(callee) = *self.fact(fact) {
            let arguments = self.values(arguments)?;
            self.at(line);
            return self.call(callee, arguments);
        }
        match closure.and_then(|local| self.frame.locals.get(&local)) {
            Some(closure) => self.call_closure(closure.clone(), false, arguments, line),
            None => self.unexpected("a function"),
        }
    }

    pub(super) fn method_call(
        &mut self,
        fact: FactId,
        (receiver, ty): (&'static Expr, FactId),
        arguments: &'static [Expr],
        line: Line,
    ) -> Flow {
        let callee = self.callee_fact(fact)?;
        let wanted = self.receiver_of(callee);
        let place = self.place_for(receiver, wanted.mutable).map(|place| self.confirm_by(place, ty))?;
        let receiver = match self.coerce_to(place, wanted, false)? {
            place if self.depth(&place) == wanted.depth => self.take(&place)?,
            place if wanted.mutable => self.writable(place)?.reference(),
            place => self.borrow(&place)?,
        };
        let arguments = self.values_after(vec![receiver], arguments)?;
        self.at(line);
        self.call(callee, arguments)
    }

    pub(super) fn receiver_of(&mut self, method: Reflector) -> TypeKey {
        use Intrinsic::{Atomic, CloneClosure, CloneReference, Len};
        match self.callee(method) {
            Callee::Intrinsic(Len | CloneClosure | Atomic(_)) => TypeKey::any(1),
            Callee::Intrinsic(CloneReference) => TypeKey::any(usize::MAX),
            Callee::Intrinsic(_) | Callee::HostOnly(_) | Callee::Refused(..) => TypeKey::any(0),
            Callee::Written(instance) => instance.receiver,
        }
    }

    pub(super) fn call(&mut self, callee: Reflector, arguments: Vec<Place>) -> Flow {
        let instance = match self.callee(callee) {
            Callee::Intrinsic(intrinsic) => return self.intrinsic(intrinsic, arguments),
            Callee::HostOnly(name) => {
                return self.error(format!(
                    "AMP0002: this call reaches `{name}`, which is host code; mark it `#[restrict(cpu, amp)]`"
                ));
            }
            Callee::Refused(location, reason) => return Err(Stop::Error(CompileError::new(location, reason))),
            Callee::Written(instance) => instance,
        };
        let (id, before) = (instance.id, self.module.values.len());
        let is_large = self.callees.sizes.get(&id).is_some_and(|size| *size > ALWAYS_INLINED);
        if before > INLINE_BUDGET
            && is_large
            && let Some(result) = self.call_outlined(&instance, &arguments)?
        {
            return Ok(result);
        }
        let result = self.inline_function(instance, arguments);
        self.callees.sizes.insert(id, self.module.values.len() - before);
        result
    }

    pub(super) fn inline_function(&mut self, instance: Rc<Instance>, arguments: Vec<Place>) -> Flow {
        let body = &instance.definition.body;
        self.inline(instance, body, HashMap::new(), arguments)
    }

    /// Compiles a body in place. `locals` holds its captures.
    pub(super) fn inline(
        &mut self,
        instance: Rc<Instance>,
        body: &'static Body,
        locals: HashMap<Local, Place>,
        arguments: Vec<Place>,
    ) -> Flow {
        self.check_size()?;
        if self.stack.len() >= MAX_CALL_DEPTH {
            return self.refuse_deep_calls();
        }
        let definition = instance.definition;
        let checks_overflow =
            if definition.transparent { self.frame.checks_overflow } else { definition.checks_overflow };
        if !definition.transparent && self.module.files.iter().all(|known| known.file != definition.location.file) {
            self.module.files.push(definition.location);
        }
        self.stack.push(instance.clone());
        let (mut borrowed, waits) = (self.borrowed_memory(arguments.iter()), self.tiles.waits);
        let (mut doubts, start) = (Vec::new(), (self.backdated.len(), self.module.values.len()));
        let frame = Frame::new(instance, locals, checks_overflow);
        let (caller, location) = (std::mem::replace(&mut self.frame, frame), self.location);
        let result = self.scoped(Holds::Variables, |this| {
            for (pattern, value) in body.parameters.iter().zip(arguments) {
                // What the pattern leaves is dropped after what it binds.
                this.own(value).and_then(|argument| this.bind(pattern, argument))?;
            }
            // A parameter's type may have dereferenced a handle.
            borrowed.extend(this.borrowed_memory(this.frame.locals.values()));
            doubts = this.doubts_of_locals();
            let result = this.breakable(None, &body.value)?;
            body.output.into_iter().try_fold(result, |result, ty| this.as_type_in(result, ty))
        });
        (self.frame, self.location) = (caller, location);
        self.stack.pop();
        self.block.push(crate::ir::Statement::Line(location));
        if self.tiles.waits != waits {
            self.tiles.lent_across.extend(borrowed.into_iter().map(|memory| (memory, location)));
            self.hold_to_end(doubts, start);
        }
        result
    }

    fn refuse_deep_calls(&self) -> Flow {
        let (last, earlier) = self.stack.split_last().expect("the stack is full");
        match earlier.iter().rposition(|instance| instance.id == last.id) {
            Some(start) => {
                let cycle: Vec<_> = self.stack[start..].iter().map(|instance| instance.definition.name).collect();
                self.error(format!("a kernel can't recurse: `{}`; write a loop", cycle.join("` calls `")))
            }
            None => self.error(format!("calls in a kernel nest more than {MAX_CALL_DEPTH} deep")),
        }
    }
}
