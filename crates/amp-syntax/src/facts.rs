//! What rustc decided about one instance of a function.

use std::fmt;

use crate::tree::Body;
use crate::{Scalar, Shape, Type};

/// Describes one instance of a function on demand. Equal addresses mean equal descriptions.
pub type Reflector = fn() -> Function;

/// A closure that is launched over a domain.
#[derive(Debug)]
pub struct Kernel {
    /// Its body.
    pub function: Function,
    /// Its captures, as a chain of pairs: `(first, (second, ()))`.
    pub captures: &'static Type,
    /// How many axes the domain has: 1 to 3.
    pub rank: usize,
}

/// One instance of a function, with its generic parameters filled in.
#[derive(Debug)]
pub enum Function {
    /// An operation that the compiler knows.
    Intrinsic(Intrinsic),
    /// A method, with this name, of a `#[restrict(cpu)]` impl that generic code has reached.
    HostOnly(&'static str),
    /// A body written in amp Rust.
    Written {
        /// What all its instances share.
        definition: &'static Definition,
        /// What the tree's fact numbers stand for.
        facts: Vec<Fact>,
        /// How it takes `self`.
        receiver: Receiver,
    },
}

/// The type of a method's `self`, as far as references go.
#[derive(Clone, Copy, Debug, Default)]
pub struct Receiver {
    /// How many references deep it is: 0 for `self`, 1 for `&self`.
    pub depth: usize,
    /// Whether the outermost reference is `&mut`.
    pub mutable: bool,
}

/// A function or an `amp!` closure as written.
#[derive(Debug)]
pub struct Definition {
    /// Its name.
    pub name: &'static str,
    /// Where it starts.
    pub location: Location,
    /// Whether its crate has debug assertions, so that integer overflow is a fault.
    pub checks_overflow: bool,
    /// Whether it stands for a function of std, whose faults and overflow checks are its caller's.
    pub transparent: bool,
    /// Whether a block drops the temporaries of its final value before its variables, as from edition 2024.
    pub drops_tail_first: bool,
    /// The name of each local. An `amp!` closure's captures come first.
    pub locals: &'static [&'static str],
    /// The path of each capture, as written.
    pub captures: &'static [&'static str],
    /// Whether it is an `amp!` closure with `move`.
    pub moves: bool,
    /// Its parameters and code.
    pub body: Body,
}

/// A line of the user's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// The path that `file!()` gives.
    pub file: &'static str,
    /// The line, counted from 1.
    pub line: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// One answer from rustc.
#[derive(Debug)]
pub enum Fact {
    /// The node needs nothing: an operator's operands are scalars, or a name is a captured variable.
    Plain,
    /// An operator reaches scalars through its trait, so `+=` evaluates its left side first.
    ThroughTrait,
    /// The type of a literal or of a cast.
    Scalar(Scalar),
    /// The value of a constant.
    Constant(Constant),
    /// The function that a call or an operator runs.
    Callee(Reflector),
    /// The function behind an operator on scalars. As with any such, `%=` evaluates its right side first.
    ScalarCallee(Reflector),
    /// The struct that a literal makes.
    Struct(Shape),
    /// The answer to the question that the node asks.
    Answer(bool),
    /// What a closure needs to know about a place that it may capture.
    Capturable {
        /// The name of its type.
        ty: &'static str,
        /// Whether its type is `Copy`, by the bounds in scope there.
        is_copy: bool,
        /// Its `clone`, if amp code can name that there.
        clone: Option<Reflector>,
    },
    /// The length of a repeated array.
    Length(usize),
    /// How many references deep a type is. Coercions hide this from the syntax.
    Depth(usize),
}

/// A value that rustc computed.
#[derive(Debug)]
pub struct Constant {
    /// Its type.
    pub ty: &'static Type,
    /// The bits of its scalars, in device order.
    pub scalars: Vec<u64>,
}

/// An operation that amp Rust can't express. One on scalars takes its receiver by value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Intrinsic {
    /// The length of a fixed array.
    Len,
    /// A reference to this part of the receiver: one end of a range.
    Part(usize),
    /// The `clone` of a closure.
    CloneClosure,
    /// The `clone` of a fixed array, given a closure that clones one element.
    CloneElements,
    /// The `clone` of a reference.
    CloneReference,
    WrappingAdd,
    WrappingSub,
    WrappingMul,
    /// On unsigned integers only.
    SaturatingSub,
    /// On integers only.
    Min,
    /// On integers only.
    Max,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    ReverseBits,
    ToBits,
    FromBits,
    Floor,
    Ceil,
    Trunc,
    RoundTiesEven,
    Sqrt,
    MulAdd,
}
