//! The intermediate representation: structured control flow over scalars and arrays of scalars.
//!
//! Structs, tuples, closures and references are gone; each scalar of theirs stands alone.
//!
//! - Statements run in order. A [`Value`] is computed once, where its [`Statement::Let`] stands, and
//!   is visible to the end of that block. Constants, launch words and the thread's index need no `Let`.
//! - An [`Op`] has no effect and means what it means in Rust with overflow checks off. So `usize`
//!   and `isize` are as wide as the host's, and a [`Statement::Check`] guards each result that may not fit 32 bits.
//! - A division, an index or a shift count is valid because a check or a mask precedes it.
//! - A failed check ends the thread. It may fail on a device and pass natively, so no pass may
//!   treat the code after it as unreachable.
//! - Every thread of a tile reaches each [`Statement::Together`], or none does: `tiles/` refuses any other kernel.

pub(crate) mod eval;
pub(crate) mod validate;

use std::collections::HashSet;

use amp_syntax::tree::BinaryOp;
use amp_syntax::{AtomicOp, Intrinsic, Location, Scalar};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) struct $name(pub usize);
    )*};
}

ids! {
    /// A place in [`Module::values`].
    Value;
    /// A place in [`Module::variables`].
    Variable;
    /// Names a loop or a block.
    Label;
}

/// A scalar, or nested arrays of one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ty {
    pub scalar: Scalar,
    /// The arrays' lengths, outermost first. None is zero.
    pub lengths: Vec<usize>,
}

impl From<Scalar> for Ty {
    fn from(scalar: Scalar) -> Self {
        Self { scalar, lengths: Vec::new() }
    }
}

impl Ty {
    pub fn array(&self, len: usize) -> Self {
        Self { scalar: self.scalar, lengths: [&[len], &self.lengths[..]].concat() }
    }

    /// The type after `depth` indices.
    pub fn element(&self, depth: usize) -> Self {
        Self { scalar: self.scalar, lengths: self.lengths[depth..].to_vec() }
    }

