//! Replaces instructions in the functions of a SPIR-V module.

use std::iter;

use spirv::{Decoration, Op};

const HEADER_WORDS: usize = 5;
/// The word of the header that exceeds every id.
const BOUND: usize = 3;

pub type Id = u32;

/// An opcode and its operands. A value's are its type, its own id and then its inputs.
pub type Instruction = (Op, Vec<u32>);

pub struct Editor {
    /// The function that is being edited.
    pub function: Id,
    /// All that precedes the functions.
    declarations: Vec<Instruction>,
    decorations: Vec<Instruction>,
    code: Vec<Instruction>,
    bound: Id,
}

/// Offers `replace` each instruction of each function. It returns a value to stand for the instruction's, if any.
pub fn edit(words: &[u32], replace: fn(&mut Editor, Op, &[u32]) -> Option<Id>) -> Vec<u32> {
    let (header, body) = words.split_at(HEADER_WORDS);
    let mut declarations: Vec<_> = decode(body).collect();
    let code = declarations.split_off(position(&declarations, Op::Function));
    let mut editor = Editor { function: 0, declarations, decorations: vec![], code: vec![], bound: header[BOUND] };
    for (op, operands) in code {
        if op == Op::Function {
            editor.function = operands[1];
        }
        let instruction = match replace(&mut editor, op, &operands) {
            Some(value) => (Op::CopyObject, vec![operands[0], operands[1], value]),
            None => (op, operands),
        };
        editor.code.push(instruction);
    }

    let Editor { mut declarations, decorations, code, bound, .. } = editor;
    let at = position(&declarations, Op::Decorate);
    declarations.splice(at..at, decorations);
    let mut words = header.to_vec();
    words[BOUND] = bound;
    for (op, operands) in declarations.into_iter().chain(code) {
        words.push((operands.len() as u32 + 1) << 16 | op as u32);
        words.extend(operands);
    }
    words
}

/// An instruction's first word has its length in the high half.
fn decode(mut words: &[u32]) -> impl Iterator<Item = Instruction> {
    iter::from_fn(move || {
        let first = *words.first()?;
        let instruction = words.split_off(..first as usize >> 16)?;
        Some((Op::from_u32(first & 0xffff).expect("a known opcode"), instruction[1..].to_vec()))
    })
}

fn position(instructions: &[Instruction], wanted: Op) -> usize {
    instructions.iter().position(|(op, _)| *op == wanted).unwrap_or(instructions.len())
}

impl Editor {
    /// The operands of each declaration of one kind.
    pub fn declared(&self, wanted: Op) -> impl Iterator<Item = &[u32]> {
        self.declarations.iter().filter(move |(op, _)| *op == wanted).map(|(_, operands)| &operands[..])
    }

    /// What follows `id` in the declaration of that kind which begins with it.
    pub fn lookup(&self, op: Op, id: Id) -> Option<&[u32]> {
        self.declared(op).find_map(|operands| operands.strip_prefix(&[id]))
    }

    /// Finds a type or else declares it: none may be declared twice.
    pub fn type_of(&mut self, op: Op, operands: &[u32]) -> Id {
        let found = self.declared(op).find(|declared| declared[1..] == *operands).map(|declared| declared[0]);
        found.unwrap_or_else(|| {
            let id = self.new_id();
            self.declarations.push((op, [&[id], operands].concat()));
            id
        })
    }

    pub fn u32_type(&mut self) -> Id {
        self.type_of(Op::TypeInt, &[32, 0])
    }

    /// A scalar constant, with its low word first.
    pub fn constant(&mut self, ty: Id, words: &[u32]) -> Id {
        let id = self.new_id();
        self.declarations.push((Op::Constant, [&[ty, id], words].concat()));
        id
    }

    /// Adds an instruction that computes a value.
    pub fn emit(&mut self, op: Op, ty: Id, inputs: &[u32]) -> Id {
        let id = self.new_id();
        self.code.push((op, [&[ty, id], inputs].concat()));
        id
    }

    /// Adds float arithmetic that the driver may not fuse or simplify, which would undo the quirk.
    pub fn emit_exact(&mut self, op: Op, ty: Id, inputs: &[u32]) -> Id {
        let id = self.emit(op, ty, inputs);
        self.decorations.push((Op::Decorate, vec![id, Decoration::NoContraction as u32]));
        id
    }

    fn new_id(&mut self) -> Id {
        self.bound += 1;
        self.bound - 1
    }
}
