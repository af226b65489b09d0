//! A compiled kernel, and all that the runtime needs to launch it.

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut, Range};

use amp_syntax::{AtomicOp, Location, MAX_RANK, Scalar, Type};

use crate::analysis::proof::{Proof, Prover};
use crate::analysis::races::Races;
use crate::analysis::tiles::Tiles;
use crate::back::wgsl;
use crate::ir::{Memory, Module};
use crate::{Floats, Message};

/// A kernel instance, compiled once and launched with any captures and any domain.
#[derive(Debug)]
pub struct Program {
    /// Where the closure is written.
    pub location: Location,
    /// A line in each file of amp code that it runs.
    pub files: Vec<Location>,
    /// The captured arrays that it reads or writes.
    pub buffers: Vec<Buffer>,
    /// The captured data that it reads, as the shader receives it.
    pub words: Vec<Word>,
    /// Whether it indexes `words` at run time, so that they can't be immediates.
    pub indexes_words: bool,
    /// Its checks. A fault record names one by its place here.
    pub checks: Vec<Check>,
    /// Its `print!`s and their like.
    pub prints: Vec<Print>,
    /// The size of its tiles, `x` first, if it has them.
    pub tile: Option<[usize; 3]>,
    /// Whether the closure is in a crate with debug assertions.
    pub is_debug_code: bool,
    /// The places in `words` of the integers that may decide how many trips a loop makes.
    pub(crate) steering_words: BTreeSet<usize>,
    pub(crate) fast_math: bool,
    pub(crate) tiles: Tiles,
    pub(crate) races: Races,
    pub(crate) rank: usize,
    pub(crate) module: Module,
    pub(crate) proof: Proof,
}

/// A captured array.
#[derive(Debug)]
pub struct Buffer {
    /// The capture's name in the user's code.
    pub name: String,
    /// Where the pointer to its storage lies in the captures, in bytes.
    pub offset: usize,
    /// The rank of the view that is captured, or 0 for a whole `Array`. See [`amp_syntax::Kind::Buffer`].
    pub rank: usize,
    /// Its element.
    pub element: &'static Type,
    /// Whether the kernel might write it, but for a panic that comes first. It must report that fault.
    pub spoils: bool,
    /// Whether the kernel may read an element.
    pub read: bool,
    /// Whether the kernel may write an element.
    pub written: bool,
    /// Whether it is never read, and every thread that does not fault stores the whole element at
    /// its own index. A launch with as many threads as elements then leaves nothing of the old contents.
    pub replaced: bool,
    /// Whether its elements may decide how many trips a loop makes.
    pub steers: bool,
    /// Whether the kernel reaches it through a view of its own making, whose indices mean other elements.
    pub(crate) relaid: bool,
    /// Whether each scalar of under a word is loaded and stored by itself, since two threads may use one word.
    pub(crate) has_bytes: bool,
    /// Whether a store to part of a word loads the word, and writes it back whole.
    pub(crate) rewrites_words: bool,
    /// The atomic operations that the kernel uses on it.
    pub(crate) atomics: Vec<AtomicOp>,
}

impl Buffer {
    pub(crate) fn new(name: String, offset: usize, rank: usize, element: &'static Type) -> Self {
        let [spoils, read, written, replaced, steers, relaid, rewrites_words] = [false; _];
        let (has_bytes, atomics) = (element.shares_words(), Vec::new());
        Self {
            name,
            offset,
            rank,
            element,
            spoils,
            read,
            written,
            replaced,
            steers,
            relaid,
            has_bytes,
            rewrites_words,
            atomics,
        }
    }

    /// Whether the kernel reaches it through atomic operations.
    pub fn is_atomic(&self) -> bool {
        !self.atomics.is_empty()
    }
}

impl Index<Memory> for Program {
    type Output = Buffer;

    fn index(&self, memory: Memory) -> &Buffer {
        match memory {
            Memory::Array(place) => &self.buffers[place],
            Memory::Tile(place) => &self.tiles.memory[place].buffer,
        }
    }
}

impl IndexMut<Memory> for Program {
    fn index_mut(&mut self, memory: Memory) -> &mut Buffer {
        match memory {
            Memory::Array(place) => &mut self.buffers[place],
            Memory::Tile(place) => &mut self.tiles.memory[place].buffer,
        }
    }
}

/// One word of data for the shader.
#[derive(Debug)]
pub struct Word {
    /// A name for it, from the user's code.
    pub name: String,
    /// Its type.
    pub scalar: Scalar,
    /// Where its value comes from.
    pub source: Source,
}

