//! The rules that only tiled kernels have, and what they leave for the shader's writer.

use std::collections::{HashMap, HashSet};

use amp_syntax::Location;

use super::uniformity;
pub(crate) use super::zeroing::skip_needless as skip_needless_zeroing;
use crate::ir::{Memory, Statement, Together, Value, walk};
use crate::{Buffer, CompileError, Program};

/// Far more than any device has. It keeps sizes within a word.
const MAX_TILE_BYTES: u128 = 64 << 20;

#[derive(Debug, Default)]
pub(crate) struct Tiles {
    pub memory: Vec<TileMemory>,
    /// How many barriers and shuffles have been compiled.
    pub waits: usize,
    /// Memory that a call was given a reference into, where that call waits.
    pub lent_across: Vec<(Memory, Location)>,
    /// Memory that a `&mut` is taken into.
    pub lent_mutably: HashSet<Memory>,
    /// The values that stand for a moment, each with the memory that a reference may have led into since then.
    pub moments: HashMap<Value, Vec<Memory>>,
    pub has_barriers: bool,
    /// The checks that all the threads of a tile pass or fail as one.
    pub uniform_checks: HashSet<usize>,
}

/// One declaration of tile memory.
#[derive(Debug)]
pub(crate) struct TileMemory {
    pub buffer: Buffer,
    pub zeroed: bool,
    /// The number of its elements, once that is measured.
    pub len: usize,
}

impl TileMemory {
    /// WGSL has no empty array.
    pub fn words(&self) -> usize {
        (self.len * self.buffer.element.device_size).div_ceil(4).max(1)
    }
}

/// Refuses a barrier that some threads could miss, and a reference into shared memory that lives across one.
pub(crate) fn check(program: &mut Program) -> Result<(), CompileError> {
    if program.tile.is_some() {
        program.tiles.has_barriers = program.tiles.waits > 0;
        uniformity::check(program)?;
    }
    Ok(())
}

/// Finds the length of each piece of tile memory.
pub(crate) fn measure(program: &mut Program) -> Result<(), CompileError> {
    let (module, mut outcome) = (&program.module, Ok(()));
    let kernel = module.functions.last().expect("the kernel is the last function");
    walk(&kernel.body, &mut |statement| {
        let &Statement::Together(location, Together::Declare { memory, len }) = statement else { return };
        let memory = &mut program.tiles.memory[memory];
        let message = match module.constant(len).map(|len| (len, u128::from(len) * memory.buffer.element.size as u128))
        {
            Some((len, ..=MAX_TILE_BYTES)) => return memory.len = len as usize,
            Some((_, bytes)) => {
                format!("this tile memory has {bytes} bytes, and the limit is {MAX_TILE_BYTES}; most GPUs have 32768")
            }
            None => "the extent of tile memory must be known when the kernel is compiled; \
                     make it of numbers, constants and const generics"
                .into(),
        };
        outcome = Err(CompileError::new(location, message));
    });
    outcome
}
