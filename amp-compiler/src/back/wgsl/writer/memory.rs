//! Loads, stores and atomic operations.

use amp_syntax::tree::BinaryOp;
use amp_syntax::{AtomicOp, Scalar, Type};

use super::Variant;
use super::function::FunctionWriter;
use super::integer::wrapped;
use super::interface::storable;
use super::names::Names;
use super::{reinterpret, scalar_name};
use crate::ir::{Address, Expr, Memory, Module, Op, Pointer, Root, Value};

/// How a buffer or some tile memory is declared: as an array of words.
pub(super) struct Words {
    pub name: String,
    pub word: Scalar,
    pub are_atomic: bool,
    /// Whether they are declared, and loaded, in fours.
    pub are_vectors: bool,
}

impl Words {
    pub fn new(module: &Module, memory: Memory, variant: Variant<'_>, names: &mut Names) -> Self {
        use AtomicOp::{Add, Load, Store, Sub, Swap};
        let buffer = &module[memory];
        let is_tile = matches!(memory, Memory::Tile(_));
        let are_atomic = buffer.is_atomic() || buffer.written && buffer.has_bytes;
        let are_native = buffer.atomics.iter().all(|op| matches!(op, Load | Store | Swap | Add | Sub));
        let word = match word_type(buffer.element) {
            Scalar::F32 if are_atomic && !(variant.float_atomics && are_native && !is_tile) => Scalar::U32,
            word => word,
        };
        Self { name: names.fresh(&buffer.name), word, are_atomic, are_vectors: buffer.has_vectors }
    }

    pub fn unit(&self) -> String {
        let word = scalar_name(self.word);
        match (self.are_atomic, self.are_vectors) {
            (true, _) => format!("atomic<{word}>"),
            (_, true) => format!("vec4<{word}>"),
            _ => word.into(),
        }
    }

    /// How many [units](Self::unit) hold this many words.
    pub fn units(&self, words: usize) -> usize {
        if self.are_vectors { words.div_ceil(4) } else { words }
    }

    pub fn store(&self, place: &str, word: &str) -> String {
        if self.are_atomic { format!("atomicStore(&{place}, {word});") } else { format!("{place} = {word};") }
    }
}

/// The one type of all an element's scalars, or else `u32`.
pub(crate) fn word_type(element: &Type) -> Scalar {
    let mut common = None;
    element.for_each_scalar(0, &mut |_, scalar| {
        let is_alike = scalar.device_size() == 4 && common.is_none_or(|common| common == scalar);
        common = Some(if is_alike { storable(scalar) } else { Scalar::U32 });
    });
    common.unwrap_or(Scalar::U32)
}

/// Whether a value is a sum, a product or a shift of `k % 2` or `k & 1`.
fn is_scaled_bit(module: &Module, value: Value) -> bool {
    use BinaryOp::{Add, BitAnd, Mul, Rem, Shl};
    let is_bit = |operand: &Value| match &module[*operand].expr {
        Expr::Op(Op::Binary(Rem), pair) => module.constant(pair[1]) == Some(2),
        Expr::Op(Op::Binary(BitAnd), pair) => pair.iter().any(|mask| module.constant(*mask) == Some(1)),
        _ => false,
    };
    matches!(&module[value].expr, Expr::Op(Op::Binary(Add | Mul | Shl), pair) if pair.iter().any(is_bit))
}

impl FunctionWriter<'_, '_> {
    pub(super) fn load(&mut self, pointer: &Pointer, scalar: Scalar) -> String {
        let Root::Buffer(memory) = pointer.root else {
            let place = self.own_place(pointer);
            return if pointer.root == Root::Words { reinterpret(place, Scalar::U32, scalar) } else { place };
        };
        let Words { word, are_atomic, .. } = self.context.interface.memories[&memory];
        let read = |place| if are_atomic { format!("atomicLoad(&{place})") } else { place };
        if scalar.device_size() < 4 {
            let (place, shift) = self.byte(memory, &pointer.indices);
            return wrapped(reinterpret(format!("({} >> {shift})", read(place)), Scalar::U32, scalar), scalar);
        }
        reinterpret(read(self.shared_place(memory, &pointer.indices)), word, scalar)
    }

