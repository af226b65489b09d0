//! What values are computed from.

use amp_syntax::tree::BinaryOp;

use super::{Value, Variable};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Expr {
    /// The bits of a scalar, extended with zeros.
    Constant(u64),
    /// One of [`Module::words`](super::Module::words).
    Word(usize),
    /// The thread's index on a device axis.
    Thread(usize),
    /// Its index within its tile, on a device axis.
    Local(usize),
    /// Its index in its tile, in row-major order.
    FlatLocal,
    /// The index of its tile on a device axis.
    Tile(usize),
    /// The domain's length on one of the first two device axes. Only thread coarsening asks for it.
    Domain(usize),
    /// Whether the hardware's subgroups have at least this many lanes. Each shader makes it a constant.
    HasSubgroups(usize),
    /// What a variable holds as its life starts. Only the CPU back end marks that.
    #[cfg_attr(not(has_jit), expect(dead_code))]
    Undefined,
    /// A parameter, a loop's counter or a call's result: its statement or function defines it.
    Bound,
    Load(Pointer),
    Op(Op, Vec<Value>),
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// A shift's count is a `u32` below the width. `%` is not defined on floats.
    Binary(BinaryOp),
    Neg,
    Not,
    /// `a & !b`, which fits 32 bits on a `usize` though `!b` does not.
    AndNot,
    /// Whether `+`, `-`, `*` or `<<` on integers gives a result that their type holds in a device's layout.
    /// For a difference of `usize`s, only that it is not negative.
    Fits(BinaryOp),
    /// Rust's `as`, to the value's own type.
    Cast,
    /// The `u64` with these low and high words.
    Join,
    /// Arithmetic on floats that a back end may reorder or fuse.
    Loose(BinaryOp),
    /// The target's own form of the float method of this name: the driver's on a device, and std's on the host.
    Approximate(&'static str),
    /// On integers only, like `Max` and `SaturatingSub`.
    Min,
    Max,
    SaturatingSub,
    /// On a `u32` only, like the next three.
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
    /// `a * b + c`, rounded once if the driver's `fma` does that and otherwise twice. Only a device has it.
    Contracted,
    /// The second operand if the first holds, and else the third. Only the WGSL back end makes it.
    Select,
    /// An array or a vector of the operands.
    Compose,
    /// An array that repeats the operand.
    Splat,
    Extract(usize),
    /// The row-major position in this buffer: the operands are an [`Address`].
    Element(Memory),
    /// Stands for the earliest of this point in the program and the points that are its operands. It has the type
    /// [`Base::POINT`](super::Base::POINT), so variables can carry it. See `analysis/borrows.rs`.
    ProgramPoint,
    /// Says that a reference into this memory may have lived since the program point that is its operand.
    /// This and [`Self::ProgramPoint`] are erased once the borrow check has read them.
    BorrowedSince(Memory),
    /// Says that the thread has a slice of this memory, given its first index, its last, and the base of those. Nothing
    /// uses it, so only the proof sees it.
    Lent(Memory),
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

    /// The side and the index of each axis after the first. From the first index, each step makes the position
    /// `position * side + index`, and the base is added last.
    pub fn steps(&self) -> impl Iterator<Item = (Value, Value)> {
        self.sides.iter().copied().zip(self.indices[1..].iter().copied())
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
    /// Takes an element's position, and the offset in bytes of a scalar of any type in the element's [layout](super::Target).
    ///
    /// Once a module [is packed](super::Module::is_packed), every scalar here has 32 bits and the offset counts words.
    /// Only a buffer that [has bytes](super::Buffer::has_bytes) keeps its smaller scalars, and their offsets in bytes.
    Buffer(Memory),
    /// The launch words. Takes an offset as a buffer does, and is never stored to.
    Words,
}

/// Elements that threads share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Memory {
    /// An index into [`Module::buffers`](super::Module::buffers).
    Array(usize),
    /// An index into [`Module::tile_memory`](super::Module::tile_memory).
    Tile(usize),
}

impl Pointer {
    pub fn to_scalar(memory: Memory, position: Value, offset: Value) -> Self {
        Self { root: Root::Buffer(memory), indices: vec![position, offset] }
    }
}

impl From<Variable> for Pointer {
    fn from(variable: Variable) -> Self {
        Self { root: Root::Variable(variable), indices: Vec::new() }
    }
}
