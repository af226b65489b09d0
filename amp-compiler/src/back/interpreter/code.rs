//! The IR as a list of instructions over registers, so that a thread can stop at a barrier and go on later.

use std::collections::HashMap;

use amp_syntax::tree::BinaryOp;
use amp_syntax::{AtomicOp, Scalar};

use crate::ir::{Collective, Expr, Label, Memory, Module, Op, Pointer, Range, Root, Statement, Value, Variable};

/// An index into a thread's registers. An array has consecutive ones.
pub(super) type Register = usize;

#[derive(Debug)]
pub(super) enum Instruction {
    /// The scalars are those of the first two operands and of the result.
    Apply {
        op: Op,
        to: Register,
        from: [Register; 3],
        scalars: [Scalar; 3],
    },
    /// `to = first * second + third`, on positions.
    Stride {
        to: Register,
        from: [Register; 3],
    },
    Copy {
        to: Own,
        from: Own,
        len: usize,
    },
    Splat {
        to: Register,
        from: Register,
        len: usize,
        count: usize,
    },
    LoadWord {
        to: Register,
        offset: Register,
        scalar: Scalar,
    },
    Load {
        to: Register,
        at: Shared,
        scalar: Scalar,
    },
    Store {
        from: Register,
        at: Shared,
        scalar: Scalar,
    },
    Atomic {
        op: AtomicOp,
        to: Register,
        at: Shared,
        from: [Register; 2],
        scalar: Scalar,
    },
    Jump(usize),
    JumpUnless(Register, usize),
    Check {
        check: usize,
        condition: Register,
        operands: Vec<Register>,
    },
    Print(usize, Vec<Register>),
    /// Starts a new life for some tile memory.
    Zero(usize),
    /// Keeps in the register where to come back to.
    Call(usize, Register),
    Return(Register),
    Wait(Wait),
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Wait {
    Barrier,
    Shuffle { to: Register, from: Register, lane: Register, width: usize },
    Ballot { to: Register, vote: Register, width: usize },
}

/// Some of a thread's registers.
#[derive(Debug)]
pub(super) struct Own {
    pub start: Register,
    /// For each index that is not a constant: its register, and the distance between neighbours.
    pub indices: Vec<[usize; 2]>,
}

impl From<Register> for Own {
    fn from(start: Register) -> Self {
        Self { start, indices: Vec::new() }
    }
}

/// A scalar in shared memory.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shared {
    pub memory: Memory,
    pub position: Register,
    pub offset: Register,
}

#[derive(Debug, Default)]
pub(crate) struct Code {
    pub(super) instructions: Vec<Instruction>,
    /// Where the kernel starts.
    pub entry: usize,
    /// What a thread's registers hold at first, but for those in `given`.
    pub registers: Vec<u64>,
    /// The registers that depend on the launch or on the thread.
    pub given: Vec<(Register, Expr)>,
    pub waits: bool,
}

impl Code {
    pub fn of(module: &Module) -> Self {
        let (code, names, entries, jumps) = Default::default();
        let mut writer = Writer { module, code, names, entries, jumps };
        for (number, function) in module.functions.iter().enumerate() {
            writer.entries.push(writer.here());
            writer.block(&function.body);
            let back = writer.register(Name::Return(number), 1);
            writer.push(if number + 1 < module.functions.len() { Instruction::Return(back) } else { Instruction::End });
        }
        Self { entry: writer.entries[module.functions.len() - 1], ..writer.code }
    }
}

/// What has registers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Name {
    Value(Value),
    Variable(Variable),
    Constant(u64),
    Return(usize),
    /// A loop's test.
    Scratch,
}

struct Writer<'a> {
    module: &'a Module,
    code: Code,
    names: HashMap<Name, Register>,
    /// Where each function starts.
    entries: Vec<usize>,
    /// The jumps that wait to learn where a break, or (if the flag is set) a continue, leads.
    jumps: HashMap<(Label, bool), Vec<usize>>,
}

