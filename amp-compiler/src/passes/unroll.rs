//! Writes out a short loop whose number of trips is known, for `simplify` to fold.
//!
//! Before: `for k in 0..2 { s += w[k]; }`. After: `s += w[0]; s += w[1];`. Tables become constants, local arrays
//! can stay in registers, and the proofs see each index exactly.
//!
//! A GPU's driver inlines every call. So for a device a call weighs as much as its callee, and what a function gains is paid
//! for each place where it will stand.

use std::collections::HashMap;

use super::copy::Renaming;
use crate::ir::eval::fold;
use crate::ir::{
    Block, Collective, Expr, Label, Module, Pointer, Range, Root, Statement, Target, Value, Variable,
    changed_variables, inlined_size, walk,
};

/// The value that each variable is known to hold.
pub(super) type Contents = HashMap<Variable, Value>;

const MAX_TRIPS: usize = 16;
/// The most statements that one loop becomes.
const MAX_STATEMENTS: usize = 1024;
/// The most that all of a function's loops do, which bounds the time to compile it.
const BUDGET: usize = 8 * MAX_STATEMENTS;

/// What unrolling may still make in one function.
#[derive(Clone, Copy)]
pub(super) struct Budget<'a> {
    pub statements: usize,
    /// What a call to each function weighs.
    pub callees: &'a [usize],
}

/// How many statements each function may gain.
pub(super) fn allowances(module: &Module) -> Vec<usize> {
    // How often each stands in the kernel, once all calls are inlined.
    let mut places = vec![0usize; module.functions.len()];
    for (index, caller) in module.functions.iter().enumerate().rev() {
        places[index] = places[index].max(1);
        for statement in walk(&caller.body).filter(|_| module.target == Target::Device) {
            if let Statement::Call { function, .. } = statement {
                places[*function] = places[*function].saturating_add(places[index]);
            }
        }
    }
    places.into_iter().map(|places| BUDGET / places).collect()
}

/// The same as a loop whose body has been simplified, when `contents` holds before it. It is paid for from `budget`.
pub(super) fn unroll(
    module: &mut Module,
    looped: &Statement,
    contents: &Contents,
    budget: &mut Budget,
) -> Option<Block> {
    let &Statement::Loop(label, range, ref body) = looped else { return None };
    let jumps = walk(body).filter(|it| it.jump_target() == Some(label)).count();
    let size = inlined_size(body, budget.callees) - jumps;
    // Each trip has its own tile memory, which only a loop gives.
    let declares = walk(body).any(|it| matches!(it, Statement::Collective(_, Collective::Declare { .. })));
    let copies = match (range, jumps) {
        _ if declares => return None,
        (Some(range), 0) => trips(module, range)?,
        (None, 1) => passes(module, label, body, contents.clone())?,
        _ => return None,
    };
    // One trip makes no more code than there was.
    let cost = if copies == 1 { walk(body).count().min(size) } else { copies.saturating_mul(size) };
    budget.statements = budget.statements.checked_sub(Some(cost).filter(|cost| *cost <= MAX_STATEMENTS)?)?;
    let mut all = Block::new();
    for trip in 0..copies {
        let mut renaming = Renaming::default();
        if let Some(Range { counter, start, .. }) = range {
            let scalar = module.scalar(counter);
            let number = scalar.integer(module.constant(start)?) + trip as i128;
            renaming.values.insert(counter, module.add(Expr::Constant(scalar.wrap(number)), scalar));
        }
        all.append(&mut renaming.copy(module, body));
    }
    Some(if range.is_some() { all } else { vec![Statement::Block(label, all)] })
}

/// How often a `while` loop's body starts, if constants decide its one exit.
fn passes(module: &mut Module, label: Label, body: &[Statement], mut contents: Contents) -> Option<usize> {
    for pass in 1..=MAX_TRIPS + 1 {
        let mut values = HashMap::new();
        for statement in body {
            let known = |module: &Module, value: &Value| {
                values.get(value).or(Some(value)).copied().filter(|value| module.constant(*value).is_some())
            };
            match statement {
                Statement::Let(value) => {
                    let data = module[*value].clone();
                    let operands: Option<Vec<_>> = data.expr.operands().iter().map(|it| known(module, it)).collect();
                    let result = match (data.expr, operands) {
                        (Expr::Load(Pointer { root: Root::Variable(variable), indices }), _) if indices.is_empty() => {
                            contents.get(&variable).copied()
                        }
                        (Expr::Op(op, _), Some(operands)) => fold(module, op, &operands, &data.ty),
                        _ => None,
                    };
                    values.extend(result.map(|result| (*value, result)));
                }
                Statement::Store(Pointer { root: Root::Variable(variable), indices }, value)
                    if let Some(value) = known(module, value).filter(|_| indices.is_empty()) =>
                {
                    contents.insert(*variable, value);
                }
                Statement::If(condition, then, _) if matches!(then.last(), Some(Statement::Break(to)) if *to == label) =>
                {
                    if module.constant(known(module, condition)?)? == 1 {
                        return Some(pass);
                    }
                    forget(&mut contents, statement);
                }
                _ => forget(&mut contents, statement),
            }
        }
    }
    None
}

fn forget(contents: &mut Contents, statement: &Statement) {
    for variable in changed_variables(std::slice::from_ref(statement)) {
        contents.remove(&variable);
    }
}

fn trips(module: &Module, Range { counter, start, end, inclusive }: Range) -> Option<usize> {
    let number = |value| module.constant(value).map(|bits| module.scalar(counter).integer(bits));
    let trips = (number(end)? - number(start)? + i128::from(inclusive)).max(0);
    usize::try_from(trips).ok().filter(|trips| *trips <= MAX_TRIPS)
}
