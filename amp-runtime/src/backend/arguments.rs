//! The captured values that a launch passes to its kernel.

use amp_compiler::{Program, Prover, Source, Word};
use amp_syntax::Scalar;

use super::kernel::Compiled;
use super::launch::Launch;

/// Room for a launch's values and proofs. A back end keeps it, so that a warm launch allocates nothing.
pub(crate) struct Arguments {
    /// The value of each of the program's words.
    pub words: Vec<u64>,
    pub prover: Prover,
}

/// A word whose value needs more bits than it has on a device.
pub(crate) struct TooWide {
    pub word: usize,
    pub value: i128,
}

impl Arguments {
    pub fn new(kernel: &Compiled) -> Self {
        Self::for_program(&kernel.program, kernel.uses_proofs)
    }

    pub fn for_program(program: &Program, uses_proofs: bool) -> Self {
        Self { words: vec![0; program.words.len()], prover: program.prover(uses_proofs) }
    }

    /// Reads the values from the launch's captures. Returns the first that a device can't hold.
    pub fn read(&mut self, launch: &Launch) -> Option<TooWide> {
        self.read_for(&launch.kernel.program, launch)
    }

    /// As [`Self::read`], for the kernel's program for any target.
    pub fn read_for(&mut self, program: &Program, launch: &Launch) -> Option<TooWide> {
        let mut too_wide = None;
        for (index, word) in program.words.iter().enumerate() {
            let mut checked = |scalar: Scalar, bits| {
                if !scalar.fits_device(bits) {
                    too_wide.get_or_insert(TooWide { word: index, value: scalar.integer(bits) });
                }
                bits
            };
            match word.source {
                Source::Capture(offset) => {
                    // SAFETY: the compiler found a scalar of this type at this offset.
                    self.words[index] = checked(word.scalar, unsafe { word.scalar.read(launch.captures.add(offset)) })
                }
                Source::Encoded(offset, ty) => {
                    let words = &mut self.words[index..][..ty.words()];
                    words.fill(0);
                    let mut pack =
                        |at, scalar, bits| Word::pack(program.target, words, at, scalar, checked(scalar, bits));
                    // SAFETY: the compiler found a value of this type at this offset.
                    unsafe { ty.read(launch.captures.add(offset), 0, &mut pack) };
                }
                Source::Continued => {}
                Source::Side(axis) => self.words[index] = launch.sides[axis] as u64,
                Source::Shadow(word) => self.words[index] = launch.shadow_word(word) as u64,
                Source::Constant(bits) => self.words[index] = bits,
            }
        }
        too_wide
    }
}
