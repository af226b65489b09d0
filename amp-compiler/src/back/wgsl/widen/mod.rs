//! Gives 64 bits to each `usize` or `isize` that a wide source of this launch can reach. See `ir/widths.rs`.
//!
//! ```text
//! %left: usize leaves = sub thread.0, 1usize           %low: u32 = sub (cast thread.0), 1u32
//! %0: bool = lt %left, #n                       =>     %0: bool = bit_and (fits.sub thread.0, 1usize), (lt %low, #n)
//! ```
//!
//! A variable or a parameter that may hold one becomes a `u64` or an `i64`. Memory and launch words get a twin for the
//! high halves. Afterwards every value that is still pointer-sized fits 32 bits, wherever it matters.

mod ceilings;
mod facts;
mod halves;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use self::ceilings::Ceilings;
use self::facts::Facts;
use self::halves::Forms;
use crate::analysis::sizes::Holder;
use crate::ir::{
    Base, Block, Buffer, Builder, Collective, Expr, Memory, Message, Module, Op, Pointer, Root, Source, Statement,
    TileMemory, Value, Variable, Word,
};
use crate::passes::tidy;

pub(super) fn widen(module: &mut Module, needed: &[bool]) {
    let sources = Vec::from_iter(module.sources_in(needed));
    let facts = if sources.is_empty() { Facts::default() } else { Facts::add_to(module) };
    let ceilings = Ceilings::find(module, &sources, &facts);
    let twins = Vec::from_iter(module.memories().filter(|memory| ceilings.is_wide(Holder::Memory(*memory))));
    let twins = twins.into_iter().map(|memory| (memory, add_twin(module, memory))).collect();
    let words = module.words.len();
    if module.sends_high_halves(needed) {
        let high =
            |word: &Word| Word { name: format!("{}_high", word.name), scalar: Scalar::U32, source: Source::Continued };
        module.words.extend(Vec::from_iter(module.words.iter().map(high)));
    }
    let known = module.values.len();
    let mut widener = Widener {
        parameters: module.functions.iter().map(|function| function.values.clone()).collect(),
        ceilings,
        facts,
        twins,
        words,
        known,
        wide: HashMap::new(),
        replaced: HashMap::new(),
    };
    for (index, variable) in module.variables.iter_mut().enumerate() {
        if widener.ceilings.is_wide(Holder::Variable(Variable(index))) {
            variable.ty.base = Base::Scalar(variable.ty.scalar().widened());
        }
    }
    module.rewrite_functions(|module, function| {
        let old = std::mem::take(&mut function.body);
        let out = &mut Builder { module, block: &mut function.body };
        function.values.iter_mut().for_each(|value| *value = widener.bind(out, *value));
        widener.block(out, old);
        function.results.iter_mut().for_each(|value| *value = widener.in_width_of(out, *value, *value));
    });
    if module.values.len() > known || !widener.replaced.is_empty() {
        tidy(module);
    }
}

/// Declares the memory for the high halves of another's elements.
fn add_twin(module: &mut Module, memory: Memory) -> Memory {
    let buffer =
        Buffer { name: format!("{}_high", module[memory].name), atomics: Vec::new(), ..module[memory].clone() };
    match memory {
        Memory::Array(_) => {
            module.buffers.push(buffer);
            Memory::Array(module.buffers.len() - 1)
        }
        Memory::Tile(index) => {
            module.tile_memory.push(TileMemory { buffer, ..module.tile_memory[index].clone() });
            Memory::Tile(module.tile_memory.len() - 1)
        }
    }
}

struct Widener {
    ceilings: Ceilings,
    facts: Facts,
    twins: HashMap<Memory, Memory>,
    /// Those of each function, as they were.
    parameters: Vec<Vec<Value>>,
    /// How many launch words there were, and how many values.
    words: usize,
    known: usize,
    wide: HashMap<Value, Forms>,
    /// What stands for each other value that has been computed anew.
    replaced: HashMap<Value, Value>,
}

