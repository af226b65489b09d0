//! Runs the threads of one tile in turns. A thread of an untiled launch is a tile of its own.

use amp_syntax::tree::BinaryOp;
use amp_syntax::{AtomicOp, Scalar};

use super::code::{Code, Instruction, Own, Shared, Wait};
use super::shadow::{Shadow, Touch};
use super::{Access, ElementReader, Race, Site, order};
use crate::analysis::Axes;

use crate::ir::{Expr, Module, Op, eval};

/// Copying this many registers counts as a step.
const REGISTERS_PER_STEP: usize = 16;
/// What a use of memory that may race counts as.
const STEPS_PER_TOUCH: u64 = 4;

/// Why a tile did not run to its end.
enum Stop {
    Race(Box<Race>),
    Fault,
    /// It has no steps left.
    Spent,
}

#[derive(Default)]
struct Thread {
    registers: Vec<u64>,
    next: usize,
}

pub(crate) struct Machine<'a> {
    module: &'a Module,
    code: &'a Code,
    words: &'a [u64],
    read: ElementReader<'a>,
    /// How many tiles there are on each axis.
    axes: Axes,
    sides: Axes,
    /// What every thread's registers start from.
    registers: Vec<u64>,
    /// Those that differ between threads.
    indices: Vec<&'a (usize, Expr)>,
    /// The program's buffers, and then its tile memory.
    shadows: Vec<Shadow>,
    tile: usize,
    taken: u64,
    allowed: u64,
}

impl<'a> Machine<'a> {
    pub fn new(module: &'a Module, code: &'a Code, words: &'a [u64], axes: Axes, read: ElementReader<'a>) -> Self {
        let mut registers = code.registers.clone();
        let mut indices = Vec::new();
        for given in &code.given {
            match *given {
                (register, Expr::Word(word)) => registers[register] = words[word],
                _ => indices.push(given),
            }
        }
        let arrays = module.buffers.iter().map(|buffer| Shadow::new(buffer, false));
        let shadows = arrays.chain(module.tile_memory.iter().map(|it| Shadow::new(&it.buffer, true))).collect();
        let [x, y, z] = module.tile.unwrap_or([1; 3]);
        Self {
            module,
            code,
            words,
            read,
            axes,
            sides: [x, y, z, 1, 1, 1],
            registers,
            indices,
            shadows,
            tile: 0,
            taken: 0,
            allowed: 0,
        }
    }

    /// Looks for a race for about as many `steps` as there are, and subtracts those that it took.
    pub fn find_race(mut self, steps: &mut u64) -> Option<Race> {
        if !self.code.stores {
            return None;
        }
        let tiles: usize = self.axes.iter().product();
        // One long thread must not take all: a race needs two.
        let share = if tiles > 1 { *steps / 2 } else { *steps };
        let mut threads = Vec::new();
        for tile in order(tiles, if self.module.tile.is_some() { 1 } else { 256 }) {
            self.tile = tile;
            self.allowed = share.min(*steps);
            self.shadows.iter_mut().for_each(Shadow::start_tile);
            let outcome = self.take_turns(&mut threads);
            *steps = steps.saturating_sub(std::mem::take(&mut self.taken));
            match outcome {
                Err(Stop::Race(race)) => return Some(*race),
                Ok(()) | Err(Stop::Spent) if *steps > 0 => {}
                _ => break,
            }
        }
        None
    }

    fn take_turns(&mut self, threads: &mut Vec<Thread>) -> Result<(), Stop> {
        let count = self.sides[0] * self.sides[1] * self.sides[2];
        let mut is_first = true;
        // Threads that never wait can share their registers.
        threads.resize_with(if self.code.waits { count } else { 1 }, Thread::default);
        loop {
            let mut wait = None;
            let mut has_faulted = false;
            for local in 0..count {
                let thread = &mut threads[if self.code.waits { local } else { 0 }];
                if is_first {
                    self.start(thread, local);
                }
                match self.run(thread, local) {
                    Ok(reached) => wait = wait.or(reached),
                    // A missing barrier may be the cause, which a later thread's write will show.
                    Err(Stop::Fault) => has_faulted = true,
                    Err(stop) => return Err(stop),
                }
            }
            is_first = false;
            match wait {
                _ if has_faulted => return Err(Stop::Fault),
                None => return Ok(()),
                Some(Wait::Barrier { arrays }) => self.shadows.iter_mut().for_each(|it| it.pass_barrier(arrays)),
                Some(Wait::Shuffle { to, from, lane, width }) => {
                    for local in 0..count {
                        let other = local - local % width + threads[local].registers[lane] as usize % width;
                        threads[local].registers[to] = threads[other].registers[from];
                    }
                }
            }
        }
    }

