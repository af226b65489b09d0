//! Lets one invocation run several neighbouring threads in step, so that they share their loads and their loops.
//!
//! Before: `for k in 0..n { s += a[y][k] * b[k][x]; }`. After, along `y`: `for k in 0..n { v = b[k][x];
//! s0 += a[y][k] * v; s1 += a[y + 1][k] * v; .. }`. Threads have no order, so any interleaving is theirs.

use std::collections::{HashMap, HashSet};

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use super::copy::Renaming;
use crate::ir::{Block, Expr, Label, Module, Op, Pointer, Root, Statement, Value, Variable, walk, written_roots};

/// How many threads an invocation runs.
pub const BUNDLE: usize = 4;
/// A longer kernel needs its registers for one thread.
const MAX_STATEMENTS: usize = 256;
/// A load in a loop counts as this many.
const USUAL_TRIPS: usize = 8;

/// Whether bundles along `axis` save at least a tenth of the loads, once the checks are gone.
pub(crate) fn suits_bundles(module: &Module, axis: usize) -> bool {
    if module.tile.is_some() || axis >= module.rank || !module.prints.is_empty() || module.functions.len() > 1 {
        return false;
    }
    let mut module = module.clone();
    super::drop_checks(&mut module, &|_| false);
    super::prune(&mut module);
    let mut size = 0;
    walk(&module.functions[0].body, &mut |statement| size += usize::from(!matches!(statement, Statement::Line(_))));
    let alone = loads(&module, &module.functions[0].body);
    size <= MAX_STATEMENTS && alone > 0 && {
        bundle(&mut module, axis);
        super::prune(&mut module);
        loads(&module, &module.functions[0].body) as f64 <= 0.9 * BUNDLE as f64 * alone as f64
    }
}

fn loads(module: &Module, block: &[Statement]) -> usize {
    let cost = |statement: &Statement| match (statement, statement.pointer(module)) {
        (Statement::Let(_), Some(Pointer { root: Root::Buffer(_), .. })) => 1,
        (Statement::Loop(_, _, body), _) => USUAL_TRIPS.saturating_mul(loads(module, body)),
        _ => statement.blocks().map(|inner| loads(module, inner)).fold(0, usize::saturating_add),
    };
    block.iter().map(cost).fold(0, usize::saturating_add)
}

/// The kernel is the only function, and has no checks. Its index on `axis` then counts bundles.
pub(crate) fn bundle(module: &mut Module, axis: usize) {
    let body = std::mem::take(&mut module.functions[0].body);
    let differences = Differences::find(module, &body, axis);
    let mut steps = Steps::new(module, axis);
    let mut renamings: Vec<_> = (0..BUNDLE).map(|thread| differences.renaming(module, &mut steps, thread)).collect();
    let mut body = differences.interleave(module, &body, &mut renamings);
    steps.gather(module, &mut body);
    module.functions[0].body = steps.definitions.into_iter().chain(body).collect();
    super::simplify::simplify(module);
}

/// What the threads of a bundle can't share.
#[derive(Default)]
struct Differences {
    values: HashSet<Value>,
    variables: HashSet<Variable>,
    /// The loops and blocks that threads may leave at different times.
    labels: HashSet<Label>,
    indices: Vec<Value>,
}

impl Differences {
    fn find(module: &Module, body: &[Statement], axis: usize) -> Self {
        let indices: Vec<_> =
            (0..module.values.len()).map(Value).filter(|it| module[*it].expr == Expr::Thread(axis)).collect();
        let mut found = Self { values: indices.iter().copied().collect(), indices, ..Self::default() };
        let written = written_roots(body);
        let count = |found: &Self| found.values.len() + found.variables.len() + found.labels.len();
        loop {
            let known = count(&found);
            found.spread(module, body, &written, false);
            if count(&found) == known {
                return found;
            }
        }
    }

    fn spread(&mut self, module: &Module, block: &[Statement], written: &HashSet<Root>, is_apart: bool) {
        for statement in block {
            let root = statement.pointer(module).map(|pointer| pointer.root);
            let is_shared_memory = root.is_some_and(|root| matches!(root, Root::Buffer(_)) && written.contains(&root));
            let differs = is_apart || is_shared_memory || self.splits(module, statement);
            match (statement, root) {
                _ if !differs => {}
                (Statement::Let(value) | Statement::Atomic { result: value, .. }, _) => _ = self.values.insert(*value),
                (Statement::Store(..), Some(Root::Variable(variable))) => _ = self.variables.insert(variable),
                (Statement::Break(label) | Statement::Continue(label), _) => _ = self.labels.insert(*label),
                _ => {}
            }
            statement.blocks().for_each(|inner| self.spread(module, inner, written, differs));
        }
    }

