//! A compiled kernel, and all that the runtime needs to launch it.

use std::ops::Range;

use amp_syntax::{Location, Scalar, Type};

use crate::ir::Module;
use crate::proof::{Proof, Prover};
use crate::wgsl;

/// A kernel instance, compiled once and launched with any captures and any domain.
#[derive(Debug)]
pub struct Program {
    /// Where the closure is written.
    pub location: Location,
    /// The captured arrays that it reads or writes.
    pub buffers: Vec<Buffer>,
    /// The captured data that it reads, as the shader receives it.
    pub words: Vec<Word>,
    /// Whether it indexes `words` at run time, so that they can't be immediates.
    pub indexes_words: bool,
    /// Its checks. A fault record names one by its place here.
    pub checks: Vec<Check>,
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
    /// Its element.
    pub element: &'static Type,
    /// Whether the kernel may read an element.
    pub read: bool,
    /// Whether the kernel may write an element.
    pub written: bool,
    /// Whether it is never read, and every thread that does not fault stores the whole element at
    /// its own index. A launch with as many threads as elements then leaves nothing of the old contents.
    pub replaced: bool,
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
    /// An entry of a constant table.
    Constant(u64),
}

/// Something that panics in Rust, or that the device can't represent.
#[derive(Clone, Debug)]
pub struct Check {
    /// The user's line.
    pub location: Location,
    /// Rust's panic message. Each `{}` stands for one of the fault record's operands.
    pub message: String,
    /// The types of those operands: at most two.
    pub operands: Vec<Scalar>,
}

impl Check {
    /// The message, with the operands of a fault record filled in.
    pub fn describe(&self, operands: [u32; 2]) -> String {
        self.operands.iter().zip(operands).fold(self.message.clone(), |message, (scalar, word)| {
            let shown = if *scalar == Scalar::I32 { word.cast_signed().to_string() } else { word.to_string() };
            message.replacen("{}", &shown, 1)
        })
    }
}

/// The words that precede [`Program::words`] in a launch's data. Axes are the device's: `x` is
/// the domain's last axis, and an axis that the domain lacks has size 1.
#[derive(Clone, Copy, Debug)]
pub struct LaunchHeader {
    /// The size of the domain.
    pub domain: [u32; 3],
    /// The index of this dispatch's first thread. A large domain takes several dispatches.
    pub origin: [u32; 3],
    /// Which record of the fault buffer is this launch's.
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
    pub thread: [u32; 3],
    /// For [`Check::describe`].
    pub operands: [u32; 2],
}

impl FaultRecord {
    /// How many words a record takes. They must be zero when the launch starts.
    pub const WORDS: usize = 8;

    /// Reads a record, if the launch left one.
    pub fn parse(words: &[u32; Self::WORDS]) -> Option<Self> {
        let [claims, check, x, y, z, first, second, _] = *words;
        (claims != 0).then_some(Self { check: check as usize, thread: [x, y, z], operands: [first, second] })
    }
}

/// The choices that make one shader of a [`Program`].
#[derive(Clone, Copy, Debug)]
pub struct Variant<'a> {
    /// For each of [`Program::checks`], whether the shader makes it.
    pub checks: &'a [bool],
    /// The workgroup's size, `x` first.
    pub workgroup: [u32; 3],
    /// Whether launch data arrives as immediates, and not in a read-only storage buffer.
    pub immediates: bool,
    /// Whether each invocation runs four threads that are consecutive in row-major order.
    ///
    /// This takes a program that [suits it](Program::suits_quads), no checks, and buffers that have the
    /// domain's extent and are padded to a multiple of four elements. The [`LaunchHeader`] then has
    /// the number of threads as `domain[0]`, and its `origin` counts invocations.
    pub quads: bool,
}

/// A compute shader whose entry point is `main`.
///
/// In group 0, [`Program::buffers`] are bound in order from 0, `read_write` if written. Next comes
/// the fault buffer if `can_fault`, then the launch data unless it is immediate. The shader never
/// indexes out of bounds or divides by zero, provided that each check it omits was proved.
#[derive(Debug)]
pub struct Shader {
    /// The WGSL.
    pub text: String,
    /// Whether it makes any check.
    pub can_fault: bool,
    /// Whether every loop provably ends.
    pub loops_end: bool,
}

impl Program {
    /// Working memory for the launch-time proofs. Using it allocates nothing.
    pub fn prover(&self) -> Prover {
        Prover::new(&self.proof)
    }

    /// For each of `checks`, whether it could fail on a wgpu device in this launch.
    ///
    /// `words` holds the value of each of [`Program::words`], and `domain` has `x` first.
    pub fn needed_checks<'a>(&self, prover: &'a mut Prover, words: &[u64], domain: [usize; 3]) -> &'a [bool] {
        prover.needed_checks(&self.proof, words, domain)
    }

    /// Whether, run natively, no thread of this launch touches an element that another writes.
    pub fn threads_are_independent(&self, prover: &mut Prover, words: &[u64], domain: [usize; 3]) -> bool {
        prover.threads_are_independent(&self.proof, words, domain)
    }

    /// The columns between a stencil's edge cases; none for another kind of kernel.
    ///
    /// Natively, thread `x + d` of these does what thread `x` of the same row would do if every array
    /// began `d` elements later, and touches nothing out of bounds that way.
    pub fn interior(&self, prover: &mut Prover, words: &[u64], domain: [usize; 3]) -> Range<usize> {
        prover.interior(&self.proof, words, domain)
    }

    /// Whether it is a short kernel in which each thread touches only the elements at its own index.
    pub fn suits_quads(&self) -> bool {
        self.proof.suits_quads
    }

    /// Writes one variant as WGSL. The same program and variant give the same bytes.
    pub fn shader(&self, variant: Variant<'_>) -> Shader {
        wgsl::write(self, variant)
    }
}