    fn start(&mut self, thread: &mut Thread, local: usize) {
        thread.registers.clear();
        thread.registers.extend_from_slice(&self.registers);
        thread.next = self.code.entry;
        self.taken += (STEPS_PER_TOUCH as usize + self.registers.len() / REGISTERS_PER_STEP) as u64;
        for &&(register, ref index) in &self.indices {
            thread.registers[register] = match *index {
                Expr::Thread(axis) => self.global(self.tile, local, axis),
                Expr::Local(axis) => digit(local, &self.sides, axis),
                Expr::Tile(axis) => digit(self.tile, &self.axes, axis),
                _ => local,
            } as u64;
        }
    }

    fn global(&self, tile: usize, local: usize, axis: usize) -> usize {
        digit(tile, &self.axes, axis) * self.sides[axis] + digit(local, &self.sides, axis)
    }

    /// Runs a thread until it waits or ends.
    fn run(&mut self, thread: &mut Thread, local: usize) -> Result<Option<Wait>, Stop> {
        let instructions = &self.code.instructions[..];
        let registers = &mut thread.registers[..];
        let next = &mut thread.next;
        while self.taken < self.allowed {
            let instruction = &instructions[*next];
            (self.taken, *next) = (self.taken + 1, *next + 1);
            match *instruction {
                Instruction::Apply { op, to, from: [a, b, c], scalars } => {
                    registers[to] = apply(op, [registers[a], registers[b], registers[c]], scalars);
                }
                Instruction::Stride { to, from: [a, b, c] } => {
                    registers[to] = registers[a].wrapping_mul(registers[b]).wrapping_add(registers[c]);
                }
                Instruction::Copy { ref to, ref from, len } => match (locate(to, registers), locate(from, registers)) {
                    (Some(to), Some(from)) if len == 1 => registers[to] = registers[from],
                    (Some(to), Some(from)) => {
                        registers.copy_within(from..from + len, to);
                        self.taken += (len / REGISTERS_PER_STEP) as u64;
                    }
                    _ => return Err(Stop::Fault),
                },
                Instruction::Splat { to, from, len, count } => {
                    (0..count).for_each(|k| registers.copy_within(from..from + len, to + k * len));
                    self.taken += (count * len.div_ceil(REGISTERS_PER_STEP)) as u64;
                }
                Instruction::LoadWord { to, offset, scalar } => {
                    registers[to] = launch_scalar(self.words, registers[offset] as usize, scalar).ok_or(Stop::Fault)?;
                }
                Instruction::Load { to, at, line } => {
                    let cell = self.cell(at, registers)?;
                    registers[to] = self.shadows[at.memory].values[cell];
                    self.touch(at, registers, cell, Touch { tile: self.tile, local, line, stored: None })?;
                }
                Instruction::Store { from, at, line } => {
                    let cell = self.cell(at, registers)?;
                    let stored = Some(registers[from]);
                    self.shadows[at.memory].values[cell] = registers[from];
                    self.touch(at, registers, cell, Touch { tile: self.tile, local, line, stored })?;
                }
                Instruction::Atomic { op, to, at, from: [a, b], scalar } => {
                    let cell = self.cell(at, registers)?;
                    let value = &mut self.shadows[at.memory].values[cell];
                    (registers[to], *value) = (*value, changed(op, *value, [registers[a], registers[b]], scalar));
                }
                Instruction::Jump(target) => *next = target,
                Instruction::JumpUnless(condition, target) if registers[condition] == 0 => *next = target,
                Instruction::Check(condition) if registers[condition] == 0 => return Err(Stop::Fault),
                Instruction::JumpUnless(..) | Instruction::Check(_) => {}
                Instruction::Call(target, back) => (registers[back], *next) = (*next as u64, target),
                Instruction::Return(back) => *next = registers[back] as usize,
                Instruction::Wait(wait) => return Ok(Some(wait)),
                Instruction::End => {
                    *next -= 1;
                    return Ok(None);
                }
            }
        }
        Err(Stop::Spent)
    }

    fn cell(&mut self, at: Shared, registers: &[u64]) -> Result<usize, Stop> {
        let (position, byte) = (registers[at.position] as usize, registers[at.offset] as usize);
        let shadow = &mut self.shadows[at.memory];
        let read = self.read;
        let cell = match at.memory.checked_sub(self.module.buffers.len()) {
            None => shadow.cell(position, byte, &mut self.taken, |visit| read(at.memory, position, visit)),
            Some(index) => {
                let exists = position < self.module.tile_memory[index].len;
                shadow.cell(position.wrapping_add(registers[at.origin] as usize), byte, &mut self.taken, |_| exists)
            }
        };
        if let Some(cell) = cell { Ok(cell) } else { Err(Stop::Fault) }
    }

