//! Turns typed loads and stores into those of 32-bit words, which is all that WGSL's memory holds.
//!
//! ```text
//! %a: u64 = load @x[%i, 8]     =>   %low: u32 = load @x[%i, 2];  %high: u32 = load @x[%i, 3];  %a = join %low, %high
//! %b: u8 = load @x[%i, 5]      =>   %word: u32 = load @x[%i, 1];  %b = cast (%word >> 8)
//! ```
//!
//! Consecutive stores to the small scalars of one word become one store. If they leave part of the word as it was, it
//! is loaded first. That is only right if no other thread uses the word, so a buffer where one may
//! [has bytes](crate::ir::Buffer::has_bytes): its small scalars keep their own loads and stores, which the writer makes atomic.

use std::collections::HashMap;

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use crate::analysis::overwrites::is_own;
use crate::ir::{Block, Builder, Expr, Memory, Module, Op, Pointer, Root, Statement, Value};
use crate::passes::tidy;

/// How many additions deep an offset is taken apart.
const MAX_DEPTH: usize = 8;

pub(super) fn pack(module: &mut Module) {
    for memory in module.memories() {
        module[memory].has_bytes = needs_bytes(module, memory);
    }
    let mut needs_tidying = false;
    module.rewrite_functions(|module, function| pack_block(module, &mut function.body, &mut needs_tidying));
    module.is_packed = true;
    if needs_tidying {
        tidy(module);
    }
}

/// Whether one thread may write part of a word while another uses the rest.
fn needs_bytes(module: &Module, memory: Memory) -> bool {
    fn stores_part(module: &Module, block: &[Statement], memory: Memory) -> bool {
        word_stores(module, block).values().any(|store| store.memory == memory && !store.is_whole(module))
            || block.iter().flat_map(Statement::blocks).any(|inner| stores_part(module, inner, memory))
    }
    let is_not_own = |statement: &Statement| {
        statement.pointer(module).is_some_and(|it| it.root == Root::Buffer(memory) && !is_own(module, it.indices[0]))
    };
    module[memory].has_small_scalars()
        && (matches!(memory, Memory::Tile(_))
            || module[memory].element.shares_words()
            || module.statements().any(is_not_own)
                && module.functions.iter().any(|it| stores_part(module, &it.body, memory)))
}

fn pack_block(module: &mut Module, block: &mut Block, needs_tidying: &mut bool) {
    let word_stores = word_stores(module, block);
    for (index, mut statement) in std::mem::take(block).into_iter().enumerate() {
        statement.blocks_mut().for_each(|inner| pack_block(module, inner, needs_tidying));
        let pointer = statement.pointer(module).filter(|it| !matches!(it.root, Root::Variable(_))).cloned();
        let (
            Some(pointer),
            &(Statement::Let(value) | Statement::Store(_, value) | Statement::Atomic { result: value, .. }),
        ) = (pointer, &statement)
        else {
            block.push(statement);
            continue;
        };
        let scalar = module.scalar(value);
        let offset = Offset::of(module, &pointer);
        *needs_tidying |= scalar.device_size() != 4 || !offset.terms.is_empty();
        let out = &mut Builder { module, block };
        match (&mut statement, scalar.device_size()) {
            (_, ..4) if matches!(pointer.root, Root::Buffer(memory) if out.module[memory].has_bytes) => {}
            (Statement::Let(_), _) => out.module.values[value.0].expr = load(out, &pointer, scalar),
            (Statement::Store(packed, _) | Statement::Atomic { pointer: packed, .. }, 4) => {
                *packed = at_word(&pointer, offset.locate(out).0);
            }
            (_, 8) => {
                for (half, pointer) in out.split(value).into_iter().zip(halves(out, &pointer)) {
                    out.block.push(Statement::Store(pointer, half));
                }
                continue;
            }
            _ => {
                word_stores.get(&index).inspect(|store| store.write(out));
                continue;
            }
        }
        block.push(statement);
    }
}

fn load(out: &mut Builder, pointer: &Pointer, scalar: Scalar) -> Expr {
    if scalar.device_size() == 8 {
        let halves = halves(out, pointer).map(|half| out.define(Expr::Load(half), Scalar::U32));
        return Expr::Op(Op::Cast, vec![out.join(halves, scalar)]);
    }
    let (word, shift) = Offset::of(out.module, pointer).locate(out);
    if scalar.device_size() == 4 {
        return Expr::Load(at_word(pointer, word));
    }
    let word = out.define(Expr::Load(at_word(pointer, word)), Scalar::U32);
    Expr::Op(Op::Cast, vec![out.binary(BinaryOp::Shr, word, shift)])
}

fn at_word(pointer: &Pointer, word: Value) -> Pointer {
    let (_, position) = pointer.indices.split_last().expect("it has an offset");
    Pointer { root: pointer.root, indices: [position, &[word]].concat() }
}

/// The two words of a scalar of 64 bits.
fn halves(out: &mut Builder, pointer: &Pointer) -> [Pointer; 2] {
    let (low, _) = Offset::of(out.module, pointer).locate(out);
    [low, out.with_constant(BinaryOp::Add, low, 1)].map(|word| at_word(pointer, word))
}

/// A pointer's offset in bytes, as a constant plus multiples of values.
#[derive(Default)]
struct Offset {
    constant: u64,
    terms: Vec<(Value, u64)>,
}

