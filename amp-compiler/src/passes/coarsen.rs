//! Thread coarsening: one invocation runs several neighbouring threads in step.
//!
//! What is uniform among them runs once, and the rest is copied for each. Threads have no order, so any interleaving
//! is one of theirs. Along `y`:
//!
//! ```text
//! for k in 0..n { s += a[y][k] * b[k][x]; }   =>   first = y * 2;
//!                                                  for k in 0..n { v = b[k][x]; s0 += a[first][k] * v;
//!                                                                               s1 += a[first + 1][k] * v; }
//! ```

use std::collections::HashSet;
use std::{mem, ptr, slice};

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use super::copy::Renaming;
use crate::analysis::flow::{self, Point};
use crate::analysis::variance::{Threads, Variance, Variances};
use crate::ir::{Block, Builder, Expr, Memory, Module, Op, Pointer, Root, Statement, Value, Variable};

/// Which threads one invocation runs. The kernel must have no tiles, and no checks left to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coarsening {
    /// Four neighbours in row-major order, which makes the domain one axis of any length. Each thread must touch only
    /// the elements at its own index, in buffers that have the domain's extent and are padded to a multiple of 4.
    Flat,
    /// This many on each device axis. Each number must divide the domain's length there.
    Block([usize; 3]),
}

impl Coarsening {
    /// How many threads it takes on each device axis.
    pub fn factors(self) -> [usize; 3] {
        if let Self::Block(factors) = self { factors } else { [4, 1, 1] }
    }
}

/// Afterwards the thread's index counts invocations.
pub(crate) fn coarsen(module: &mut Module, coarsening: Coarsening) {
    // With `x` last, the copies for neighbouring elements stand side by side.
    for (axis, factor) in coarsening.factors().into_iter().enumerate().rev().filter(|(_, factor)| *factor > 1) {
        coarsen_axis(module, (coarsening != Coarsening::Flat).then_some(axis), factor);
    }
}

/// No `axis` means row-major order.
fn coarsen_axis(module: &mut Module, axis: Option<usize>, factor: usize) {
    super::prune(module);
    let index = isolate_index(module, axis);
    let points = flow::graph(module);
    let variances = Variances::find(module, &points, &Neighbours { module, axis: axis.unwrap_or(0) });
    let shared = shared_statements(&points, &variances);
    let body = mem::take(&mut module.kernel_mut().body);

    let mut start = Block::new();
    let out = &mut Builder { module, block: &mut start };
    let Statement::Let(own) = body[0] else { unreachable!("the index has been isolated") };
    let first = out.with_constant(BinaryOp::Mul, index, factor as i128);
    out.module.values[first.0].name = Some("first");
    let mut threads = renamings(out.module, &variances, factor);
    for (renaming, thread) in threads.iter_mut().zip(0..) {
        renaming.values.insert(own, out.with_constant(BinaryOp::Add, first, thread));
    }
    start.append(&mut interleave(module, &shared, &body[1..], &mut threads));
    module.kernel_mut().body = start;
    super::tidy(module);
}

/// Makes every use of the thread's index go through a first `Let`, which each thread can replace. Returns the index.
fn isolate_index(module: &mut Module, axis: Option<usize>) -> Value {
    let thread = Expr::Thread(axis.unwrap_or(0));
    let is_flat = axis.is_none();
    let values = (0..module.values.len()).map(Value);
    let mut start = Block::new();
    let out = &mut Builder { module, block: &mut start };
    let index = out.module.add(thread.clone(), Scalar::Usize);
    let own = out.define(Expr::Op(Op::Cast, vec![index]), Scalar::Usize);
    let mut shown = own;
    if is_flat {
        // A thread past the end works on padding, under the last index, for which the proofs hold.
        let len = out.module.add(Expr::Domain(0), Scalar::Usize);
        let last = out.with_constant(BinaryOp::Sub, len, 1);
        shown = out.op(Op::Min, &[own, last], Scalar::Usize);
        out.module.rank = 1;
    }
    let zero = out.integer(0, Scalar::Usize);
    for value in values {
        match &mut module.values[value.0].expr {
            expr if *expr == thread => {
                *expr = Expr::Op(Op::Cast, vec![shown]);
                start.push(Statement::Let(value));
            }
            Expr::Op(Op::Element(_), operands) if is_flat => *operands = vec![own, zero],
            _ => {}
        }
    }
    module.kernel_mut().body.splice(..0, start);
    index
}

struct Neighbours<'a> {
    module: &'a Module,
    axis: usize,
}

impl Threads for Neighbours<'_> {
    fn index(&self, index: &Expr) -> Variance {
        if *index == Expr::Thread(self.axis) { Variance::Varying } else { Variance::Uniform }
    }

    fn is_volatile(&self, memory: Memory, _: Value) -> bool {
        self.module[memory].written || self.module[memory].is_atomic()
    }

    /// There are no masks, so each thread needs a whole copy of what it may leave alone.
    fn diverges_whole(&self, _: &Statement) -> bool {
        true
    }
}

/// Gives each thread after the first a copy of each variable that is not uniform.
fn renamings(module: &mut Module, variances: &Variances, factor: usize) -> Vec<Renaming> {
    let mut threads: Vec<_> = (0..factor).map(|_| Renaming::default()).collect();
    for variable in (0..module.variables.len()).map(Variable).filter(|it| variances.variable_differs(*it)) {
        for thread in &mut threads[1..] {
            thread.variables.insert(variable, Variable(module.variables.len()));
            module.variables.push(module.variables[variable.0].clone());
        }
    }
    threads
}

/// The statements that run once for all the threads.
type Shared = HashSet<*const Statement>;

fn shared_statements(points: &[Point<'_>], variances: &Variances) -> Shared {
    let is_shared = |(at, point): &(usize, &Point<'_>)| match point.statement {
        Some(Statement::Store(Pointer { root: Root::Variable(it), .. }, _)) => !variances.variable_differs(*it),
        Some(Statement::Store(..) | Statement::Print(..) | Statement::Check { .. }) => false,
        _ => !variances.differs(*at) && !variances.has_divergent_exit(point),
    };
    points.iter().enumerate().filter(is_shared).filter_map(|(_, point)| point.statement.map(ptr::from_ref)).collect()
}

fn interleave(module: &mut Module, shared: &Shared, block: &[Statement], threads: &mut [Renaming]) -> Block {
    let mut out = Block::new();
    for statement in block {
        if shared.contains(&ptr::from_ref(statement)) {
            let mut once = statement.clone();
            for (new, old) in once.blocks_mut().zip(statement.blocks()) {
                *new = interleave(module, shared, old, threads);
            }
            out.push(once);
        } else {
            out.extend(threads.iter_mut().flat_map(|thread| thread.copy(module, slice::from_ref(statement))));
        }
    }
    out
}

#[cfg(test)]
mod tests;
