//! The *shadow*: an array of atomic words that a launch lends to a kernel which looks for races.
//!
//! Its words only ever rise, apart from the first few, which hold notes. Each launch is told a *floor*, and adds that to
//! what it writes. So what earlier launches have left is below the floor, and the shadow is seldom cleared.

use amp_syntax::tree::BinaryOp;
use amp_syntax::{AtomicOp, Scalar};

use crate::ir::{Buffer, Builder, Expr, Memory, Module, Op, Pointer, ShadowWord, Source, Statement, Value, Word};

/// How many words at the start are for notes.
pub(super) const NOTES: usize = 16;
/// A floor is a multiple of this.
pub(super) const FLOOR_STEP: u64 = 1 << 16;
/// How many of a mark's low bits are flags. The rest say who made it.
pub(super) const FLAG_BITS: u32 = 4;

/// What a kernel that looks for races needs of its shadow.
#[derive(Debug, Default)]
pub struct Shadowing {
    /// The index of each array that it shadows, and the number of words for each of its positions.
    pub(super) strides: Vec<(usize, usize)>,
    /// How many words must follow those.
    pub(super) padding: usize,
    /// Whether it has floors of its own, so that it starts from zeros and may leave anything.
    pub(super) needs_zeros: bool,
    pub(super) words: Vec<usize>,
}

impl Shadowing {
    /// A mark has room to tell this many threads apart. For more, each scalar has another word.
    pub const MAX_NARROW_THREADS: usize = 1 << 27;
    /// The floor of a shadow that holds only zeros.
    pub const FIRST_FLOOR: u64 = FLOOR_STEP;

    /// The word that reaches the floor if a replay has noted a thread.
    pub const HAS_NOTE: usize = 0;
    /// The word that does if a sweep has found an index to come twice.
    pub const HAS_REPEATS: usize = NOTES - 1;

    /// How many words the shadow must have, given each array's [`ShadowWord::Len`].
    pub fn size(&self, len: impl Fn(usize) -> usize) -> usize {
        self.strides.iter().fold(NOTES + self.padding, |size, (buffer, stride)| {
            size.saturating_add(len(*buffer).saturating_mul(*stride))
        })
    }

    /// How far above its floor a launch may write. The sum must fit in 32 bits.
    pub fn rise(&self, threads: usize) -> u64 {
        match self.needs_zeros {
            true => (1 << 32) - Self::FIRST_FLOOR,
            false => ((threads.min(Self::MAX_NARROW_THREADS) as u64) << FLAG_BITS).next_multiple_of(FLOOR_STEP),
        }
    }

    /// The indices of the words on which a survey's outcome depends.
    pub fn words(&self) -> &[usize] {
        &self.words
    }
}

/// Words for atomic operations.
pub(super) fn words(offset: usize) -> Buffer {
    let atomics = vec![AtomicOp::Load, AtomicOp::Store, AtomicOp::Max, AtomicOp::Or];
    Buffer { read: true, written: true, atomics, ..Buffer::new("shadow".into(), offset, 0, Scalar::U32.as_type()) }
}

/// A copy of the module, for code that will use none of its arrays.
pub(super) fn without_effects(module: &Module) -> Module {
    let mut module = Module { prints: Vec::new(), ..module.clone() };
    module.buffers.iter_mut().for_each(|it| (it.read, it.written, it.poisons, it.atomics) = Default::default());
    module
}

pub(super) fn add_to(module: &mut Module) -> Memory {
    module.buffers.push(words(Buffer::SHADOW));
    Memory::Array(module.buffers.len() - 1)
}

impl Builder<'_> {
    pub(super) fn atomic(
        &mut self,
        op: AtomicOp,
        (memory, position): (Memory, Value),
        operand: Option<Value>,
    ) -> Value {
        let pointer = Pointer::to_scalar(memory, position, self.integer(0, Scalar::Usize));
        let result = self.module.add(Expr::Bound, Scalar::U32);
        self.block.push(Statement::Atomic { op, pointer, operands: Vec::from_iter(operand), result });
        result
    }

    pub(super) fn shadow_word(&mut self, word: ShadowWord) -> Value {
        let (name, scalar) = match word {
            ShadowWord::Floor => ("shadow_floor", Scalar::U32),
            ShadowWord::Trips => ("shadow_trips", Scalar::U32),
            ShadowWord::First(_) => ("shadow_first", Scalar::Usize),
            ShadowWord::Len(_) => ("shadow_len", Scalar::Usize),
            ShadowWord::Step(..) => ("shadow_step", Scalar::Usize),
        };
        let known = self.module.words.iter().position(|it| matches!(it.source, Source::Shadow(known) if known == word));
        self.word(known, Word { name: name.into(), scalar, source: Source::Shadow(word) })
    }

    /// The domain's length on a device axis.
    pub(super) fn side(&mut self, axis: usize) -> Value {
        let known = self.module.words.iter().position(|it| matches!(it.source, Source::Side(known) if known == axis));
        self.word(known, Word { name: "side".into(), scalar: Scalar::Usize, source: Source::Side(axis) })
    }

    fn word(&mut self, known: Option<usize>, word: Word) -> Value {
        let (index, scalar) = (known.unwrap_or(self.module.words.len()), word.scalar);
        self.module.words.extend(known.is_none().then_some(word));
        self.module.add(Expr::Word(index), scalar)
    }

    /// A scalar's bits, 32 at a time. All NaNs have the same, since one computation may give any of them.
    pub(super) fn words_of(&mut self, mut value: Value) -> Vec<Value> {
        let scalar = self.module.scalar(value);
        if scalar.is_float() {
            let (bits, infinity) = match scalar {
                Scalar::F32 => (Scalar::U32, f32::INFINITY.to_bits().into()),
                _ => (Scalar::U64, f64::INFINITY.to_bits().into()),
            };
            let own = self.op(Op::ToBits, &[value], bits);
            let size = self.with_constant(BinaryOp::BitAnd, own, bits.range().1 >> 1);
            let is_number = self.with_constant(BinaryOp::Le, size, infinity);
            let one = self.cast(is_number, bits);
            let ones = self.with_constant(BinaryOp::Sub, one, 1);
            value = self.binary(BinaryOp::BitOr, own, ones);
        }
        if scalar.width() > 32 {
            // A device may yet give a `usize` its high half.
            let value = if scalar.is_float() { value } else { self.cast(value, Scalar::U64) };
            self.split(value).into()
        } else {
            vec![self.cast(value, Scalar::U32)]
        }
    }

    /// The thread's index on each device axis.
    pub(super) fn thread(&mut self) -> Vec<Value> {
        (0..self.module.rank).map(|axis| self.module.add(Expr::Thread(axis), Scalar::Usize)).collect()
    }
}
