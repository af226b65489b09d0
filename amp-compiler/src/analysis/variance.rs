//! Finds how each of a kernel's values differs between some of its threads: a tile's, or neighbours along an axis.
//!
//! ```text
//! let n = launch.len;       uniform
//! let k = 2 * x + 1;        affine along `x`, with step 2
//! if a[k] > 0 { s = n; }    the condition is varying, so the branch is divergent, and `s` is varying after it
//! ```
//!
//! One walk builds a graph of what depends on what, with a node for each version of a variable, as in SSA form. A
//! worklist then solves it. A node changes at most three times, so the time is about linear in the size of the graph.
//!
//! Calls are not entered: what one returns or may change is varying, and so is each value in a callee.

use std::collections::{BTreeSet, HashMap};
use std::{ptr, slice};

use amp_syntax::tree::BinaryOp;
use amp_syntax::{AtomicOp, Location, Scalar};

use crate::ir::{Expr, Label, Memory, Module, Op, Pointer, Root, Statement, Value, Variable, changed_variables};

/// How a value differs between the threads that compute it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Variance {
    Uniform,
    /// It is `step * index + offset` modulo 2^32. The offset is uniform, and is given if it is a constant.
    Affine {
        step: i32,
        offset: Option<i32>,
    },
    Varying,
}

impl Variance {
    /// The types of affine values: those that have 32 bits on a device.
    pub const AFFINE_TYPES: [Scalar; 4] = [Scalar::Usize, Scalar::Isize, Scalar::U32, Scalar::I32];
}

/// The threads to compare, and what may be assumed of them.
pub(crate) trait Threads {
    /// Whether a load from a variable sees only the stores that can reach it, and not all of the variable's.
    const IS_FLOW_SENSITIVE: bool = true;

    /// The variance of an [`Expr::Thread`], an [`Expr::Local`] or [`Expr::FlatLocal`].
    fn index(&self, index: &Expr) -> Variance;

    /// Whether threads that make this load at one address may get different values.
    fn is_volatile(&self, memory: Memory, load: Value) -> bool;

    /// Whether a branch or a loop is divergent, if that does not follow from its condition or its bounds.
    fn diverges(&self, _statement: &Statement) -> Option<bool> {
        None
    }

    /// Whether a divergent jump in this loop or block makes all of its body divergent, and not only what may follow.
    fn diverges_whole(&self, _statement: &Statement) -> bool {
        false
    }
}

/// The result of the analysis. It knows statements by their addresses, so the kernel's blocks must not change.
pub(crate) struct Variances {
    nodes: Vec<Node>,
    values: Vec<NodeId>,
    /// Uniform if all the stores to the variable are.
    variables: Vec<NodeId>,
    /// Uniform if all threads run the statement or none does.
    controls: HashMap<*const Statement, NodeId>,
    /// The same for all the jumps that end the body of a loop or a block.
    exits: HashMap<*const Statement, NodeId>,
}

impl Variances {
    pub fn find(module: &Module, threads: &impl Threads) -> Self {
        let mut found = Builder::graph(module, threads);
        solve(module, &mut found.nodes);
        found
    }

    pub fn of(&self, value: Value) -> Variance {
        self.nodes[self.values[value.0]].variance.unwrap_or(Variance::Varying)
    }

    pub fn is_uniform(&self, value: Value) -> bool {
        self.of(value) == Variance::Uniform
    }

    /// Whether the variable always holds the same in all threads.
    pub fn is_uniform_variable(&self, variable: Variable) -> bool {
        !self.nodes[self.variables[variable.0]].differs()
    }

    /// If only some threads may run the statement, the line of a condition that parts them.
    pub fn divergence(&self, statement: &Statement) -> Option<Location> {
        self.nodes[self.controls[&ptr::from_ref(statement)]].cause
    }

    /// Whether only some threads may take one of the [exits](Statement::exits) of this loop or block.
    pub fn has_divergent_exit(&self, statement: &Statement) -> bool {
        self.exits.get(&ptr::from_ref(statement)).is_some_and(|exits| self.nodes[*exits].differs())
    }
}

type NodeId = usize;

const UNIFORM: NodeId = 0;
const VARYING: NodeId = 1;

