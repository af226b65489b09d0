//! The syntax of amp Rust, with every name resolved to a number.

/// An index into [`Definition::locals`](crate::Definition::locals).
pub type Local = u32;
/// An index into a function's list of [`Fact`](crate::Fact)s.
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
    /// The type of its result, if a reference may be coerced to that.
    pub output: Option<FactId>,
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
    /// The message of an `expect`.
    Text(&'static str),
    /// A constant that rustc evaluates, or a function that is named but not called.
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
    /// `Name { field: value, ..rest }` or `Name(value)`: its shape, its path, and its fields in the order written.
    Struct(FactId, Constructor, &'static [(&'static str, Expr)], Option<Child>),
    /// `base.field`, and the base's type if a coercion may have made it.
    Field(Child, &'static str, Option<FactId>),
    /// `base[index]`. The fact has the user's `Index`, or else the type of the base.
    Index(Child, Child, FactId, Line),
    /// `*reference`, and the type of the result.
    Deref(Child, FactId, Line),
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
    /// `place = value`.
    Assign(Child, Child, Line),
    /// `place += value` and its like.
    Update(BinaryOp, Child, Child, FactId, Line),
    /// A call of a function. If the fact names no callee, the local holds a captured closure.
    Call(FactId, Option<Local>, List, Line),
    /// `receiver.method(arguments)`. The second fact has the receiver's type.
    MethodCall(FactId, Child, FactId, List, Line),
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
    /// `let pattern = value else { .. };`.
    LetElse(Pattern, Child, Child),
    /// `let pattern = value`, as a condition or in a chain of them.
    Is(Pattern, Child),
    /// `match value { .. }`.
    Match(Child, &'static [Arm]),
    /// `value?`.
    Try(Child, FactId, Line),
    /// Statements, each with its line, and a final value.
    Block(&'static [(Line, Expr)], Option<(Line, Child)>),
    /// `'label: { .. }`.
    Labelled(Label, Child),
    /// `if condition { .. } else { .. }`.
    If(Child, Child, Option<Child>),
    /// `loop { .. }`.
    Loop(Label, Child),
    /// `while condition { .. }`.
    While(Label, Child, Child),
    /// `start..end`, or `start..=end` if the flag is set.
    Range(Option<Child>, Option<Child>, bool),
    /// `for pattern in items { .. }`.
    For(Label, Pattern, Child, FactId, Child),
    /// `break 'label value`.
    Break(Label, Option<Child>),
    /// `continue 'label`.
    Continue(Label),
    /// `return value`.
    Return(Option<Child>),
    /// `panic!` or `print!`: where the text goes, the references to its arguments, and its pieces.
    Format(Sink, List, &'static [Piece], Line),
}

/// The path of a struct or a variant. A `use` may have renamed it, so its spelling alone settles nothing.
#[derive(Clone, Copy, Debug)]
pub enum Constructor {
    /// A name that the library or a derive wrote.
    Own(&'static str),
    /// The last name as written; whether a type comes before it, so that no import can have changed it; and a
    /// [`Fact::Resolved`](crate::Fact::Resolved).
    Written(&'static str, bool, FactId),
}

/// Where formatted text goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Sink {
    Panic,
    Output,
    Error,
}

/// A piece of a format string.
#[derive(Debug)]
pub enum Piece {
    /// Text.
    Text(&'static str),
    /// The argument with this number, and how it is shown.
    Argument(usize, FactId),
}

/// An arm of a `match`.
#[derive(Debug)]
pub struct Arm {
    /// Where it starts.
    pub line: Line,
    /// Its pattern.
    pub pattern: Pattern,
    /// The condition after `if`.
    pub guard: Option<Child>,
    /// Its value.
    pub body: Expr,
}

/// A closure made in amp code. It shares its parent's locals and facts.
#[derive(Debug)]
pub struct Closure {
    /// Where it starts.
    pub line: Line,
    /// Whether it is written with `move`.
    pub moves: bool,
    /// The paths in it that start at one of its parent's locals, with their prefixes: `a.b` gives `a` and `a.b`.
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

/// A pattern.
#[derive(Debug)]
pub enum Pattern {
    /// `_`.
    Wild,
    /// A name. Under a `&` pattern it has a fact with its type.
    Bind(Local, Binding, Option<FactId>),
    /// `name @ pattern`.
    At(&'static Pattern, &'static Pattern),
    /// A tuple, or the fields of a tuple struct or variant: the patterns before and after any `..`.
    Tuple(&'static [Pattern], &'static [Pattern]),
    /// `[before, rest @ .., after]`.
    Slice(&'static [Pattern], Option<&'static Pattern>, &'static [Pattern]),
    /// `{ field: pattern, .. }`.
    Fields(&'static [(&'static str, Pattern)]),
    /// A struct or a variant: its path, and its fields.
    Named(Constructor, &'static Pattern),
    /// `&pattern` or `&mut pattern`.
    Deref(&'static Pattern),
    /// A literal or a constant.
    Equal(Bound),
    /// `low..high`, or `low..=high` if the flag is set.
    Range(Option<Bound>, Option<Bound>, bool),
    /// `a | b`.
    Or(&'static [Pattern]),
    /// `pattern: Type`. It has a fact if it is a name, and the type is spelt as a reference.
    Typed(&'static Pattern, Option<FactId>),
}

/// A value in a pattern.
#[derive(Clone, Copy, Debug)]
pub enum Bound {
    /// A number in decimal, of the type that is matched. A `bool` or a `char` is given by its code.
    Number(&'static str),
    /// A constant that rustc evaluates.
    Constant(FactId),
}

impl Pattern {
    /// The patterns directly inside it.
    pub fn parts(&self) -> Vec<&Self> {
        match *self {
            Self::Wild | Self::Bind(..) | Self::Equal(_) | Self::Range(..) => Vec::new(),
            Self::At(name, inner) => vec![name, inner],
            Self::Tuple(before, after) => before.iter().chain(after).collect(),
            Self::Slice(before, rest, after) => before.iter().chain(rest).chain(after).collect(),
            Self::Fields(fields) => fields.iter().map(|(_, field)| field).collect(),
            Self::Named(_, inner) | Self::Deref(inner) | Self::Typed(inner, _) => vec![inner],
            Self::Or(alternatives) => alternatives.iter().collect(),
        }
    }

    /// The fields that it names, if it is the inside of `Name { .. }`.
    pub fn field_names(&self) -> Vec<&'static str> {
        if let Self::Fields(fields) = self { fields.iter().map(|(name, _)| *name).collect() } else { Vec::new() }
    }

    /// Whether it, or any pattern inside it, passes the test.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.parts().into_iter().any(|part| part.any(test))
    }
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
