//! Data that the host laid out: captures, constants and the elements of buffers.

use std::collections::{BTreeMap, HashMap};

use amp_syntax::tree::{BinaryOp, Local};
use amp_syntax::{Definition, Kind, Scalar, Type};

use super::arithmetic::DOES_NOT_FIT;
use super::place::{Form, Origin, Place, TypeId};
use super::{Flow, Specialiser};
use crate::ir::{Expr, Op, Pointer, Root, Statement, Value};
use crate::{Buffer, Source, Word};

/// A constant table up to this size becomes a local array, which a driver can fold after unrolling.
const MAX_INLINE_TABLE_WORDS: usize = 32;
/// The most captured and constant data that one launch sends.
const MAX_LAUNCH_WORDS: usize = 16_384;

/// What the kernel has asked of the host so far.
#[derive(Default)]
pub(super) struct Inputs {
    constants: Vec<Vec<u64>>,
    /// The value of each captured scalar, by its offset.
    scalars: HashMap<usize, Value>,
    /// Where each array that is indexed at run time starts in the launch words.
    tables: HashMap<(Origin, usize), usize>,
    /// The user's name for the capture that starts at each offset.
    names: BTreeMap<usize, &'static str>,
    /// The type of each capture of each `amp!` closure.
    types: HashMap<(*const Definition, usize), &'static Type>,
}

impl Inputs {
    pub fn constant_table(&mut self, scalars: &[u64]) -> usize {
        self.constants.iter().position(|known| known == scalars).unwrap_or_else(|| {
            self.constants.push(scalars.to_vec());
            self.constants.len() - 1
        })
    }

    pub fn capture_type(&self, closure: &Definition, local: Local) -> Option<&'static str> {
        self.types.get(&(closure, local as usize)).map(|ty| (ty.name)())
    }

    fn name(&self, offset: usize) -> String {
        self.names.range(..=offset).next_back().map_or("capture", |(_, name)| name).into()
    }
}

impl Specialiser {
    /// The captures of an `amp!` closure, from their chain of pairs.
    pub(super) fn captured_values(
        &mut self,
        closure: &Definition,
        mut chain: &'static Type,
        mut start: usize,
    ) -> Vec<Place> {
        let mut captures = Vec::new();
        while let Kind::Record([first, rest]) = chain.kind {
            if first.ty.size > 0 {
                self.inputs.names.insert(start + first.offset, closure.locals[captures.len()]);
            }
            self.inputs.types.insert((closure, captures.len()), first.ty);
            captures.push(self.stored(Origin::Captures(start + first.offset), first.ty));
            (chain, start) = (rest.ty, start + rest.offset);
        }
        captures
    }

    /// The place of a value of type `ty` at `origin`.
    pub(super) fn stored(&mut self, origin: Origin, ty: &'static Type) -> Place {
        match (ty.kind, origin) {
            (Kind::Record(fields), _) => {
                let mut words = 0;
                let parts = fields.iter().map(|field| {
                    let origin = self.advance(origin, field.offset, words);
                    words += field.ty.words();
                    self.stored(origin, field.ty)
                });
                let mut parts: Vec<_> = parts.collect();
                let named = || Form::named(fields.iter().map(|field| field.name).collect());
                let form = ty.shape.map_or_else(named, |shape| Form::of(shape()));
                if form.drop.is_some() {
                    parts.push(if matches!(origin, Origin::Constant { .. }) {
                        self.raised_flag()
                    } else {
                        Place::UNIT
                    });
                }
                Place::Record(form, parts)
            }
            (Kind::Reference(target), _) => self.stored(origin, target).reference(),
            (Kind::Buffer(element), Origin::Captures(offset)) => Place::Buffer(offset, TypeId(element)),
            (Kind::Closure(body, captures), Origin::Captures(offset)) => {
                self.captured_closure(body, captures.ty, offset + captures.offset)
            }
            _ => Place::Stored(origin, TypeId(ty)),
        }
    }

    fn advance(&mut self, origin: Origin, bytes: usize, words: usize) -> Origin {
        match origin {
            Origin::Captures(offset) => Origin::Captures(offset + bytes),
            Origin::Constant { table, word } => Origin::Constant { table, word: word + words },
            _ => {
                let words = self.integer(words as i128, Scalar::Usize);
                self.advance_by(origin, words)
            }
        }
    }

    fn advance_by(&mut self, origin: Origin, words: Value) -> Origin {
        match origin {
            Origin::Words(index) => Origin::Words(self.raw(BinaryOp::Add, index, words)),
            Origin::Element { buffer, position, word } => {
                Origin::Element { buffer, position, word: self.raw(BinaryOp::Add, word, words) }
            }
            _ => unreachable!("only device memory is indexed at run time"),
        }
    }

    /// An element of a stored fixed array. `known` is the index, if it is a constant.
    pub(super) fn stored_element(
        &mut self,
        origin: Origin,
        array: &'static Type,
        index: Value,
        known: Option<usize>,
    ) -> Flow {
        let Kind::Array(element, _) = array.kind else { return self.unexpected("an array") };
        if let Some(k) = known {
            let origin = self.advance(origin, k * element.size, k * element.words());
            return Ok(self.stored(origin, element));
        }
        let start = match origin {
            Origin::Constant { .. } if array.words() <= MAX_INLINE_TABLE_WORDS => {
                let table = self.load_stored(origin, array)?;
                return self.index(table, Place::Value(index));
            }
            Origin::Captures(_) | Origin::Constant { .. } => self.table(origin, array)?,
            in_device_memory => in_device_memory,
        };
        let stride = self.integer(element.words() as i128, Scalar::Usize);
        let words = self.raw(BinaryOp::Mul, index, stride);
        let origin = self.advance_by(start, words);
        Ok(self.stored(origin, element))
    }

