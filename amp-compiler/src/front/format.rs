//! `panic!` and `print!`. A device sends the bits of the arguments, and the host formats them.

use amp_syntax::tree::{Expr, Line, Piece, Sink};
use amp_syntax::{Fact, Scalar};

use super::place::Place;
use super::{Flow, Specialiser};
use crate::back::wgsl::FaultRecord;
use crate::ir::{Message, Print, Statement};

/// The most words of values in one `print!`.
const MAX_PRINTED_WORDS: usize = 4096;

impl Specialiser {
    pub(super) fn format(
        &mut self,
        sink: Sink,
        arguments: &'static [Expr],
        pieces: &'static [Piece],
        line: Line,
    ) -> Flow {
        let arguments = self.values(arguments)?;
        self.at(line);
        let room = if sink == Sink::Panic { FaultRecord::OPERANDS } else { MAX_PRINTED_WORDS };
        let (mut message, mut words) = (Message::default(), Vec::new());
        for piece in pieces {
            let (argument, shown) = match *piece {
                Piece::Text(text) => {
                    message = message.text(text);
                    continue;
                }
                Piece::Argument(k, fact) if let Fact::Shown(shown) = *self.fact(fact) => (arguments[k].clone(), shown),
                Piece::Argument(..) => return self.unexpected("a format"),
            };
            message = match (self.peel(argument, 0), shown.ty.filter(|ty| !ty.holds_buffer())) {
                (Place::Text(text), _) => message.text(text),
                (place, Some(ty)) if words.len() + ty.words() <= room => {
                    words.extend(self.words_of(&place, ty)?);
                    // SAFETY: the fact's function takes its type, and that is plain data.
                    unsafe { message.value(ty, shown.format) }
                }
                _ if sink == Sink::Panic => message.text(".."),
                _ => {
                    return self.error(format!(
                        "a kernel can't print a `{}`; print up to {room} words of numbers, tuples, fixed arrays or \
                         marked types with no references in them, and bound a generic type by `amp::Element`",
                        shown.name
                    ));
                }
            };
        }
        if sink == Sink::Panic {
            let never = self.integer(0, Scalar::Bool);
            self.require_showing(never, message, &words);
            return self.unreachable();
        }
        self.block.push(Statement::Print(self.module.prints.len(), words));
        self.module.prints.push(Print { is_error: sink == Sink::Error, message });
        Ok(Place::UNIT)
    }
}
