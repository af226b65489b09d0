//! Runs the IR on the host with no code generator. Only the check for races uses it.
//!
//! The threads of a tile take turns between its barriers. A thread of an untiled launch is a tile of its own.

mod code;

use amp_syntax::tree::BinaryOp;
use amp_syntax::{AtomicOp, Scalar};

pub(crate) use self::code::Code;
use self::code::{Instruction, Own, Shared, Wait};
use super::host::{Inputs, Stop, elementary, elements};
use crate::analysis::Axes;
use crate::ir::{Expr, Memory, Module, Op, Target, eval};

#[derive(Clone)]
struct Thread {
    registers: Vec<u64>,
    next: usize,
}

/// Runs the tiles of one launch, or its threads if it has no tiles.
pub struct Interpreter<'a> {
    module: &'a Module,
    code: &'a Code,
    inputs: Inputs<'a>,
    /// How many tiles there are on each axis.
    axes: Axes,
    sides: Axes,
    tile: usize,
    threads: Vec<Thread>,
    /// The bits of the scalar at each byte where one starts.
    tile_memory: Vec<Vec<u64>>,
    /// How many more jumps it may take. After that a thread stops as if the printer had stopped it.
    pub(crate) jumps_left: u64,
}

impl<'a> Interpreter<'a> {
    pub(crate) fn new(module: &'a Module, code: &'a Code, inputs: Inputs<'a>, axes: Axes) -> Self {
        let mut thread = Thread { registers: code.registers.clone(), next: 0 };
        for given in &code.given {
            if let (register, Expr::Word(word)) = *given {
                thread.registers[register] = inputs.words[word];
            }
        }
        let [x, y, z] = module.tile.unwrap_or([1; 3]);
        // Threads that never wait can share their registers.
        let threads = vec![thread; if code.waits { x * y * z } else { 1 }];
        let bytes = module.tile_memory.iter().map(|memory| memory.len * module.target.size_of(memory.buffer.element));
        let tile_memory = bytes.map(|bytes| vec![0; bytes]).collect();
        let sides = [x, y, z, 1, 1, 1];
        Self { module, code, inputs, axes, sides, tile: 0, threads, tile_memory, jumps_left: u64::MAX }
    }

    /// Runs the tile with this row-major number.
    ///
    /// # Safety
    /// The inputs are those of a launch that has this tile, and nothing else uses what the kernel writes.
    pub unsafe fn run(&mut self, tile: usize) -> Result<(), Stop> {
        let count = self.sides.iter().product();
        if !self.code.waits {
            // SAFETY: the caller vouches for it.
            return (0..count).try_for_each(|local| unsafe { self.run_alone(tile, local) });
        }
        self.tile = tile;
        (0..count).for_each(|local| self.start(local, local));
        loop {
            let mut wait = None;
            for local in 0..count {
                // SAFETY: as above.
                wait = wait.or(unsafe { self.resume(local, local)? });
            }
            match wait {
                None => return Ok(()),
                Some(Wait::Barrier) => {}
                Some(Wait::Ballot { to, vote, width }) => {
                    for run in self.threads[..count].chunks_mut(width) {
                        let votes = run.iter().rev().fold(0, |votes, thread| votes << 1 | thread.registers[vote]);
                        run.iter_mut().for_each(|thread| thread.registers[to] = votes);
                    }
                }
                Some(Wait::Shuffle { to, from, lane, width }) => {
                    let threads = &mut self.threads;
                    for local in 0..count {
                        let other = local - local % width + threads[local].registers[lane] as usize % width;
                        threads[local].registers[to] = threads[other].registers[from];
                    }
                }
            }
        }
    }

    /// Runs one thread of a kernel that never waits.
    ///
    /// # Safety
    /// As for [`Self::run`].
    pub(crate) unsafe fn run_alone(&mut self, tile: usize, local: usize) -> Result<(), Stop> {
        self.tile = tile;
        self.start(0, local);
        // SAFETY: the caller vouches for it.
        unsafe { self.resume(0, local).map(drop) }
    }