impl Widener {
    fn is_wide(&self, module: &Module, value: Value) -> bool {
        value.0 < self.known && self.ceilings.is_wide(value) || module.is_wide_constant(value)
    }

    fn forms(&self, out: &mut Builder, value: Value) -> Forms {
        match out.module[value].expr {
            _ if let Some(forms) = self.wide.get(&value) => *forms,
            Expr::Constant(_) => {
                let whole = out.cast(value, out.module.scalar(value).widened());
                Forms::of_whole(out, whole)
            }
            Expr::Word(word) if self.ceilings.is_wide(value) => {
                let high = out.module.add(Expr::Word(self.words + word), Scalar::U32);
                Forms::of_halves(out, value, high)
            }
            _ => Forms::of_narrow(out, self.narrow(value)),
        }
    }

    /// What now stands for a value, where it is known to fit. A wide word is its own low half.
    fn narrow(&self, value: Value) -> Value {
        self.wide.get(&value).map(|forms| forms.narrow).or(self.replaced.get(&value).copied()).unwrap_or(value)
    }

    /// A value, as something that `holder` can hold.
    fn in_width_of(&self, out: &mut Builder, value: Value, holder: impl Into<Holder>) -> Value {
        let is_scalar = out.module[value].ty.lengths.is_empty() && out.module.is_pointer_sized(value);
        if is_scalar && self.ceilings.is_wide(holder) { self.forms(out, value).whole } else { self.narrow(value) }
    }

    /// Gives a value that is only a copy its new type. Its forms follow in `out`.
    fn bind(&mut self, out: &mut Builder, value: Value) -> Value {
        if !self.ceilings.is_wide(value) {
            return value;
        }
        let mut data = out.module[value].clone();
        data.ty.base = Base::Scalar(data.ty.scalar().widened());
        out.module.values.push(data);
        let new = Value(out.module.values.len() - 1);
        if out.module[new].ty.lengths.is_empty() {
            self.wide.insert(value, Forms::of_whole(out, new));
        } else {
            self.replaced.insert(value, new);
        }
        new
    }

    fn define(&mut self, value: Value, forms: Forms) {
        if self.ceilings.is_wide(value) {
            self.wide.insert(value, forms);
        } else {
            self.replaced.insert(value, forms.narrow);
        }
    }

    fn block(&mut self, out: &mut Builder, block: Block) {
        for mut statement in block {
            // What comes after the statement.
            let mut rest = Block::new();
            match &mut statement {
                Statement::Let(value) if self.compute(out, *value) => continue,
                Statement::Let(value) => self.copy(out, value, &mut rest),
                Statement::Store(pointer, value) => {
                    pointer.indices.iter_mut().for_each(|index| *index = self.narrow(*index));
                    if self.is_in_halves(out.module, pointer, *value) {
                        let (forms, twin) = (self.forms(out, *value), self.twin(out, pointer));
                        *value = low_half(out, forms);
                        rest.push(Statement::Store(twin, forms.high));
                    } else {
                        *value = self.in_width_of(out, *value, pointer.root);
                    }
                }
                Statement::Check { check, operands, .. } if operands.iter().any(|it| self.is_wide(out.module, *it)) => {
                    let message = out.module.checks[*check].message.clone();
                    self.show(out, &message, operands);
                }
                Statement::Print(print, words) => {
                    let message = out.module.prints[*print].message.clone();
                    self.show(out, &message, words);
                }
                Statement::Collective(line, Collective::Declare { memory, len }) => {
                    if let Some(&Memory::Tile(memory)) = self.twins.get(&Memory::Tile(*memory)) {
                        rest.push(Statement::Collective(*line, Collective::Declare { memory, len: *len }));
                    }
                }
                Statement::Collective(line, Collective::Shuffle { value, lane, width, result })
                    if self.ceilings.is_wide(*result) =>
                {
                    let (forms, lane) = (self.forms(out, *value), self.narrow(*lane));
                    let [low, high] = [low_half(out, forms), forms.high].map(|value| {
                        let result = out.module.add(Expr::Bound, out.module.scalar(value));
                        out.block.push(Statement::Collective(
                            *line,
                            Collective::Shuffle { value, lane, width: *width, result },
                        ));
                        result
                    });
                    self.wide.insert(*result, Forms::of_halves(out, low, high));
                    continue;
                }
                Statement::Loop(_, Some(range), body) => {
                    [range.start, range.end] =
                        [range.start, range.end].map(|it| self.in_width_of(out, it, range.counter));
                    *body = out.nested(|out| {
                        range.counter = self.bind(out, range.counter);
                        self.block(out, std::mem::take(body));
                    });
                }
                Statement::Call { function, values, results, .. } => {
                    for (value, parameter) in values.iter_mut().zip(&self.parameters[*function]) {
                        *value = self.in_width_of(out, *value, *parameter);
                    }
                    rest = out.nested(|out| results.iter_mut().for_each(|result| *result = self.bind(out, *result)));
                }
                other => other
                    .blocks_mut()
                    .for_each(|inner| *inner = out.nested(|out| self.block(out, std::mem::take(inner)))),
            }
            statement.values_mut().0.into_iter().for_each(|value| *value = self.narrow(*value));
            out.block.push(statement);
            out.block.append(&mut rest);
        }
    }