/// Where a [`Word`]'s value comes from.
#[derive(Clone, Copy, Debug)]
pub enum Source {
    /// This many bytes into the captures.
    Capture(usize),
    /// The value of this type at this offset into the captures. Its device layout fills this word and the next.
    Encoded(usize, &'static Type),
    /// A later word of [`Self::Encoded`].
    Continued,
    /// The domain's length on this device axis. Only a domain of more than three axes sends these, as its first words.
    Side(usize),
    /// A word of a constant table.
    Constant(u32),
}

impl Word {
    /// Adds a scalar to zeroed words that hold a value's device layout.
    pub fn pack(words: &mut [u64], offset: usize, scalar: Scalar, bits: u64) {
        words[offset / 4] |= u64::from(bits as u32) << (offset % 4 * 8);
        if scalar.device_size() == 8 {
            words[offset / 4 + 1] = bits >> 32;
        }
    }
}

/// Something that panics in Rust, or that the device can't represent.
#[derive(Clone, Debug)]
pub struct Check {
    /// The user's line.
    pub location: Location,
    /// Rust's panic message, which a fault record's operands complete.
    pub message: Message,
}

/// A `print!` or an `eprint!`.
#[derive(Clone, Debug)]
pub struct Print {
    /// Whether it writes to the standard error.
    pub is_error: bool,
    /// What it writes.
    pub message: Message,
}

impl Print {
    /// How many words at the start of the fault buffer are for prints. They must be zero when a launch starts.
    ///
    /// The first counts the words claimed. Each entry after it is one more than a place in
    /// [`Program::prints`], and then that message's words.
    pub const BUFFER_WORDS: usize = 1 << 18;
}

/// The words that precede [`Program::words`] in a launch's data. Axes are the device's: `x` is
/// the domain's last axis, an axis that the domain lacks has size 1, and `z` counts through all before `y`.
#[derive(Clone, Copy, Debug)]
pub struct LaunchHeader {
    /// The size of the domain.
    pub domain: [u32; 3],
    /// The index of this dispatch's first thread. A large domain takes several dispatches.
    pub origin: [u32; 3],
    /// The word of the fault buffer at which this launch's record starts.
    pub fault_record: u32,
}

impl LaunchHeader {
    /// How many words the header takes.
    pub const WORDS: usize = 8;

    /// The header as the shader reads it. The last word is a zero that the driver can't see through.
    pub fn words(self) -> [u32; Self::WORDS] {
        let Self { domain: [x, y, z], origin: [i, j, k], fault_record } = self;
        [x, y, z, i, j, k, fault_record, 0]
    }
}

/// The first fault of a launch, as one thread left it in the fault buffer.
#[derive(Clone, Copy, Debug)]
pub struct FaultRecord {
    /// Its place in [`Program::checks`].
    pub check: usize,
    /// The thread's index, `x` first.
    pub thread: [u32; MAX_RANK],
    /// The words for the check's message.
    pub operands: [u32; Self::OPERANDS],
}

impl FaultRecord {
    /// How many words a record takes. They must be zero when the launch starts.
    pub const WORDS: usize = 2 + MAX_RANK + Self::OPERANDS;
    /// The most words of values that a fault's message can show.
    pub const OPERANDS: usize = 27;

    /// Reads a record, if the launch left one.
    pub fn parse(words: &[u32; Self::WORDS]) -> Option<Self> {
        let [claims, check, x, y, z, u, v, w, operands @ ..] = *words;
        (claims != 0).then_some(Self { check: check as usize, thread: [x, y, z, u, v, w], operands })
    }
}

/// The choices that make one shader of a [`Program`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Variant<'a> {
    /// For each of [`Program::checks`], whether the shader makes it.
    pub checks: &'a [bool],
    /// The workgroup's size, `x` first. It is the tile's, if the program has one.
    pub workgroup: [u32; 3],
    /// Whether the workgroups cover the domain exactly, so that no invocation is idle.
    pub whole: bool,
    /// Whether launch data arrives as immediates, and not in a read-only storage buffer.
    pub immediates: bool,
    /// Whether each invocation runs four threads that are consecutive in row-major order.
    ///
    /// This takes a program that [suits it](Program::suits_quads), no checks, and buffers that have the
    /// domain's extent and are padded to a multiple of four elements. The [`LaunchHeader`] then has
    /// the number of threads as `domain[0]`, and its `origin` counts invocations.
    pub quads: bool,
    /// The axis along which each invocation runs [`BUNDLE`](crate::BUNDLE) threads, and on which the header counts bundles.
    ///
    /// This needs [`Program::suits_bundles`], no checks, and a length that the bundles divide.
    pub bundles: Option<usize>,
    /// A bit for each of the first 64 buffers: whether each of its rows starts at a multiple of 4 elements, in a
    /// binding with room for a multiple of 4.
    pub aligned: u64,
    /// Whether the device has 64-bit integers. Without, they are emulated.
    pub int64: bool,
    /// The least size of the device's subgroups, or 0 if it has none.
    pub subgroup: usize,
    /// Whether the device can add to an `f32` atomically.
    pub float_atomics: bool,
    /// What the driver's floats get right by themselves.
    pub floats: Floats,
    /// The device's limit on tile memory, in bytes.
    pub tile_room: u64,
    /// Whether every array is bound `read_write`, as wgpu demands of a buffer that is bound twice.
    pub shared: bool,
}