    /// The index of a thread on each device axis.
    pub(crate) fn index(&self, tile: usize, local: usize) -> Axes {
        std::array::from_fn(|axis| self.global(tile, local, axis))
    }

    fn global(&self, tile: usize, local: usize, axis: usize) -> usize {
        digit(tile, &self.axes, axis) * self.sides[axis] + digit(local, &self.sides, axis)
    }

    fn start(&mut self, slot: usize, local: usize) {
        self.threads[slot].next = self.code.entry;
        for &(register, ref given) in &self.code.given {
            self.threads[slot].registers[register] = match *given {
                Expr::Thread(axis) => self.global(self.tile, local, axis),
                Expr::Local(axis) => digit(local, &self.sides, axis),
                Expr::Tile(axis) => digit(self.tile, &self.axes, axis),
                Expr::FlatLocal => local,
                _ => continue,
            } as u64;
        }
    }

    /// Runs a thread until it waits or ends.
    ///
    /// # Safety
    /// As for [`Self::run`].
    unsafe fn resume(&mut self, slot: usize, local: usize) -> Result<Option<Wait>, Stop> {
        let Self { module, code, inputs, threads, tile_memory, jumps_left, .. } = self;
        let Thread { registers, next } = &mut threads[slot];
        let (instructions, registers) = (&code.instructions[..], &mut registers[..]);
        let mut memory = Memories { module, arrays: inputs.arrays, tile_memory };
        let values = |all: &[usize], registers: &[u64]| Vec::from_iter(all.iter().map(|it| registers[*it]));
        let (check, operands) = loop {
            *next += 1;
            match instructions[*next - 1] {
                Instruction::Apply { op, to, from: [a, b, c], scalars } => {
                    registers[to] = apply(op, [registers[a], registers[b], registers[c]], scalars);
                }
                Instruction::Stride { to, from: [a, b, c] } => {
                    registers[to] = registers[a].wrapping_mul(registers[b]).wrapping_add(registers[c]);
                }
                Instruction::Copy { ref to, ref from, len } => match (locate(to, registers), locate(from, registers)) {
                    (to, from) if len == 1 => registers[to] = registers[from],
                    (to, from) => registers.copy_within(from..from + len, to),
                },
                Instruction::Splat { to, from, len, count } => {
                    (0..count).for_each(|k| registers.copy_within(from..from + len, to + k * len));
                }
                Instruction::LoadWord { to, offset, scalar } => {
                    registers[to] = launch_scalar(module.target, inputs.words, registers[offset] as usize, scalar);
                }
                // SAFETY: every check is made, so the element is one of the launch's.
                Instruction::Load { to, at, scalar } => registers[to] = unsafe { memory.load(at, registers, scalar) },
                // SAFETY: as above.
                Instruction::Store { from, at, scalar } => unsafe {
                    memory.store(at, registers, scalar, registers[from])
                },
                // SAFETY: as above, and no other thread is running.
                Instruction::Atomic { op, to, at, from: [a, b], scalar } => unsafe {
                    let old = memory.load(at, registers, scalar);
                    memory.store(at, registers, scalar, changed(op, old, [registers[a], registers[b]], scalar));
                    registers[to] = old;
                },
                Instruction::Jump(_) if *jumps_left == 0 => break (None, Vec::new()),
                Instruction::Jump(target) => (*next, *jumps_left) = (target, *jumps_left - 1),
                Instruction::JumpUnless(condition, target) if registers[condition] == 0 => *next = target,
                Instruction::Check { check, condition, ref operands } if registers[condition] == 0 => {
                    break (Some(check), values(operands, registers));
                }
                Instruction::Print(print, ref words) if !(inputs.printer)(print, &values(words, registers)) => {
                    break (None, Vec::new());
                }
                Instruction::Zero(index) if local == 0 => memory.tile_memory[index].fill(0),
                Instruction::JumpUnless(..)
                | Instruction::Check { .. }
                | Instruction::Print(..)
                | Instruction::Zero(_) => {}
                Instruction::Call(target, back) => (registers[back], *next) = (*next as u64, target),
                Instruction::Return(back) => *next = registers[back] as usize,
                Instruction::Wait(wait) => return Ok(Some(wait)),
                Instruction::End => {
                    *next -= 1;
                    return Ok(None);
                }
            }
        };
        Err(Stop::Faulted { thread: self.index(self.tile, local), check, operands })
    }
}