    /// Updates a `Let` that stays one statement.
    fn copy(&mut self, out: &mut Builder, value: &mut Value, rest: &mut Block) {
        let mut expr = out.module[*value].expr.clone();
        let is_composed = matches!(expr, Expr::Op(Op::Compose | Op::Splat, _));
        for operand in expr.operands_mut() {
            *operand = if is_composed { self.in_width_of(out, *operand, *value) } else { self.narrow(*operand) };
        }
        out.module.values[value.0].expr = expr.clone();
        *rest = out.nested(|out| match expr {
            Expr::Load(pointer) if self.is_in_halves(out.module, &pointer, *value) => {
                let twin = self.twin(out, &pointer);
                let high = out.define(Expr::Load(twin), Scalar::U32);
                self.wide.insert(*value, Forms::of_halves(out, *value, high));
            }
            _ => *value = self.bind(out, *value),
        });
    }

    /// Whether a value that is loaded or stored there has its high half in a twin.
    fn is_in_halves(&self, module: &Module, pointer: &Pointer, value: Value) -> bool {
        !matches!(pointer.root, Root::Variable(_))
            && module.is_pointer_sized(value)
            && self.ceilings.is_wide(pointer.root)
    }

    fn twin(&self, out: &mut Builder, pointer: &Pointer) -> Pointer {
        let Root::Buffer(memory) = pointer.root else {
            let offset = out.with_constant(BinaryOp::Add, pointer.indices[0], 4 * self.words as i128);
            return Pointer { root: Root::Words, indices: vec![offset] };
        };
        let (twin, position) = (self.twins[&memory], pointer.indices[0]);
        let position = match out.module[position].expr.clone() {
            Expr::Op(Op::Element(_), operands) => out.op(Op::Element(twin), &operands, Scalar::Usize),
            _ => position,
        };
        Pointer::to_scalar(twin, position, pointer.indices[1])
    }

    /// Makes the words for a message those that [`Message::complete`] takes.
    fn show(&self, out: &mut Builder, message: &Message, words: &mut Vec<Value>) {
        if message.has_high_halves() {
            let halves = words.iter().map(|word| match out.module.is_pointer_sized(*word) {
                true => {
                    let Forms { low, high, .. } = self.forms(out, *word);
                    (low, high)
                }
                false => (*word, out.integer(0, Scalar::U32)),
            });
            let (lows, highs): (Vec<_>, Vec<_>) = halves.unzip();
            *words = [lows, highs].concat();
        }
    }

