//! Finds the regions in which only a tile's first threads have work, as in `if t.local < stride { .. }`.

use std::collections::HashSet;

use amp_syntax::tree::BinaryOp::{self, Eq, Le, Lt};

use super::{Sharing, Sharings};
use crate::ir::{Expr, Module, Op, Pointer, Root, Statement, Value};

/// A comparison and a bound such that a gang has nothing to do unless its first lane's index in the tile compares so.
///
/// The bound is the same in every gang, and is computed before the region can branch.
pub(super) fn busy_threads(module: &Module, sharings: &Sharings, region: &[Statement]) -> Option<(BinaryOp, Value)> {
    let is_shared =
        |pointer: &Pointer| matches!(pointer.root, Root::Variable(it) if sharings.get(&it) == Some(&Sharing::Tile));
    // Around the body, there are only copies that change nothing unless the body does.
    let body = region.iter().find(|statement| statement.blocks().next().is_some())?;
    let Statement::Block(_, body) = body else { return None };
    let mut per_gang = HashSet::new();
    let mut found = None;
    for statement in region.iter().filter(|statement| matches!(statement, Statement::Let(_))).chain(body) {
        match statement {
            Statement::Line(_) => {}
            Statement::Let(value) => {
                let expr = &module[*value].expr;
                if matches!(expr, Expr::Load(from) if !is_shared(from))
                    || expr.operands().iter().any(|it| differs(module, &per_gang, it))
                {
                    per_gang.insert(*value);
                }
            }
            // The first gang has stored the same.
            Statement::Store(to, _) if is_shared(to) => {}
            Statement::If(condition, _, otherwise) if otherwise.is_empty() && found.is_none() => {
                found = Some(*condition)
            }
            _ => return None,
        }
    }
    let Expr::Op(Op::Binary(op @ (Lt | Le | Eq)), operands) = &module[found?].expr else { return None };
    let index = &module[operands[0]].expr;
    let is_flat = *index == Expr::FlatLocal || *index == Expr::Local(0) && module.rank == 1;
    (is_flat && !differs(module, &per_gang, &operands[1])).then_some((if *op == Lt { Lt } else { Le }, operands[1]))
}

fn differs(module: &Module, per_gang: &HashSet<Value>, value: &Value) -> bool {
    per_gang.contains(value) || matches!(module[*value].expr, Expr::Thread(_) | Expr::Local(_) | Expr::FlatLocal)
}
