//! Takes out of a loop what gives the same on every trip.
//!
//! Before: `for k in 0..n { s += a[i] * b[k] }`. After: `if 0 < n { x = a[i]; for k in 0..n { s += x * b[k] } }`.

use std::collections::HashSet;

use amp_syntax::tree::BinaryOp;

use crate::ir::{Block, Expr, Memory, Module, Root, Statement, Value, walk};

/// A loop's body must be one that it `suits`, and have an invariant value that `is_worth_it`. Then all of them move.
pub(crate) fn hoist(module: &mut Module, suits: fn(&[Statement]) -> bool, is_worth_it: fn(&Module, Value) -> bool) {
    module.rewrite_statements(|out, mut statement| {
        let (range, body) = match &mut statement {
            Statement::Loop(_, range, body) if suits(body) => (*range, body),
            _ => return out.block.push(statement),
        };
        let mut hoisted = take_invariants(out.module, range.map(|range| range.counter), body, is_worth_it);
        let is_empty = hoisted.is_empty();
        hoisted.push(statement);
        let runs = range
            .filter(|_| !is_empty)
            .map(|range| out.binary(if range.inclusive { BinaryOp::Le } else { BinaryOp::Lt }, range.start, range.end));
        match runs.filter(|runs| out.module.constant(*runs) != Some(1)) {
            Some(runs) => out.block.push(Statement::If(runs, hoisted, Block::new())),
            None => out.block.extend(hoisted),
        }
    });
}

/// Removes the invariant statements that every trip starts with, if one of them is worth it.
fn take_invariants(
    module: &Module,
    counter: Option<Value>,
    body: &mut Block,
    is_worth_it: fn(&Module, Value) -> bool,
) -> Block {
    let mut changing: HashSet<_> = body.iter().flat_map(Statement::results).copied().chain(counter).collect();
    let may_stop = |statement: &Statement| {
        let stops =
            |it: &Statement| it.check().is_some() || it.jump_target().is_some() || matches!(it, Statement::Call { .. });
        walk(std::slice::from_ref(statement)).any(stops)
    };
    let mut pays = false;
    for statement in body.iter().take_while(|statement| !may_stop(statement)) {
        let Statement::Let(value) = statement else { continue };
        let expr = &module[*value].expr;
        let is_fixed = match expr {
            Expr::Load(pointer) => match pointer.root {
                Root::Buffer(memory @ Memory::Array(_)) => !module[memory].written,
                root => root == Root::Words,
            },
            _ => true,
        };
        if is_fixed && !expr.operands().iter().any(|operand| changing.contains(operand)) {
            changing.remove(value);
            pays |= is_worth_it(module, *value);
        }
    }
    body.extract_if(.., |it| pays && matches!(it, Statement::Let(value) if !changing.contains(value))).collect()
}
