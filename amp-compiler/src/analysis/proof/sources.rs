//! Where a wide `usize` may come from, and when it does not. See `ir/widths.rs`.

use std::collections::HashSet;

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use super::derive::ProofBuilder;
use super::{Node, Proof};
use crate::ir::{Expr, Module, Op, Reach, Root, Statement, Target, Value, WideSource};

impl ProofBuilder<'_> {
    pub fn note_sources(&mut self, statement: &Statement) {
        let module = self.module;
        if module.target == Target::Host {
            return;
        }
        if let Statement::Let(value) = *statement
            && let Expr::Op(op, operands) = &module[value].expr
        {
            if module[value].reach != Reach::Within {
                let fits = self.fits(*op, operands, module.scalar(value));
                self.note(value, fits);
            }
            // These give a narrow result if one operand is narrow.
            let is_unsigned = module[value].ty == Scalar::Usize.into();
            match op {
                Op::Binary(op) if op.compares() => return,
                Op::Binary(BinaryOp::BitAnd) | Op::Min if is_unsigned => return,
                _ => {}
            }
        }
        self.note_constants(&statement.operands(module));
    }

    /// A wide constant is in play wherever a thread may use it.
    pub fn note_constants(&mut self, used: &[Value]) {
        let module = self.module;
        for constant in used.iter().filter(|value| module.target == Target::Device && module.is_wide_constant(**value))
        {
            self.note(*constant, Node::Constant(0));
        }
    }

    fn note(&mut self, value: Value, fits: Node) {
        let fits = self.node(fits);
        let all = self.also_here(self.proof.narrow.get(&value).copied(), fits);
        self.proof.narrow.insert(value, all);
    }

    fn fits(&mut self, op: Op, operands: &[Value], result: Scalar) -> Node {
        let (a, zero) = (self.range(operands[0]), self.node(Node::Constant(0)));
        match (op, operands) {
            _ if self.module.scalar(operands[0]).is_float() => Node::Constant(0),
            (Op::Binary(BinaryOp::Sub), &[left, right]) if self.can_subtract(left, right) => {
                Node::Fits(BinaryOp::Add, a, zero, result)
            }
            (Op::Binary(op), &[_, b]) => Node::Fits(op, a, self.range(b), result),
            (Op::Neg, _) => Node::Fits(BinaryOp::Sub, zero, a, result),
            (Op::Cast, _) => Node::Fits(BinaryOp::Add, a, zero, result),
            _ => Node::Constant(0),
        }
    }
}

impl Proof {
    /// The sources that its module has, now that the dead code is gone.
    pub fn wide_sources(&self, module: &Module) -> Vec<WideSource> {
        if module.target == Target::Host {
            return Vec::new();
        }
        let results = module.functions.iter().flat_map(|function| function.results.clone());
        let used: HashSet<_> = module.statements().flat_map(|it| it.operands(module)).chain(results).collect();
        let values = self.narrow.keys().filter(|value| used.contains(value)).map(|value| WideSource::Value(*value));
        let words = (0..module.words.len()).filter(|word| module.words[*word].scalar.is_pointer_sized());
        let holds = |buffer: &usize| module.buffers[*buffer].element.holds_pointer_sized();
        let has_tables = module.statements().any(|statement| {
            statement.pointer(module).is_some_and(|pointer| pointer.root == Root::Words)
                && module.is_pointer_sized(statement.results()[0])
        });
        let data = words.map(WideSource::Word).chain((0..module.buffers.len()).filter(holds).map(WideSource::Buffer));
        data.chain(has_tables.then_some(WideSource::Tables)).chain(values).collect()
    }
}