impl Offset {
    fn of(module: &Module, pointer: &Pointer) -> Self {
        let mut offset = Self::default();
        offset.add(module, *pointer.indices.last().expect("it has an offset"), MAX_DEPTH);
        offset
    }

    fn add(&mut self, module: &Module, value: Value, depth: usize) {
        match &module[value].expr {
            // One that is too large to add comes after a failed check.
            Expr::Constant(bytes) => self.constant = self.constant.wrapping_add(*bytes),
            Expr::Op(Op::Binary(BinaryOp::Add), pair) if depth > 0 => {
                pair.iter().for_each(|term| self.add(module, *term, depth - 1));
            }
            Expr::Op(Op::Binary(BinaryOp::Mul), pair) if let Some(step) = module.constant(pair[1]) => {
                self.terms.push((pair[0], step));
            }
            _ => self.terms.push((value, 1)),
        }
    }

    /// Whether the constant alone decides which byte of a word it is.
    fn has_fixed_byte(&self) -> bool {
        self.terms.iter().all(|(_, step)| step % 4 == 0)
    }

    /// The word that it lies in, and the number of bits before it there.
    fn locate(&self, out: &mut Builder) -> (Value, Value) {
        let mut words = out.integer((self.constant / 4).into(), Scalar::Usize);
        let mut bytes = out.integer((self.constant % 4).into(), Scalar::Usize);
        for &(value, step) in &self.terms {
            let (sum, step) = if step % 4 == 0 { (&mut words, step / 4) } else { (&mut bytes, step) };
            let term = out.with_constant(BinaryOp::Mul, value, step.into());
            *sum = out.binary(BinaryOp::Add, *sum, term);
        }
        let carry = out.with_constant(BinaryOp::Shr, bytes, 2);
        let within = out.with_constant(BinaryOp::BitAnd, bytes, 3);
        let within = out.op(Op::Cast, &[within], Scalar::U32);
        (out.binary(BinaryOp::Add, words, carry), out.with_constant(BinaryOp::Shl, within, 3))
    }
}

/// Stores of different small scalars in one word.
struct WordStore {
    memory: Memory,
    position: Value,
    parts: Vec<(Offset, Value)>,
}

/// The block's own stores of small scalars, in groups. The key is the index of a group's last statement.
fn word_stores(module: &Module, block: &[Statement]) -> HashMap<usize, WordStore> {
    let mut groups: HashMap<usize, WordStore> = HashMap::new();
    // The group that may still grow.
    let mut open = None;
    for (index, statement) in block.iter().enumerate() {
        match (statement, statement.pointer(module)) {
            (&Statement::Store(_, value), Some(pointer @ &Pointer { root: Root::Buffer(memory), .. }))
                if module.scalar(value).device_size() < 4 =>
            {
                let position = pointer.indices[0];
                let mut store = WordStore { memory, position, parts: vec![(Offset::of(module, pointer), value)] };
                if let Some(last) = open.replace(index).filter(|last| groups[last].continues_with(&store)) {
                    store.parts.splice(..0, groups.remove(&last).into_iter().flat_map(|it| it.parts));
                }
                groups.insert(index, store);
            }
            (Statement::Let(_), Some(load)) => {
                open = open.filter(|last| load.root != Root::Buffer(groups[last].memory))
            }
            (Statement::Let(_) | Statement::Store(..) | Statement::Line(_), _) => {}
            _ => open = None,
        }
    }
    groups
}

impl WordStore {
    fn continues_with(&self, next: &Self) -> bool {
        let (first, new) = (&self.parts[0].0, &next.parts[0].0);
        (self.memory, self.position) == (next.memory, next.position)
            && new.has_fixed_byte()
            && (&first.terms, first.constant / 4) == (&new.terms, new.constant / 4)
            && self.parts.iter().all(|(offset, _)| offset.constant != new.constant)
    }

    /// Whether it stores every scalar of its word.
    fn is_whole(&self, module: &Module) -> bool {
        let first = &self.parts[0].0;
        let stored: usize = self.parts.iter().map(|(_, value)| module.scalar(*value).size()).sum();
        if stored == 4 || !first.terms.is_empty() {
            return stored == 4;
        }
        let mut used = 0;
        module[self.memory].element.for_each_scalar(0, &mut |offset, scalar| {
            used += if offset as u64 / 4 == first.constant / 4 { scalar.size() } else { 0 };
        });
        stored == used
    }

    fn write(&self, out: &mut Builder) {
        let [mut bits, mut mask] = [0; 2].map(|zero| out.integer(zero, Scalar::U32));
        for (offset, value) in &self.parts {
            let (_, shift) = offset.locate(out);
            let ones = out.integer(-1, out.module.scalar(*value));
            bits = out.with_bits(bits, *value, shift);
            mask = out.with_bits(mask, ones, shift);
        }
        let (word, _) = self.parts[0].0.locate(out);
        let pointer = Pointer::to_scalar(self.memory, self.position, word);
        if !self.is_whole(out.module) {
            out.module[self.memory].read = true;
            let old = out.define(Expr::Load(pointer.clone()), Scalar::U32);
            let others = out.op(Op::Not, &[mask], Scalar::U32);
            let kept = out.binary(BinaryOp::BitAnd, old, others);
            bits = out.binary(BinaryOp::BitOr, kept, bits);
        }
        out.block.push(Statement::Store(pointer, bits));
    }
}
