//! The intermediate representation: structured control flow over scalars and arrays of scalars.
//!
//! Structs, tuples, closures and references are gone; each scalar of theirs stands alone.
//!
//! - Statements run in order. A [`Value`] is computed once, where its [`Statement::Let`] stands, and
//!   is visible to the end of that block. Constants, launch words and the thread's index need no `Let`.
//! - An [`Op`] has no effect and means what it means in Rust with overflow checks off. So `usize`
//!   and `isize` are as wide as the host's. A device gives them 32 bits where that is enough, as `widths.rs` says.
//! - A division, an index or a shift count is valid because a check or a mask precedes it.
//! - A failed check ends the thread. It may fail on a device and pass natively, so no pass may
//!   treat the code after it as unreachable.
//! - Every thread of a tile reaches each [`Statement::Collective`], or none does: `analysis` refuses any other kernel.

mod build;
mod declarations;
pub(crate) mod eval;
mod expr;
mod message;
pub(crate) mod parse;
mod print;
mod statement;
#[cfg(test)]
mod tests;
mod types;
pub(crate) mod validate;
mod widths;

use std::collections::HashMap;
use std::ops::{Index, IndexMut};

use amp_syntax::{Location, Scalar, Type};

pub(crate) use self::build::Builder;
pub(crate) use self::declarations::TileMemory;
pub use self::declarations::{Buffer, Check, Print, ShadowWord, Source, Unpacked, Word};
pub(crate) use self::expr::*;
pub use self::message::Message;
pub(crate) use self::message::Wording;
pub(crate) use self::statement::*;
pub(crate) use self::types::*;
pub(crate) use self::widths::{Reach, WideSource};

/// An index into [`Module::values`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Value(pub usize);

/// An index into [`Module::variables`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Variable(pub usize);

/// Names a loop or a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Label(pub usize);

/// The kind of machine that a module is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Target {
    /// A `usize` has 32 bits where it needs no more. Elements have their device layout.
    #[default]
    Device,
    /// A `usize` has the host's width, and elementary functions are std's. Elements have their host layout, unless only
    /// an enum's own code knows that. Such elements, and tables, have the *spread* layout: a device's, with each offset
    /// doubled to make room for a `usize`. The IR gives their offsets as a device counts them.
    Host,
}

impl Target {
    /// The least and the greatest integer of a type.
    pub(crate) fn range(self, scalar: Scalar) -> (i128, i128) {
        if self == Self::Host { scalar.range() } else { scalar.device_range() }
    }

    /// Whether offsets into these elements are those of the host's layout.
    pub(crate) fn has_host_layout(self, element: &Type) -> bool {
        self == Self::Host && !element.holds_enum()
    }

    /// An element's size, as its offsets count bytes.
    pub(crate) fn size_of(self, element: &Type) -> usize {
        if self.has_host_layout(element) { element.size } else { element.device_size }
    }
}

