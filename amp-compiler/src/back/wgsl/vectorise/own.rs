//! Keeps the vectors of an elementwise kernel in variables.
//!
//! After coarsening in row-major order, no other invocation uses them. So they are loaded first and stored last:
//!
//! ```text
//! y[4 * x] += 1; if c { y[4 * x + 1] = 0; }   =>   [a, b, ..] = y[x]; a += 1; if c { b = 0; } y[x] = [a, b, ..];
//! ```

use std::collections::BTreeMap;
use std::mem;

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use super::declare_vectors;
use super::lanes::{Lane, Vector, lanes};
use crate::back::wgsl::writer::word_type;
use crate::ir::{Block, Builder, Expr, Module, Op, Pointer, Root, Statement, Variable};
use crate::passes::tidy;

/// `overwritten` has the offsets of the buffers whose old contents need no loading.
pub(in crate::back::wgsl) fn keep_own(module: &mut Module, overwritten: &[usize]) {
    let lanes = lanes(module, u64::MAX);
    // The variable of each lane that is used.
    let mut copies: BTreeMap<Vector, [Option<Variable>; 4]> = BTreeMap::new();
    let mut body = mem::take(&mut module.kernel_mut().body);
    module.rewrite_block(&mut body, &mut |out, mut statement| {
        if let Statement::Let(value) | Statement::Store(_, value) = statement
            && let Some(Lane { vector, lane }) = statement.pointer(out.module).and_then(|pointer| lanes.get(pointer))
        {
            let copy = &mut copies.entry(vector.clone()).or_default()[*lane];
            let copy = *copy.get_or_insert_with(|| out.variable("lane", out.module[value].ty.clone()));
            match &mut statement {
                Statement::Store(pointer, _) => *pointer = copy.into(),
                _ => out.module.values[value.0].expr = Expr::Load(copy.into()),
            }
        }
        out.block.push(statement);
    });

    let invocation = module.add(Expr::Thread(0), Scalar::Usize);
    let mut start = Block::new();
    let mut end = Block::new();
    for (vector, variables) in copies {
        let (memory, number) = (vector.memory(), vector.number);
        let ty = declare_vectors(module, memory);
        let buffer = module[memory].clone();
        let out = &mut Builder { module, block: &mut start };
        let variables = variables.map(|it| it.unwrap_or_else(|| out.variable("lane", word_type(buffer.element))));
        let first = out.with_constant(BinaryOp::Mul, invocation, buffer.element.words() as i128);
        let index = out.with_constant(BinaryOp::Add, first, number.into());
        let pointer = Pointer { root: Root::Buffer(memory), indices: vec![index] };
        if !overwritten.contains(&buffer.offset) {
            let whole = out.define(Expr::Load(pointer.clone()), ty);
            for (lane, variable) in variables.into_iter().enumerate() {
                let old = out.op(Op::Extract(lane), &[whole], out.module.variables[variable.0].ty.clone());
                out.store(variable, old);
            }
        }
        if buffer.written {
            let out = &mut Builder { module, block: &mut end };
            let new = variables.map(|variable| out.load(variable));
            let whole = out.op(Op::Compose, &new, ty);
            end.push(Statement::Store(pointer, whole));
        }
    }
    module.kernel_mut().body = [start, body, end].concat();
    tidy(module);
}
