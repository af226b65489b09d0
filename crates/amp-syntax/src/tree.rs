//! The syntax of amp Rust, with every name resolved to a number.

/// A local variable's place in [`Definition::locals`](crate::Definition::locals).
pub type Local = u32;
/// A place in a function's list of [`Fact`](crate::Fact)s.
pub type FactId = u32;
/// Names a loop or a labelled block within one function.
pub type Label = u32;
/// A line in the file of the enclosing definition.
pub type Line = u32;

type Child = &'static Expr;
type List = &'static [Expr];

/// The parameters and code of a function or a closure.
#[derive(Debug)]
pub struct Body {
    /// One pattern for each parameter, `self` included.
    pub parameters: &'static [Pattern],
    /// The code.
    pub value: Expr,
}

/// An expression. Statements are expressions whose value is dropped.
#[derive(Debug)]
pub enum Expr {
    /// `true` or `false`.
    Bool(bool),
    /// A number in decimal, perhaps negative, and its type.
    Number(&'static str, FactId),
    /// A constant that rustc evaluates.
    Constant(FactId),
    /// A local variable or a capture.
    Local(Local),
    /// A capitalised name from outside an `amp!` closure: a constant if the fact says so, else a capture.
    ConstantOrCapture(FactId, Local),
    /// `(a, b)`.
    Tuple(List),
    /// `[a, b]`.
    Array(List),
    /// `[value; length]`.
    Repeat(Child, FactId),
    /// `Name { field: value, ..rest }` or `Name(value)`, with fields in the order written.
    Struct(FactId, &'static [(&'static str, Expr)], Option<Child>),
    /// `base.field`.
    Field(Child, &'static str),
    /// `base[index]`.
    Index(Child, Child, Line),
    /// `*reference`, and the depth of the result.
    Deref(Child, FactId),
    /// `&place`.
    Borrow(Child),
    /// `&mut place`.
    BorrowMut(Child),
    /// `-a` or `!a`.
    Unary(UnaryOp, Child, FactId, Line),
    /// `a + b`, `a < b` and their like.
    Binary(BinaryOp, Child, Child, FactId, Line),
    /// `a && b`.
    And(Child, Child),
    /// `a || b`.
    Or(Child, Child),
    /// `value as Type`.
    Cast(Child, FactId, Line),
    /// `target = value`. The target may be a tuple or an array of targets.
    Assign(Child, Child, Line),
    /// `_`, as a target.
    Discard,
    /// `place += value` and its like.
    Update(BinaryOp, Child, Child, FactId, Line),
    /// A call of a function. If the fact names no callee, the local holds a captured closure.
    Call(FactId, Option<Local>, List, Line),
    /// `receiver.method(arguments)`.
    MethodCall(FactId, Child, List, Line),
    /// A call of a closure. If it could be moved, the fact says whether the call does that.
    CallValue(Child, List, Option<FactId>, Line),
    /// `drop(value)`.
    Drop(Child),
    /// `mem::forget(value)`.
    Forget(Child),
    /// A closure made in amp code.
    Closure(&'static Closure),
    /// A `#[restrict(cpu)]` closure. The fact says whether it owns anything that needs dropping.
    HostClosure(FactId),
    /// `let pattern = value;`.
    Let(Pattern, Option<Child>),
    /// Statements, each with its line, and a final value.
    Block(&'static [(Line, Expr)], Option<(Line, Child)>),
    /// `'label: { .. }`.
    Labelled(Label, Child),
    /// `if condition { .. } else { .. }`.
    If(Child, Child, Option<Child>),
    /// `loop { .. }`. A `while` arrives as one.
    Loop(Label, Child),
    /// `start..end`, or `start..=end` if the flag is set.
    Range(Child, Child, bool),
    /// `for pattern in range { .. }`.
    For(Label, Pattern, Child, Child),
    /// `break 'label value`.
    Break(Label, Option<Child>),
    /// `continue 'label`.
    Continue(Label),
    /// `return value`.
    Return(Option<Child>),
    /// A panic with this message unless the condition holds.
    Assert(Child, &'static str, Line),
}

/// A closure made in amp code. It shares its parent's locals and facts.
#[derive(Debug)]
pub struct Closure {
    /// Where it starts.
    pub line: Line,
    /// Whether it is written with `move`.
    pub moves: bool,
    /// Each path that it writes into its parent's locals, and each prefix of one.
    pub paths: &'static [Path],
    /// Its parameters and code.
    pub body: Body,
}

/// A local, and fields after it.
#[derive(Debug)]
pub struct Path {
    /// The local.
    pub local: Local,
    /// The fields, outermost first.
    pub fields: &'static [&'static str],
    /// A [`Fact::Capturable`](crate::Fact::Capturable).
    pub fact: FactId,
}

/// A pattern that always matches.
#[derive(Debug)]
pub enum Pattern {
    /// `_`.
    Wild,
    /// A name. Under a `&` pattern it has a fact with its depth.
    Bind(Local, Binding, Option<FactId>),
    /// A tuple, tuple struct or array: the patterns before and after any `..`.
    Sequence(&'static [Pattern], &'static [Pattern]),
    /// `Name { field: pattern, .. }`.
    Struct(&'static [(&'static str, Pattern)]),
    /// `&pattern` or `&mut pattern`.
    Deref(&'static Pattern),
}

/// How a pattern binds a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// `name`.
    Value,
    /// `mut name`.
    Mutable,
    /// `ref name`.
    Reference,
    /// `ref mut name`.
    MutableReference,
}

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum UnaryOp {
    Neg,
    Not,
}

/// An operator that evaluates both operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl BinaryOp {
    /// Whether the operator borrows its operands and gives a `bool`.
    pub fn compares(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }
}
