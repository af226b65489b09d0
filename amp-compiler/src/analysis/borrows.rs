//! The borrow rule: no reference into memory that threads write lives across a barrier.
//!
//! In the IR, a reference is the position of an element. Each use of one is traced back, through variables, to the
//! [`Op::Element`] that took it. The rule is broken if that way passes a barrier or a shuffle.
//!
//! rustc may also take a reference by coercing a handle to tile memory, and the front end learns of that only when
//! the reference is used. So it emits an [`Op::ProgramPoint`] wherever a coercion may be, and at the use an
//! [`Op::BorrowedSince`] that names the point. That is traced likewise. This is refused, since a barrier lies between:
//!
//! ```text
//! let row = if c { &a } else { &b };    if c { %0 = program_point;  store $since, %0 }
//!                                       else { %1 = program_point;  store $since, %1 }
//! barrier();                            barrier
//! sum(row)                              %2 = load $since
//!     // `sum` takes a `&[f32]`         %3 = borrowed_since @a %2
//!                                       %4 = borrowed_since @b %2
//! ```

use std::collections::HashSet;

use amp_syntax::Location;

use super::flow::{Point, search};
use super::tiles::Loans;
use crate::error::{Code, CompileError};
use crate::ir::{Collective, Expr, Memory, Module, Op, Pointer, Root, Statement, Value, Variable};

pub(super) fn check(module: &Module, loans: &Loans, points: &[Point<'_>]) -> Result<(), CompileError> {
    // Atomics may be shared, but a `&mut Atomic` promises as much as any other `&mut`.
    let mut stored: HashSet<_> = loans.mutable.iter().copied().filter(|it| module[*it].is_atomic()).collect();
    stored.extend(module.statements().filter_map(|statement| match statement {
        Statement::Store(Pointer { root: Root::Buffer(memory), .. }, _) => Some(*memory),
        _ => None,
    }));
    if let Some((memory, location)) = loans.across_barriers.iter().find(|(memory, _)| stored.contains(memory)) {
        return Err(held_across(module, *memory, *location));
    }

    // No trace need repeat what another has passed.
    let mut seen = HashSet::new();
    let mut is_stale = |at: usize, reference: Value| {
        let mut found = false;
        let step = |statement: &Statement, trace| step_back(module, statement, trace, &mut found);
        let start = Trace { holder: Holder::Value(reference), has_waited: false };
        search(points, |point| point.predecessors.clone(), vec![(at, start)], &mut seen, step);
        found
    };
    for (at, point) in points.iter().enumerate() {
        let Point { statement: Some(statement), line: Some(line), .. } = *point else { continue };
        for (memory, position) in references(module, statement) {
            if stored.contains(&memory) && is_stale(at, position) {
                return Err(held_across(module, memory, line));
            }
        }
        // A coerced reference to atomics may have been a `&mut`.
        if let Statement::Let(marker) = statement
            && let Expr::Op(Op::BorrowedSince(memory), since) = &module[*marker].expr
            && (stored.contains(memory) || module[*memory].is_atomic())
            && is_stale(at, since[0])
        {
            let refuse = if loans.slice_uses.contains(marker) { held_across } else { coerced_across };
            return Err(refuse(module, *memory, line));
        }
    }
    Ok(())
}

/// The memory and the position of each reference that the statement itself uses or passes to a function.
fn references(module: &Module, statement: &Statement) -> Vec<(Memory, Value)> {
    let passed = |value: &Value| match module[*value].expr {
        Expr::Op(Op::Element(memory), _) => Some((memory, *value)),
        _ => None,
    };
    match (statement, statement.pointer(module)) {
        (_, Some(Pointer { root: Root::Buffer(memory), indices })) => vec![(*memory, indices[0])],
        (Statement::Call { values, .. }, _) => values.iter().filter_map(passed).collect(),
        _ => Vec::new(),
    }
}

/// A reference, on the way back from a use.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Trace {
    holder: Holder,
    /// Whether a barrier lies between here and the use.
    has_waited: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Value(Value),
    Variable(Variable),
}

/// The traces that go on before a statement. Sets `is_stale` if that takes the reference, and a barrier follows.
fn step_back(module: &Module, statement: &Statement, trace: Trace, is_stale: &mut bool) -> Vec<Trace> {
    let held_by = |holder| Trace { holder, ..trace };
    match (statement, trace.holder) {
        (_, Holder::Value(value)) if module[value].expr.is_global() => Vec::new(),
        (Statement::Let(defined), Holder::Value(value)) if *defined == value => match &module[value].expr {
            Expr::Load(Pointer { root: Root::Variable(variable), .. }) => vec![held_by(Holder::Variable(*variable))],
            Expr::Op(op @ (Op::Element(_) | Op::ProgramPoint), operands) => {
                *is_stale |= trace.has_waited;
                let earlier = operands.iter().filter(|_| *op == Op::ProgramPoint);
                earlier.map(|point| held_by(Holder::Value(*point))).collect()
            }
            _ => Vec::new(),
        },
        (Statement::Store(pointer, value), Holder::Variable(variable)) if pointer.root == Root::Variable(variable) => {
            vec![held_by(Holder::Value(*value))]
        }
        (
            Statement::Collective(
                _,
                Collective::Barrier { .. } | Collective::Shuffle { .. } | Collective::Ballot { .. },
            ),
            _,
        ) => {
            vec![Trace { has_waited: true, ..trace }]
        }
        _ => vec![trace],
    }
}

fn held_across(module: &Module, memory: Memory, location: Location) -> CompileError {
    let (what, handle) = match memory {
        Memory::Array(_) => (format!("`{}`", module[memory].name), "the array and an index"),
        Memory::Tile(_) => ("tile memory".into(), "the handle, as in `s: &mut TileStatic<[f32; 256]>`"),
    };
    let message = format!(
        "a reference into {what} lives across a barrier, where other threads may change what it points to; \
         index again after the barrier, and give a function that waits {handle}"
    );
    CompileError::coded(Code::ReferenceAcrossBarrier, location, message)
}

fn coerced_across(module: &Module, memory: Memory, location: Location) -> CompileError {
    let what = match memory {
        Memory::Array(_) => format!("`{}`", module[memory].name),
        Memory::Tile(_) => "tile memory".into(),
    };
    let message = format!(
        "this may be a reference into {what} that lives across a barrier, if rustc has coerced a handle to it; \
         keep the handle in a variable or a parameter whose type is written out, as in `s: &mut TileStatic<[f32; 256]>`"
    );
    CompileError::coded(Code::ReferenceAcrossBarrier, location, message)
}