impl Writer<'_> {
    fn here(&self) -> usize {
        self.code.instructions.len()
    }

    fn push(&mut self, instruction: Instruction) -> usize {
        self.code.instructions.push(instruction);
        self.here() - 1
    }

    /// Points an earlier jump at the next instruction.
    fn land(&mut self, jump: usize) {
        let here = self.here();
        if let Instruction::Jump(target) | Instruction::JumpUnless(_, target) = &mut self.code.instructions[jump] {
            *target = here;
        }
    }

    fn jump(&mut self, target: (Label, bool), jump: Instruction) {
        let jump = self.push(jump);
        self.jumps.entry(target).or_default().push(jump);
    }

    fn arrive(&mut self, target: (Label, bool)) {
        self.jumps.remove(&target).into_iter().flatten().for_each(|jump| self.land(jump));
    }

    fn register(&mut self, name: Name, len: usize) -> Register {
        let registers = &mut self.code.registers;
        *self.names.entry(name).or_insert_with(|| {
            registers.resize(registers.len() + len, if let Name::Constant(bits) = name { bits } else { 0 });
            registers.len() - len
        })
    }

    fn constant(&mut self, bits: u64) -> Register {
        self.register(Name::Constant(bits), 1)
    }

    fn value(&mut self, value: Value) -> Register {
        let data = &self.module[value];
        let is_new = !self.names.contains_key(&Name::Value(value));
        match data.expr {
            Expr::Constant(bits) => self.constant(bits),
            Expr::HasSubgroups(_) => self.constant(1),
            _ => {
                let register = self.register(Name::Value(value), data.ty.count());
                self.code.given.extend((is_new && data.expr.is_global()).then(|| (register, data.expr.clone())));
                register
            }
        }
    }

    fn values<const N: usize>(&mut self, values: &[Value]) -> [Register; N] {
        std::array::from_fn(|k| self.value(values[k.min(values.len() - 1)]))
    }

    fn variable(&mut self, variable: Variable) -> Register {
        self.register(Name::Variable(variable), self.module.variables[variable.0].ty.count())
    }

    fn own(&mut self, variable: Variable, indices: &[Value]) -> Own {
        let ty = &self.module.variables[variable.0].ty;
        let mut own = Own::from(self.variable(variable));
        for (depth, &index) in indices.iter().enumerate() {
            let len = ty.lengths[depth];
            let step = ty.element(depth + 1).count();
            match self.module.constant(index) {
                Some(known) if known < len as u64 => own.start += known as usize * step,
                _ => own.indices.push([self.value(index), step]),
            }
        }
        own
    }

    fn shared(&mut self, memory: Memory, indices: &[Value]) -> Shared {
        let [position, offset] = self.values(indices);
        Shared { memory, position, offset }
    }

    fn copy(&mut self, to: impl Into<Own>, from: impl Into<Own>, len: usize) {
        self.push(Instruction::Copy { to: to.into(), from: from.into(), len });
    }

    fn assign(&mut self, to: &[Value], from: &[Value]) {
        for (&to, &from) in to.iter().zip(from) {
            let len = self.module[to].ty.count();
            let [to, from] = self.values(&[to, from]);
            self.copy(to, from, len);
        }
    }

    fn assign_variables(&mut self, to: &[Variable], from: &[Variable]) {
        for (&to, &from) in to.iter().zip(from) {
            let len = self.module.variables[to.0].ty.count();
            let [to, from] = [to, from].map(|variable| self.variable(variable));
            self.copy(to, from, len);
        }
    }

    fn binary(&mut self, op: BinaryOp, to: Register, [a, b]: [Register; 2], scalar: Scalar) {
        let scalars = [scalar, scalar, if op.compares() { Scalar::Bool } else { scalar }];
        self.push(Instruction::Apply { op: Op::Binary(op), to, from: [a, b, b], scalars });
    }

    fn block(&mut self, block: &[Statement]) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        match *statement {
            Statement::Let(value) => self.define(value),
            Statement::Store(ref pointer, value) => self.store(pointer, value),
            Statement::Check { check, condition, ref operands } => {
                let operands = operands.iter().map(|operand| self.value(*operand)).collect();
                let condition = self.value(condition);
                self.push(Instruction::Check { check, condition, operands });
            }
            Statement::Print(print, ref words) => {
                let words = words.iter().map(|word| self.value(*word)).collect();
                self.push(Instruction::Print(print, words));
            }
            Statement::Line(_) | Statement::Unreachable => {}
            Statement::Atomic { op, ref pointer, ref operands, result } => {
                let Root::Buffer(memory) = pointer.root else { unreachable!("an atomic lies in shared memory") };
                let to = self.value(result);
                let scalar = self.module.scalar(result);
                let from = if operands.is_empty() { [to; 2] } else { self.values(operands) };
                let at = self.shared(memory, &pointer.indices);
                self.push(Instruction::Atomic { op, to, at, from, scalar });
            }
            Statement::Collective(_, what) => self.collective(what),
            Statement::If(condition, ref then, ref otherwise) => {
                let condition = self.value(condition);
                let mut skip = self.push(Instruction::JumpUnless(condition, 0));
                self.block(then);
                if !otherwise.is_empty() {
                    let to_otherwise = std::mem::replace(&mut skip, self.push(Instruction::Jump(0)));
                    self.land(to_otherwise);
                    self.block(otherwise);
                }
                self.land(skip);
            }
            Statement::Block(label, ref body) => {
                self.block(body);
                self.arrive((label, false));
            }
            Statement::Loop(label, range, ref body) => self.repeat(label, range, body),
            Statement::Break(label) => self.jump((label, false), Instruction::Jump(0)),
            Statement::Continue(label) => self.jump((label, true), Instruction::Jump(0)),
            // Nothing recurses, so each function has registers of its own.
            Statement::Call { function, ref values, ref variables, ref results } => {
                let callee = &self.module.functions[function];
                let back = self.register(Name::Return(function), 1);
                self.assign(&callee.values, values);
                self.assign_variables(&callee.variables, variables);
                self.push(Instruction::Call(self.entries[function], back));
                self.assign_variables(variables, &callee.variables);
                self.assign(results, &callee.results);
            }
        }
    }

    fn define(&mut self, value: Value) {
        let module = self.module;
        let to = self.value(value);
        let ty = &module[value].ty;
        let scalar = module.scalar(value);
        let instruction = match module[value].expr {
            Expr::Load(Pointer { root: Root::Variable(variable), ref indices }) => {
                Instruction::Copy { to: to.into(), from: self.own(variable, indices), len: ty.count() }
            }
            Expr::Load(Pointer { root: Root::Words, ref indices }) => {
                Instruction::LoadWord { to, offset: self.value(indices[0]), scalar }
            }
            Expr::Load(Pointer { root: Root::Buffer(memory), ref indices }) => {
                Instruction::Load { to, at: self.shared(memory, indices), scalar }
            }
            Expr::Op(Op::Compose, ref elements) => {
                let len = ty.element(1).count();
                for (k, element) in elements.iter().enumerate() {
                    let from = self.value(*element);
                    self.copy(to + k * len, from, len);
                }
                return;
            }
            Expr::Op(Op::Splat, ref element) => Instruction::Splat {
                to,
                from: self.value(element[0]),
                len: ty.element(1).count(),
                count: ty.lengths[0],
            },
            Expr::Op(Op::Extract(k), ref array) => {
                let from = self.value(array[0]) + k * ty.count();
                return self.copy(to, from, ty.count());
            }
            Expr::Op(Op::Element(_), ref operands) => {
                let address = crate::ir::Address::of(operands);
                let mut row = self.value(address.indices[0]);
                for (side, index) in address.steps() {
                    let from = [std::mem::replace(&mut row, to), self.value(side), self.value(index)];
                    self.push(Instruction::Stride { to, from });
                }
                Instruction::Stride { to, from: [row, self.constant(1), self.value(address.base)] }
            }
            Expr::Op(op, ref operands) => {
                let scalars = [module.scalar(operands[0]), module.scalar(*operands.get(1).unwrap_or(&value)), scalar];
                Instruction::Apply { op, to, from: self.values(operands), scalars }
            }
            _ => return,
        };
        self.push(instruction);
    }

    fn store(&mut self, pointer: &Pointer, value: Value) {
        let from = self.value(value);
        match pointer.root {
            Root::Variable(variable) => {
                let to = self.own(variable, &pointer.indices);
                self.copy(to, from, self.module[value].ty.count());
            }
            Root::Buffer(memory) => {
                let at = self.shared(memory, &pointer.indices);
                self.push(Instruction::Store { from, at, scalar: self.module.scalar(value) });
            }
            Root::Words => unreachable!("the launch words are never stored to"),
        }
    }

    fn collective(&mut self, what: Collective) {
        let wait = match what {
            Collective::Declare { memory, .. } => {
                // No thread still uses its last life, and none uses the new one before it is zeroed.
                self.push(Instruction::Wait(Wait::Barrier));
                self.push(Instruction::Zero(memory));
                Wait::Barrier
            }
            Collective::Barrier { .. } => Wait::Barrier,
            Collective::Ballot { vote, width, result } => {
                let [to, vote] = self.values(&[result, vote]);
                Wait::Ballot { to, vote, width }
            }
            Collective::Shuffle { value, lane, width, result } => {
                let [to, from, lane] = self.values(&[result, value, lane]);
                Wait::Shuffle { to, from, lane, width }
            }
        };
        self.code.waits = true;
        self.push(Instruction::Wait(wait));
    }

    fn repeat(&mut self, label: Label, range: Option<Range>, body: &[Statement]) {
        let leave_unless = |this: &mut Self, op, Range { counter, end, .. }| {
            let holds = this.register(Name::Scratch, 1);
            let operands = this.values(&[counter, end]);
            this.binary(op, holds, operands, this.module.scalar(counter));
            this.jump((label, false), Instruction::JumpUnless(holds, 0));
        };
        range.inspect(|range| self.assign(&[range.counter], &[range.start]));
        let top = self.here();
        range.inspect(|range| leave_unless(self, if range.inclusive { BinaryOp::Le } else { BinaryOp::Lt }, *range));
        self.block(body);
        self.arrive((label, true));
        if let Some(range) = range {
            if range.inclusive {
                leave_unless(self, BinaryOp::Ne, range);
            }
            let counter = self.value(range.counter);
            let one = self.constant(1);
            self.binary(BinaryOp::Add, counter, [counter, one], self.module.scalar(range.counter));
        }
        self.push(Instruction::Jump(top));
        self.arrive((label, false));
    }
}
