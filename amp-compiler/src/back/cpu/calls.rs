//! Passes the arguments and results of calls through variables, so that later stages need no rules for them.
//!
//! Before: `r = f(a)`. After: `x = a; f(); r = y`, and `f` starts with `a = x` and ends with `y = r`. Nothing recurses, so
//! each function needs one set of these. Both the call and the function list them as their variables.

use super::{Sharing, Sharings};
use crate::ir::{Builder, Expr, Function, Module, Statement, Value, Variable, changed_variables};

/// The variables through which one function is called.
struct Interface {
    values: Vec<Variable>,
    /// And whether the function may change each.
    variables: Vec<(Variable, bool)>,
    results: Vec<Variable>,
}

pub(super) fn pass_in_memory(module: &mut Module, sharings: &mut Sharings) {
    let mut interfaces = Vec::new();
    module.rewrite_functions(|module, function| {
        // Before the calls in it are rewritten, which hides what they change.
        let changed = changed_variables(&function.body);
        module.rewrite_block(&mut function.body, &mut |out, statement| match statement {
            Statement::Call { function, values, variables, results } => {
                call(out, &interfaces[function], function, &values, &variables, &results);
            }
            _ => out.block.push(statement),
        });
        let interface = receive(module, function, &changed);
        sharings.extend(function.variables.iter().map(|variable| (*variable, Sharing::Calls)));
        interfaces.push(interface);
    });
}

impl Interface {
    fn all(&self) -> Vec<Variable> {
        let lent = self.variables.iter().map(|(variable, _)| variable);
        self.values.iter().chain(lent).chain(&self.results).copied().collect()
    }
}

fn receive(module: &mut Module, function: &mut Function, changed: &[Variable]) -> Interface {
    let mut body = std::mem::take(&mut function.body);
    let mut out = Builder { module, block: &mut function.body };
    let mut like = |value: &Value| out.variable("argument", out.module[*value].ty.clone());
    let [values, results] = [&function.values, &function.results].map(|all| Vec::from_iter(all.iter().map(&mut like)));
    let like = |own: &Variable| (out.variable("lent", out.module.variables[own.0].ty.clone()), changed.contains(own));
    let interface = Interface { values, variables: function.variables.iter().map(like).collect(), results };

    function.values.drain(..).zip(&interface.values).for_each(|(value, passed)| define(&mut out, value, *passed));
    function.variables.iter().zip(&interface.variables).for_each(|(own, (passed, _))| copy(&mut out, *passed, *own));
    out.block.append(&mut body);
    copy_changed(&mut out, &interface, &function.variables, |passed, own| (own, passed));
    function.results.drain(..).zip(&interface.results).for_each(|(value, passed)| out.store(*passed, value));
    function.variables = interface.all();
    interface
}

fn call(out: &mut Builder, to: &Interface, function: usize, values: &[Value], lent: &[Variable], results: &[Value]) {
    values.iter().zip(&to.values).for_each(|(value, passed)| out.store(*passed, *value));
    lent.iter().zip(&to.variables).for_each(|(own, (passed, _))| copy(out, *own, *passed));
    out.block.push(Statement::Call { function, values: Vec::new(), variables: to.all(), results: Vec::new() });
    copy_changed(out, to, lent, |passed, own| (passed, own));
    results.iter().zip(&to.results).for_each(|(value, passed)| define(out, *value, *passed));
}

/// `direction` orders a passed variable and its counterpart as the source and the target.
fn copy_changed(
    out: &mut Builder,
    interface: &Interface,
    own: &[Variable],
    direction: fn(Variable, Variable) -> (Variable, Variable),
) {
    for (own, (passed, _)) in own.iter().zip(&interface.variables).filter(|(_, (_, changes))| *changes) {
        let (from, to) = direction(*passed, *own);
        copy(out, from, to);
    }
}

pub(super) fn copy(out: &mut Builder, from: Variable, to: Variable) {
    let value = out.load(from);
    out.store(to, value);
}

fn define(out: &mut Builder, value: Value, variable: Variable) {
    out.module.values[value.0].expr = Expr::Load(variable.into());
    out.block.push(Statement::Let(value));
}