    /// Whether each thread needs its own copy of the statement.
    fn splits(&self, module: &Module, statement: &Statement) -> bool {
        let is_own = match (statement, statement.pointer(module).map(|pointer| pointer.root)) {
            (_, Some(Root::Variable(variable))) if self.variables.contains(&variable) => true,
            (Statement::Let(value), _) => self.values.contains(value),
            (Statement::Block(label, _) | Statement::Loop(label, ..), _) => self.labels.contains(label),
            (_, root) => matches!(root, Some(Root::Buffer(_))),
        };
        is_own || statement.operands(module).iter().any(|operand| self.values.contains(operand))
    }

    fn renaming(&self, module: &mut Module, steps: &mut Steps, thread: usize) -> Renaming {
        let index = steps.value(module, (Scalar::Usize, thread as i128));
        let mut variables = Vec::from_iter(self.variables.iter().copied());
        variables.sort();
        let copy = |variable: Variable| {
            module.variables.push(module.variables[variable.0].clone());
            (variable, Variable(module.variables.len() - 1))
        };
        Renaming {
            values: self.indices.iter().map(|original| (*original, index)).collect(),
            variables: variables.into_iter().map(copy).collect(),
        }
    }

    fn interleave(&self, module: &mut Module, block: &[Statement], renamings: &mut [Renaming]) -> Block {
        let mut out = Block::new();
        for statement in block {
            if self.splits(module, statement) {
                renamings.iter_mut().for_each(|it| out.append(&mut it.copy(module, std::slice::from_ref(statement))));
            } else {
                let mut shared = statement.clone();
                shared.blocks_mut().for_each(|inner| *inner = self.interleave(module, inner, renamings));
                out.push(shared);
            }
        }
        out
    }
}

/// The bundle's first index as this type, plus this number.
type Step = (Scalar, i128);

/// Gives equal steps one value, so that a thread's `y + 1` is its neighbour's `y`.
struct Steps {
    values: HashMap<Step, Value>,
    steps: HashMap<Value, Step>,
    definitions: Block,
}

impl Steps {
    fn new(module: &mut Module, axis: usize) -> Self {
        let operands = [Expr::Thread(axis), Expr::Constant(BUNDLE as u64)].map(|expr| module.add(expr, Scalar::Usize));
        let (first, step) =
            (module.add(Expr::Op(Op::Binary(BinaryOp::Mul), operands.into()), Scalar::Usize), (Scalar::Usize, 0));
        module.values[first.0].name = Some("first");
        Self { values: [(step, first)].into(), steps: [(first, step)].into(), definitions: vec![Statement::Let(first)] }
    }

    fn value(&mut self, module: &mut Module, step @ (scalar, by): Step) -> Value {
        if let Some(known) = self.values.get(&step) {
            return *known;
        }
        let expr = if by == 0 {
            Expr::Op(Op::Cast, vec![self.values[&(Scalar::Usize, 0)]])
        } else {
            let operands =
                vec![self.value(module, (scalar, 0)), module.add(Expr::Constant(by.unsigned_abs() as u64), scalar)];
            Expr::Op(Op::Binary(if by < 0 { BinaryOp::Sub } else { BinaryOp::Add }), operands)
        };
        let value = module.define(expr, scalar, &mut self.definitions);
        self.values.insert(step, value);
        self.steps.insert(value, step);
        value
    }

    /// Makes each value that is a step a cast of that step to its own type, which folds away.
    fn gather(&mut self, module: &mut Module, block: &mut Block) {
        for statement in block {
            if let Statement::Let(value) = *statement
                && let Some(step) = self.step_of(module, value)
            {
                module.values[value.0].expr = Expr::Op(Op::Cast, vec![self.value(module, step)]);
                self.steps.insert(value, step);
            }
            statement.blocks_mut().for_each(|inner| self.gather(module, inner));
        }
    }

    fn step_of(&self, module: &Module, value: Value) -> Option<Step> {
        let (Expr::Op(op, operands), scalar) = (&module[value].expr, module.scalar(value)) else { return None };
        let step = |k: usize| Some(self.steps.get(operands.get(k)?)?.1);
        let number = |k: usize| Some(scalar.integer(module.constant(operands[k])?));
        let by = match op {
            _ if !matches!(scalar, Scalar::Usize | Scalar::Isize | Scalar::U32 | Scalar::I32) => return None,
            Op::Cast => step(0)?,
            Op::Binary(BinaryOp::Add) if let Some(by) = step(0) => by + number(1)?,
            Op::Binary(BinaryOp::Add) => step(1)? + number(0)?,
            Op::Binary(BinaryOp::Sub) => step(0)? - number(1)?,
            // A `usize` has not wrapped, since its check was proved.
            Op::SaturatingSub if scalar == Scalar::Usize => Some(step(0)? - number(1)?).filter(|by| *by >= 0)?,
            _ => return None,
        };
        (by.abs() < 1 << 16).then_some((scalar, by))
    }
}