/// A value, a version of a variable, or a *control*: the condition under which some code runs.
#[derive(Default)]
struct Node {
    /// It is one of these, or the result of `operation` on them.
    sources: Vec<NodeId>,
    operation: Option<Value>,
    /// It is varying unless all of these are uniform.
    conditions: Vec<NodeId>,
    /// `None` until it is solved.
    variance: Option<Variance>,
    /// A control's own line, and the line to blame once it is varying.
    line: Option<Location>,
    cause: Option<Location>,
}

impl Node {
    fn differs(&self) -> bool {
        self.variance.is_some_and(|variance| variance != Variance::Uniform)
    }
}

fn solve(module: &Module, nodes: &mut [Node]) {
    let mut users = vec![Vec::new(); nodes.len()];
    for (id, node) in nodes.iter().enumerate() {
        node.sources.iter().chain(&node.conditions).for_each(|input| users[*input].push(id));
    }
    // The earliest node goes first, so that the outermost of two divergent branches is blamed.
    let mut pending: BTreeSet<_> = (0..nodes.len()).filter(|id| nodes[*id].variance.is_none()).collect();
    while let Some(id) = pending.pop_first() {
        let node = &nodes[id];
        let variance = evaluate(module, nodes, node).into_iter().chain(node.variance).reduce(join);
        if variance != node.variance {
            let inherited = node.conditions.iter().find_map(|condition| nodes[*condition].cause);
            nodes[id].cause =
                node.line.filter(|_| variance == Some(Variance::Varying)).map(|own| inherited.unwrap_or(own));
            nodes[id].variance = variance;
            pending.extend(&users[id]);
        }
    }
}

fn evaluate(module: &Module, nodes: &[Node], node: &Node) -> Option<Variance> {
    let sources = node.sources.iter().map(|source| nodes[*source].variance);
    match node.operation {
        _ if node.conditions.iter().any(|condition| nodes[*condition].differs()) => Some(Variance::Varying),
        _ if node.sources.is_empty() => Some(Variance::Uniform),
        None => sources.flatten().reduce(join),
        Some(value) => match sources.collect::<Option<Vec<_>>>()? {
            operands if operands.iter().all(|operand| *operand == Variance::Uniform) => Some(Variance::Uniform),
            operands => affine(module, value, &operands).or(Some(Variance::Varying)),
        },
    }
}

/// The variance of what is either `a` in all threads or `b` in all.
fn join(a: Variance, b: Variance) -> Variance {
    match (a, b) {
        _ if a == b => a,
        (Variance::Affine { step, .. }, Variance::Affine { step: other, .. }) if step == other => {
            Variance::Affine { step, offset: None }
        }
        _ => Variance::Varying,
    }
}

/// The variance of an operation's result, if that is affine.
fn affine(module: &Module, value: Value, variances: &[Variance]) -> Option<Variance> {
    let Expr::Op(op, operands) = &module[value].expr else { return None };
    let constant = |k: usize| module.constant(operands[k]).map(|bits| bits as i32);
    let scaled = |k: usize, by: i32| match variances[k] {
        Variance::Uniform => Some((0, constant(k).map(|offset| offset.wrapping_mul(by)))),
        Variance::Affine { step, offset } => Some((step.wrapping_mul(by), offset.map(|it| it.wrapping_mul(by)))),
        Variance::Varying => None,
    };
    let sum = |sign: i32| {
        let (left, right) = scaled(0, 1).zip(scaled(1, sign))?;
        Some((left.0.wrapping_add(right.0), left.1.zip(right.1).map(|(a, b)| a.wrapping_add(b))))
    };
    let (step, offset) = match op {
        Op::Cast => scaled(0, 1)?,
        Op::Binary(BinaryOp::Add) => sum(1)?,
        Op::Binary(BinaryOp::Sub) => sum(-1)?,
        Op::Binary(BinaryOp::Mul) if let Some(by) = constant(0) => scaled(1, by)?,
        Op::Binary(BinaryOp::Mul) => scaled(0, constant(1)?)?,
        Op::Binary(BinaryOp::Shl) => scaled(0, 1i32.checked_shl(constant(1)? as u32)?)?,
        _ => return None,
    };
    (step != 0 && Variance::AFFINE_TYPES.contains(&module.scalar(value))).then_some(Variance::Affine { step, offset })
}

