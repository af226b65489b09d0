//! Effects and control flow.

use std::collections::HashSet;

use amp_syntax::{AtomicOp, Location};

use super::{Expr, Label, Module, Pointer, Root, Value, Variable};

pub(crate) type Block = Vec<Statement>;

#[derive(Clone, Debug)]
pub(crate) enum Statement {
    /// The Rust line of the statements that follow.
    Line(Location),
    Let(Value),
    Store(Pointer, Value),
    /// Faults unless the condition holds. `check` is an index into [`Module::checks`].
    Check {
        check: usize,
        condition: Value,
        operands: Vec<Value>,
    },
    /// Sends these words for one of [`Module::prints`].
    Print(usize, Vec<Value>),
    /// Defines `result` as the word that was there.
    Atomic {
        op: AtomicOp,
        pointer: Pointer,
        operands: Vec<Value>,
        result: Value,
    },
    Collective(Location, Collective),
    /// No thread gets here, on a device or natively.
    Unreachable,
    If(Value, Block, Block),
    /// Runs once; [`Statement::Break`] leaves it.
    Block(Label, Block),
    /// Repeats until a break, or over a range.
    Loop(Label, Option<Range>, Block),
    Break(Label),
    Continue(Label),
    Call {
        function: usize,
        values: Vec<Value>,
        variables: Vec<Variable>,
        results: Vec<Value>,
    },
}

/// What the threads of a tile do as one.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Collective {
    /// Orders accesses to tile memory, and perhaps to arrays.
    Barrier { arrays: bool },
    /// Starts a new life for some tile memory. `len` is a constant once the IR is simplified.
    Declare { memory: usize, len: Value },
    /// Defines `result` as `value` in another `lane` of the same aligned run of `width` lanes.
    Shuffle { value: Value, lane: Value, width: usize, result: Value },
    /// Defines `result` with a bit for each lane of such a run, which is that lane's `vote`.
    Ballot { vote: Value, width: usize, result: Value },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Range {
    pub counter: Value,
    pub start: Value,
    pub end: Value,
    pub inclusive: bool,
}

impl Statement {
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = &Block> {
        let blocks = match self {
            Self::If(_, then, otherwise) => [Some(then), Some(otherwise)],
            Self::Block(_, body) | Self::Loop(_, _, body) => [Some(body), None],
            _ => [None, None],
        };
        blocks.into_iter().flatten()
    }

    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        let blocks = match self {
            Self::If(_, then, otherwise) => [Some(then), Some(otherwise)],
            Self::Block(_, body) | Self::Loop(_, _, body) => [Some(body), None],
            _ => [None, None],
        };
        blocks.into_iter().flatten()
    }

    /// The values that the statement itself reads, not counting its blocks.
    pub fn operands(&self, module: &Module) -> Vec<Value> {
        match self {
            Self::Let(value) => module[*value].expr.operands().to_vec(),
            Self::Store(pointer, value) => [&pointer.indices[..], &[*value]].concat(),
            Self::Check { condition, operands, .. } => [&operands[..], &[*condition]].concat(),
            Self::If(condition, ..) => vec![*condition],
            Self::Loop(_, Some(range), _) => vec![range.start, range.end],
            Self::Call { values, .. } | Self::Print(_, values) => values.clone(),
            Self::Atomic { pointer, operands, .. } => [&pointer.indices[..], operands].concat(),
            Self::Collective(_, Collective::Shuffle { value, lane, .. }) => vec![*value, *lane],
            Self::Collective(_, Collective::Ballot { vote, .. }) => vec![*vote],
            _ => Vec::new(),
        }
    }

    /// The values that it defines for the statements after it.
    pub fn results(&self) -> &[Value] {
        match self {
            Self::Let(result)
            | Self::Atomic { result, .. }
            | Self::Collective(_, Collective::Shuffle { result, .. } | Collective::Ballot { result, .. }) => {
                std::slice::from_ref(result)
            }
            Self::Call { results, .. } => results,
            _ => &[],
        }
    }

    /// The values that the statement itself names: those that it reads, and those that it defines.
    pub fn values_mut(&mut self) -> (Vec<&mut Value>, Vec<&mut Value>) {
        fn all<'a>(values: &'a mut [Value], more: impl IntoIterator<Item = &'a mut Value>) -> Vec<&'a mut Value> {
            values.iter_mut().chain(more).collect()
        }
        match self {
            Self::Let(value) => (vec![], vec![value]),
            Self::Store(pointer, value) => (all(&mut pointer.indices, [value]), vec![]),
            Self::Check { condition, operands, .. } => (all(operands, [condition]), vec![]),
            Self::Print(_, words) => (all(words, None), vec![]),
            Self::Atomic { pointer, operands, result, .. } => (all(&mut pointer.indices, operands), vec![result]),
            Self::Collective(_, Collective::Shuffle { value, lane, result, .. }) => (vec![value, lane], vec![result]),
            Self::Collective(_, Collective::Ballot { vote, result, .. }) => (vec![vote], vec![result]),
            Self::Collective(_, Collective::Declare { len: value, .. }) | Self::If(value, ..) => (vec![value], vec![]),
            Self::Loop(_, Some(Range { counter, start, end, .. }), _) => (vec![start, end], vec![counter]),
            Self::Call { values, results, .. } => (all(values, None), all(results, None)),
            _ => Default::default(),
        }
    }

    /// The memory or the variable that the statement itself reads or writes.
    pub fn pointer<'a>(&'a self, module: &'a Module) -> Option<&'a Pointer> {
        match self {
            Self::Store(pointer, _) | Self::Atomic { pointer, .. } => Some(pointer),
            Self::Let(value) if let Expr::Load(pointer) = &module[*value].expr => Some(pointer),
            _ => None,
        }
    }

    /// Its index into [`Module::checks`], if it is a check.
    pub fn check(&self) -> Option<usize> {
        if let Self::Check { check, .. } = self { Some(*check) } else { None }
    }

    /// What the statement itself stores to.
    pub fn written_root(&self) -> Option<Root> {
        if let Self::Store(pointer, _) | Self::Atomic { pointer, .. } = self { Some(pointer.root) } else { None }
    }

    /// The jumps in a loop's or a block's body that end that body: those for its own label, and for outer ones.
    pub fn exits(&self) -> impl Iterator<Item = &Self> {
        let mut inner = HashSet::new();
        self.blocks().flat_map(|body| walk(body)).filter(move |statement| {
            if let Self::Block(label, _) | Self::Loop(label, ..) = statement {
                inner.insert(label);
            }
            statement.jump_target().is_some_and(|label| !inner.contains(&label))
        })
    }

    /// The label of a break or a continue.
    pub fn jump_target(&self) -> Option<Label> {
        if let Self::Break(label) | Self::Continue(label) = self { Some(*label) } else { None }
    }

    /// Whether it is a loop with a jump for an outer label.
    pub fn leaves_outer(&self) -> bool {
        let Self::Loop(own, ..) = self else { return false };
        self.exits().any(|exit| exit.jump_target() != Some(*own))
    }

    /// Whether it has no loop, jump, call or collective, so that a thread soon gets past it by itself.
    pub fn is_straight(&self) -> bool {
        use Statement::{Atomic, Check, If, Let, Line, Store};
        matches!(self, Line(_) | Let(_) | Store(..) | Check { .. } | Atomic { .. } | If(..))
            && self.blocks().flatten().all(Self::is_straight)
    }

    /// Whether a thread may have to wait for the others of its tile, here or in one of the statement's blocks.
    pub fn waits(&self) -> bool {
        matches!(self, Self::Collective(..)) || self.blocks().flatten().any(Self::waits)
    }
}

