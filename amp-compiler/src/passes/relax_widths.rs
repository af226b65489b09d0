//! Lets an operator on `usize`s leave 32 bits, unless its result is an index.
//!
//! ```text
//! check fits.mul %i, #k                     %p: usize leaves = mul %i, #k
//! %p: usize = mul %i, #k          =>        %r: usize = rem %p, #n
//! %r: usize = rem %p, #n
//! ```
//!
//! Where Rust checks for overflow, its check takes the place of the one that goes. An index keeps its check, which costs
//! less than 64 bits would, and which `version_loops` can take out of a loop.

use std::collections::HashMap;

use crate::analysis::sizes::indices;
use crate::ir::{Check, Expr, Module, Op, Reach, Statement, Value};

pub(crate) fn relax_widths(module: &mut Module) {
    // A range may have had a wide end that has since been folded away, as in `(0..1 << 40).step_by(1 << 20)`.
    if (0..module.values.len()).any(|index| module.is_wide_constant(Value(index))) {
        module.values.iter_mut().filter(|it| it.reach == Reach::Follows).for_each(|it| it.reach = Reach::Leaves);
    }
    let Some(overflows) = module.width_checks.take() else { return };
    let is_index = indices(module);
    let mut results: HashMap<Expr, Vec<Value>> = HashMap::new();
    for statement in module.statements() {
        if let Statement::Let(value) = statement
            && module.is_pointer_sized(*value)
        {
            results.entry(module[*value].expr.clone()).or_default().push(*value);
        }
    }
    // An unrolled loop has several copies of one check, which may not all stay.
    let mut replacements = HashMap::new();
    module.rewrite_statements(|out, statement| {
        let Statement::Check { check, condition, .. } = statement else { return out.block.push(statement) };
        let (Some(overflow), Expr::Op(Op::Fits(op), operands)) =
            (overflows.get(&check), out.module[condition].expr.clone())
        else {
            return out.block.push(statement);
        };
        let results = results.get(&Expr::Op(Op::Binary(op), operands.clone())).map_or(&[][..], Vec::as_slice);
        if !results.is_empty() && results.iter().all(|it| is_index.of(*it) && out.module[*it].reach != Reach::Leaves) {
            return out.block.push(statement);
        }
        results.iter().for_each(|result| out.module.values[result.0].reach = Reach::Leaves);
        if let Some(message) = *overflow {
            let checks = &mut out.module.checks;
            let check = *replacements.entry(check).or_insert_with(|| {
                checks.push(Check { location: checks[check].location, message: message.into() });
                checks.len() - 1
            });
            let condition = out.fits(op, operands[0], operands[1]);
            out.block.push(Statement::Check { check, condition, operands: Vec::new() });
        }
    });
}
