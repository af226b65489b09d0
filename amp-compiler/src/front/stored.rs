//! Data that the host laid out: captures, constants and the parts of elements.

use std::collections::{BTreeMap, HashMap};

use amp_syntax::tree::{BinaryOp, Local};
use amp_syntax::{Definition, Field, Kind, Scalar, Type, TypeId};

use super::place::{Form, Home, Origin, Place};
use super::{Flow, Specialiser};
use crate::ir::{Expr, Pointer, Root, Source, Statement, Value, Word};

/// A constant table up to this size becomes a local array, which a driver can fold after unrolling.
const MAX_INLINE_TABLE_WORDS: usize = 32;
/// The most captured and constant data that one launch sends.
const MAX_LAUNCH_WORDS: usize = 16_384;

/// What the kernel has asked of the host so far.
#[derive(Default)]
pub(super) struct Inputs {
    /// Whether even small tables are sent. A local copy would be a new target for a reference on each trip of a loop.
    pub sends_all_tables: bool,
    constants: Vec<Vec<(usize, Scalar, u64)>>,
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
    pub fn constant_table(&mut self, scalars: &[(usize, Scalar, u64)]) -> usize {
        self.constants.iter().position(|known| known == scalars).unwrap_or_else(|| {
            self.constants.push(scalars.to_vec());
            self.constants.len() - 1
        })
    }

    /// The scalars of a constant from this byte on.
    fn constant_from(&self, table: usize, byte: usize) -> &[(usize, Scalar, u64)] {
        let scalars = &self.constants[table];
        &scalars[scalars.partition_point(|(offset, ..)| *offset < byte)..]
    }

