//! What rustc decided about one instance of a function.

use std::fmt;

use super::{Shape, Type, TypeId, Wide};
use crate::identity::TypeKey;
use crate::scalar::Scalar;
use crate::text::BodyText;
use crate::tree::BinaryOp;

/// Describes one instance of a function on demand. Equal addresses mean equal descriptions.
pub type Reflector = fn() -> Function;

/// The most axes that a domain or an array can have.
pub const MAX_RANK: usize = 6;

/// A closure that is launched over a domain.
#[derive(Debug)]
pub struct Kernel {
    /// Its body.
    pub function: Reflector,
    /// Its captures, as a chain of pairs: `(first, (second, ()))`.
    pub captures: &'static Type,
    /// How many axes the domain has: 1 to [`MAX_RANK`].
    pub rank: usize,
    /// The size of its tiles, the last axis first, if the domain has them.
    pub tile: Option<[usize; 3]>,
    /// Whether the user has waived Rust's rules for floats.
    pub fast_math: bool,
}

/// One instance of a function, with its generic parameters filled in.
#[derive(Debug)]
pub enum Function {
    /// An operation that the compiler knows.
    Intrinsic(Intrinsic),
    /// A method, with this name, of a `#[restrict(cpu)]` impl that generic code has reached.
    HostOnly(&'static str),
    /// An `amp!` closure whose tree can't be trusted to mean what rustc compiled, and why.
    Refused(Location, String),
    /// A body written in amp Rust.
    Written {
        /// What all its instances share.
        definition: &'static Definition,
        /// What the tree's fact numbers stand for.
        facts: Vec<Fact>,
        /// How it takes `self`.
        receiver: TypeKey,
    },
}

/// A function or an `amp!` closure as written.
#[derive(Debug)]
pub struct Definition {
    /// Its name.
    pub name: &'static str,
    /// Where it starts.
    pub location: Location,
    /// The path of its module.
    pub module: &'static str,
    /// Whether its crate has debug assertions.
    pub is_debug: bool,
    /// Whether its crate aborts on a panic.
    pub aborts_on_panic: bool,
    /// Whether its crate has overflow checks, so that integer overflow is a fault.
    pub checks_overflow: bool,
    /// Whether it stands for a function of std, whose faults and overflow checks are its caller's.
    pub transparent: bool,
    /// Whether it has an `unsafe` block. rustc's code for that lacks the checks that a kernel has.
    pub has_unsafe: bool,
    /// Whether it is a type's own method, and not a trait's.
    pub is_inherent: bool,
    /// Whether a block drops the temporaries of its final value before its variables, as from edition 2024.
    pub drops_tail_first: bool,
    /// The name of each local. An `amp!` closure's captures come first.
    pub locals: &'static [&'static str],
    /// The path of each capture, as written.
    pub captures: &'static [&'static str],
    /// Whether it is an `amp!` closure with `move`.
    pub moves: bool,
    /// Its parameters and code.
    pub body: BodyText,
}

