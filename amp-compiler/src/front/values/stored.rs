//! The places of data that the host laid out: captures, constants and the elements of buffers.

use amp_syntax::tree::BinaryOp;
use amp_syntax::{Composite, Definition, Fact, Field, Function, Kind, Role, Scalar, Type, TypeId};

use super::{Callable, Flow, Form, Home, Origin, Place, Values, column, construct, refuse_change_of_capture};
use crate::front::builder::Builder;
use crate::front::inputs::HostData::{Captures, Constant};
use crate::ir::{Expr, Op, Pointer, Root, Statement, Value};

impl Values {
    /// The captures of an `amp!` closure, from their chain of pairs at the offset `start`.
    pub fn captures(&mut self, closure: &Definition, mut chain: &'static Type, mut start: usize) -> Flow<Vec<Place>> {
        let mut captures = Vec::new();
        self.inputs.captures_size = self.inputs.captures_size.max(start + chain.size);
        while let Kind::Record([first, rest]) = chain.kind {
            self.inputs.declare_capture(closure, captures.len(), start + first.offset, first.ty);
            captures.push(self.stored(Origin::Host(Captures(start + first.offset)), first.ty)?);
            chain = rest.ty;
            start += rest.offset;
        }
        Ok(captures)
    }

    /// The place of a constant that rustc computed.
    pub fn constant(&mut self, fact: &Fact) -> Flow {
        match fact {
            Fact::Constant(constant) => self.plain_constant(constant),
            Fact::Composite(whole) => self.composite(whole),
            _ => self.ir.error("a kernel can't read this constant; bound its generic type by `amp::Element`"),
        }
    }

    fn plain_constant(&mut self, constant: &amp_syntax::Constant) -> Flow {
        let start = self.inputs.declare_constant(constant.scalars);
        self.stored(Origin::Host(start), constant.ty)
    }

    /// Builds a constant as its expression would. Its tables of numbers stay where the host laid them out.
    fn composite(&mut self, whole: &Composite) -> Flow {
        let mut each = |parts: &[Composite]| -> Flow<Vec<_>> {
            parts.iter().map(|part| self.composite(part).and_then(|it| self.load(&it))).collect()
        };
        match whole {
            Composite::Data(constant) => self.plain_constant(constant),
            Composite::Text(text) => Ok(Place::Text(text)),
            Composite::Reference(target) => self.composite(target).and_then(|it| self.borrow(&it)),
            Composite::Array(parts) => each(parts).and_then(|parts| column::compose(&mut self.ir, &parts)),
            Composite::Tuple(parts) => each(parts).map(|parts| Place::Record(Form::TUPLE, parts)),
            Composite::Record(shape, variant, parts) => {
                each(parts).and_then(|parts| construct(&mut self.ir, Form::of(*shape), variant, parts))
            }
        }
    }

    /// The place of a value of type `ty` at `origin`.
    pub(super) fn stored(&mut self, origin: Origin, ty: &'static Type) -> Flow {
        let form = ty.shape.map(|shape| Form::of(shape()));
        let (form, mut parts) = match (ty.kind, origin) {
            (Kind::Record(fields), _) => {
                if let Origin::Host(Captures(offset)) = origin {
                    self.inputs.note_stride(offset, ty);
                }
                let unnamed = || Form { role: ty.role, ..Form::named(fields.iter().map(|it| it.name).collect()) };
                (form.unwrap_or_else(unnamed), self.stored_fields(origin, ty.fields())?)
            }
            (Kind::Enum { .. }, Origin::Host(Captures(offset))) if ty.holds_buffer() => {
                let form = form.unwrap_or(Form::TUPLE);
                let parts = self.unpacked_variants(offset, ty, &form)?;
                (form, parts)
            }
            // Only the host can tell where an enum's fields lie.
            (Kind::Enum { .. }, Origin::Host(data @ Captures(_))) => {
                return self.inputs.table(&mut self.ir, data, ty).and_then(|at| self.stored(Origin::Words(at), ty));
            }
            (Kind::Enum { .. }, _) => {
                let form = form.unwrap_or(Form::TUPLE);
                let parts = self.stored_variants(origin, ty, &form)?;
                (form, parts)
            }
            (Kind::Reference(target), _) => return self.stored(origin, target).map(Place::reference),
            (Kind::Buffer(element, rank), Origin::Host(Captures(offset))) => {
                return Ok(Place::Buffer(Home::Captured { offset, rank }, TypeId(element)));
            }
            (Kind::Closure(body, chain), Origin::Host(Captures(offset))) => {
                self.ir.module.waived.extend((ty.role == Role::AllowsRaces).then_some(offset..offset + ty.size));
                let captures = match body() {
                    Function::Written { definition, .. } if !definition.captures.is_empty() => {
                        self.captures(definition, chain.ty, offset + chain.offset)?
                    }
                    _ => Vec::new(),
                };
                return Ok(Place::Closure(Callable::Function(body), captures));
            }
            _ => return Ok(Place::Stored(origin, TypeId(ty))),
        };
        // The kernel owns each use of a constant. The rest it never drops.
        let is_owned = matches!(origin, Origin::Host(Constant { .. }));
        parts.extend(form.drop.map(|_| if is_owned { Place::Value(self.ir.boolean(true)) } else { Place::UNIT }));
        Ok(Place::Record(Form { owns: form.owns && is_owned, ..form }, parts))
    }

