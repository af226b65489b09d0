//! Tests many bounds on neighbouring indices at once, by their extremes.
//!
//! ```text
//! i < n && i + 1 < n && .. && i + 7 < n   <=   i <= i + 7 && i + 7 < n
//! ```

use std::collections::BTreeMap;

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use crate::analysis::linear::{Linear, Terms};
use crate::ir::{Builder, Module, Value};

#[derive(Default)]
pub(super) struct Bounds(BTreeMap<(Terms, Value, u8), Group>);

/// Indices with one limit and one relation to it, which differ only in a constant.
struct Group {
    relation: BinaryOp,
    limit: Value,
    by_constant: BTreeMap<i32, Value>,
}

impl Bounds {
    /// `relation` is `<`, `<=`, `>` or `>=`, and the index [suits](Linear::suits) a linear form.
    pub fn add(&mut self, module: &Module, index: Value, relation: BinaryOp, limit: Value) {
        let Linear { terms, constant } = Linear::of(module, index);
        let group = Group { relation, limit, by_constant: BTreeMap::new() };
        self.0.entry((terms, limit, relation as u8)).or_insert(group).by_constant.insert(constant.cast_signed(), index);
    }

    pub fn groups(&self) -> usize {
        self.0.len()
    }

    /// A condition that is true only if all of them hold. It is also false where the indices wrap.
    pub fn test(&self, out: &mut Builder) -> Value {
        let mut all = out.integer(1, Scalar::Bool);
        for Group { relation, limit, by_constant } in self.0.values() {
            let indices = Vec::from_iter(by_constant.values().copied());
            let (least, greatest) = (indices[0], indices[indices.len() - 1]);
            let extreme = if matches!(relation, BinaryOp::Lt | BinaryOp::Le) { greatest } else { least };
            let no_wrap = (least != greatest).then_some((BinaryOp::Le, least, greatest));
            for (op, a, b) in no_wrap.into_iter().chain([(*relation, extreme, *limit)]) {
                let holds = out.binary(op, a, b);
                all = out.binary(BinaryOp::BitAnd, all, holds);
            }
        }
        all
    }
}
