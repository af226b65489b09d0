//! Brings a tile's threads together at the end of each trip of a loop that all must take.
//!
//! To WGSL, a `continue` that only some threads take leaves them apart for the next trip's barrier. A block joins them.
//!
//! ```text
//! 'a: loop { barrier; if odd { continue 'a } work }   =>   'a: loop { 'b: { barrier; if odd { break 'b } work } }
//! ```
//!
//! A loop that neither waits nor leaves an outer one is left alone.

use crate::ir::{Block, Label, Module, Statement};

pub(super) fn rejoin(module: &mut Module) {
    if module.tile.is_none() {
        return;
    }
    let label = |statement: &Statement| match statement {
        Statement::Block(label, _) | Statement::Loop(label, ..) => label.0,
        _ => 0,
    };
    let mut last = module.statements().map(label).max().unwrap_or(0);
    wrap_trips(&mut module.kernel_mut().body, &mut last);
}

pub(super) fn needs_rejoining(statement: &Statement) -> bool {
    let Statement::Loop(own, ..) = statement else { return false };
    statement.exits().any(|exit| matches!(exit, Statement::Continue(to) if to == own))
        && (statement.waits() || statement.leaves_outer())
}

fn wrap_trips(block: &mut Block, last: &mut usize) {
    for statement in block {
        if needs_rejoining(statement)
            && let Statement::Loop(label, _, body) = statement
        {
            *last += 1;
            redirect(body, *label, Label(*last));
            *body = vec![Statement::Block(Label(*last), std::mem::take(body))];
        }
        statement.blocks_mut().for_each(|inner| wrap_trips(inner, last));
    }
}

fn redirect(block: &mut Block, repeated: Label, trip: Label) {
    for statement in block {
        if matches!(statement, Statement::Continue(label) if *label == repeated) {
            *statement = Statement::Break(trip);
        }
        statement.blocks_mut().for_each(|inner| redirect(inner, repeated, trip));
    }
}