    pub(super) fn store(&mut self, pointer: &Pointer, value: Value) {
        let scalar = self.module.scalar(value);
        let Root::Buffer(memory) = pointer.root else {
            let place = self.own_place(pointer);
            let value = self.whole(value);
            return self.emit(format!("{place} = {value};"));
        };
        self.written.insert(pointer.root);
        if scalar.device_size() < 4 {
            // Clearing only what is to be 0 keeps the result right when threads store the same value.
            let (word, shift) = self.byte(memory, &pointer.indices);
            let bits = self.word(value);
            let mask = (1 << scalar.width()) - 1;
            self.emit_effect(format!("atomicAnd(&{word}, ~((~{bits} & {mask:#x}u) << {shift}));"));
            return self.emit_effect(format!("atomicOr(&{word}, ({bits} & {mask:#x}u) << {shift});"));
        }
        let place = self.shared_place(memory, &pointer.indices);
        let value = self.whole(value);
        let words = &self.context.interface.memories[&memory];
        self.emit_effect(words.store(&place, &reinterpret(value, scalar, words.word)));
    }

    pub(super) fn atomic(&mut self, op: AtomicOp, pointer: &Pointer, operands: &[Value], result: Value) {
        let Root::Buffer(memory) = pointer.root else { unreachable!("an atomic lies in shared memory") };
        let scalar = self.module.scalar(result);
        self.written.insert(pointer.root);
        if op == AtomicOp::Store {
            return self.store(pointer, operands[0]);
        }
        let word = self.context.interface.memories[&memory].word;
        let place = self.shared_place(memory, &pointer.indices);
        let old = self.context.names.fresh(self.module[result].name.unwrap_or("old"));
        self.texts.insert(result, reinterpret(old.clone(), word, scalar));
        let given: Vec<_> = operands.iter().map(|operand| self.operand(*operand)).collect();
        let stored = |value: String| reinterpret(value, scalar, word);
        // What WGSL lacks for this type is a loop: `new` is tried until the word is still `old`, or `wanted` fails.
        let found = self.operand(result);
        let mut wanted = "true".into();
        let new = match op {
            AtomicOp::Load => return self.emit(format!("let {old} = atomicLoad(&{place});")),
            AtomicOp::CompareExchange => {
                wanted = format!("{old} == {}", stored(given[0].clone()));
                given[1].clone()
            }
            AtomicOp::Add | AtomicOp::Sub if scalar.is_float() && word != scalar => {
                let operand = self.pinned(operands[0]);
                format!("{found} {} {operand}", if op == AtomicOp::Add { '+' } else { '-' })
            }
            AtomicOp::Min if word != scalar => format!("min({found}, {})", given[0]),
            AtomicOp::Max if word != scalar => format!("max({found}, {})", given[0]),
            _ => {
                let name = if op == AtomicOp::Swap { "Exchange".into() } else { format!("{op:?}") };
                let call = format!("atomic{name}(&{place}, {})", stored(given[0].clone()));
                if !self.context.tile.runs_on {
                    return self.emit(format!("let {old} = {call};"));
                }
                self.emit(format!("var {old} = {}();", scalar_name(word)));
                return self.emit_effect(format!("{old} = {call};"));
            }
        };
        self.emit(format!("var {old} = atomicLoad(&{place});"));
        self.emit_effect(format!(
            "while {wanted} {{ let tried = atomicCompareExchangeWeak(&{place}, {old}, {}); \
             if tried.exchanged {{ break; }} {old} = tried.old_value; }}",
            stored(new)
        ));
    }

