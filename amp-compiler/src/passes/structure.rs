//! Turns early returns into `if` and `else`.
//!
//! Before: `'f: { if c { a; break 'f; } b; }`. After: `if c { a; } else { b; }`.
//! WGSL can only express the first as a loop. Jumps from deeper blocks, and long runs of them, stay.

use crate::ir::{Block, Label, Module, Statement, ends_in_jump, jumps_to};

/// No `else` is added below this depth, since WGSL limits nesting.
const MAX_DEPTH: usize = 24;

pub(crate) fn structure(module: &mut Module) {
    for function in &mut module.functions {
        rewrite(&mut function.body, 0);
    }
}

fn rewrite(block: &mut Block, depth: usize) {
    for mut statement in std::mem::take(block) {
        if let Statement::Block(label, body) = &mut statement {
            absorb_breaks(body, *label, depth);
            if !jumps_to(body, *label) {
                rewrite(body, depth);
                block.append(body);
                continue;
            }
        }
        statement.blocks_mut().for_each(|inner| rewrite(inner, depth + 1));
        block.push(statement);
    }
}

/// Removes breaks to `label` from a block whose end is that label's end.
fn absorb_breaks(block: &mut Block, label: Label, depth: usize) {
    let leaves = |branch: &Block| ends_in_jump(branch) && jumps_to(branch, label);
    let exit =
        block.iter().position(|s| matches!(s, Statement::If(_, then, otherwise) if leaves(then) != leaves(otherwise)));
    if let Some(exit) = exit.filter(|_| depth < MAX_DEPTH) {
        let mut rest = block.split_off(exit + 1);
        let Some(Statement::If(_, then, otherwise)) = block.last_mut() else { unreachable!("found above") };
        if leaves(then) { otherwise.append(&mut rest) } else { then.append(&mut rest) }
    }
    match block.last_mut() {
        Some(Statement::Break(to)) if *to == label => drop(block.pop()),
        Some(Statement::If(_, then, otherwise)) => {
            absorb_breaks(then, label, depth + 1);
            absorb_breaks(otherwise, label, depth + 1);
        }
        _ => {}
    }
}
