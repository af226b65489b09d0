//! Finds which vector a word lies in, and in which lane.

use std::collections::HashMap;

use amp_syntax::tree::BinaryOp;

use crate::analysis::linear::{Linear, Terms};
use crate::ir::{Address, Buffer, Expr, Memory, Module, Op, Pointer, Root, Source, Value};

/// How far back a multiple of 4 is followed.
const MAX_DEPTH: usize = 4;

/// A word of some memory, which is a multiple of 4.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Origin {
    pub memory: Memory,
    /// What picks the row, if only the launch knows how long a row is.
    row: Vec<Value>,
    terms: Terms,
}

/// The four words that lie `number` vectors beyond an origin, modulo 2^30.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Vector {
    pub origin: Origin,
    pub number: u32,
}

impl Vector {
    pub fn memory(&self) -> Memory {
        self.origin.memory
    }

    /// Whether the two are sure to be different words.
    pub fn is_apart_from(&self, other: &Self) -> bool {
        self.memory() != other.memory() || self.origin == other.origin && self.number != other.number
    }
}

#[derive(Clone)]
pub(super) struct Lane {
    pub vector: Vector,
    pub lane: usize,
}

/// The lane of each pointer for which that is known.
pub(super) type Lanes = HashMap<Pointer, Lane>;

/// `aligned` is [`Variant::aligned`](crate::Variant::aligned).
pub(super) fn lanes(module: &Module, aligned: u64) -> Lanes {
    module.pointers().filter_map(|pointer| Some((pointer.clone(), lane(module, aligned, pointer)?))).collect()
}

fn lane(module: &Module, aligned: u64, pointer: &Pointer) -> Option<Lane> {
    let (Root::Buffer(memory), &[position, word]) = (pointer.root, &pointer.indices[..]) else { return None };
    let buffer = Some(&module[memory]).filter(|buffer| !buffer.has_bytes && !buffer.is_atomic())?;
    let words = u32::try_from(buffer.element.words()).ok()?;
    let mut sum = Linear::of(module, word);
    let mut row = Vec::new();
    let is_aligned = |index: usize| aligned.checked_shr(index as u32).is_some_and(|bits| bits & 1 == 1);
    match (memory, &module[position].expr) {
        (Memory::Tile(tile), Expr::Op(Op::Element(_), operands)) => {
            let Address { indices, base, sides } = Address::of(operands);
            let mut step = words;
            sum.add(module, base, step);
            let mut least = module.constant(word).unwrap_or(0);
            for (axis, index) in indices.iter().enumerate().rev() {
                least = least.saturating_add(module.constant(*index).unwrap_or(0).saturating_mul(step.into()));
                sum.add(module, *index, step);
                step = step.wrapping_mul(if axis > 0 { module.constant(sides[axis - 1])? as u32 } else { 1 });
            }
            // WGSL refuses a constant index beyond tile memory, even after the check that catches it.
            if least >= module.tile_memory[tile].words() as u64 {
                return None;
            }
        }
        (Memory::Array(index), Expr::Op(Op::Element(_), operands)) if is_aligned(index) && !buffer.is_reshaped => {
            let (last, outer) = Address::of(operands).indices.split_last()?;
            sum.add(module, *last, words);
            row = outer.to_vec();
        }
        // A row that the kernel has cut out.
        (Memory::Array(index), Expr::Op(Op::Element(_), operands))
            if let [last, base] = operands[..]
                && is_aligned(index)
                && starts_a_row(module, buffer, base, MAX_DEPTH) =>
        {
            sum.add(module, last, words);
            row = vec![base];
        }
        (Memory::Array(_), _) if words.is_multiple_of(4) => sum.add(module, position, words),
        _ => return None,
    }
    let Linear { terms, constant } = sum;
    are_multiples_of_4(module, &terms, MAX_DEPTH).then_some(Lane {
        vector: Vector { origin: Origin { memory, row, terms }, number: constant / 4 },
        lane: constant as usize % 4,
    })
}

/// Whether a position is made of the captured base and of whole strides.
fn starts_a_row(module: &Module, buffer: &Buffer, position: Value, depth: usize) -> bool {
    let holds = |part: &Value| depth > 0 && starts_a_row(module, buffer, *part, depth - 1);
    match &module[position].expr {
        Expr::Word(word) if let Source::Capture(at) = module.words[*word].source => {
            Some(at) == buffer.stride_at || Some(at) == buffer.base_at()
        }
        Expr::Op(Op::Binary(BinaryOp::Add), terms) => terms.iter().all(holds),
        Expr::Op(Op::Binary(BinaryOp::Mul), factors) => factors.iter().any(holds),
        _ => false,
    }
}

fn are_multiples_of_4(module: &Module, terms: &Terms, depth: usize) -> bool {
    let holds = |value: &Value| {
        let Linear { terms, constant } = Linear::of(module, *value);
        depth > 0 && constant.is_multiple_of(4) && are_multiples_of_4(module, &terms, depth - 1)
    };
    terms.iter().all(|(term, factor)| match &module[*term].expr {
        _ if factor.is_multiple_of(4) => true,
        Expr::Op(Op::Binary(BinaryOp::Mul | BinaryOp::BitAnd), operands) => operands.iter().any(holds),
        Expr::Op(Op::AndNot, operands) => module.constant(operands[1]).is_some_and(|mask| mask % 4 == 3),
        Expr::Op(Op::Min | Op::Max | Op::SaturatingSub, operands) => operands.iter().all(holds),
        _ => false,
    })
}