/// A point where paths meet, with a new version of each variable that they may disagree on.
struct Merge {
    versions: Vec<(Variable, NodeId)>,
    is_reached: bool,
}

struct Builder<'a, T> {
    module: &'a Module,
    threads: &'a T,
    graph: Variances,
    line: Location,
    is_reached: bool,
    /// The current version of each variable.
    versions: Vec<NodeId>,
    /// The start and the end of each enclosing branch, loop and block.
    merges: Vec<Merge>,
    /// For each label, the index in `merges` of its start. Its end is next.
    labels: HashMap<Label, usize>,
    /// The jumps whose targets are still ahead: an index into `merges`, and the jump's control.
    jumps: Vec<(usize, NodeId)>,
}

impl<'a, T: Threads> Builder<'a, T> {
    fn graph(module: &'a Module, threads: &'a T) -> Variances {
        let given = |variance| Node { variance: Some(variance), ..Node::default() };
        let mut nodes = vec![given(Variance::Uniform), given(Variance::Varying)];
        let mut add = |node| {
            nodes.push(node);
            nodes.len() - 1
        };
        let variables = module.variables.iter().map(|_| add(Node::default())).collect();
        let values = module.values.iter().map(|value| match &value.expr {
            index @ (Expr::Thread(_) | Expr::Local(_) | Expr::FlatLocal) => add(given(threads.index(index))),
            expr if expr.is_global() => UNIFORM,
            _ => VARYING,
        });
        let values = values.collect();
        let mut builder = Self {
            module,
            threads,
            graph: Variances { nodes, values, variables, controls: HashMap::new(), exits: HashMap::new() },
            line: module.location,
            is_reached: true,
            versions: vec![UNIFORM; module.variables.len()],
            merges: Vec::new(),
            labels: HashMap::new(),
            jumps: Vec::new(),
        };
        builder.block(&module.kernel().body, UNIFORM);
        builder.graph
    }

    fn add(&mut self, node: Node) -> NodeId {
        self.graph.nodes.push(node);
        self.graph.nodes.len() - 1
    }

    fn control(&mut self, conditions: Vec<NodeId>) -> NodeId {
        self.add(Node { conditions, line: Some(self.line), ..Node::default() })
    }

    fn block(&mut self, block: &[Statement], mut control: NodeId) {
        for statement in block {
            let earlier = self.jumps.len();
            self.graph.controls.insert(statement, control);
            self.statement(statement, control);
            if self.jumps.len() > earlier {
                let jumps = self.jumps[earlier..].iter().map(|(_, jump)| *jump);
                control = self.control(jumps.chain([control]).collect());
            }
        }
    }

    fn statement(&mut self, statement: &Statement, control: NodeId) {
        let mut operands: Vec<_> = statement.operands(self.module).iter().map(|it| self.graph.values[it.0]).collect();
        match statement {
            Statement::Line(line) => self.line = *line,
            Statement::Let(value) if let Expr::Load(pointer) = &self.module[*value].expr => {
                self.load(pointer, *value, operands);
            }
            Statement::Let(value) => {
                let node = Node { sources: operands, operation: Some(*value), ..Node::default() };
                self.graph.values[value.0] = self.add(node);
            }
            Statement::Atomic { op: AtomicOp::Load, pointer, result, .. } => self.load(pointer, *result, operands),
            Statement::Store(Pointer { root: Root::Variable(variable), indices }, _) => {
                if indices.is_empty() {
                    self.store(*variable, operands, vec![control]);
                } else {
                    operands.extend([control, self.versions[variable.0]]);
                    self.store(*variable, Vec::new(), operands);
                }
            }
            Statement::Call { variables, .. } => {
                variables.iter().for_each(|variable| self.store(*variable, vec![VARYING], Vec::new()));
            }
            Statement::If(..) | Statement::Block(..) | Statement::Loop(..) => self.nested(statement, control, operands),
            Statement::Break(label) | Statement::Continue(label) => {
                let target = self.labels[label] + usize::from(matches!(statement, Statement::Break(_)));
                self.arrive(target);
                self.jumps.push((target, control));
                self.is_reached = false;
            }
            // A thread that has faulted may run on to meet its tile, so `Unreachable` does not end a path.
            Statement::Unreachable | Statement::Check { .. } | Statement::Print(..) | Statement::Store(..) => {}
            // Their results stay varying.
            Statement::Atomic { .. } | Statement::Together(..) => {}
        }
    }

