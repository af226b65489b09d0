//! Loads four neighbouring words of an array that the kernel only reads as one vector.
//!
//! They are the words of one element, or one-word elements such as `a[4 * k]` to `a[4 * k + 3]`.

use std::collections::{HashMap, HashSet};

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use super::Variant;
use super::function::FunctionWriter;
use crate::ir::{Address, Expr, Memory, Module, Op, Pointer, Root, Value, walk};

/// How far back an index is followed.
const MAX_DEPTH: usize = 12;

/// Names a vector: its memory, the values that its position is made of, and how many vectors lie between.
pub(super) type Vector = (Memory, Vec<Value>, u64);

#[derive(Default)]
pub(super) struct Vectors {
    /// The vector of each load that has one, and its lane there.
    lanes: HashMap<Pointer, (Vector, u64)>,
    /// The memory that is declared as vectors.
    pub memory: HashSet<Memory>,
}

impl Vectors {
    pub fn find(module: &Module, variant: Variant<'_>) -> Self {
        let mut lanes = HashMap::new();
        for function in module.functions.iter().filter(|_| !variant.shared && !variant.quads) {
            walk(&function.body, &mut |statement| {
                if let Some(pointer) = statement.pointer(module) {
                    lanes.extend(lane(module, variant, pointer).map(|lane| (pointer.clone(), lane)));
                }
            });
        }
        let mut used: HashMap<Vector, HashSet<u64>> = HashMap::new();
        lanes.values().for_each(|(vector, lane)| _ = used.entry(vector.clone()).or_default().insert(*lane));
        lanes.retain(|_, (vector, _)| used[vector].len() > 1);
        Self { memory: lanes.values().map(|((memory, ..), _)| *memory).collect(), lanes }
    }
}

fn lane(module: &Module, variant: Variant<'_>, pointer: &Pointer) -> Option<(Vector, u64)> {
    let (Root::Buffer(memory @ Memory::Array(place)), &[position, word]) = (pointer.root, &pointer.indices[..]) else {
        return None;
    };
    // A store to one lane of a vector may write them all.
    let buffer = Some(&module[memory]).filter(|buffer| !buffer.written)?;
    if buffer.element.device_size.is_multiple_of(16) {
        return module.constant(word).map(|word| ((memory, vec![position], word / 4), word % 4));
    }
    let Expr::Op(Op::Element(_), operands) = &module[position].expr else { return None };
    let (last, outer) = Address::of(operands).indices.split_last()?;
    let (start, step) = split(module, *last, MAX_DEPTH);
    let is_aligned = variant.aligned.checked_shr(place as u32)? & 1 == 1 && !buffer.relaid;
    (is_aligned
        && buffer.element.device_size == 4
        && start.is_none_or(|start| is_multiple_of_4(module, start, MAX_DEPTH)))
    .then(|| ((memory, outer.iter().copied().chain(start).collect(), step / 4), step % 4))
}

/// An index as something plus a constant.
fn split(module: &Module, index: Value, depth: usize) -> (Option<Value>, u64) {
    match &module[index].expr {
        Expr::Constant(step) => (None, *step),
        Expr::Op(Op::Binary(BinaryOp::Add), pair) if depth > 0 => {
            match [pair[0], pair[1]].map(|term| module.constant(term).filter(|step| *step < 1 << 16)) {
                [_, Some(step)] | [Some(step), _] => {
                    let other = pair[usize::from(module.constant(pair[0]).is_some())];
                    let (start, earlier) = split(module, other, depth - 1);
                    (start, earlier.saturating_add(step))
                }
                _ => (Some(index), 0),
            }
        }
        _ => (Some(index), 0),
    }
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

impl FunctionWriter<'_, '_> {
    /// A word of memory that is declared as vectors. `index` counts words. A vector is loaded once in its block.
    pub(super) fn in_vector(
        &mut self,
        memory: Memory,
        pointer: &Pointer,
        index: impl FnOnce(&mut Self) -> String,
    ) -> String {
        let name = self.context.interface.memory(memory).name.clone();
        let Some((vector, lane)) = self.context.interface.vectors.lanes.get(pointer).cloned() else {
            let (index, at) = (index(self), self.context.names.fresh("word"));
            self.emit(format!("let {at} = {index};"));
            return format!("{name}[{at} >> 2u][{at} & 3u]");
        };
        if !self.vectors.contains_key(&vector) {
            let (index, loaded) = (index(self), self.context.names.fresh("four"));
            self.emit(format!("let {loaded} = {name}[({index}) >> 2u];"));
            self.vectors.insert(vector.clone(), loaded);
        }
        format!("{}[{lane}]", self.vectors[&vector])
    }
}