    /// The WGSL for a part of a variable or of the launch words.
    fn own_place(&mut self, pointer: &Pointer) -> String {
        match (pointer.root, &pointer.indices[..]) {
            (Root::Variable(variable), indices) => {
                let steps: String = indices.iter().map(|index| self.subscript(*index)).collect();
                self.variable(variable) + &steps
            }
            // The sum hides a constant index, which WGSL would reject if out of bounds.
            (_, &[index]) if self.module.constant(index).is_some() => {
                format!("launch.words[{} + {}]", self.operand(index), self.zero())
            }
            (_, indices) => format!("launch.words[{}]", self.whole(indices[0])),
        }
    }

    /// With 256-bit vectors, lavapipe's optimiser can pick element 0 for an index such as `k % 2 * 2`. The sum hides its bits.
    fn subscript(&mut self, index: Value) -> String {
        if is_scaled_bit(self.module, index) {
            return format!("[{} + {}]", self.operand(index), self.zero());
        }
        format!("[{}]", self.whole(index))
    }

    /// The word that holds a scalar of under a word, and the shift within it.
    fn byte(&mut self, memory: Memory, indices: &[Value]) -> (String, String) {
        let at = self.context.names.fresh("byte");
        let size = self.module[memory].element.device_size;
        let (position, byte) = (self.operand(indices[0]), self.operand(indices[1]));
        let hidden = self.hide_if_outside(memory, indices, size, 4);
        self.emit(format!("let {at} = {position} * {size}u + {byte}{hidden};"));
        (format!("{}[{at} >> 2u]", self.context.interface.memories[&memory].name), format!("(({at} & 3u) << 3u)"))
    }

    fn shared_place(&mut self, memory: Memory, indices: &[Value]) -> String {
        let name = self.context.interface.memories[&memory].name.clone();
        if let &[vector] = indices {
            return format!("{name}[{}]", self.whole(vector));
        }
        let index = self.word_index(memory, indices);
        if !self.module[memory].has_vectors {
            return format!("{name}[{index}]");
        }
        let at = self.context.names.fresh("word");
        self.emit(format!("let {at} = {index};"));
        format!("{name}[{at} >> 2u][{at} & 3u]")
    }

    fn word_index(&mut self, memory: Memory, indices: &[Value]) -> String {
        let position = indices[0];
        let word = indices[1];
        let stride = self.module[memory].element.words();
        let index = match (self.fixed_position(position), stride, self.module.constant(word)) {
            (_, 1, _) => self.whole(position),
            (Some(0), ..) => self.whole(word),
            (_, _, Some(0)) => format!("{} * {stride}u", self.operand(position)),
            _ => format!("{} * {stride}u + {}", self.operand(position), self.operand(word)),
        };
        index + &self.hide_if_outside(memory, indices, stride, 1)
    }

    /// A position whose operands are all constants.
    fn fixed_position(&self, position: Value) -> Option<u64> {
        let Expr::Op(Op::Element(_), operands) = &self.module[position].expr else { return None };
        let address = Address::of(operands);
        let known = |value| self.module.constant(value);
        let step = |row: u64, (side, index)| Some(row.saturating_mul(known(side)?).saturating_add(known(index)?));
        Some(address.steps().try_fold(known(address.indices[0])?, step)?.saturating_add(known(address.base)?))
    }

    /// WGSL rejects a constant index beyond tile memory, even after the check that catches it. This term hides one.
    fn hide_if_outside(&mut self, memory: Memory, indices: &[Value], stride: usize, per_word: usize) -> String {
        let (Memory::Tile(tile), Some(position)) = (memory, self.fixed_position(indices[0])) else {
            return String::new();
        };
        let index =
            position.saturating_mul(stride as u64).saturating_add(self.module.constant(indices[1]).unwrap_or(0));
        let end = self.module.tile_memory[tile].words() * per_word;
        if index < end as u64 { String::new() } else { format!(" + {}", self.zero()) }
    }
}