/// A compute shader whose entry point is `main`.
///
/// In group 0, [`Program::buffers`] are bound in order from 0, `read_write` if written. Next comes
/// the fault buffer if `can_fault`, then the launch data unless it is immediate. The shader never
/// indexes out of bounds or divides by zero, provided that each check it omits was proved, unless it `runs_on`.
#[derive(Debug)]
pub struct Shader {
    /// The WGSL.
    pub text: String,
    /// Whether it makes any check, or prints.
    pub can_fault: bool,
    /// Whether it needs a device with `f64` and 64-bit integers.
    pub needs_f64: bool,
    /// Whether it has an `f64` `mul_add` that this driver would round twice. There is no repair for that.
    pub lacks_fma: bool,
    /// Whether the driver must be told to be [precise](Floats::is_precise). The arithmetic then has no pins.
    pub is_precise: bool,
    /// Whether it has any loop.
    pub has_loops: bool,
    /// Whether every loop provably ends.
    pub loops_end: bool,
    /// Whether a thread may run on after its fault, to meet its tile's barriers. wgpu's own checks must then be on.
    pub runs_on: bool,
    /// How much workgroup memory it uses, as WebGPU counts it.
    pub tile_bytes: u64,
}

impl Program {
    /// Working memory for the launch-time proofs. Using it allocates nothing. Unless `is_on`, it proves nothing.
    pub fn prover(&self, is_on: bool) -> Prover {
        Prover::new(&self.proof, is_on)
    }

    /// For each of `checks`, whether it could fail on a wgpu device in this launch.
    ///
    /// `words` holds the value of each of [`Program::words`], and `domain` has `x` first.
    pub fn needed_checks<'a>(&self, prover: &'a mut Prover, words: &[u64], domain: [usize; 3]) -> &'a [bool] {
        prover.needed_checks(&self.proof, words, self.axes(words, domain))
    }

    /// A place in [`Self::buffers`] of which one thread may touch an element that another writes, if there is one.
    /// Atomic operations don't count, nor do two threads of one tile.
    pub fn contested_buffer(&self, prover: &mut Prover, words: &[u64], domain: [usize; 3]) -> Option<usize> {
        prover.contested_buffer(&self.proof, words, self.axes(words, domain))
    }

    /// The columns between a stencil's edge cases; none for another kind of kernel.
    ///
    /// Natively, thread `x + d` of these does what thread `x` of the same row would do if every array
    /// began `d` elements later, and touches nothing out of bounds that way.
    pub fn interior(&self, prover: &mut Prover, words: &[u64], domain: [usize; 3]) -> Range<usize> {
        if self.tile.is_some() { 0..0 } else { prover.interior(&self.proof, words, self.axes(words, domain)) }
    }

    /// Whether it is a short kernel in which each thread touches only the elements at its own index.
    pub fn suits_quads(&self) -> bool {
        self.proof.suits_quads
    }

    /// Whether neighbours along this axis, 0 or 1, would share many loads.
    pub fn suits_bundles(&self, axis: usize) -> bool {
        *self.proof.suits_bundles[axis].get_or_init(|| crate::passes::suits_bundles(self, axis))
    }

    /// A guess at how a thread's trips grow with `words`: the product of the integers that its loops depend on.
    pub fn effort(&self, words: &[u64]) -> f64 {
        let size = |&word: &usize| self.words[word].scalar.integer(words[word]).unsigned_abs().max(1) as f64;
        self.steering_words.iter().map(size).product()
    }

    /// Whether a thread may wait for the others of its tile.
    pub fn has_barriers(&self) -> bool {
        self.tiles.has_barriers
    }

    /// The domain with the axes that `z` counts through set apart. A tiled one is counted in tiles.
    pub(crate) fn axes(&self, words: &[u64], [x, y, z]: [usize; 3]) -> [usize; MAX_RANK] {
        let mut axes = [x, y, z, 1, 1, 1];
        axes.iter_mut().zip(self.tile.into_iter().flatten()).for_each(|(len, side)| *len /= side);
        if self.rank > 3 {
            (2..self.rank).for_each(|axis| axes[axis] = words[axis - 2] as usize);
        }
        axes
    }

    /// Writes one variant as WGSL. The same program and variant give the same bytes.
    pub fn shader(&self, variant: Variant<'_>) -> Shader {
        wgsl::write(self, variant)
    }
}

impl Shader {
    /// WebGPU demands this line of a shader that uses subgroups.
    pub(crate) const ENABLE_SUBGROUPS: &str = "enable subgroups;\n";

    /// The text for naga, which has subgroups but refuses the directive that enables them.
    pub fn text_for_naga(&self) -> String {
        self.text.replacen(&format!("\n{}", Self::ENABLE_SUBGROUPS), "\n\n", 1)
    }
}
