//! `panic!` and `print!`. A device sends the bits of the arguments, and the host formats them.

use amp_syntax::tree::{Piece, Sink};
use amp_syntax::{Fact, Kind, Scalar, Type};

use crate::front::function::Instance;
use crate::front::values::{Flow, Place, Values, for_each_alternative};
use crate::ir::{Check, Message, Print, Statement, Value};

/// The most words of values in one `print!`.
const MAX_PRINTED_WORDS: usize = 4096;

pub fn format(values: &mut Values, function: &Instance, sink: Sink, pieces: &[Piece], arguments: &[Place]) -> Flow<()> {
    // The host needs one message for each text that an argument may be.
    for (k, argument) in arguments.iter().enumerate() {
        let texts = values.peel(argument.clone(), 0);
        if let (Place::Choice(..), Place::Text(_)) = (&texts, texts.any_alternative()) {
            return for_each_alternative(values, &texts, &mut |values, text| {
                let mut arguments = arguments.to_vec();
                arguments[k] = text.clone();
                format(values, function, sink, pieces, &arguments)
            });
        }
    }
    let room = if sink == Sink::Panic { Check::MAX_WORDS } else { MAX_PRINTED_WORDS };
    let mut message = Message::default();
    let mut words = Vec::new();
    for piece in pieces {
        let (argument, shown) = match *piece {
            Piece::Text(text) => {
                message = message.text(text);
                continue;
            }
            Piece::Argument(k, fact) if let Fact::Shown(shown) = *function.fact(fact) => (arguments[k].clone(), shown),
            Piece::Argument(..) => return values.ir.unexpected("a format"),
        };
        // A record has no room for more, but a print has a buffer.
        let fits = |ty: &Type| {
            let has_high_halves = sink == Sink::Panic && (message.has_high_halves() || ty.holds_pointer_sized());
            (words.len() + ty.words()) << usize::from(has_high_halves) <= room
        };
        message = match (values.peel(argument, 0), shown.ty.filter(|ty| !ty.holds_buffer())) {
            (Place::Text(text), _) if shown.name == std::any::type_name::<&str>() => {
                // SAFETY: the fact's function takes its type.
                message.text(unsafe { (shown.format)(std::ptr::from_ref(&text).cast()) })
            }
            // On a device, the library's `Error` is its text.
            (Place::Text(text), _) if !shown.name.ends_with("str") => message.text(text),
            (place, Some(ty)) if fits(ty) => {
                let start = words.len();
                words.resize(start + ty.words(), values.ir.integer(0, Scalar::U32));
                values.load(&place).and_then(|value| lay_out(values, &value, ty, 4 * start, &mut words))?;
                // SAFETY: the fact's function takes its type, and that is plain data.
                unsafe { message.value(ty, shown.format) }
            }
            _ if sink == Sink::Panic => message.text(".."),
            _ => {
                return values.ir.error(format!(
                    "a kernel can't print a `{}`; print up to {room} words of numbers, tuples, fixed arrays or \
                     marked types with no references in them, and bound a generic type by `amp::Element`",
                    shown.name
                ));
            }
        };
    }
    let ir = &mut values.ir;
    if sink == Sink::Panic {
        let never = ir.boolean(false);
        ir.require_showing(never, message, &words);
        return ir.unreachable();
    }
    ir.push(Statement::Print(ir.module.prints.len(), words));
    ir.module.prints.push(Print { is_error: sink == Sink::Error, message });
    Ok(())
}

/// Writes a value's device layout into zeroed words, from the byte `start` on.
fn lay_out(values: &mut Values, value: &Place, ty: &'static Type, start: usize, words: &mut [Value]) -> Flow<()> {
    match (value, ty.kind) {
        (Place::Absent, _) => {}
        (&Place::Value(value), Kind::Scalar(scalar)) => match scalar.device_size() {
            4 => words[start / 4] = value,
            8 => words[start / 4..][..2].copy_from_slice(&values.ir.plain().split(value)),
            _ => {
                let shift = values.ir.integer(start as i128 % 4 * 8, Scalar::U32);
                words[start / 4] = values.ir.plain().with_bits(words[start / 4], value, shift);
            }
        },
        (_, Kind::Array(element, _)) => {
            for (k, part) in values.elements(value)?.iter().enumerate() {
                let part = values.load(part)?;
                lay_out(values, &part, element, start + k * element.device_size, words)?;
            }
        }
        (Place::Record(form, parts), Kind::Enum { .. }) => {
            lay_out(values, &parts[0], Scalar::U32.as_type(), start, words)?;
            let mut fields = ty.fields();
            for (variant, payload) in form.variants.iter().zip(&parts[1..]) {
                let own: Vec<_> = fields.by_ref().take(variant.fields.len()).collect();
                for ((field, offset), part) in own.into_iter().zip(payload.parts()) {
                    lay_out(values, part, field.ty, start + offset, words)?;
                }
            }
        }
        (Place::Record(_, parts), Kind::Record(_)) => {
            for ((field, offset), part) in ty.fields().zip(parts) {
                lay_out(values, part, field.ty, start + offset, words)?;
            }
        }
        _ => return values.ir.unexpected("plain data"),
    }
    Ok(())
}
