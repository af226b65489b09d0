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

use super::flow::Point;
use super::tiles::Loans;
use crate::error::{Code, CompileError};
use crate::ir::{Expr, Memory, Module, Op, Pointer, Root, Statement, Together, Value, Variable, walk};

pub(super) fn check(module: &Module, loans: &Loans, points: &[Point<'_>]) -> Result<(), CompileError> {
    // Atomics may be shared, but a `&mut Atomic` promises as much as any other `&mut`.
    let mut stored: HashSet<_> = loans.mutable.iter().copied().filter(|it| module[*it].is_atomic()).collect();
    for function in &module.functions {
        walk(&function.body, &mut |statement| {
            if let Statement::Store(Pointer { root: Root::Buffer(memory), .. }, _) = statement {
                stored.insert(*memory);
            }
        });
    }
    if let Some((memory, location)) = loans.across_barriers.iter().find(|(memory, _)| stored.contains(memory)) {
        return Err(held_across(module, *memory, *location));
    }

    let mut tracer = Tracer { module, points, seen: HashSet::new() };
    for (at, point) in points.iter().enumerate() {
        for (memory, position) in references(module, point.statement) {
            if stored.contains(&memory) && tracer.is_stale(at, position) {
                return Err(held_across(module, memory, point.line));
            }
        }
        // A coerced reference to atomics may have been a `&mut`.
        if let Statement::Let(marker) = point.statement
            && let Expr::Op(Op::BorrowedSince(memory), since) = &module[*marker].expr
            && (stored.contains(memory) || module[*memory].is_atomic())
            && tracer.is_stale(at, since[0])
        {
            return Err(coerced_across(module, *memory, point.line));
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

/// What holds the reference that is being traced.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Value(Value),
    Variable(Variable),
}

struct Tracer<'a> {
    module: &'a Module,
    points: &'a [Point<'a>],
    /// A point, the holder before it, and whether a barrier follows. No trace need repeat what another has passed.
    seen: HashSet<(usize, Holder, bool)>,
}

impl Tracer<'_> {
    /// Whether a barrier may lie between the taking of this reference and the point `at`.
    fn is_stale(&mut self, at: usize, reference: Value) -> bool {
        let mut pending = vec![(at, Holder::Value(reference), false)];
        while let Some(state @ (at, holder, has_waited)) = pending.pop() {
            let is_none = matches!(holder, Holder::Value(value) if self.module[value].expr.is_global());
            if is_none || !self.seen.insert(state) {
                continue;
            }
            for &before in &self.points[at].predecessors {
                match *self.points[before].statement {
                    Statement::Let(value) if holder == Holder::Value(value) => match &self.module[value].expr {
                        Expr::Op(Op::Element(_) | Op::ProgramPoint, _) if has_waited => return true,
                        Expr::Op(Op::ProgramPoint, operands) => {
                            pending.extend(operands.iter().map(|operand| (before, Holder::Value(*operand), false)));
                        }
                        Expr::Load(Pointer { root: Root::Variable(variable), .. }) => {
                            pending.push((before, Holder::Variable(*variable), has_waited));
                        }
                        _ => {}
                    },
                    Statement::Store(Pointer { root: Root::Variable(variable), .. }, value)
                        if holder == Holder::Variable(variable) =>
                    {
                        pending.push((before, Holder::Value(value), has_waited));
                    }
                    Statement::Together(_, Together::Barrier { .. } | Together::Shuffle { .. }) => {
                        pending.push((before, holder, true));
                    }
                    _ => pending.push((before, holder, has_waited)),
                }
            }
        }
        false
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
