//! Writes out a short loop whose number of trips is known, for `simplify` to fold.
//!
//! Before: `for k in 0..2 { s += w[k]; }`. After: `s += w[0]; s += w[1];`. Tables become constants, local arrays
//! can stay in registers, and the proofs see each index exactly.

use std::collections::HashMap;

use super::copy::Renaming;
use crate::ir::eval::fold;
use crate::ir::{
    Block, Collective, Expr, Label, Module, Pointer, Range, Root, Statement, Value, Variable, changed_variables, walk,
};

/// The value that each variable is known to hold.
pub(super) type Contents = HashMap<Variable, Value>;

const MAX_TRIPS: usize = 16;
/// The most statements that one loop becomes.
const MAX_STATEMENTS: usize = 1024;
/// The most that all of a function's loops do, which bounds the time to compile it.
pub(super) const BUDGET: usize = 8 * MAX_STATEMENTS;

/// The same as a loop whose body has been simplified, when `contents` holds before it. It is paid for from `budget`.
pub(super) fn unroll(
    module: &mut Module,
    looped: &Statement,
    contents: &Contents,
    budget: &mut usize,
) -> Option<Block> {
    let &Statement::Loop(label, range, ref body) = looped else { return None };
    let size = walk(body).filter(|it| !matches!(it, Statement::Line(_)) && it.jump_target() != Some(label)).count();
    let jumps = walk(body).filter(|it| it.jump_target() == Some(label)).count();
    // Each trip has its own tile memory, which only a loop gives.
    let declares = walk(body).any(|it| matches!(it, Statement::Collective(_, Collective::Declare { .. })));
    let copies = match (range, jumps) {
        _ if declares => return None,
        (Some(range), 0) => trips(module, range)?,
        (None, 1) => passes(module, label, body, contents.clone())?,
        _ => return None,
    };
    *budget = budget.checked_sub(Some(copies * size).filter(|cost| *cost <= MAX_STATEMENTS)?)?;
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
