//! Captured enums that hold arrays, such as an `Option<&Array>`.
//!
//! A launch finds an array by its offset in the captures, but only an enum's own code knows where its fields lie. So each
//! launch [unpacks](Unpacked) such an enum behind the captures, and the kernel reads it there.

use amp_syntax::{Scalar, Type, TypeId};

use super::{Flow, Form, Origin, Place, Values};
use crate::front::inputs::HostData::Captures;
use crate::ir::Unpacked;

impl Values {
    /// The parts of the enum at this offset in the captures.
    pub(super) fn unpacked_variants(&mut self, from: usize, ty: &'static Type, form: &Form) -> Flow<Vec<Place>> {
        let tag = Scalar::U32.as_type();
        let tag_offset = self.inputs.extend_captures(from, tag);
        let fields = Vec::from_iter(ty.fields().map(|(field, _)| self.inputs.extend_captures(from, field.ty)));
        let end = self.inputs.captures_size;
        let module = &mut self.ir.module;
        if module.waived.iter().any(|waived| waived.contains(&from)) {
            module.waived.push(tag_offset..end);
        }
        module.unpacked.push(Unpacked { ty, from, tag: tag_offset, fields: fields.clone(), end });

        let mut parts = vec![Place::Stored(Origin::Host(Captures(tag_offset)), TypeId(tag))];
        let mut fields = ty.fields().zip(fields);
        for variant in form.variants {
            let own = fields.by_ref().take(variant.fields.len());
            let own = own.map(|((field, _), at)| self.stored(Origin::Host(Captures(at)), field.ty));
            parts.push(Place::Record(Form::named(variant.fields.to_vec()), own.collect::<Flow<_>>()?));
        }
        Ok(parts)
    }
}
