//! Turns loads and stores of neighbouring words into those of vectors.
//!
//! The words of a vector are those of one element, or of elements such as `a[4 * k]` to `a[4 * k + 3]`. A vector of
//! an array that the kernel only reads is loaded where its block first needs a lane.
//!
//! A store to one lane may write them all, so a written array must be left alone unless no other invocation uses the
//! vector. Coarsening in row-major order makes that so. The lanes then live in variables while the kernel runs:
//!
//! ```text
//! y[4 * x] += 1; if c { y[4 * x + 1] = 0; }   =>   [a, b, ..] = y[x]; a += 1; if c { b = 0; } y[x] = [a, b, ..];
//! ```

use std::collections::{BTreeMap, HashMap, HashSet};
use std::mem;

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use super::writer::word_type;
use crate::ir::{Address, Base, Block, Builder, Expr, Memory, Module, Op, Pointer, Root, Statement, Value, Variable};
use crate::passes::{prune, tidy};

/// How far back an index is followed.
const MAX_DEPTH: usize = 12;

/// Names a vector: its memory, the values that its position is made of, and how many vectors it lies beyond them.
type Vector = (Memory, Vec<Value>, u64);

/// Loads as a vector what is read of each, if that is two lanes or more. `aligned` is [`super::Variant::aligned`].
pub(super) fn load_neighbours(module: &mut Module, aligned: u64) {
    let mut lanes = lanes(module, aligned);
    let mut used: HashMap<Vector, HashSet<usize>> = HashMap::new();
    lanes.values().for_each(|(vector, lane)| _ = used.entry(vector.clone()).or_default().insert(*lane));
    lanes.retain(|_, (vector, _)| !module[vector.0].written && used[vector].len() > 1);
    if !lanes.is_empty() {
        module.rewrite_functions(|module, function| load_in(module, &mut function.body, &lanes, HashMap::new()));
        prune(module);
    }
}

/// `loaded` has the vectors that enclosing blocks have loaded.
fn load_in(module: &mut Module, block: &mut Block, lanes: &Lanes, mut loaded: HashMap<Vector, Value>) {
    for mut statement in mem::take(block) {
        statement.blocks_mut().for_each(|inner| load_in(module, inner, lanes, loaded.clone()));
        if let Statement::Let(value) = statement
            && let Some((pointer, (vector, lane))) = statement.pointer(module).and_then(|it| lanes.get_key_value(it))
        {
            let whole = *loaded.entry(vector.clone()).or_insert_with(|| {
                let words = module[vector.0].element.words() as i128;
                let ty = declare_vectors(module, vector.0);
                let out = &mut Builder { module, block };
                let start = out.with_constant(BinaryOp::Mul, pointer.indices[0], words);
                let word = out.binary(BinaryOp::Add, start, pointer.indices[1]);
                let index = out.with_constant(BinaryOp::Shr, word, 2);
                out.define(Expr::Load(Pointer { root: pointer.root, indices: vec![index] }), ty)
            });
            module.values[value.0].expr = Expr::Op(Op::Extract(*lane), vec![whole]);
        }
        block.push(statement);
    }
}