    fn touch(&mut self, at: Shared, registers: &[u64], cell: usize, touch: Touch) -> Result<(), Stop> {
        let shadow = &mut self.shadows[at.memory];
        if !shadow.is_written {
            return Ok(());
        }
        self.taken += STEPS_PER_TOUCH;
        let Some(earlier) = shadow.touch(cell, touch) else { return Ok(()) };
        let site = match at.memory.checked_sub(self.module.buffers.len()) {
            None => Site::Array(at.memory, registers[at.position] as usize),
            Some(index) => Site::Tile(self.code.declarations[&index]),
        };
        let accesses = [earlier, touch].map(|Touch { tile, local, line, stored }| Access {
            thread: std::array::from_fn(|axis| self.global(tile, local, axis)),
            location: self.code.lines[line],
            writes: stored.is_some(),
        });
        Err(Stop::Race(Box::new(Race { site, accesses, in_one_tile: earlier.tile == touch.tile })))
    }
}

/// The index on one axis of the position `number` in a grid.
fn digit(mut number: usize, sides: &Axes, axis: usize) -> usize {
    for side in &sides[..axis] {
        number /= side;
    }
    number % sides[axis]
}

/// The scalar at an offset in bytes into the launch words.
fn launch_scalar(words: &[u64], offset: usize, scalar: Scalar) -> Option<u64> {
    let low = *words.get(offset / 4)? as u32 >> (offset % 4 * 8);
    Some(match scalar {
        Scalar::Isize => i64::from(low as i32) as u64,
        _ if scalar.device_size() == 8 => u64::from(low) | words.get(offset / 4 + 1)? << 32,
        _ => scalar.wrap(low.into()),
    })
}

fn locate(own: &Own, registers: &[u64]) -> Option<usize> {
    let mut start = own.start;
    let mut indices = own.indices.as_slice();
    while let [[index, len, step], rest @ ..] = indices {
        if registers[*index] >= *len as u64 {
            return None;
        }
        (start, indices) = (start + registers[*index] as usize * step, rest);
    }
    Some(start)
}

/// This runs unoptimised in a debug build, where a short cut for arithmetic on indices pays.
fn apply(op: Op, bits @ [a, b, _]: [u64; 3], scalars: [Scalar; 3]) -> u64 {
    match (op, scalars[0]) {
        (Op::Binary(BinaryOp::Lt), Scalar::Usize | Scalar::U32) => (a < b) as u64,
        (Op::Binary(BinaryOp::Add), Scalar::Usize) if a | b < 1 << 31 => a + b,
        (Op::Binary(BinaryOp::Mul), Scalar::Usize) if a | b < 1 << 16 => a * b,
        (Op::Fits(BinaryOp::Add), Scalar::Usize) if a | b < 1 << 31 => 1,
        (Op::Fits(BinaryOp::Mul), Scalar::Usize) if a | b < 1 << 16 => 1,
        (Op::Approximate(name), _) => {
            let [a, b] = [a, b].map(|bits| f32::from_bits(bits as u32));
            approximate(name, a, b).to_bits().into()
        }
        _ => eval::apply(op, bits, scalars),
    }
}

fn approximate(name: &str, a: f32, b: f32) -> f32 {
    match name {
        "exp" => a.exp(),
        "exp2" => a.exp2(),
        "ln" => a.ln(),
        "log2" => a.log2(),
        "sin" => a.sin(),
        "cos" => a.cos(),
        "tan" => a.tan(),
        "powf" => a.powf(b),
        _ => unreachable!("no driver has `{name}`"),
    }
}

/// What an atomic operation leaves where it found `old`.
fn changed(op: AtomicOp, old: u64, [first, second]: [u64; 2], scalar: Scalar) -> u64 {
    let op = match op {
        AtomicOp::Load => return old,
        AtomicOp::Store | AtomicOp::Swap => return first,
        AtomicOp::CompareExchange => return if old == first { second } else { old },
        AtomicOp::Add => Op::Binary(BinaryOp::Add),
        AtomicOp::Sub => Op::Binary(BinaryOp::Sub),
        AtomicOp::Min => Op::Min,
        AtomicOp::Max => Op::Max,
        AtomicOp::And => Op::Binary(BinaryOp::BitAnd),
        AtomicOp::Or => Op::Binary(BinaryOp::BitOr),
        AtomicOp::Xor => Op::Binary(BinaryOp::BitXor),
    };
    eval::apply(op, [old, first, 0], [scalar; 3])
}
