//! Calls that stay calls, so that code grows with the source and not with the call paths.
//!
//! A function is compiled once for each shape of its arguments: their types, which closures they
//! hold and which buffers they name. The values and variables in them become its parameters.

use std::collections::HashMap;
use std::rc::Rc;

use amp_syntax::Location;

use super::place::{Form, Mention, Origin, Place};
use super::{Flow, Instance, Specialiser};
use crate::ir::{Expr, Function, Statement, Ty, Value, Variable};

/// Each signature met so far. Those that can't be outlined have no entry function.
pub(super) type Outlines = HashMap<Signature, Option<Outline>>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Signature {
    instance: usize,
    /// For a transparent function, whose faults and checks belong to each caller.
    caller: Option<(Location, bool)>,
    /// A tuple of the arguments, with values and variables numbered from 0.
    arguments: Place,
    values: Vec<Ty>,
    variables: Vec<Ty>,
}

#[derive(Clone)]
pub(super) struct Outline {
    function: usize,
    /// The result, with values numbered from 0 and variables numbered as in the signature.
    result: Place,
}

impl Specialiser {
    /// The call's result, or `None` if it has to be inlined.
    pub(super) fn call_outlined(&mut self, instance: &Rc<Instance>, arguments: &[Place]) -> Flow<Option<Place>> {
        // The age of a reference is not followed into a call from a variable, nor out of one.
        let has_age = |place: &&Place| match place {
            Place::Record(form, _) => form.doubted_since.is_some(),
            Place::Stored(Origin::Element { position, .. }, _) => {
                matches!(self.module[*position].expr, Expr::Load(_))
            }
            _ => false,
        };
        if self.reachable(arguments.iter()).iter().any(has_age) {
            return Ok(None);
        }
        let (mut arguments, values) = self.shaped(&Place::Record(Form::TUPLE, arguments.to_vec())).take_values();
        let mut variables = Vec::new();
        if !number_variables(&mut arguments, &mut variables) {
            return Ok(None);
        }
        let module = &self.module;
        let signature = Signature {
            instance: instance.id,
            caller: instance.definition.transparent.then_some((self.location, self.frame.checks_overflow)),
            arguments,
            values: values.iter().map(|value| module[*value].ty.clone()).collect(),
            variables: variables.iter().map(|variable| module.variables[variable.0].ty.clone()).collect(),
        };
        if !self.callees.outlines.contains_key(&signature) {
            let outline = self.outline(instance, &signature)?;
            self.callees.outlines.insert(signature.clone(), outline);
        }
        let Some(Outline { function, result }) = self.callees.outlines[&signature].clone() else { return Ok(None) };
        let module = &mut self.module;
        let returned = module.functions[function].results.clone();
        let results: Vec<_> = returned.iter().map(|value| module.add(Expr::Bound, module[*value].ty.clone())).collect();
        let result = with_variables(result.with_values(&results), &variables);
        self.block.push(Statement::Call { function, values, variables, results });
        Ok(Some(result))
    }

    fn outline(&mut self, instance: &Rc<Instance>, signature: &Signature) -> Flow<Option<Outline>> {
        let parameter = |ty: &Ty| self.module.add(Expr::Bound, ty.clone());
        let values: Vec<Value> = signature.values.iter().map(parameter).collect();
        let variables: Vec<_> = signature.variables.iter().map(|ty| self.variable(ty.clone(), "target")).collect();
        let arguments = with_variables(signature.arguments.clone().with_values(&values), &variables);
        let tile_operations = self.tile_operations;
        let (body, result) = self.nested(|this| this.inline_function(instance.clone(), arguments.parts().to_vec()))?;
        // Only the kernel itself knows its tile, and is checked for uniformity.
        let result = result.filter(|_| self.tile_operations == tile_operations);
        let result = result.filter(|result| self.borrowed_memory([result].into_iter()).is_empty());
        let Some((mut result, results)) = result.map(Place::take_values) else { return Ok(None) };
        // A result may name the caller's variables, but not the function's own.
        let mut named = variables.clone();
        if !number_variables(&mut result, &mut named) || named.len() > variables.len() {
            return Ok(None);
        }
        let functions = &mut self.module.functions;
        functions.push(Function { name: instance.definition.name, values, variables, body, results });
        Ok(Some(Outline { function: functions.len() - 1, result }))
    }
}

/// Replaces each variable by its place in `variables`, adding those that are new.
/// Fails on a slot or a late variable, whose targets or shape a callee could change.
fn number_variables(place: &mut Place, variables: &mut Vec<Variable>) -> bool {
    let mut possible = true;
    place.for_each_mention(&mut |mention| match mention {
        Mention::Variable(variable) => {
            let position = variables.iter().position(|known| known == variable).unwrap_or_else(|| {
                variables.push(*variable);
                variables.len() - 1
            });
            *variable = Variable(position);
        }
        Mention::Slot | Mention::Late(_) => possible = false,
        Mention::Value(_) => {}
    });
    possible
}

fn with_variables(mut place: Place, variables: &[Variable]) -> Place {
    place.for_each_mention(&mut |mention| {
        if let Mention::Variable(variable) = mention {
            *variable = variables[variable.0];
        }
    });
    place
}
