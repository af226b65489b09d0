//! The captured values that a launch passes to its kernel.

use amp_compiler::{Program, Prover, Source, Word};

use super::kernel::Compiled;
use super::launch::Launch;

/// Room for a launch's values and proofs. A back end keeps it, so that a warm launch allocates nothing.
pub(crate) struct Arguments {
    /// The value of each of the program's words.
    pub words: Vec<u64>,
    pub prover: Prover,
}

impl Arguments {
    pub fn new(kernel: &Compiled) -> Self {
        Self::for_program(&kernel.program, kernel.uses_proofs)
    }

    pub fn for_program(program: &Program, uses_proofs: bool) -> Self {
        Self { words: vec![0; program.words.len()], prover: program.prover(uses_proofs) }
    }

    /// Reads the values from the launch's captures.
    pub fn read(&mut self, launch: &Launch) {
        self.read_for(&launch.kernel.program, launch)
    }

    /// As [`Self::read`], for the kernel's program for any target.
    pub fn read_for(&mut self, program: &Program, launch: &Launch) {
        for (index, word) in program.words.iter().enumerate() {
            match word.source {
                // SAFETY: the compiler found a scalar of this type at this offset.
                Source::Capture(offset) => self.words[index] = unsafe { word.scalar.read(launch.captures.add(offset)) },
                Source::Encoded(offset, ty) => {
                    let words = &mut self.words[index..][..ty.words()];
                    words.fill(0);
                    let mut pack = |at, scalar, bits| Word::pack(program.target, words, at, scalar, bits);
                    // SAFETY: the compiler found a value of this type at this offset.
                    unsafe { ty.read(launch.captures.add(offset), 0, &mut pack) };
                }
                Source::Continued => {}
                Source::Side(axis) => self.words[index] = launch.sides[axis] as u64,
                Source::Shadow(word) => self.words[index] = launch.shadow_word(word) as u64,
                Source::Constant(bits) => self.words[index] = bits,
            }
        }
    }
}
