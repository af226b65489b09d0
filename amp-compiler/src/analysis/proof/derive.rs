//! Follows a kernel's control flow, and expresses each range in terms of the launch.

use std::collections::{BTreeMap, HashMap, HashSet};

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use super::interval::swapped;
use super::slide::Drifts;
use super::{Node, NodeId, Proof, compact, implied};
use crate::analysis::difference::{Difference, difference};
use crate::ir::{
    Address, Expr, Memory, Module, Op, Pointer, Range, Root, Statement, Value, Variable, changed_variables,
    ends_in_jump,
};

/// How many operations deep a value is worked out again, in the light of later conditions.
const REVISION_DEPTH: usize = 4;

pub(crate) fn derive(module: &Module) -> Proof {
    let loops_end = super::loops::loops_end(module);
    let proof =
        Proof { conditions: vec![None; module.checks.len()], target: module.target, loops_end, ..Proof::default() };
    let drifts = Drifts::find(module);
    let mut builder = ProofBuilder {
        module,
        proof,
        ids: HashMap::new(),
        defined: HashMap::new(),
        results: HashMap::new(),
        facts: Facts::default(),
        drifts: &drifts,
        reached: 0,
    };
    builder.proof.lent = only_lent(module);
    builder.reached = builder.node(Node::Constant(1));
    for function in &module.functions {
        builder.facts = Facts::default();
        builder.statements(&function.body);
        builder.note_constants(&function.results);
    }
    let mut proof = builder.proof;
    let demanded = proof.slide.demands.iter_mut().flat_map(|demand| [&mut demand.reached, &mut demand.value]);
    proof.slide.nodes = compact(&proof.nodes, demanded);
    let conclusions = proof
        .conditions
        .iter_mut()
        .flatten()
        .chain(proof.narrow.values_mut())
        .chain(proof.written.values_mut().flatten());
    proof.nodes = compact(&proof.nodes, conclusions);
    proof
}

fn only_lent(module: &Module) -> HashSet<usize> {
    let lent = module.statements().filter_map(|statement| match statement {
        Statement::Let(value) if let Expr::Op(Op::Lent(Memory::Array(buffer)), _) = module[*value].expr => Some(buffer),
        _ => None,
    });
    lent.filter(|buffer| !module.buffers[*buffer].is_indexed).collect()
}

/// What holds at one point of the kernel.
#[derive(Clone, Default)]
struct Facts {
    /// For an array, this covers every element.
    variables: BTreeMap<Variable, NodeId>,
    narrowed: HashMap<Value, NodeId>,
    /// Comparisons by `<` or `<=` that hold. Ranges alone can't show `a - b >= 0`.
    ordered: HashSet<(Value, BinaryOp, Value)>,
}

pub(super) struct ProofBuilder<'a> {
    pub module: &'a Module,
    pub proof: Proof,
    ids: HashMap<Node, NodeId>,
    /// Each value's range where it is computed.
    defined: HashMap<Value, NodeId>,
    /// All that has been stored in each result that is yet to be loaded.
    results: HashMap<Variable, NodeId>,
    facts: Facts,
    pub drifts: &'a Drifts,
    /// False if the enclosing branches keep every thread away.
    pub reached: NodeId,
}