/// A kernel: what it is given, and its code.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// Where the closure is written.
    pub location: Location,
    /// A line in each file of amp code that it runs.
    pub files: Vec<Location>,
    /// Whether the closure is in a crate with debug assertions.
    pub is_debug_code: bool,
    /// Whether any of its code is in a crate that aborts on a panic.
    pub aborts_on_panic: bool,
    /// Whether rustc's closure might give other results: it may call a hidden method, or have a `powf` rewritten.
    pub closure_may_differ: bool,
    /// What it is compiled for.
    pub target: Target,
    /// The size of its tiles, `x` first, if it has them.
    pub tile: Option<[usize; 3]>,
    /// Whether a thread may wait for the others of its tile.
    pub has_barriers: bool,
    /// The captured arrays that it reads or writes.
    pub buffers: Vec<Buffer>,
    /// The captured data that it reads, as a device receives it.
    pub words: Vec<Word>,
    /// The captured enums that hold arrays. One that lies in another comes after it.
    pub unpacked: Vec<Unpacked>,
    /// Whether it indexes `words` at run time, so that they can't be immediates.
    pub indexes_words: bool,
    /// Its checks. A fault names one by its index here.
    pub checks: Vec<Check>,
    /// Its `print!`s and their like.
    pub prints: Vec<Print>,
    /// How many axes its domain has.
    pub rank: usize,
    /// Whether a driver may reorder and fuse its float arithmetic.
    pub fast_math: bool,
    /// The parts of the captures whose arrays are not checked for races.
    pub(crate) waived: Vec<std::ops::Range<usize>>,
    /// Whether a back end has packed the elements into words. See [`Root::Buffer`].
    ///
    /// Passes may then take a `usize` to wrap at 32 bits, as it does on the device.
    pub(crate) is_packed: bool,
    /// The checks that an operator's result fits 32 bits, until `relax_widths` has chosen those that stay. With each is
    /// Rust's message for an overflow, if Rust checks for one there.
    pub(crate) width_checks: Option<HashMap<usize, Option<&'static str>>>,
    /// In a list of the checks that a launch needs, a flag for each of these follows.
    pub(crate) wide_sources: Vec<WideSource>,
    pub(crate) tile_memory: Vec<TileMemory>,
    pub(crate) values: Vec<ValueData>,
    pub(crate) variables: Vec<VariableData>,
    /// Callees come before their callers, so the kernel is last.
    pub(crate) functions: Vec<Function>,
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
    pub reach: Reach,
}

#[derive(Clone, Debug)]
pub(crate) struct VariableData {
    pub ty: Ty,
    pub name: &'static str,
    /// Whether it only carries a value out of a branch: its stores, then one load. Where no store ran, as for the
    /// fields of a variant that the value does not have, what is loaded makes no difference.
    pub is_result: bool,
}

impl Index<Value> for Module {
    type Output = ValueData;

    fn index(&self, value: Value) -> &ValueData {
        &self.values[value.0]
    }
}

impl Index<Memory> for Module {
    type Output = Buffer;

    fn index(&self, memory: Memory) -> &Buffer {
        match memory {
            Memory::Array(index) => &self.buffers[index],
            Memory::Tile(index) => &self.tile_memory[index].buffer,
        }
    }
}

impl IndexMut<Memory> for Module {
    fn index_mut(&mut self, memory: Memory) -> &mut Buffer {
        match memory {
            Memory::Array(index) => &mut self.buffers[index],
            Memory::Tile(index) => &mut self.tile_memory[index].buffer,
        }
    }
}

impl Module {
    /// How many values have been made for it, as a measure of the time that it takes to compile.
    pub fn size(&self) -> usize {
        self.values.len()
    }

    /// No shader of it has more tile memory than this.
    pub fn max_tile_bytes(&self) -> usize {
        let copies = |memory: &TileMemory| 1 + usize::from(memory.buffer.element.holds_pointer_sized());
        self.tile_memory
            .iter()
            .fold(16, |bytes, memory| bytes + copies(memory) * (4 * memory.words()).next_multiple_of(16))
    }

    pub(crate) fn kernel(&self) -> &Function {
        self.functions.last().expect("the kernel is the last function")
    }

    pub(crate) fn kernel_mut(&mut self) -> &mut Function {
        self.functions.last_mut().expect("the kernel is the last function")
    }

    /// Its buffers, and then its tile memory.
    pub(crate) fn memories(&self) -> impl Iterator<Item = Memory> + use<> {
        (0..self.buffers.len()).map(Memory::Array).chain((0..self.tile_memory.len()).map(Memory::Tile))
    }

    /// Lets a pass change each function while it adds values. The module shows no functions meanwhile.
    pub(crate) fn rewrite_functions(&mut self, mut rewrite: impl FnMut(&mut Self, &mut Function)) {
        let mut functions = std::mem::take(&mut self.functions);
        functions.iter_mut().for_each(|function| rewrite(self, function));
        self.functions = functions;
    }

    /// Replaces each statement by what `rewrite` adds to the builder, after doing so for those that are nested in it.
    pub(crate) fn rewrite_statements(&mut self, mut rewrite: impl FnMut(&mut Builder, Statement)) {
        self.rewrite_functions(|module, function| module.rewrite_block(&mut function.body, &mut rewrite));
    }

