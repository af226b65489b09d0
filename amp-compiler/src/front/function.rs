//! The functions that a kernel calls, with the facts that rustc gave for each.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use amp_syntax::tree::{Constructor, FactId, Local};
use amp_syntax::{Definition, Fact, Function, Intrinsic, Location, Reflector, TypeKey, Variant};

use super::builder::{Builder, Flow};
use crate::error::CompileError;

/// A function with its generic parameters filled in.
pub struct Instance {
    /// The address of its reflector, or 0 for the kernel itself.
    pub id: usize,
    pub definition: &'static Definition,
    /// How it takes `self`.
    pub receiver: TypeKey,
    facts: Vec<Fact>,
}

impl Instance {
    pub fn of_kernel(function: Function) -> Result<Rc<Self>, CompileError> {
        match Callee::new(0, function) {
            Callee::Written(instance) => Ok(instance),
            Callee::Refused(location, reason) => Err(CompileError::new(location, reason)),
            Callee::Intrinsic(_) | Callee::HostOnly(_) => unreachable!("a closure has a body"),
        }
    }

    pub fn fact(&self, id: FactId) -> &Fact {
        &self.facts[id as usize]
    }

    pub fn answer(&self, id: FactId) -> bool {
        matches!(self.fact(id), Fact::Answer(true))
    }

    pub fn local_name(&self, local: Local) -> &'static str {
        self.definition.locals[local as usize]
    }

    /// Whether this is an `amp!` closure, and the local is one of its captures.
    pub fn is_capture(&self, local: Local) -> bool {
        (local as usize) < self.definition.captures.len()
    }

    /// The declared name of the variant that a path stands for, if that is certain. A `use` may have renamed it.
    pub fn variant_name(&self, path: Constructor) -> Option<&'static str> {
        match path {
            Constructor::Own(name) | Constructor::Written(name, true, _) => Some(name),
            Constructor::Written(.., fact) if let Fact::Resolved(_, name) = *self.fact(fact) => name,
            Constructor::Written(..) => None,
        }
    }

    /// Which of an enum's variants a path stands for, where it is written with these fields.
    pub fn variant(&self, ir: &Builder, variants: &[Variant], path: Constructor, fields: &[&str]) -> Flow<usize> {
        if let Some(name) = self.variant_name(path) {
            return variants.iter().position(|it| it.name == name).map_or_else(|| ir.unexpected("a variant"), Ok);
        }
        // rustc can't tell for `Name { .. }` in an enum that holds references or arrays, so go by the fields.
        let Constructor::Written(name, ..) = path else { unreachable!("any other path has a name") };
        let has_fields = |index: &usize| fields.iter().all(|field| variants[*index].fields.contains(field));
        match Vec::from_iter((0..variants.len()).filter(has_fields))[..] {
            [only] => Ok(only),
            _ => ir.error(format!(
                "a kernel can't tell which variant `{name}` is; write the enum's own name before it, as in `Enum::{name}`"
            )),
        }
    }
}

/// A [`Function`] that is cheap to clone.
#[derive(Clone)]
pub enum Callee {
    Intrinsic(Intrinsic),
    HostOnly(&'static str),
    Refused(Location, String),
    Written(Rc<Instance>),
}

impl Callee {
    fn new(id: usize, function: Function) -> Self {
        match function {
            Function::Intrinsic(intrinsic) => Self::Intrinsic(intrinsic),
            Function::HostOnly(name) => Self::HostOnly(name),
            Function::Refused(location, reason) => Self::Refused(location, reason),
            Function::Written { definition, facts, receiver } => {
                Self::Written(Rc::new(Instance { id, definition, facts, receiver }))
            }
        }
    }

    /// How it takes `self`.
    pub fn receiver(&self) -> TypeKey {
        match self {
            Self::Intrinsic(Intrinsic::Len | Intrinsic::CloneClosure | Intrinsic::Atomic(_)) => TypeKey::any(1),
            Self::Intrinsic(Intrinsic::CloneReference) => TypeKey::any(usize::MAX),
            Self::Intrinsic(_) | Self::HostOnly(_) | Self::Refused(..) => TypeKey::any(0),
            Self::Written(instance) => instance.receiver,
        }
    }
}

/// Remembers what each reflector returned, since it builds all its facts anew on each call.
#[derive(Default)]
pub struct Callees(RefCell<HashMap<usize, Callee>>);

impl Callees {
    pub fn get(&self, reflector: Reflector) -> Callee {
        let id = reflector as usize;
        self.0.borrow_mut().entry(id).or_insert_with(|| Callee::new(id, reflector())).clone()
    }
}
