//! Proofs that are finished at launch, when the domain and every extent are known.
//!
//! [`derive`] turns a kernel into a list of [`Node`]s that compute the range of each integer that
//! a check or an index depends on. A [`Prover`] evaluates that list for one launch.

mod derive;
mod interval;
mod loops;
mod prover;
mod slide;
mod sources;

use std::collections::{BTreeMap, HashSet};

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

pub(crate) use derive::derive;
pub(crate) use interval::{negated, swapped};
pub(crate) use loops::loops_end;
pub use prover::Prover;

use crate::ir::{Expr, Module, Op, Target, Value};

/// An index into [`Proof::nodes`].
type NodeId = usize;

/// The values that an integer or a `bool` may have. Its operands come earlier in the list.
///
/// A node has no values if no thread computes it, and then neither has any operation on it. So the operands of one
/// operation must come from one path through the kernel. Only [`Node::Either`] and [`Node::OrAny`] join two paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Node {
    Constant(i128),
    Word(usize, Scalar),
    /// The thread's index on an axis; in a tiled kernel, its tile's.
    Thread(usize),
    Any(Scalar),
    /// The result of an operator on two values of this type.
    Binary(BinaryOp, NodeId, NodeId, Scalar),
    Fits(BinaryOp, NodeId, NodeId, Scalar),
    Cast(NodeId, Scalar),
    Min(NodeId, NodeId),
    Max(NodeId, NodeId),
    SaturatingSub(NodeId, NodeId),
    /// One or the other.
    Either(NodeId, NodeId),
    /// The same, unless no thread computes it. Then it is anything, since threads do reach this.
    OrAny(NodeId, Scalar),
    /// The first, given that it compares so with the second.
    Given(NodeId, BinaryOp, NodeId),
}

impl Node {
    fn operands_mut(&mut self) -> impl Iterator<Item = &mut NodeId> {
        let operands = match self {
            Self::Constant(_) | Self::Word(..) | Self::Thread(_) | Self::Any(_) => [None, None],
            Self::Cast(a, _) | Self::OrAny(a, _) => [Some(a), None],
            Self::Binary(_, a, b, _)
            | Self::Fits(_, a, b, _)
            | Self::Min(a, b)
            | Self::Max(a, b)
            | Self::SaturatingSub(a, b)
            | Self::Either(a, b)
            | Self::Given(a, _, b) => [Some(a), Some(b)],
        };
        operands.into_iter().flatten()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Proof {
    nodes: Vec<Node>,
    /// For each of the program's checks, its condition; none if it is settled already.
    conditions: Vec<Option<NodeId>>,
    /// Each value that may be wide, and the condition that it is not.
    narrow: BTreeMap<Value, NodeId>,
    /// Each buffer that is written, and the index on each axis, over all its accesses.
    written: BTreeMap<usize, Vec<NodeId>>,
    /// The buffers that are used only through slices. The ends of those stand for all their accesses.
    lent: HashSet<usize>,
    slide: slide::Slide,
    /// Where the checks run.
    target: Target,
    /// Whether every loop ends, in any launch.
    pub loops_end: bool,
}

/// A comparison of integers or an [`Op::Fits`] that gave `true`, with its two operands.
type Truth = (Op, Value, Value);

/// What follows from a condition being `holds`.
pub(crate) fn implied(module: &Module, condition: Value, holds: bool) -> Vec<Truth> {
    let Expr::Op(op, operands) = &module[condition].expr else { return Vec::new() };
    match (*op, &operands[..]) {
        (Op::Not, &[inner]) => implied(module, inner, !holds),
        (Op::Binary(op), &[a, b]) if op == if holds { BinaryOp::BitAnd } else { BinaryOp::BitOr } => {
            [implied(module, a, holds), implied(module, b, holds)].concat()
        }
        (Op::Binary(op), &[a, b]) if op.compares() && !module.scalar(a).is_float() => {
            vec![(Op::Binary(if holds { op } else { negated(op) }), a, b)]
        }
        (Op::Fits(_), &[a, b]) if holds => vec![(*op, a, b)],
        _ => Vec::new(),
    }
}

/// The nodes that `conclusions` depend on. Renumbers those to match.
fn compact<'a>(nodes: &[Node], conclusions: impl Iterator<Item = &'a mut NodeId>) -> Vec<Node> {
    let (conclusions, mut used): (Vec<_>, _) = (conclusions.collect(), vec![false; nodes.len()]);
    conclusions.iter().for_each(|node| used[**node] = true);
    for (id, mut node) in nodes.iter().copied().enumerate().rev() {
        if used[id] {
            node.operands_mut().for_each(|operand| used[*operand] = true);
        }
    }
    let mut kept = Vec::new();
    let mut renumbered = Vec::with_capacity(nodes.len());
    for (mut node, used) in nodes.iter().copied().zip(used) {
        renumbered.push(kept.len());
        if used {
            node.operands_mut().for_each(|operand| *operand = renumbered[*operand]);
            kept.push(node);
        }
    }
    conclusions.into_iter().for_each(|node| *node = renumbered[*node]);
    kept
}
