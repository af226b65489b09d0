//! Turns loads and stores of neighbouring words into those of vectors.
//!
//! The words of a vector are those of one element, or of elements such as `a[4 * k]` to `a[4 * k + 3]`. A vector of
//! an array that the kernel only reads is loaded where its block first needs a lane. In tile memory and in a written
//! array, only [quads] are joined.

mod lanes;
mod own;
mod quads;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::mem;

use amp_syntax::tree::BinaryOp;

use self::lanes::{Lane, Lanes, Origin, Vector, lanes};
pub(super) use self::own::keep_own;
use self::quads::quads;
use super::writer::word_type;
use crate::ir::{Base, Block, Builder, Expr, Memory, Module, Op, Pointer, Root, Statement, Value};
use crate::passes::prune;

/// `aligned` and `stores_lanes` are those of the [`Variant`](super::Variant).
pub(super) fn vectorise(module: &mut Module, aligned: u64, stores_lanes: bool) {
    let lanes = lanes(module, aligned);
    let mut used: HashMap<&Vector, HashSet<usize>> = HashMap::new();
    lanes.values().for_each(|Lane { vector, lane }| _ = used.entry(vector).or_default().insert(*lane));
    let is_worth_it = |vector: &Vector| used[vector].len() > if module[vector.memory()].written { 3 } else { 1 };
    let mut lanes: Lanes = lanes.clone().into_iter().filter(|(_, it)| is_worth_it(&it.vector)).collect();
    if !stores_lanes {
        let mut stored_by_lane = HashSet::new();
        module.functions.iter().for_each(|it| find_lone_stores(module, &it.body, &lanes, &mut stored_by_lane));
        lanes.retain(|_, it| !stored_by_lane.contains(&Root::Buffer(it.vector.memory())));
    }
    if !lanes.is_empty() {
        module.rewrite_functions(|module, function| join(module, &mut function.body, &lanes, Known::default()));
        prune(module);
    }
}

/// Adds what has a store that is in no quad.
fn find_lone_stores(module: &Module, block: &[Statement], lanes: &Lanes, found: &mut HashSet<Root>) {
    let joined: HashSet<_> = quads(module, block, lanes).iter().flat_map(|quad| quad.statements).collect();
    for (at, statement) in block.iter().enumerate() {
        found.extend(statement.written_root().filter(|_| !joined.contains(&at)));
        statement.blocks().for_each(|inner| find_lone_stores(module, inner, lanes, found));
    }
}

/// What enclosing blocks have computed.
#[derive(Clone, Default)]
struct Known {
    /// The vectors of read-only arrays.
    loaded: HashMap<Vector, Value>,
    /// The number and the index of one vector of each origin.
    anchors: HashMap<Origin, (u32, Value)>,
}

fn join(module: &mut Module, block: &mut Block, lanes: &Lanes, mut known: Known) {
    let quads = quads(module, block, lanes);
    let quad_at: HashMap<_, _> = quads.iter().flat_map(|quad| quad.statements.map(|at| (at, quad))).collect();
    // What each lane of a quad stores, or the vector that the quad has loaded, by statement.
    let mut values = HashMap::new();
    for (at, mut statement) in mem::take(block).into_iter().enumerate() {
        statement.blocks_mut().for_each(|inner| join(module, inner, lanes, known.clone()));
        let found = statement.pointer(module).and_then(|pointer| lanes.get_key_value(pointer));
        let out = &mut Builder { module, block };
        match (&statement, found, quad_at.get(&at)) {
            (&Statement::Let(value), Some((pointer, Lane { vector, lane })), quad) => {
                let Known { loaded, anchors } = &mut known;
                let mut load = |out: &mut Builder| {
                    let (pointer, ty) = whole_of(out, pointer, vector, anchors);
                    out.define(Expr::Load(pointer), ty)
                };
                let whole = match quad {
                    Some(quad) => Some(*values.entry(quad.statements[0]).or_insert_with(|| load(out))),
                    None if out.module[vector.memory()].written => None,
                    None => Some(*loaded.entry(vector.clone()).or_insert_with(|| load(out))),
                };
                whole.inspect(|whole| out.module.values[value.0].expr = Expr::Op(Op::Extract(*lane), vec![*whole]));
            }
            (&Statement::Store(_, value), Some((pointer, Lane { vector, .. })), Some(quad)) => {
                values.insert(at, value);
                if quad.statements.iter().all(|other| *other <= at) {
                    let (pointer, ty) = whole_of(out, pointer, vector, &mut known.anchors);
                    let whole = out.op(Op::Compose, &quad.statements.map(|at| values[&at]), ty);
                    out.block.push(Statement::Store(pointer, whole));
                }
                continue;
            }
            _ => {}
        }
        block.push(statement);
    }
}

/// The pointer to the vector that holds a word, and its type.
///
/// It is a constant distance from an earlier one if it can be, which a driver puts in the instruction.
fn whole_of(
    out: &mut Builder,
    word: &Pointer,
    vector: &Vector,
    anchors: &mut HashMap<Origin, (u32, Value)>,
) -> (Pointer, Base) {
    let (number, anchor) = *anchors.entry(vector.origin.clone()).or_insert_with(|| {
        let words = out.module[vector.memory()].element.words() as i128;
        let index = if words % 4 == 0 {
            let first = out.with_constant(BinaryOp::Mul, word.indices[0], words / 4);
            let within = out.with_constant(BinaryOp::Shr, word.indices[1], 2);
            out.binary(BinaryOp::Add, first, within)
        } else {
            let first = out.with_constant(BinaryOp::Mul, word.indices[0], words);
            let position = out.binary(BinaryOp::Add, first, word.indices[1]);
            out.with_constant(BinaryOp::Shr, position, 2)
        };
        (vector.number, index)
    });
    let distance = (vector.number.wrapping_sub(number) << 2).cast_signed() >> 2;
    let index = out.with_constant(
        if distance < 0 { BinaryOp::Sub } else { BinaryOp::Add },
        anchor,
        distance.unsigned_abs().into(),
    );
    (Pointer { root: word.root, indices: vec![index] }, declare_vectors(out.module, vector.memory()))
}

/// Declares the memory as vectors, and returns their type.
fn declare_vectors(module: &mut Module, memory: Memory) -> Base {
    module[memory].has_vectors = true;
    Base::Vector(word_type(module[memory].element))
}