    pub fn words(&self) -> usize {
        self.lengths.iter().fold(1, |words, len| words.saturating_mul(*len))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Expr {
    /// The bits of a scalar, extended with zeros.
    Constant(u64),
    /// One of the program's launch words.
    Word(usize),
    /// The thread's index on a device axis.
    Thread(usize),
    /// Its index within its tile, on a device axis.
    Local(usize),
    /// Its place in its tile, in row-major order.
    FlatLocal,
    /// The index of its tile on a device axis.
    Tile(usize),
    /// Whether the hardware's subgroups have at least this many lanes. Each shader makes it a constant.
    HasSubgroups(usize),
    /// A parameter, a loop's counter or a call's result: its statement or function defines it.
    Bound,
    Load(Pointer),
    Op(Op, Vec<Value>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// A shift's count is a `u32` below the width. `%` is not defined on floats.
    Binary(BinaryOp),
    Neg,
    Not,
    /// `a & !b`, which fits 32 bits on a `usize` though `!b` does not.
    AndNot,
    /// Whether `+`, `-`, `*` or `<<` on integers gives a result that their type holds on a device.
    Fits(BinaryOp),
    /// Rust's `as`, to the value's own type.
    Cast,
    /// The `u64` with these low and high words.
    Join,
    /// Those that count or reverse bits take only a `u32`.
    Intrinsic(Intrinsic),
    /// An array of the operands.
    Compose,
    /// An array that repeats the operand.
    Splat,
    Extract(usize),
    /// The row-major position in this buffer: the operands are an [`Address`].
    Element(Memory),
}

/// The operands of [`Op::Element`].
pub(crate) struct Address<'a> {
    /// One for each axis.
    pub indices: &'a [Value],
    /// The position of the element whose indices are all 0.
    pub base: Value,
    /// The lengths by which the axes after the first are laid out.
    pub sides: &'a [Value],
}

impl<'a> Address<'a> {
    pub fn of(operands: &'a [Value]) -> Self {
        let (indices, layout) = operands.split_at(operands.len() / 2);
        Self { indices, base: layout[0], sides: &layout[1..] }
    }
}

/// Where a scalar or an array can be loaded or stored.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pointer {
    pub root: Root,
    pub indices: Vec<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Root {
    /// Takes an index for each array that it steps into.
    Variable(Variable),
    /// Takes an element's position and a word within the element; a byte, for a scalar of under a word.
    Buffer(Memory),
    /// The launch words. Takes one index, and is never stored to.
    Words,
}

/// Elements that threads share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Memory {
    /// A place in the program's buffers.
    Array(usize),
    /// A place in its tile memory.
    Tile(usize),
}

impl From<Variable> for Pointer {
    fn from(variable: Variable) -> Self {
        Self { root: Root::Variable(variable), indices: Vec::new() }
    }
}

pub(crate) type Block = Vec<Statement>;

#[derive(Clone, Debug)]
pub(crate) enum Statement {
    /// The Rust line of the statements that follow.
    Line(Location),
    Let(Value),
    Store(Pointer, Value),
    /// Faults unless the condition holds. `check` is a place in the program's checks.
    Check {
        check: usize,
        condition: Value,
        operands: Vec<Value>,
    },
    /// Sends these words for one of the program's prints.
    Print(usize, Vec<Value>),
    /// Defines `result` as the word that was there.
    Atomic {
        op: AtomicOp,
        pointer: Pointer,
        operands: Vec<Value>,
        result: Value,
    },
    Together(Location, Together),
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
pub(crate) enum Together {
    /// Orders accesses to tile memory, and perhaps to arrays.
    Barrier { arrays: bool },
    /// Starts a new life for some tile memory. `len` is a constant once the IR is simplified.
    Declare { memory: usize, len: Value },
    /// Defines `result` as `value` in another `lane` of the same aligned run of `width` lanes.
    Shuffle { value: Value, lane: Value, width: usize, result: Value },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Range {
    pub counter: Value,
    pub start: Value,
    pub end: Value,
    pub inclusive: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Function {
    pub name: &'static str,
    /// Parameters passed by value.
    pub values: Vec<Value>,
    /// Parameters that stand for distinct variables of the caller.
    pub variables: Vec<Variable>,
    pub body: Block,
    /// Values that are visible at the end of the body.
    pub results: Vec<Value>,
}

#[derive(Clone, Debug)]
pub(crate) struct ValueData {
    pub expr: Expr,
    pub ty: Ty,
    /// The user's name for it, if any.
    pub name: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub(crate) struct VariableData {
    pub ty: Ty,
    pub name: &'static str,
    /// Whether it only carries a value out of a branch: its stores, then one load. Where no store ran, as for the
    /// fields of a variant that the value does not have, what is loaded makes no difference.
    pub is_result: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Module {
    pub values: Vec<ValueData>,
    pub variables: Vec<VariableData>,
    /// Callees come before their callers, so the kernel is last.
    pub functions: Vec<Function>,
}

impl std::ops::Index<Value> for Module {
    type Output = ValueData;

    fn index(&self, value: Value) -> &ValueData {
        &self.values[value.0]
    }
}

impl Module {
    pub fn add(&mut self, expr: Expr, ty: impl Into<Ty>) -> Value {
        self.values.push(ValueData { expr, ty: ty.into(), name: None });
        Value(self.values.len() - 1)
    }

    /// A new value, computed at the end of `block`.
    pub fn define(&mut self, expr: Expr, ty: impl Into<Ty>, block: &mut Block) -> Value {
        let value = self.add(expr, ty);
        block.push(Statement::Let(value));
        value
    }

    pub fn scalar(&self, value: Value) -> Scalar {
        self[value].ty.scalar
    }

    pub fn is_scalar_result(&self, variable: Variable) -> bool {
        let data = &self.variables[variable.0];
        data.is_result && data.ty.lengths.is_empty()
    }

    /// Whether any statement passes the test.
    pub fn any(&self, test: impl Fn(&Statement) -> bool) -> bool {
        let mut found = false;
        self.functions.iter().for_each(|function| walk(&function.body, &mut |statement| found |= test(statement)));
        found
    }

    /// For each function, whether it or one that it calls has a check.
    pub fn faulting(&self) -> Vec<bool> {
        let mut faulting = Vec::new();
        for function in &self.functions {
            let mut can_fault = false;
            walk(&function.body, &mut |statement| match statement {
                Statement::Call { function, .. } => can_fault |= faulting[*function],
                _ => can_fault |= matches!(statement, Statement::Check { .. }),
            });
            faulting.push(can_fault);
        }
        faulting
    }

    pub fn constant(&self, value: Value) -> Option<u64> {
        match self[value].expr {
            Expr::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    /// Whether a loop over this range ends soon, whatever it reads.
    pub fn is_short(&self, range: Option<Range>) -> bool {
        const MAX_TRIPS: i128 = 1024;
        let bound = |value| Some(self.scalar(value).integer(self.constant(value)?));
        range.and_then(|range| Some(bound(range.end)? - bound(range.start)?)).is_some_and(|trips| trips <= MAX_TRIPS)
    }
}

impl Expr {
    pub fn operands(&self) -> &[Value] {
        match self {
            Self::Load(Pointer { indices: operands, .. }) | Self::Op(_, operands) => operands,
            _ => &[],
        }
    }

    pub fn operands_mut(&mut self) -> &mut [Value] {
        match self {
            Self::Load(Pointer { indices: operands, .. }) | Self::Op(_, operands) => operands,
            _ => &mut [],
        }
    }

    /// Whether it is visible everywhere in the kernel, with no statement to define it.
    pub fn is_global(&self) -> bool {
        !matches!(self, Self::Bound | Self::Load(_) | Self::Op(..))
    }
}

impl Statement {
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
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
            Self::Together(_, Together::Shuffle { value, lane, .. }) => vec![*value, *lane],
            _ => Vec::new(),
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
            Self::Together(_, Together::Shuffle { value, lane, result, .. }) => (vec![value, lane], vec![result]),
            Self::Together(_, Together::Declare { len: value, .. }) | Self::If(value, ..) => (vec![value], vec![]),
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

    /// The jumps in a loop's or a block's body that end that body: those for its own label, and for outer ones.
    pub fn exits(&self) -> impl Iterator<Item = &Self> {
        let (mut inner, mut exits) = (HashSet::new(), Vec::new());
        for body in self.blocks() {
            walk(body, &mut |statement| match statement {
                Self::Block(label, _) | Self::Loop(label, ..) => _ = inner.insert(label),
                Self::Break(label) | Self::Continue(label) if !inner.contains(label) => exits.push(statement),
                _ => {}
            });
        }
        exits.into_iter()
    }

    /// Whether it is a loop with a jump for an outer label.
    pub fn leaves_outer(&self) -> bool {
        let Self::Loop(own, ..) = self else { return false };
        self.exits().any(|exit| matches!(exit, Self::Break(to) | Self::Continue(to) if to != own))
    }

    /// Whether a thread may have to wait for the others of its tile, here or in one of the statement's blocks.
    pub fn waits(&self) -> bool {
        matches!(self, Self::Together(..)) || self.blocks().flatten().any(Self::waits)
    }
}

/// Visits every statement of a block, outer ones first.
pub(crate) fn walk<'a>(block: &'a [Statement], visit: &mut impl FnMut(&'a Statement)) {
    for statement in block {
        visit(statement);
        statement.blocks().for_each(|inner| walk(inner, visit));
    }
}

/// The variables that a block may change.
pub(crate) fn changed_variables(block: &[Statement]) -> Vec<Variable> {
    let mut changed = Vec::new();
    walk(block, &mut |statement| match statement {
        Statement::Store(Pointer { root: Root::Variable(variable), .. }, _) => changed.push(*variable),
        Statement::Call { variables, .. } => changed.extend(variables),
        _ => {}
    });
    changed
}

/// Whether a block holds a break or a continue for `label`.
pub(crate) fn jumps_to(block: &[Statement], label: Label) -> bool {
    let mut found = false;
    walk(block, &mut |statement| {
        found |= matches!(statement, Statement::Break(to) | Statement::Continue(to) if *to == label);
    });
    found
}

/// Whether control plainly never reaches a block's end.
pub(crate) fn ends_in_jump(block: &[Statement]) -> bool {
    match block.last() {
        Some(Statement::Break(_) | Statement::Continue(_) | Statement::Unreachable) => true,
        Some(Statement::If(_, then, otherwise)) => ends_in_jump(then) && ends_in_jump(otherwise),
        _ => false,
    }
}

/// What a block's own stores and atomic operations reach.
pub(crate) fn written_roots(block: &[Statement]) -> HashSet<Root> {
    let mut written = HashSet::new();
    walk(block, &mut |statement| {
        if let Statement::Store(pointer, _) | Statement::Atomic { pointer, .. } = statement {
            written.insert(pointer.root);
        }
    });
    written
}