    fn load(&mut self, pointer: &Pointer, value: Value, indices: Vec<NodeId>) {
        let contents = match pointer.root {
            Root::Variable(variable) if T::IS_FLOW_SENSITIVE => self.versions[variable.0],
            Root::Variable(variable) => self.graph.variables[variable.0],
            Root::Buffer(memory) if self.threads.is_volatile(memory, value) => VARYING,
            _ => UNIFORM,
        };
        self.graph.values[value.0] = self.add(Node { sources: vec![contents], conditions: indices, ..Node::default() });
    }

    fn store(&mut self, variable: Variable, sources: Vec<NodeId>, conditions: Vec<NodeId>) {
        let version = self.add(Node { sources, conditions, ..Node::default() });
        self.versions[variable.0] = version;
        self.graph.nodes[self.graph.variables[variable.0]].conditions.push(version);
    }

    /// A branch, a loop or a block. `operands` are its condition or its bounds.
    fn nested(&mut self, statement: &Statement, control: NodeId, mut operands: Vec<NodeId>) {
        match self.threads.diverges(statement) {
            Some(true) => operands.push(VARYING),
            Some(false) => operands.fill(UNIFORM),
            None => {}
        }
        let inside = self.control([&[control], &operands[..]].concat());
        let changed = BTreeSet::from_iter(changed_variables(slice::from_ref(statement)));
        let [start, end] = [(); 2].map(|()| self.merge(&changed));
        let is_loop = matches!(statement, Statement::Loop(..));
        if let Statement::Block(label, _) | Statement::Loop(label, ..) = statement {
            self.labels.insert(*label, start);
        }

        let earlier = self.jumps.len();
        self.arrive(start);
        for body in statement.blocks() {
            self.resume(start);
            if let Statement::Loop(_, Some(range), _) = statement {
                self.graph.values[range.counter.0] =
                    self.add(Node { conditions: vec![operands[0]], ..Node::default() });
                self.arrive(end);
            }
            self.block(body, inside);
            self.arrive(if is_loop { start } else { end });
        }
        self.resume(end);
        self.merges.truncate(start);

        if !matches!(statement, Statement::If(..)) {
            let jumps = self.jumps.split_off(earlier);
            // A thread that has left a loop misses the later trips. One that continues meets the others at the next.
            let is_whole = self.threads.diverges_whole(statement);
            let missing = jumps.iter().filter(|(target, _)| is_whole || is_loop && *target != start);
            self.graph.nodes[inside].conditions.extend(missing.map(|(_, jump)| jump));
            let exits = self.control(jumps.iter().map(|(_, jump)| *jump).collect());
            self.graph.exits.insert(statement, exits);
            self.jumps.extend(jumps.into_iter().filter(|(target, _)| *target < start));
        }
    }

    fn merge(&mut self, variables: &BTreeSet<Variable>) -> usize {
        let versions = variables.iter().map(|variable| (*variable, self.add(Node::default()))).collect();
        self.merges.push(Merge { versions, is_reached: false });
        self.merges.len() - 1
    }

    /// Leads the current path to a merge.
    fn arrive(&mut self, merge: usize) {
        if self.is_reached {
            self.merges[merge].is_reached = true;
            for (variable, version) in &self.merges[merge].versions {
                let sources = &mut self.graph.nodes[*version].sources;
                sources.extend(Some(self.versions[variable.0]).filter(|current| sources.last() != Some(current)));
            }
        }
    }

    /// Starts a path at a merge.
    fn resume(&mut self, merge: usize) {
        self.is_reached = self.merges[merge].is_reached;
        self.merges[merge].versions.iter().for_each(|(variable, version)| self.versions[variable.0] = *version);
    }
}

#[cfg(test)]
mod tests;