    /// Sends a whole array with the launch, so that it can be indexed.
    fn table(&mut self, origin: Origin, array: &'static Type) -> Flow<Origin> {
        if array.holds_buffer() {
            return self
                .error("a kernel can index a fixed array of `Array`s only by a constant; capture each on its own");
        }
        let (key, next) = ((origin, array.words()), self.program.words.len());
        if !self.inputs.tables.contains_key(&key) {
            self.check_launch_size(array.words())?;
            self.inputs.tables.insert(key, next);
            let Self { program, inputs, .. } = self;
            array.for_each_scalar(0, &mut |offset, scalar| {
                let (name, source) = match origin {
                    Origin::Captures(start) => (inputs.name(start), Source::Capture(start + offset)),
                    Origin::Constant { table, word } => (
                        "constant".into(),
                        Source::Constant(inputs.constants[table][word + program.words.len() - next]),
                    ),
                    _ => unreachable!("device memory needs no table"),
                };
                program.words.push(Word { name, scalar, source });
            });
            program.indexes_words = true;
        }
        Ok(Origin::Words(self.integer(self.inputs.tables[&key] as i128, Scalar::Usize)))
    }

    fn check_launch_size(&self, more: usize) -> Flow<()> {
        let words = self.program.words.len() + more;
        if words > MAX_LAUNCH_WORDS {
            return self.error(format!(
                "this kernel's captures and tables hold {words} numbers, and the limit is {MAX_LAUNCH_WORDS}; \
                 put large tables in an `Array`"
            ));
        }
        Ok(())
    }

    pub(super) fn buffer_element(
        &mut self,
        offset: usize,
        element: &'static Type,
        indices: &[Value],
        sides: &[Value],
    ) -> Place {
        let buffers = &mut self.program.buffers;
        let buffer = buffers.iter().position(|buffer| buffer.offset == offset).unwrap_or_else(|| {
            let name = self.inputs.name(offset);
            buffers.push(Buffer { name, offset, element, read: false, written: false, replaced: false });
            buffers.len() - 1
        });
        let position = self.op(Op::Element(buffer), &[indices, &sides[1..]].concat(), Scalar::Usize);
        let word = self.integer(0, Scalar::Usize);
        self.stored(Origin::Element { buffer, position, word }, element)
    }

    pub(super) fn load_stored(&mut self, origin: Origin, ty: &'static Type) -> Flow {
        let scalar = match ty.kind {
            Kind::Scalar(scalar) => scalar,
            Kind::Array(element, len) => {
                self.check_array_size(len * element.words().min(1))?;
                let elements = (0..len).map(|k| {
                    let element = self.nth(Place::Stored(origin, TypeId(ty)), k)?;
                    self.load(&element)
                });
                let elements = elements.collect::<Flow<_>>()?;
                return self.compose(elements);
            }
            _ => return self.unexpected("data"),
        };
        Ok(Place::Value(match origin {
            Origin::Captures(offset) => self.captured_scalar(offset, scalar)?,
            Origin::Constant { table, word } => self.literal(self.inputs.constants[table][word], scalar),
            Origin::Words(index) => self.emit(Expr::Load(Pointer { root: Root::Words, indices: vec![index] }), scalar),
            Origin::Element { buffer, position, word } => {
                self.program.buffers[buffer].read = true;
                self.emit(Expr::Load(Pointer { root: Root::Buffer(buffer), indices: vec![position, word] }), scalar)
            }
        }))
    }

    /// A constant of the user's, which faults if a device can't hold it.
    pub(super) fn literal(&mut self, bits: u64, scalar: Scalar) -> Value {
        let fits = self.integer(u32::try_from(bits).is_ok().into(), Scalar::Bool);
        self.require(fits, DOES_NOT_FIT, &[]);
        self.program.module.add(Expr::Constant(bits), scalar)
    }

    fn captured_scalar(&mut self, offset: usize, scalar: Scalar) -> Flow<Value> {
        self.check_launch_size(0)?;
        let (name, program) = (self.inputs.name(offset), &mut self.program);
        Ok(*self.inputs.scalars.entry(offset).or_insert_with(|| {
            program.words.push(Word { name, scalar, source: Source::Capture(offset) });
            program.module.add(Expr::Word(program.words.len() - 1), scalar)
        }))
    }

    pub(super) fn store_stored(&mut self, origin: Origin, ty: &'static Type, value: Place) -> Flow<()> {
        let Origin::Element { buffer, position, word } = origin else { return self.refuse_change_of_capture() };
        self.program.buffers[buffer].written = true;
        match (ty.kind, value) {
            (Kind::Scalar(_), Place::Value(value)) => {
                let pointer = Pointer { root: Root::Buffer(buffer), indices: vec![position, word] };
                self.block.push(Statement::Store(pointer, value));
                Ok(())
            }
            (Kind::Array(_, len), value) => (0..len).try_for_each(|k| {
                let target = self.nth(Place::Stored(origin, TypeId(ty)), k)?;
                let element = self.nth(value.clone(), k)?;
                self.store(&target, element)
            }),
            _ => self.unexpected("data"),
        }
    }
}