    fn stored_fields<'a>(
        &mut self,
        start: Origin,
        fields: impl Iterator<Item = (&'a Field, usize)>,
    ) -> Flow<Vec<Place>> {
        let place = |(field, offset): (&Field, usize)| {
            let origin = advance(&mut self.ir, start, field.offset, offset);
            self.stored(origin, field.ty)
        };
        fields.map(place).collect()
    }

    fn stored_variants(&mut self, origin: Origin, ty: &'static Type, form: &Form) -> Flow<Vec<Place>> {
        let known = match origin {
            Origin::Host(Constant { constant, byte }) => {
                self.inputs.constant_from(constant, byte).first().map(|it| it.2)
            }
            _ => None,
        };
        let mut parts = vec![Place::Stored(origin, TypeId(Scalar::U32.as_type()))];
        let mut fields = ty.fields();
        for (number, variant) in (0..).zip(form.variants) {
            let own: Vec<_> = fields.by_ref().take(variant.fields.len()).collect();
            parts.push(match known {
                Some(tag) if tag != number && !own.is_empty() => Place::Absent,
                _ => Place::Record(Form::named(variant.fields.to_vec()), self.stored_fields(origin, own.into_iter())?),
            });
        }
        Ok(parts)
    }

    /// An element of a stored fixed array. It must not be empty.
    pub(super) fn stored_element(&mut self, origin: Origin, array: &'static Type, index: Value) -> Flow {
        let Kind::Array(element, len) = array.kind else { return self.ir.unexpected("an array") };
        // Each target's program must unpack the same enums in the same order, so that is done before any code.
        if element.any_part(&|part| part.holds_buffer() && matches!(part.kind, Kind::Enum { .. })) {
            return self.ir.error("a kernel can't use a captured fixed array of enums that hold arrays; use a tuple");
        }
        if let Some(k) = self.ir.constant(index).map(|k| (k as usize).min(len - 1)) {
            let origin = advance(&mut self.ir, origin, k * element.size, k * element.device_size);
            return self.stored(origin, element);
        }
        let start = match origin {
            Origin::Host(data) if self.inputs.is_inlined(data, array) => {
                return self.load_stored(origin, array).and_then(|table| self.element(table, index));
            }
            Origin::Host(data) => Origin::Words(self.inputs.table(&mut self.ir, data, array)?),
            in_device_memory => in_device_memory,
        };
        let size = if has_host_layout(&self.ir, start) { element.size } else { element.device_size };
        let bytes = self.ir.with_constant(BinaryOp::Mul, index, size as i128);
        let origin = advance_by(&mut self.ir, start, bytes);
        self.stored(origin, element)
    }

    pub(super) fn load_stored(&mut self, origin: Origin, ty: &'static Type) -> Flow {
        let scalar = match ty.kind {
            Kind::Scalar(scalar) => scalar,
            Kind::Array(element, len) => {
                column::check_size(&self.ir, len * element.words().min(1))?;
                let array = Place::Stored(origin, TypeId(ty));
                return column::from_fn(self, len, |this, k| this.nth(&array, k).and_then(|it| this.load(&it)));
            }
            _ => return self.ir.unexpected("data"),
        };
        let pointer = match origin {
            Origin::Host(data) => return self.inputs.scalar(&mut self.ir, data, scalar).map(Place::Value),
            Origin::Words(offset) => Pointer { root: Root::Words, indices: vec![offset] },
            Origin::Element { buffer, position, offset } => {
                self.ir.module[buffer].read = true;
                Pointer::to_scalar(buffer, position, offset)
            }
        };
        Ok(Place::Value(self.ir.plain().define(Expr::Load(pointer), scalar)))
    }