struct Memories<'a> {
    module: &'a Module,
    arrays: &'a [*mut u8],
    tile_memory: &'a mut [Vec<u64>],
}

impl Memories<'_> {
    /// # Safety
    /// `at` leads to such a scalar, and an array has the host's layout.
    unsafe fn load(&self, at: Shared, registers: &[u64], scalar: Scalar) -> u64 {
        let (element, position) = (self.module[at.memory].element, registers[at.position] as usize);
        let offset = registers[at.offset] as usize;
        // SAFETY: the caller vouches for it.
        unsafe {
            match at.memory {
                Memory::Tile(index) => self.tile_memory[index][position * self.module.target.size_of(element) + offset],
                Memory::Array(index) => match self.arrays[index].add(position * element.size) {
                    start if element.holds_enum() => elements::load_part(element, start, offset),
                    start => scalar.read(start.add(offset)),
                },
            }
        }
    }

    /// # Safety
    /// As for [`Self::load`].
    unsafe fn store(&mut self, at: Shared, registers: &[u64], scalar: Scalar, bits: u64) {
        let (element, position) = (self.module[at.memory].element, registers[at.position] as usize);
        let offset = registers[at.offset] as usize;
        // SAFETY: the caller vouches for it.
        unsafe {
            match at.memory {
                Memory::Tile(index) => {
                    self.tile_memory[index][position * self.module.target.size_of(element) + offset] = bits;
                }
                Memory::Array(index) => match self.arrays[index].add(position * element.size) {
                    start if element.holds_enum() => _ = elements::store_part(element, start, offset, bits),
                    start => scalar.write(start.add(offset), bits),
                },
            }
        }
    }
}

/// The index on one axis of the position `number` in a grid.
fn digit(mut number: usize, sides: &Axes, axis: usize) -> usize {
    for side in &sides[..axis] {
        number /= side;
    }
    number % sides[axis]
}

/// The scalar at an offset in bytes into the launch words. It undoes [`Word::pack`](crate::Word::pack).
fn launch_scalar(target: Target, words: &[u64], offset: usize, scalar: Scalar) -> u64 {
    let word = words[offset / 4];
    scalar.wrap(match (target, scalar) {
        (Target::Host, _) => (word >> (offset % 4 * 16)).into(),
        _ if scalar.is_pointer_sized() => scalar.with_high_half(word as u32, (word >> 32) as u32).into(),
        _ if scalar.device_size() == 8 => (word | words[offset / 4 + 1] << 32).into(),
        _ => (word >> (offset % 4 * 8)).into(),
    })
}

fn locate(own: &Own, registers: &[u64]) -> usize {
    let mut start = own.start;
    let mut indices = own.indices.as_slice();
    while let [[index, step], rest @ ..] = indices {
        (start, indices) = (start + registers[*index] as usize * step, rest);
    }
    start
}

/// This runs unoptimised in a debug build, where a short cut for arithmetic on indices pays.
fn apply(op: Op, bits @ [a, b, _]: [u64; 3], scalars: [Scalar; 3]) -> u64 {
    match (op, scalars[0]) {
        (Op::Binary(BinaryOp::Lt), Scalar::Usize | Scalar::U32) => (a < b) as u64,
        (Op::Binary(BinaryOp::Eq), Scalar::Usize | Scalar::U32) => (a == b) as u64,
        (Op::Binary(BinaryOp::BitAnd), _) => a & b,
        (Op::Binary(BinaryOp::BitOr), _) => a | b,
        (Op::Binary(BinaryOp::Add), Scalar::Usize | Scalar::U32) if a | b < 1 << 31 => a + b,
        (Op::Binary(BinaryOp::Mul), Scalar::Usize | Scalar::U32) if a | b < 1 << 16 => a * b,
        (Op::Approximate(name), scalar) => elementary::apply(name, scalar, bits),
        _ => eval::apply(op, bits, scalars),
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
