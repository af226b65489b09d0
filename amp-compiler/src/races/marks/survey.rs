//! Marks in a [slice](crate::races::slice), which show that a launch has no race whatever its arrays hold.

use std::collections::BTreeSet;

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp::{Ne, Sub};

use super::Marker;
use super::floors::CLEARING;
use crate::ir::{Block, Builder, Check, Expr, Message, Module, Root, ShadowWord, Statement, Value};
use crate::races::Request;
use crate::races::shadow::{self, Shadowing};
use crate::races::sites::{Role, Sites};
use crate::races::slice::{is_rounded, slice};
use crate::races::trim::trim;

/// The kernel's slice, with a fault wherever two threads might race. `None` if that would miss a site.
pub(in crate::races) fn survey(
    original: &Module,
    sites: &Sites,
    watched: &BTreeSet<usize>,
    request: &Request,
) -> Option<(Module, Shadowing)> {
    let mut module = shadow::without_effects(original);
    let mut marker = Marker::new(&mut module, sites, watched, request);
    let is_unknown = if module.fast_math { is_rounded } else { |_: &_| false };
    let lost = slice(&mut module, sites, is_unknown, &mut |out, statement, role, is_certain| match role {
        Role::Site(_) => marker.after(out, role),
        // The shadow's own life may start only where all threads surely are.
        _ if !is_certain => {}
        _ => {
            out.block.push(statement);
            marker.after(out, role);
        }
    });
    if watched.iter().any(|site| lost.contains(site)) || marker.declared.len() < marker.in_tile.len() {
        return None;
    }
    let mut shadowing = marker.finish(&mut module);
    trim(&mut module, original.checks.len(), false);
    limit_trips(&mut module);

    let mut words = BTreeSet::new();
    for statement in module.statements() {
        let operands = statement.operands(&module).into_iter();
        words.extend(
            operands.filter_map(|value| if let Expr::Word(word) = module[value].expr { Some(word) } else { None }),
        );
        if statement.pointer(&module).is_some_and(|pointer| pointer.root == Root::Words) {
            words.extend(0..original.words.len());
        }
    }
    // The others say only where the marks lie.
    shadowing.words = words.into_iter().filter(|word| *word < original.words.len()).collect();
    Some((module, shadowing))
}

/// Makes a thread fault after [`ShadowWord::Trips`]. In the kernel, a fault that the slice lacks may end a loop.
fn limit_trips(module: &mut Module) {
    let mut start = Block::new();
    let out = &mut Builder { module, block: &mut start };
    let (left, all) = (out.variable("trips_left", Scalar::U32), out.shadow_word(ShadowWord::Trips));
    out.store(left, all);
    module.rewrite_statements(|out, mut statement| {
        if let Statement::Loop(label, _, trip) = &mut statement
            && *label != CLEARING
        {
            let count = out.nested(|out| {
                let before = out.load(left);
                let has_more = out.with_constant(Ne, before, 0);
                give_up_unless(out, has_more);
                let after = out.with_constant(Sub, before, 1);
                out.store(left, after);
            });
            trip.splice(..0, count);
        }
        out.block.push(statement);
    });
    module.kernel_mut().body.splice(..0, start);
}

/// A fault of a survey, which nobody reads.
pub(super) fn give_up_unless(out: &mut Builder, condition: Value) {
    out.module.checks.push(Check { location: out.module.location, message: Message::default() });
    out.block.push(Statement::Check { check: out.module.checks.len() - 1, condition, operands: Vec::new() });
}