    /// As [`Self::rewrite_statements`], for one block.
    pub(crate) fn rewrite_block(&mut self, block: &mut Block, rewrite: &mut impl FnMut(&mut Builder, Statement)) {
        for mut statement in std::mem::take(block) {
            statement.blocks_mut().for_each(|inner| self.rewrite_block(inner, rewrite));
            rewrite(&mut Builder { module: self, block }, statement);
        }
    }

    pub(crate) fn add(&mut self, expr: Expr, ty: impl Into<Ty>) -> Value {
        self.values.push(ValueData { expr, ty: ty.into(), name: None, reach: Reach::Within });
        Value(self.values.len() - 1)
    }

    pub(crate) fn scalar(&self, value: Value) -> Scalar {
        self[value].ty.scalar()
    }

    pub(crate) fn is_scalar_result(&self, variable: Variable) -> bool {
        let data = &self.variables[variable.0];
        data.is_result && data.ty.lengths.is_empty()
    }

    /// The statements of every function, nested ones included.
    pub(crate) fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.functions.iter().flat_map(|function| walk(&function.body))
    }

    /// A label that is greater than any of its own.
    pub(crate) fn unused_label(&self) -> Label {
        let next = |statement: &Statement| match statement {
            Statement::Block(label, _) | Statement::Loop(label, ..) => label.0 + 1,
            _ => 0,
        };
        Label(self.statements().map(next).max().unwrap_or(0))
    }

    /// The pointers of all its loads, stores and atomic operations.
    pub(crate) fn pointers(&self) -> impl Iterator<Item = &Pointer> {
        self.statements().filter_map(|statement| statement.pointer(self))
    }

    /// For each function, whether it or one that it calls has a check.
    pub(crate) fn faulting(&self) -> Vec<bool> {
        let mut faulting = Vec::new();
        for function in &self.functions {
            let can_fault = walk(&function.body).any(|statement| match statement {
                Statement::Call { function, .. } => faulting[*function],
                _ => statement.check().is_some(),
            });
            faulting.push(can_fault);
        }
        faulting
    }

    /// Whether it has atomic operations, so that two runs of one launch may use different elements.
    pub fn has_atomics(&self) -> bool {
        self.memories().any(|memory| self[memory].is_atomic())
    }

    /// Whether a thread may loop until another changes an atomic.
    pub(crate) fn may_spin(&self) -> bool {
        let is_atomic = |statement: &Statement| matches!(statement, Statement::Atomic { .. } | Statement::Call { .. });
        let may_spin = |it: &Statement| matches!(it, Statement::Loop(_, None, body) if walk(body).any(is_atomic));
        self.has_atomics() && self.statements().any(may_spin)
    }

    pub(crate) fn constant(&self, value: Value) -> Option<u64> {
        if let Expr::Constant(bits) = self[value].expr { Some(bits) } else { None }
    }

    /// Whether these are the base, and the sides after the first, of the captured view itself.
    /// In the captures, a view is its base, its extent, its sides and then its pointer.
    pub(crate) fn is_captured_layout(&self, memory: Memory, base: Value, sides: &[Value]) -> bool {
        let Buffer { offset, rank, .. } = self[memory];
        let lies_before = |value: Value, count: usize| {
            let Expr::Word(word) = self[value].expr else { return false };
            matches!(self.words[word].source, Source::Capture(at) if at + count * size_of::<usize>() == offset)
        };
        matches!(memory, Memory::Array(_))
            && rank == sides.len() + 1
            && lies_before(base, 1 + 2 * rank)
            && sides.iter().rev().zip(1..).all(|(side, count)| lies_before(*side, count))
    }

    /// Whether a loop over this range ends soon, whatever it reads.
    pub(crate) fn is_short(&self, range: Option<Range>) -> bool {
        const MAX_TRIPS: i128 = 1024;
        let bound = |value| Some(self.scalar(value).integer(self.constant(value)?));
        range.and_then(|range| Some(bound(range.end)? - bound(range.start)?)).is_some_and(|trips| trips <= MAX_TRIPS)
    }
}