/// Keeps each vector in variables, in a kernel that has been coarsened by `factor` in row-major order.
///
/// `overwritten` has the offsets of the buffers whose old contents need no loading.
pub(super) fn keep_own(module: &mut Module, factor: usize, overwritten: &[usize]) {
    let lanes = lanes(module, u64::MAX);
    // The variable of each lane that is used.
    let mut copies: BTreeMap<Vector, [Option<Variable>; 4]> = BTreeMap::new();
    let mut body = mem::take(&mut module.kernel_mut().body);
    module.rewrite_block(&mut body, &mut |out, mut statement| {
        if let Statement::Let(value) | Statement::Store(_, value) = statement
            && let Some((vector, lane)) = statement.pointer(out.module).and_then(|pointer| lanes.get(pointer))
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
    for ((memory, _, number), variables) in copies {
        let ty = declare_vectors(module, memory);
        let buffer = module[memory].clone();
        let out = &mut Builder { module, block: &mut start };
        let variables = variables.map(|it| it.unwrap_or_else(|| out.variable("lane", word_type(buffer.element))));
        let first = out.with_constant(BinaryOp::Mul, invocation, (factor * buffer.element.words() / 4) as i128);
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

/// Declares the memory as vectors, and returns their type.
fn declare_vectors(module: &mut Module, memory: Memory) -> Base {
    module[memory].has_vectors = true;
    Base::Vector(word_type(module[memory].element))
}

/// The vector and the lane of each pointer for which they are known.
type Lanes = HashMap<Pointer, (Vector, usize)>;

fn lanes(module: &Module, aligned: u64) -> Lanes {
    module.pointers().filter_map(|pointer| Some((pointer.clone(), lane(module, aligned, pointer)?))).collect()
}

fn lane(module: &Module, aligned: u64, pointer: &Pointer) -> Option<(Vector, usize)> {
    let (Root::Buffer(memory @ Memory::Array(index)), &[position, word]) = (pointer.root, &pointer.indices[..]) else {
        return None;
    };
    let buffer = Some(&module[memory]).filter(|buffer| !buffer.has_bytes && !buffer.is_atomic())?;
    let words = buffer.element.words() as u64;
    let word = module.constant(word)?;
    let is_aligned = aligned.checked_shr(index as u32).is_some_and(|bits| bits & 1 == 1) && !buffer.is_reshaped;
    let (start, word) = match &module[position].expr {
        Expr::Op(Op::Element(_), operands) if is_aligned => {
            let (last, outer) = Address::of(operands).indices.split_last()?;
            let (start, step) = split(module, *last, MAX_DEPTH);
            start.is_none_or(|start| is_multiple_of_4(module, start, MAX_DEPTH)).then_some(())?;
            (outer.iter().copied().chain(start).collect(), step.checked_mul(words)?.checked_add(word)?)
        }
        _ if words.is_multiple_of(4) => (vec![position], word),
        _ => return None,
    };
    Some(((memory, start, word / 4), word as usize % 4))
}

/// An index as something plus a constant.
fn split(module: &Module, index: Value, depth: usize) -> (Option<Value>, u64) {
    let peel = |rest: Value, term: Value| Some((rest, module.constant(term).filter(|step| *step < 1 << 16)?));
    let sum = match &module[index].expr {
        Expr::Constant(step) => return (None, *step),
        Expr::Op(Op::Binary(BinaryOp::Add), pair) if depth > 0 => peel(pair[0], pair[1]).or(peel(pair[1], pair[0])),
        _ => None,
    };
    let Some((rest, step)) = sum else { return (Some(index), 0) };
    let (start, earlier) = split(module, rest, depth - 1);
    (start, earlier.saturating_add(step))
}

fn is_multiple_of_4(module: &Module, value: Value, depth: usize) -> bool {
    use BinaryOp::{Add, BitAnd, Mul, Shl, Sub};
    let holds = |operand: &Value| depth > 0 && is_multiple_of_4(module, *operand, depth - 1);
    match &module[value].expr {
        _ if !matches!(module.scalar(value), Scalar::Usize | Scalar::U32) => false,
        Expr::Constant(number) => number.is_multiple_of(4),
        Expr::Op(Op::Binary(Mul | BitAnd), operands) => operands.iter().any(holds),
        Expr::Op(Op::Binary(Shl), operands) => module.constant(operands[1]) >= Some(2),
        Expr::Op(Op::AndNot, operands) => module.constant(operands[1]).is_some_and(|mask| mask % 4 == 3),
        Expr::Op(Op::Binary(Add | Sub) | Op::Cast, operands)
        | Expr::Op(Op::Min | Op::Max | Op::SaturatingSub, operands) => operands.iter().all(holds),
        _ => false,
    }
}

#[cfg(test)]
mod tests;