impl ProofBuilder<'_> {
    pub fn node(&mut self, node: Node) -> NodeId {
        if let Node::Either(a, b) = node
            && a == b
        {
            return a;
        }
        *self.ids.entry(node).or_insert_with(|| {
            self.proof.nodes.push(node);
            self.proof.nodes.len() - 1
        })
    }

    pub fn range(&mut self, value: Value) -> NodeId {
        self.revise(value, REVISION_DEPTH)
    }

    fn revise(&mut self, value: Value, depth: usize) -> NodeId {
        let scalar = self.module.scalar(value);
        let defined = self.defined.get(&value).copied();
        if let Some(narrowed) = self.facts.narrowed.get(&value) {
            return *narrowed;
        }
        let node = match &self.module[value].expr {
            _ if scalar.is_float() => Node::Any(scalar),
            Expr::Constant(bits) => Node::Constant(scalar.integer(*bits)),
            Expr::Word(word) => Node::Word(*word, scalar),
            Expr::Thread(axis) if let Some(tile) = self.module.tile => {
                let index = self.node(Node::Thread(*axis));
                let side = self.node(Node::Constant(tile[*axis] as i128));
                let origin = self.node(Node::Binary(BinaryOp::Mul, index, side, scalar));
                Node::Binary(BinaryOp::Add, origin, self.below(tile[*axis]), scalar)
            }
            Expr::Thread(axis) | Expr::Tile(axis) => Node::Thread(*axis),
            Expr::Local(axis) if let Some(tile) = self.module.tile => return self.below(tile[*axis]),
            Expr::FlatLocal if let Some(tile) = self.module.tile => return self.below(tile.iter().product()),
            Expr::Op(op, operands) if depth > 0 && (defined.is_none() || operands.len() <= 2) => {
                return self.operation(*op, operands, scalar, depth - 1);
            }
            _ if let Some(defined) = defined => return defined,
            _ => Node::Any(scalar),
        };
        self.node(node)
    }

    fn below(&mut self, end: usize) -> NodeId {
        let (first, last) = (self.node(Node::Constant(0)), self.node(Node::Constant(end as i128 - 1)));
        self.node(Node::Either(first, last))
    }

    fn operation(&mut self, op: Op, operands: &[Value], result: Scalar, depth: usize) -> NodeId {
        let scalar = self.module.scalar(operands[0]);
        let ranges: Vec<_> = operands.iter().map(|operand| self.revise(*operand, depth)).collect();
        let node = match (op, &ranges[..]) {
            _ if scalar.is_float() || result.is_float() => Node::Any(result),
            // `a <= a + n` holds just if the sum does not wrap, as does `n <= a + n`, which ranges can show.
            (Op::Binary(BinaryOp::Le), &[a, b])
                if let Some(gap) = difference(self.module, operands[1], operands[0]) =>
            {
                let gap = match gap {
                    Difference::Constant(gap) => self.node(Node::Constant(gap.into())),
                    Difference::Value(gap) => self.revise(gap, depth),
                };
                let [direct, by_gap] = [a, gap].map(|less| self.node(Node::Binary(BinaryOp::Le, less, b, scalar)));
                Node::Max(direct, by_gap)
            }
            (Op::Binary(op), &[a, b]) => Node::Binary(op, a, b, scalar),
            (Op::Fits(op), &[a, b]) => Node::Fits(op, a, b, scalar),
            (Op::Neg, &[a]) => Node::Binary(BinaryOp::Sub, self.node(Node::Constant(0)), a, scalar),
            (Op::Not, &[a]) if scalar == Scalar::Bool => {
                Node::Binary(BinaryOp::Eq, a, self.node(Node::Constant(0)), scalar)
            }
            (Op::AndNot, &[a, _]) => Node::Binary(BinaryOp::BitAnd, a, self.node(Node::Any(scalar)), scalar),
            (Op::Join, &[low, high]) => {
                let weight = self.node(Node::Constant(1 << 32));
                Node::Binary(BinaryOp::Add, low, self.node(Node::Binary(BinaryOp::Mul, high, weight, result)), result)
            }
            (Op::Cast, &[a]) => Node::Cast(a, result),
            (Op::Min, &[a, b]) => Node::Min(a, b),
            (Op::Max, &[a, b]) => Node::Max(a, b),
            (Op::SaturatingSub, &[a, b]) => Node::SaturatingSub(a, b),
            (Op::Compose | Op::Splat | Op::Extract(_), [first, rest @ ..]) => {
                return rest.iter().fold(*first, |all, element| self.node(Node::Either(all, *element)));
            }
            _ => Node::Any(result),
        };
        self.node(node)
    }

    fn statements(&mut self, block: &[Statement]) {
        for statement in block {
            self.demand_for(statement);
            self.note_sources(statement);
            match statement {
                Statement::Let(value) => self.define(*value),
                Statement::Store(pointer, value) => self.store(pointer, *value),
                Statement::Check { check, condition, .. } if !self.is_settled(*condition) => {
                    let holds = self.range(*condition);
                    self.proof.conditions[*check] = Some(self.also_here(self.proof.conditions[*check], holds));
                }
                Statement::If(condition, then, otherwise) => self.branch(*condition, then, otherwise),
                Statement::Block(_, body) => {
                    self.inner(body, |_| {});
                    self.forget(&changed_variables(body));
                }
                Statement::Loop(label, range, body) => {
                    let ceilings = self.ceilings(&super::loops::never_rising(self.module, *label, body));
                    self.forget(&changed_variables(body));
                    self.facts.variables.extend(ceilings);
                    self.inner(body, |this| range.iter().for_each(|range| this.count(range)));
                }
                Statement::Call { variables, .. } => self.forget(variables),
                _ => {}
            }
        }
    }

    /// The condition that `earlier` holds, and that `holds` does if any thread gets here.
    pub fn also_here(&mut self, earlier: Option<NodeId>, holds: NodeId) -> NodeId {
        let never = self.node(Node::Constant(0));
        let is_avoided = self.node(Node::Binary(BinaryOp::Eq, self.reached, never, Scalar::Bool));
        let passes = self.node(Node::Max(holds, is_avoided));
        // An unrolled loop has copies of a check. One that no thread reaches must say nothing of the others.
        self.node(Node::Either(earlier.unwrap_or(passes), passes))
    }

    fn define(&mut self, value: Value) {
        let range = match &self.module[value].expr {
            Expr::Load(Pointer { root: Root::Variable(variable), .. }) => match self.results.remove(variable) {
                Some(range) => Some(self.node(Node::OrAny(range, self.module.scalar(value)))),
                None => self.facts.variables.get(variable).copied(),
            },
            Expr::Op(Op::Element(memory @ Memory::Array(buffer)), operands)
                if self.module[*memory].written && !self.module[*memory].is_atomic() =>
            {
                if !self.proof.lent.contains(buffer) {
                    self.access(*buffer, Address::of(operands));
                }
                None
            }
            Expr::Op(Op::Lent(memory @ Memory::Array(buffer)), operands)
                if self.module[*memory].written && !self.module[*memory].is_atomic() =>
            {
                for indices in operands[..2].chunks(1) {
                    self.access(*buffer, Address { indices, base: operands[2], sides: &[] });
                }
                None
            }
            _ => Some(self.range(value)),
        };
        self.defined.extend(range.map(|range| (value, range)));
    }

    fn access(&mut self, buffer: usize, Address { indices, base, sides }: Address<'_>) {
        let mut ranges: Vec<_> = indices.iter().map(|index| self.range(*index)).collect();
        // Indices into different layouts can be compared only as positions.
        if self.module.buffers[buffer].is_reshaped {
            let mut position = ranges[0];
            for (index, side) in ranges[1..].iter().zip(sides) {
                let side = self.range(*side);
                let row = self.node(Node::Binary(BinaryOp::Mul, position, side, Scalar::Usize));
                let column = self.node(Node::Given(*index, BinaryOp::Lt, side));
                position = self.node(Node::Binary(BinaryOp::Add, row, column, Scalar::Usize));
            }
            let base = self.range(base);
            ranges = vec![self.node(Node::Binary(BinaryOp::Add, base, position, Scalar::Usize))];
        }
        for (range, earlier) in ranges.iter_mut().zip(self.proof.written.remove(&buffer).unwrap_or_default()) {
            *range = self.node(Node::Either(earlier, *range));
        }
        self.proof.written.insert(buffer, ranges);
    }

    fn store(&mut self, pointer: &Pointer, value: Value) {
        let Root::Variable(variable) = pointer.root else { return };
        if self.module.scalar(value).is_float() {
            return;
        }
        let range = self.range(value);
        if self.module.is_scalar_result(variable) {
            let earlier = self.results.get(&variable).copied();
            let all = self.node(Node::Either(earlier.unwrap_or(range), range));
            self.results.insert(variable, all);
            return;
        }
        let range = match self.facts.variables.get(&variable) {
            _ if pointer.indices.is_empty() => range,
            Some(&others) => self.node(Node::Either(others, range)),
            None => return,
        };
        self.facts.variables.insert(variable, range);
    }

    /// The range in every trip of a loop, for variables that it never raises but towards 0.
    fn ceilings(&mut self, variables: &[Variable]) -> Vec<(Variable, NodeId)> {
        let ceiling = |variable: &Variable| {
            let start = *self.facts.variables.get(variable)?;
            let zero = self.node(Node::Constant(0));
            let any = self.node(Node::Any(self.module.variables[variable.0].ty.scalar()));
            let highest = self.node(Node::Max(start, zero));
            Some((*variable, self.node(Node::Given(any, BinaryOp::Le, highest))))
        };
        variables.iter().filter_map(ceiling).collect()
    }

    fn forget(&mut self, variables: &[Variable]) {
        for variable in variables {
            self.facts.variables.remove(variable);
        }
    }

    /// Returns what holds at the end of a nested block, and leaves the current facts as they were.
    fn inner(&mut self, block: &[Statement], enter: impl FnOnce(&mut Self)) -> Facts {
        let outer = self.facts.clone();
        let reached = self.reached;
        enter(self);
        self.statements(block);
        self.reached = reached;
        std::mem::replace(&mut self.facts, outer)
    }

    fn branch(&mut self, condition: Value, then: &[Statement], otherwise: &[Statement]) {
        let after_then = self.inner(then, |this| this.take_branch(condition, true));
        let after_else = self.inner(otherwise, |this| this.take_branch(condition, false));
        if ends_in_jump(then) || ends_in_jump(otherwise) {
            self.facts = if ends_in_jump(then) { after_else } else { after_then };
            return;
        }
        let both = after_then.variables.into_iter().filter_map(|(variable, a)| {
            Some((variable, self.node(Node::Either(a, *after_else.variables.get(&variable)?))))
        });
        self.facts.variables = both.collect();
    }

    fn take_branch(&mut self, condition: Value, holds: bool) {
        let outcome = self.range(condition);
        let wanted = self.node(Node::Constant(holds.into()));
        let taken = self.node(Node::Binary(BinaryOp::Eq, outcome, wanted, Scalar::Bool));
        self.reached = self.node(Node::Min(self.reached, taken));
        for (op, a, b) in implied(self.module, condition, holds) {
            if let Op::Binary(op) = op {
                self.narrow(a, op, b);
            }
        }
    }

    fn count(&mut self, range: &Range) {
        self.narrow(range.start, BinaryOp::Le, range.counter);
        self.narrow(range.counter, if range.inclusive { BinaryOp::Le } else { BinaryOp::Lt }, range.end);
    }

    fn narrow(&mut self, a: Value, op: BinaryOp, b: Value) {
        let (left, right) = (self.range(a), self.range(b));
        for (value, node) in [(a, Node::Given(left, op, right)), (b, Node::Given(right, swapped(op), left))] {
            // Constants and launch words are exact already.
            if !matches!(self.module[value].expr, Expr::Constant(_) | Expr::Word(_)) {
                let node = self.node(node);
                self.facts.narrowed.insert(value, node);
            }
        }
        let is_descending = matches!(op, BinaryOp::Gt | BinaryOp::Ge);
        self.facts.ordered.insert(if is_descending { (b, swapped(op), a) } else { (a, op, b) });
    }

    /// Whether an enclosing comparison implies the condition, whatever the launch.
    fn is_settled(&self, condition: Value) -> bool {
        let holds = |a, op, b| self.facts.ordered.contains(&(a, op, b));
        let Expr::Op(op, operands) = &self.module[condition].expr else { return false };
        match (*op, &operands[..]) {
            (Op::Binary(op), &[a, b]) => holds(a, op, b),
            (Op::Fits(BinaryOp::Sub), &[a, b]) => self.can_subtract(a, b),
            _ => false,
        }
    }

    /// Whether they are unsigned, and an enclosing comparison shows that `a - b` does not wrap.
    pub fn can_subtract(&self, a: Value, b: Value) -> bool {
        let holds = |op| self.facts.ordered.contains(&(b, op, a));
        !self.module.scalar(a).is_signed() && (holds(BinaryOp::Lt) || holds(BinaryOp::Le))
    }
}
