//! Brings a tile's threads together at the end of each trip of a loop that all must take.
//!
//! To WGSL, a `continue` that only some threads take leaves them apart for the next trip's barrier. A block joins them.
//!
//! ```text
//! 'a: loop { barrier; if odd { continue 'a } work }   =>   'a: loop { 'b: { barrier; if odd { break 'b } work } }
//! ```
//!
//! A loop that neither waits nor leaves an outer one is left alone.

use crate::ir::{Label, Module, Statement, walk_mut};

pub(super) fn rejoin(module: &mut Module) {
    if module.tile.is_none() {
        return;
    }
    let mut last = module.unused_label().0;
    walk_mut(&mut module.kernel_mut().body, &mut |statement| {
        if needs_rejoining(statement)
            && let Statement::Loop(label, _, body) = statement
        {
            last += 1;
            walk_mut(body, &mut |inner| {
                if matches!(inner, Statement::Continue(to) if to == label) {
                    *inner = Statement::Break(Label(last));
                }
            });
            *body = vec![Statement::Block(Label(last), std::mem::take(body))];
        }
    });
}

pub(super) fn needs_rejoining(statement: &Statement) -> bool {
    let Statement::Loop(own, ..) = statement else { return false };
    statement.exits().any(|exit| matches!(exit, Statement::Continue(to) if to == own))
        && (statement.waits() || statement.leaves_outer())
}