    pub fn capture_type(&self, closure: &Definition, local: Local) -> Option<&'static Type> {
        self.types.get(&(closure, local as usize)).copied()
    }

    /// Whether `value` is the scalar that was captured at `offset`.
    pub fn is_capture(&self, value: Value, offset: usize) -> bool {
        self.scalars.get(&offset) == Some(&value)
    }

    pub fn name(&self, offset: usize) -> String {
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
    ) -> Flow<Vec<Place>> {
        let mut captures = Vec::new();
        while let Kind::Record([first, rest]) = chain.kind {
            if first.ty.size > 0 {
                self.inputs.names.insert(start + first.offset, closure.locals[captures.len()]);
            }
            self.inputs.types.insert((closure, captures.len()), first.ty);
            captures.push(self.stored(Origin::Captures(start + first.offset), first.ty)?);
            (chain, start) = (rest.ty, start + rest.offset);
        }
        Ok(captures)
    }

    /// The place of a value of type `ty` at `origin`.
    pub(super) fn stored(&mut self, origin: Origin, ty: &'static Type) -> Flow {
        let form = |named: &dyn Fn() -> Form| ty.shape.map_or_else(named, |shape| Form::of(shape()));
        let (form, mut parts) = match (ty.kind, origin) {
            (Kind::Record(fields), _) => {
                let names = || fields.iter().map(|field| field.name).collect();
                let form = form(&|| Form { role: ty.role, ..Form::named(names()) });
                (form, self.stored_fields(origin, ty.fields())?)
            }
            // Only the host can tell where an enum's fields lie.
            (Kind::Enum { .. }, Origin::Captures(_)) => {
                return self.table(origin, ty).and_then(|it| self.stored(it, ty));
            }
            (Kind::Enum { .. }, _) => {
                let form = form(&|| Form::TUPLE);
                let parts = self.stored_variants(origin, ty, &form)?;
                (form, parts)
            }
            (Kind::Reference(target), _) => return self.stored(origin, target).map(Place::reference),
            (Kind::Buffer(element, rank), Origin::Captures(offset)) => {
                return Ok(Place::Buffer(Home::Captured { offset, rank }, TypeId(element)));
            }
            (Kind::Closure(body, captures), Origin::Captures(offset)) => {
                return self.captured_closure(body, captures.ty, offset + captures.offset);
            }
            _ => return Ok(Place::Stored(origin, TypeId(ty))),
        };
        if form.drop.is_some() {
            parts.push(if matches!(origin, Origin::Constant { .. }) { self.raised_flag() } else { Place::UNIT });
        }
        // What the kernel does not own, it never drops.
        Ok(Place::Record(Form { owns: form.owns && matches!(origin, Origin::Constant { .. }), ..form }, parts))
    }

    fn stored_fields(
        &mut self,
        origin: Origin,
        fields: impl Iterator<Item = (&'static Field, usize)>,
    ) -> Flow<Vec<Place>> {
        let place = |(field, offset): (&Field, usize)| {
            let origin = self.advance(origin, field.offset, offset);
            self.stored(origin, field.ty)
        };
        fields.map(place).collect()
    }

    fn stored_variants(&mut self, origin: Origin, ty: &'static Type, form: &Form) -> Flow<Vec<Place>> {
        let (mut parts, mut fields) = (vec![Place::Stored(origin, TypeId(Scalar::U32.as_type()))], ty.fields());
        for (number, variant) in (0..).zip(form.variants) {
            let own: Vec<_> = fields.by_ref().take(variant.fields.len()).collect();
            let is_absent = |table, byte| !own.is_empty() && self.inputs.constant_from(table, byte)[0].2 != number;
            parts.push(match origin {
                Origin::Constant { table, byte } if is_absent(table, byte) => Place::Absent,
                _ => Place::Record(Form::named(variant.fields.to_vec()), self.stored_fields(origin, own.into_iter())?),
            });
        }
        Ok(parts)
    }

    /// Moves on by a number of bytes, as the host and as a device count them.
    fn advance(&mut self, origin: Origin, on_host: usize, on_device: usize) -> Origin {
        match origin {
            Origin::Captures(offset) => Origin::Captures(offset + on_host),
            Origin::Constant { table, byte } => Origin::Constant { table, byte: byte + on_device },
            _ => {
                let bytes = self.integer(on_device as i128, Scalar::Usize);
                self.advance_by(origin, bytes)
            }
        }
    }

    fn advance_by(&mut self, mut origin: Origin, bytes: Value) -> Origin {
        let (Origin::Words(offset) | Origin::Element { offset, .. }) = &mut origin else {
            unreachable!("only device memory is indexed at run time");
        };
        *offset = self.raw(BinaryOp::Add, *offset, bytes);
        origin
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
            let origin = self.advance(origin, k * element.size, k * element.device_size);
            return self.stored(origin, element);
        }
        let start = match origin {
            Origin::Constant { .. } if array.words() <= MAX_INLINE_TABLE_WORDS && !self.inputs.sends_all_tables => {
                return self.load_stored(origin, array).and_then(|table| self.element(&table, index));
            }
            Origin::Captures(_) | Origin::Constant { .. } => self.table(origin, array)?,
            in_device_memory => in_device_memory,
        };
        let bytes = self.with_constant(BinaryOp::Mul, index, element.device_size as i128);
        let origin = self.advance_by(start, bytes);
        self.stored(origin, element)
    }

    /// Sends a value with the launch in its device layout, so that it can be indexed.
    fn table(&mut self, origin: Origin, ty: &'static Type) -> Flow<Origin> {
        if ty.holds_buffer() {
            return self.error(
                "a kernel can't capture an array or a view in an enum, or index a fixed array of them but by a constant; \
                 capture each on its own",
            );
        }
        let (key, next) = ((origin, ty.device_size), self.module.words.len());
        if !self.inputs.tables.contains_key(&key) {
            self.check_launch_size(ty.words())?;
            self.inputs.tables.insert(key, next);
            let (name, sources): (_, Vec<_>) = match origin {
                Origin::Captures(start) => {
                    let sources = [Source::Encoded(start, ty)].into_iter().chain(std::iter::repeat(Source::Continued));
                    (self.inputs.name(start), sources.take(ty.words()).collect())
                }
                Origin::Constant { table, byte } => ("constant".into(), self.constant_words(table, byte, ty)),
                _ => unreachable!("device memory needs no table"),
            };
            let word = |source| Word { name: name.clone(), scalar: Scalar::U32, source };
            self.module.words.extend(sources.into_iter().map(word));
            self.module.indexes_words = true;
        }
        Ok(Origin::Words(self.integer(4 * self.inputs.tables[&key] as i128, Scalar::Usize)))
    }

    fn constant_words(&mut self, table: usize, start: usize, ty: &Type) -> Vec<Source> {
        let mut words = vec![0; ty.words()];
        let scalars = self.inputs.constant_from(table, start).iter().take_while(|(at, ..)| at - start < ty.device_size);
        for (offset, scalar, bits) in scalars.copied().collect::<Vec<_>>() {
            Word::pack(&mut words, offset - start, scalar, bits);
            if !scalar.fits_device(bits) {
                self.literal(bits, scalar);
            }
        }
        words.into_iter().map(|word| Source::Constant(word as u32)).collect()
    }

    fn check_launch_size(&self, more: usize) -> Flow<()> {
        let words = self.module.words.len() + more;
        if words > MAX_LAUNCH_WORDS {
            return self.error(format!(
                "this kernel's captures and tables hold {words} numbers, and the limit is {MAX_LAUNCH_WORDS}; \
                 put large tables in an `Array`"
            ));
        }
        Ok(())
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
            Origin::Constant { table, byte } => self.literal(self.inputs.constant_from(table, byte)[0].2, scalar),
            Origin::Words(offset) => {
                self.emit(Expr::Load(Pointer { root: Root::Words, indices: vec![offset] }), scalar)
            }
            Origin::Element { buffer, position, offset } => {
                self.module[buffer].read = true;
                self.emit(Expr::Load(Pointer::to_scalar(buffer, position, offset)), scalar)
            }
        }))
    }

    fn captured_scalar(&mut self, offset: usize, scalar: Scalar) -> Flow<Value> {
        if scalar.device_size() == 8 {
            let halves = [self.captured_scalar(offset, Scalar::U32)?, self.captured_scalar(offset + 4, Scalar::U32)?];
            return Ok(self.join(halves, scalar));
        }
        self.check_launch_size(0)?;
        let (name, module) = (self.inputs.name(offset), &mut self.module);
        Ok(*self.inputs.scalars.entry(offset).or_insert_with(|| {
            module.words.push(Word { name, scalar, source: Source::Capture(offset) });
            module.add(Expr::Word(module.words.len() - 1), scalar)
        }))
    }

    pub(super) fn store_stored(&mut self, origin: Origin, ty: &'static Type, value: Place) -> Flow<()> {
        let Origin::Element { buffer, position, offset } = origin else { return self.refuse_change_of_capture() };
        self.module[buffer].written = true;
        match (ty.kind, value) {
            (Kind::Scalar(scalar), value) => {
                let value = if let Place::Value(value) = value { value } else { self.integer(0, scalar) };
                if self.scalar_of(value) != scalar {
                    return self.unexpected(&format!("a `{}`", scalar.name()));
                }
                self.block.push(Statement::Store(Pointer::to_scalar(buffer, position, offset), value));
                Ok(())
            }
            (Kind::Array(_, len), value) => (0..len).try_for_each(|k| {
                let target = self.nth(Place::Stored(origin, TypeId(ty)), k)?;
                let element = if value == Place::Absent { Place::Absent } else { self.nth(value.clone(), k)? };
                self.store(&target, element)
            }),
            _ => self.unexpected("data"),
        }
    }
}
