//! Calls that stay calls, so that code grows with the source and not with the call paths.
//!
//! A function is compiled once for each shape of its arguments: their types, which closures they
//! hold and which buffers they name. The IR values and variables in them become its parameters.

use std::collections::HashMap;

use amp_syntax::Location;

use crate::front::builder::Builder;
use crate::front::frame::Frame;
use crate::front::function::Instance;
use crate::front::values::{Form, Mention, Origin, Place, Values};
use crate::ir::{Expr, Function, Statement, Ty, Value, Variable};

/// Calls are inlined, which lets proofs see through them, until the kernel has this many values.
const INLINE_BUDGET: usize = 8_000;
/// A function that makes no more values than this is inlined even then.
const ALWAYS_INLINED: usize = 60;

/// The functions that have been compiled on their own.
#[derive(Default)]
pub struct Outlines {
    /// How many values each instance made when it was last inlined.
    sizes: HashMap<usize, usize>,
    /// `None` for a signature that turned out to need inlining.
    known: HashMap<Signature, Option<Outline>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Signature {
    instance: usize,
    /// A transparent function faults on its caller's line, and checks for overflow if its caller does.
    caller: Option<(Location, bool)>,
    /// A tuple of the arguments, with values and variables numbered from 0.
    arguments: Place,
    values: Vec<Ty>,
    variables: Vec<Ty>,
}

struct Outline {
    function: usize,
    /// The result, with values numbered from 0 and variables numbered as in the signature.
    result: Place,
}

/// A call that should not be inlined.
pub struct CallSite {
    signature: Signature,
    values: Vec<Value>,
    variables: Vec<Variable>,
}

impl CallSite {
    /// A function with this call's parameters and no body yet, and the arguments as that body sees them.
    pub fn declare(&self, ir: &mut Builder, name: &'static str) -> (Function, Vec<Place>) {
        let Signature { arguments, values, variables, .. } = &self.signature;
        let values: Vec<_> = values.iter().map(|ty| ir.module.add(Expr::Bound, ty.clone())).collect();
        let variables: Vec<_> = variables.iter().map(|ty| ir.variable(ty.clone(), "target")).collect();
        let arguments = with_variables(arguments.clone().with_values(&values), &variables);
        (Function { name, values, variables, ..Default::default() }, arguments.parts().to_vec())
    }
}

impl Outlines {
    pub fn note_inlined(&mut self, callee: &Instance, size: usize) {
        self.sizes.insert(callee.id, size);
    }

    /// `None` if the call is better inlined, or if its arguments can't be passed.
    pub fn site(&self, values: &Values, caller: &Frame, callee: &Instance, arguments: &[Place]) -> Option<CallSite> {
        let ir = &values.ir;
        // The borrow check traces a reference back through variables and program points, but not into a call.
        let needs_tracing = |place: &Place| match place {
            Place::Record(form, _) => form.coercible_since.is_some() && form.has_deref(),
            Place::Stored(Origin::Element { position, .. }, _) => matches!(ir.module[*position].expr, Expr::Load(_)),
            _ => false,
        };
        if ir.size() <= INLINE_BUDGET
            || *self.sizes.get(&callee.id)? <= ALWAYS_INLINED
            || values.reachable(arguments.iter().collect()).into_iter().any(needs_tracing)
        {
            return None;
        }
        let (arguments, values) = values.resolved(&Place::Record(Form::TUPLE, arguments.to_vec())).take_values();
        let mut variables = Vec::new();
        let signature = Signature {
            instance: callee.id,
            caller: callee.definition.transparent.then_some((ir.location, caller.checks_overflow)),
            arguments: number_variables(arguments, &mut variables)?,
            values: values.iter().map(|value| ir.ty(*value).clone()).collect(),
            variables: variables.iter().map(|variable| ir.variable_ty(*variable).clone()).collect(),
        };
        Some(CallSite { signature, values, variables })
    }

    pub fn is_known(&self, site: &CallSite) -> bool {
        self.known.contains_key(&site.signature)
    }

    /// Adds a function to the module. With no `result`, or one that can't be returned, its calls are inlined instead.
    pub fn define(&mut self, values: &mut Values, site: &CallSite, function: Function, result: Option<Place>) {
        let outline = result.filter(|result| values.borrowed_memory([result]).is_empty()).and_then(|result| {
            let (result, results) = result.take_values();
            // A result may name the caller's variables, but not the function's own.
            let mut named = function.variables.clone();
            let result = number_variables(result, &mut named).filter(|_| named == function.variables)?;
            let functions = &mut values.ir.module.functions;
            functions.push(Function { results, ..function });
            Some(Outline { function: functions.len() - 1, result })
        });
        self.known.insert(site.signature.clone(), outline);
    }

    /// Emits a call whose function is known, and gives its result. `None` if it has to be inlined.
    pub fn call(&self, ir: &mut Builder, CallSite { signature, values, variables }: CallSite) -> Option<Place> {
        let outline = self.known[&signature].as_ref()?;
        let module = &mut ir.module;
        let returned = module.functions[outline.function].results.clone();
        let results: Vec<_> = returned.iter().map(|value| module.add(Expr::Bound, module[*value].ty.clone())).collect();
        let result = with_variables(outline.result.clone().with_values(&results), &variables);
        ir.push(Statement::Call { function: outline.function, values, variables, results });
        Some(result)
    }
}

/// Replaces each variable by its index in `variables`, adding those that are new.
/// Fails on a reference variable or a deferred one, whose targets or type a callee could change.
fn number_variables(mut place: Place, variables: &mut Vec<Variable>) -> Option<Place> {
    let mut possible = true;
    place.for_each_mention(&mut |mention| match mention {
        Mention::Variable(variable) => {
            let index = variables.iter().position(|known| known == variable).unwrap_or_else(|| {
                variables.push(*variable);
                variables.len() - 1
            });
            *variable = Variable(index);
        }
        Mention::RefVariable | Mention::Deferred(_) => possible = false,
        Mention::Value(_) => {}
    });
    possible.then_some(place)
}

/// Undoes [`number_variables`].
fn with_variables(mut place: Place, variables: &[Variable]) -> Place {
    place.for_each_mention(&mut |mention| {
        if let Mention::Variable(variable) = mention {
            *variable = variables[variable.0];
        }
    });
    place
}
