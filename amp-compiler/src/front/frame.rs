//! The state of one call that is being compiled.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use amp_syntax::Identity;
use amp_syntax::tree::{self, Local};

use super::builder::{Builder, Flow};
use super::function::Instance;
use super::scopes::Scopes;
use super::values::Place;
use crate::ir::Label;

pub type Locals = BTreeMap<Local, Place>;

pub struct Frame {
    pub function: Rc<Instance>,
    pub locals: Locals,
    pub checks_overflow: bool,
    pub scopes: Scopes,
    /// What `break` and `return` can leave, innermost last.
    pub targets: Vec<Target>,
    /// The type that a local refers to, if that has a `Deref` and the local's first value was not coerced.
    /// No later value is coerced then, if it refers to the same type.
    pub handles: HashMap<Local, Identity>,
}

/// Something that a jump can leave.
pub struct Target {
    /// The user's label; none for a function's body.
    pub source: Option<tree::Label>,
    pub label: Label,
    /// How many scopes lie outside it.
    pub scopes: usize,
    /// The variables in which a jump leaves its value, once one has been compiled.
    pub result: Option<Place>,
}

impl Frame {
    /// A transparent function checks for overflow if its caller does.
    pub fn new(function: Rc<Instance>, locals: Locals, caller_checks: bool) -> Self {
        let definition = function.definition;
        let checks_overflow = if definition.transparent { caller_checks } else { definition.checks_overflow };
        Self { function, locals, checks_overflow, scopes: Scopes::default(), targets: vec![], handles: HashMap::new() }
    }

    /// The index of the innermost target with this label.
    pub fn target(&self, ir: &Builder, source: Option<tree::Label>) -> Flow<usize> {
        self.targets.iter().rposition(|it| it.source == source).map_or_else(|| ir.unexpected("an enclosing loop"), Ok)
    }

    /// Whether the place is one of the `amp!` closure's own captures.
    pub fn is_capture(&self, place: &Place) -> bool {
        self.locals.iter().take_while(|(local, _)| self.function.is_capture(**local)).any(|(_, it)| it == place)
    }
}