/// Every statement of a block, each before those that are nested in it.
pub(crate) fn walk(block: &[Statement]) -> impl Iterator<Item = &Statement> {
    let mut pending = Vec::from_iter(block.iter().rev());
    std::iter::from_fn(move || pending.pop().inspect(|statement| pending.extend(statement.blocks().flatten().rev())))
}

/// As [`walk`], but it may change them. It enters the blocks that a statement has after its visit.
pub(crate) fn walk_mut(block: &mut [Statement], visit: &mut impl FnMut(&mut Statement)) {
    for statement in block {
        visit(statement);
        statement.blocks_mut().for_each(|inner| walk_mut(inner, visit));
    }
}

/// How many statements a block has with its calls inlined, given that number for each function. A call to any other is one.
pub(crate) fn inlined_size(block: &[Statement], functions: &[usize]) -> usize {
    let size = |statement: &Statement| match statement {
        Statement::Call { function, .. } => functions.get(*function).copied().unwrap_or(1),
        _ => usize::from(!matches!(statement, Statement::Line(_))),
    };
    walk(block).map(size).fold(0, usize::saturating_add)
}

/// The variables that a block may change, once for each statement that may.
pub(crate) fn changed_variables(block: &[Statement]) -> Vec<Variable> {
    let changed = walk(block).flat_map(|statement| match statement {
        Statement::Store(Pointer { root: Root::Variable(variable), .. }, _) => std::slice::from_ref(variable),
        Statement::Call { variables, .. } => variables,
        _ => &[],
    });
    changed.copied().collect()
}

/// Whether a block holds a break or a continue for `label`.
pub(crate) fn jumps_to(block: &[Statement], label: Label) -> bool {
    walk(block).any(|statement| statement.jump_target() == Some(label))
}

/// Whether control plainly never reaches a block's end.
pub(crate) fn ends_in_jump(block: &[Statement]) -> bool {
    match block.last() {
        Some(Statement::Break(_) | Statement::Continue(_) | Statement::Unreachable) => true,
        Some(Statement::If(_, then, otherwise)) => ends_in_jump(then) && ends_in_jump(otherwise),
        _ => false,
    }
}