    /// Writes an operation on scalars anew if it has to do with wide values, and returns whether it did.
    fn compute(&mut self, out: &mut Builder, value: Value) -> bool {
        let Expr::Op(op, operands) = out.module[value].expr.clone() else { return false };
        if matches!(op, Op::Compose | Op::Splat | Op::Extract(_) | Op::Element(_)) {
            return false;
        }
        let (first, last, to) = (operands[0], operands[operands.len() - 1], out.module.scalar(value));
        if let Some(known) = self.settled(out.module, op, first, last) {
            self.replaced.insert(value, out.integer(known, to));
            return true;
        }
        let is_bounded = self.facts.bounded.contains_key(&value);
        if !operands.iter().chain([&value]).any(|it| self.is_wide(out.module, *it)) {
            self.replaced.extend(is_bounded.then_some((value, self.narrow(first))));
            return is_bounded;
        }
        if !out.module.is_pointer_sized(first) {
            let forms = Forms::of_cast(out, self.narrow(first), to);
            self.define(value, forms);
            return true;
        }
        let a = self.forms(out, first);
        let b = out.module.is_pointer_sized(last).then(|| self.forms(out, last));
        let last = b.map_or(self.narrow(last), |b| b.narrow);
        if !to.is_pointer_sized() {
            let result = match (op, b) {
                (Op::Binary(op), Some(b)) => a.compare(out, op, b),
                (Op::Fits(BinaryOp::Sub), Some(b)) if out.module.scalar(first) == Scalar::Usize => {
                    a.compare(out, BinaryOp::Ge, b)
                }
                (Op::Fits(_), _) => {
                    let fits = out.op(op, &[a.narrow, last], Scalar::Bool);
                    [Some(a), b].into_iter().flatten().fold(fits, |all, it| out.binary(BinaryOp::BitAnd, it.fits, all))
                }
                _ if to.is_float() || to.size() == 8 => out.cast(a.whole, to),
                _ => out.cast(a.low, to),
            };
            self.replaced.insert(value, result);
            return true;
        }
        let forms = match (op, b) {
            _ if is_bounded => a,
            _ if self.facts.checked.contains(&value) && !self.ceilings.is_wide(value) => {
                let narrow = out.op(op, &[a.narrow, last], to);
                Forms::of_narrow(out, narrow)
            }
            (Op::Cast, _) => a.recast(out, to),
            (Op::Neg | Op::Not, _) => a.unary(out, op),
            (Op::Binary(op), None) => a.shift(out, op, last),
            (_, b) => a.binary(out, op, b.expect("only a shift's count has another type")),
        };
        self.define(value, forms);
        true
    }

    /// The result of an operation that needs no 64 bits after all: the upper word of a narrow `usize`, or Rust's check
    /// for an overflow of narrow values.
    fn settled(&self, module: &Module, op: Op, a: Value, b: Value) -> Option<i128> {
        let is_narrow = |value: Value| module.is_pointer_sized(value) && !self.is_wide(module, value);
        let is_short = |value: Value| match module[value].expr {
            Expr::Constant(bits) => i32::try_from(module.scalar(value).integer(bits)).is_ok(),
            Expr::Op(Op::Cast, ref from) => {
                is_narrow(from[0]) && module.scalar(from[0]).widened() == module.scalar(value)
            }
            _ => false,
        };
        match (op, module.scalar(a)) {
            (Op::Binary(BinaryOp::Shr), Scalar::Usize) if is_narrow(a) && module.constant(b) >= Some(32) => Some(0),
            (Op::Fits(BinaryOp::Add | BinaryOp::Mul), Scalar::U64) | (Op::Fits(_), Scalar::I64) => {
                (is_short(a) && is_short(b)).then_some(1)
            }
            _ => None,
        }
    }
}

/// The word that memory holds for a value, in its own type.
fn low_half(out: &mut Builder, forms: Forms) -> Value {
    let is_signed = out.module.scalar(forms.whole).is_signed();
    let low = out.cast(forms.low, if is_signed { Scalar::I32 } else { Scalar::U32 });
    out.cast(low, if is_signed { Scalar::Isize } else { Scalar::Usize })
}