    /// The fields of the variants that it does not have are stored as zeros, so that equal enums have equal bits.
    pub(super) fn store_enum(&mut self, parts: &[Place], value: &Place) -> Flow<()> {
        let outer = self.is_present;
        for (index, (place, part)) in parts.iter().zip(value.parts()).enumerate() {
            if (1..=value.variants().len()).contains(&index) && !place.parts().is_empty() {
                let is_variant = self.is_variant(value, index - 1)?;
                self.is_present =
                    Some(outer.map_or(is_variant, |outer| self.ir.binary(BinaryOp::BitAnd, outer, is_variant)));
            }
            let stored = self.store(place, part.clone());
            self.is_present = outer;
            stored?;
        }
        Ok(())
    }

    /// An absent value is stored as zeros.
    pub(super) fn store_stored(&mut self, origin: Origin, ty: &'static Type, value: Place) -> Flow<()> {
        let Origin::Element { buffer, position, offset } = origin else { return refuse_change_of_capture(&self.ir) };
        self.ir.module[buffer].written = true;
        match ty.kind {
            Kind::Scalar(scalar) => {
                let value = if let Place::Value(value) = value { value } else { self.ir.integer(0, scalar) };
                if self.ir.scalar(value) != scalar {
                    return self.ir.unexpected(&format!("a `{}`", scalar.name()));
                }
                let value = self.is_present.map_or(value, |is_present| zero_unless(&mut self.ir, is_present, value));
                self.ir.push(Statement::Store(Pointer::to_scalar(buffer, position, offset), value));
                Ok(())
            }
            Kind::Array(_, len) => (0..len).try_for_each(|k| {
                let target = self.nth(&Place::Stored(origin, TypeId(ty)), k)?;
                self.nth(&value, k).and_then(|element| self.store(&target, element))
            }),
            _ => self.ir.unexpected("data"),
        }
    }
}

fn zero_unless(ir: &mut Builder, condition: Value, value: Value) -> Value {
    let (scalar, out) = (ir.scalar(value), &mut ir.plain());
    let (bits, [there, back]) = match scalar {
        _ if out.module.constant(condition) == Some(1) => return value,
        Scalar::Bool => return out.binary(BinaryOp::BitAnd, value, condition),
        Scalar::F32 => (Scalar::U32, [Op::ToBits, Op::FromBits]),
        Scalar::F64 => (Scalar::U64, [Op::ToBits, Op::FromBits]),
        Scalar::Char => (Scalar::U32, [Op::Cast; 2]),
        integer => (integer, [Op::Cast; 2]),
    };
    let (value, factor) = (out.op(there, &[value], bits), out.cast(condition, bits));
    let product = out.binary(BinaryOp::Mul, value, factor);
    out.op(back, &[product], scalar)
}

/// Moves on by a number of bytes, as the host and as a device count them.
fn advance(ir: &mut Builder, origin: Origin, on_host: usize, on_device: usize) -> Origin {
    match origin {
        Origin::Host(Captures(offset)) => Origin::Host(Captures(offset + on_host)),
        Origin::Host(Constant { constant, byte }) => Origin::Host(Constant { constant, byte: byte + on_device }),
        _ => {
            let bytes = ir.index(if has_host_layout(ir, origin) { on_host } else { on_device });
            advance_by(ir, origin, bytes)
        }
    }
}

fn has_host_layout(ir: &Builder, origin: Origin) -> bool {
    matches!(origin, Origin::Element { buffer, .. } if ir.module.target.has_host_layout(ir.module[buffer].element))
}

fn advance_by(ir: &mut Builder, mut origin: Origin, bytes: Value) -> Origin {
    let (Origin::Words(offset) | Origin::Element { offset, .. }) = &mut origin else {
        unreachable!("only device memory is indexed at run time");
    };
    *offset = ir.binary(BinaryOp::Add, *offset, bytes);
    origin
}