/// A line of source code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    /// The path that `file!()` gives.
    pub file: &'static str,
    /// The line, counted from 1.
    pub line: u32,
    /// Whether the line is restrict-amp's own.
    pub in_library: bool,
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
    /// An operator applies to each lane of a vector. The function, if there is one, stands for it there.
    Lanewise(Option<Reflector>),
    /// The type of a literal or of a cast.
    Scalar(Scalar),
    /// The same, if that is `u128` or `i128`.
    Wide(Wide),
    /// The value of a constant.
    Constant(Constant),
    /// The same, if it is not plain data.
    Composite(&'static Composite),
    /// The function that a call or an operator runs.
    Callee(Reflector),
    /// The library's function for a built-in operator, such as `%` on floats. `%=` still evaluates its right side first.
    ScalarCallee(Reflector),
    /// The struct or the enum that a literal makes.
    Struct(Shape),
    /// The type that the path of a [`Constructor`](crate::tree::Constructor) belongs to, and its variant's own name
    /// if rustc can tell that.
    Resolved(TypeKey, Option<&'static str>),
    /// A tuple struct or a variant that is named as a function, and the variant's own name.
    Constructor(Shape, &'static str),
    /// A constant that is not known to be plain data, such as a generic `None`, and the name of its variant.
    Unit(Shape, &'static str),
    /// The `index` and the `index_mut` that `[..]` may run.
    Index(Reflector, Option<Reflector>),
    /// For `?`: the function that turns a failure into the function's result, and the variant that is a success.
    Try(Reflector, usize),
    /// What a `for` loop runs.
    Iteration(Iteration),
    /// How to format an argument of `println!` or `panic!`.
    Shown(Shown),
    /// Yes or no. The node that holds it says what the question is.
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
    /// The type of a place. Coercions hide this from the syntax.
    Type(TypeKey),
}

/// The functions that a `for` loop calls.
#[derive(Clone, Copy, Debug)]
pub struct Iteration {
    /// Makes the iterator.
    pub into_iter: Reflector,
    /// Its `next`.
    pub next: Reflector,
    /// If it can be walked by a counter: the function for the number of steps, and the one for an
    /// `Option` of the item at a step.
    pub counted: Option<[Reflector; 2]>,
}

/// One placeholder of a format string, with its argument's type.
#[derive(Clone, Copy, Debug)]
pub struct Shown {
    /// The type's name.
    pub name: &'static str,
    /// The type, if rustc can tell there that it is a device type.
    pub ty: Option<&'static Type>,
    /// Formats the value at an address.
    pub format: unsafe fn(*const u8) -> String,
}

/// A value that rustc computed.
#[derive(Debug)]
pub struct Constant {
    /// Its type.
    pub ty: &'static Type,
    /// Each scalar's offset on a device, its type and its bits, in order. They are leaked, since a `Fact` that had to
    /// be dropped would give each body's list of facts a path for unwinding at every step.
    pub scalars: &'static [(usize, Scalar, u64)],
}

/// A value that rustc computed, and that may hold references.
#[derive(Debug)]
pub enum Composite {
    /// A number, or a table of them.
    Data(Constant),
    /// A `str`.
    Text(&'static str),
    /// A reference to this.
    Reference(Box<Self>),
    /// A fixed array or a slice.
    Array(Vec<Self>),
    /// A tuple.
    Tuple(Vec<Self>),
    /// A struct or an enum, the name of its variant, and its fields.
    Record(Shape, &'static str, Vec<Self>),
}

/// An operation that amp Rust can't express. One on scalars takes its receiver by value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Intrinsic {
    /// The length of a fixed array or a slice.
    Len,
    /// A reference to an element of a slice, with no check.
    Element,
    /// A reference to the part of a slice with this start and length, with no check.
    Subslice,
    /// Another operation for slices.
    Slice(SliceOp),
    /// A fixed array, from a reference to a closure that takes each index, and the length.
    FromFn,
    /// The argument, as another type with the same fields.
    Same,
    /// Moves a value out from behind a `&mut`, and leaves nothing there to drop.
    Read,
    /// Stores a value behind a `&mut`, and drops nothing.
    Write,
    /// The position of an enum's variant in the order of the discriminants, from a reference to it.
    Rank,
    /// Marks code that no thread reaches.
    Unreachable,
    /// The argument, cast by `as` to this type.
    Cast(Scalar),
    /// The argument, cast by `as` to this type. A pair of `u64`s gives the low half and the high one.
    Widen(Wide),
    /// A vector of this type, with each lane cast from that of a record, or all from one scalar.
    CastLanes(TypeId),
    /// A comparison of two scalars, behind any references.
    Compare(BinaryOp),
    /// `+`, `-` or `*` on two integers, with no check. The result lies within a range that the code already has.
    Unchecked(BinaryOp),
    /// Whether `+`, `-` or `*` on two integers overflows.
    Overflows(BinaryOp),
    /// Whether the kernel is being compiled for the host.
    IsHost,
    /// Whether the argument is a constant, in code for the host that rustc would optimise.
    IsFolded,
    /// Notes that what follows may round otherwise in rustc's closure.
    Unpredictable,
    /// Whether to take the target's own elementary functions for the argument. For an `f32` in a kernel that has waived
    /// Rust's rules for floats, a device does and the host does not. Otherwise only the host does.
    PrefersOwn,
    /// An operator on floats that a driver may reorder or fuse.
    Loose(BinaryOp),
    /// The target's own form of the float method of this name: the driver's on a device, and std's on the host.
    Approximate(&'static str),
    /// The `clone` of a closure.
    CloneClosure,
    /// The `clone` of a fixed array, given a closure that clones one element.
    CloneElements,
    /// The `clone` of a reference.
    CloneReference,
    /// The thread's index in its tile, in row-major order.
    FlatLocal,
    /// Waits for the whole tile. It orders accesses to tile memory, and if the flag is set to arrays too.
    Barrier(bool),
    /// A reference to new tile memory for this many elements of the type.
    TileMemory(TypeId, TileUse),
    /// Whether the hardware's subgroups have at least this many lanes.
    HasSubgroups,
    /// The first argument, as the lane that is the second has it, among aligned runs of lanes as long as the third.
    Shuffle,
    /// A bit for each lane's first argument, among aligned runs of lanes as long as the second.
    Ballot,
    /// An operation on the number behind a reference. It gives the number that was there.
    Atomic(AtomicOp),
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
    /// `a * b + c`, rounded once or twice, whichever is faster.
    Contracted,
}

/// An operation that the methods of slices are built on. None makes a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SliceOp {
    /// The slice with this start and length, of an array or a view that has no gaps.
    Lend,
    /// An index of an array, as a fixed array of numbers.
    Coordinates,
    /// This many of a slice's first elements, as a fixed array.
    Array,
    /// A slice as fixed arrays, given their length and their number.
    Chunks,
    /// The elements of a slice of fixed arrays, given each one's length and the total.
    Flattened,
    /// A reference, as a slice of one element.
    Only,
    /// Whether two values have the same bits.
    Identical,
    /// Whether calling a closure changes what it has captured.
    HasState,
}

/// What an atomic operation does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum AtomicOp {
    Load,
    Store,
    Swap,
    /// Stores its second operand if it finds the bits of its first. It never fails spuriously.
    CompareExchange,
    Add,
    Sub,
    /// On integers only, as are the rest.
    Min,
    Max,
    And,
    Or,
    Xor,
}

/// What some tile memory is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TileUse {
    /// Anything. It starts as zeros.
    Any,
    /// What is written before it is read, so that a device need not zero it.
    Scratch,
    /// The same, in one of the library's collectives, which have no data races.
    Collective,
}
