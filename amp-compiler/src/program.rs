//! A compiled kernel, and all that the runtime asks of it.

use std::collections::HashSet;
use std::ops::{Deref, Range};
use std::sync::OnceLock;

use crate::analysis::Axes;
use crate::analysis::proof::{Proof, Prover};
use crate::analysis::races::{self, ElementReader, Race};
use crate::analysis::trip_counts::TripCounts;
use crate::back::wgsl::{self, Shader, Variant};
use crate::error::CompileError;
use crate::ir::{Buffer, Expr, Module, Op};
use crate::passes::{Coarsening, Stages};

/// A kernel instance, compiled once and launched with any captures and any domain.
///
/// It holds the [`Module`], which says what a launch must supply, and what the analyses found in it.
#[derive(Debug)]
pub struct Program {
    pub(crate) module: Module,
    pub(crate) proof: Proof,
    pub(crate) trip_counts: TripCounts,
    /// The offset of each buffer that it [overwrites](Self::overwrites).
    pub(crate) overwritten: Vec<usize>,
    /// The checks that all the threads of a tile pass or fail as one.
    pub(crate) uniform_checks: HashSet<usize>,
    pub(crate) stages: Stages,
    pub(crate) race_code: OnceLock<races::Code>,
    pub(crate) coarsening: OnceLock<Option<Coarsening>>,
}

impl Deref for Program {
    type Target = Module;

    fn deref(&self) -> &Module {
        &self.module
    }
}

impl Program {
    /// Working memory for the launch-time proofs. Using it allocates nothing. Unless `is_on`, it proves nothing.
    pub fn prover(&self, is_on: bool) -> Prover {
        Prover::new(&self.proof, is_on)
    }

    /// For each of `checks`, whether it could fail on the target in this launch.
    ///
    /// `words` holds the value of each of [`Module::words`], and `domain` has `x` first.
    pub fn needed_checks<'a>(&self, prover: &'a mut Prover, words: &[u64], domain: [usize; 3]) -> &'a [bool] {
        prover.needed_checks(&self.proof, words, self.axes(words, domain))
    }

    /// An index into [`Module::buffers`] of which one thread may touch an element that another writes, if there is one.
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

    /// The thread coarsening that pays on a GPU, in a large launch with no checks, if any does.
    pub fn coarsening(&self) -> Option<Coarsening> {
        *self.coarsening.get_or_init(|| wgsl::best_coarsening(self))
    }

    /// A guess at how a thread's trips grow with `words`: the product of the integers that its loops depend on.
    pub fn effort(&self, words: &[u64]) -> f64 {
        let size = |&word: &usize| self.words[word].scalar.integer(words[word]).unsigned_abs().max(1) as f64;
        self.trip_counts.words.iter().map(size).product()
    }

    /// Looks for a race in a launch, for about as many `steps` as there are, and subtracts those that it took.
    ///
    /// It runs threads, or whole tiles, from the start, the end and the middle of the domain in turn. It stops at a
    /// fault, which is for the launch to report.
    pub fn find_race(&self, words: &[u64], domain: [usize; 3], read: ElementReader, steps: &mut u64) -> Option<Race> {
        let code = self.race_code.get_or_init(|| races::Code::of(self));
        races::Machine::new(self, code, words, self.axes(words, domain), read).find_race(steps)
    }

    /// Whether it never reads the buffer, and every thread that does not fault stores the whole element at its own
    /// index. A launch with as many threads as elements then leaves nothing of the old contents.
    pub fn overwrites(&self, buffer: &Buffer) -> bool {
        self.overwritten.contains(&buffer.offset)
    }

    /// Whether the buffer's elements may decide how many trips a loop makes.
    pub fn loops_depend_on(&self, buffer: &Buffer) -> bool {
        self.trip_counts.buffers.iter().any(|index| self.buffers[*index].offset == buffer.offset)
    }

    /// Whether it calls a function that its target has a form of its own for.
    pub fn approximates(&self) -> bool {
        self.values.iter().any(|value| matches!(value.expr, Expr::Op(Op::Approximate(_), _)))
    }

    /// The domain with the axes that `z` counts through set apart. A tiled one is counted in tiles.
    fn axes(&self, words: &[u64], [x, y, z]: [usize; 3]) -> Axes {
        let mut axes = [x, y, z, 1, 1, 1];
        axes.iter_mut().zip(self.tile.into_iter().flatten()).for_each(|(len, side)| *len /= side);
        if self.rank > 3 {
            (2..self.rank).for_each(|axis| axes[axis] = words[axis - 2] as usize);
        }
        axes
    }

    /// Writes one variant as WGSL. The same program and variant give the same bytes.
    pub fn shader(&self, variant: Variant<'_>) -> Result<Shader, CompileError> {
        wgsl::compile(self, &self.uniform_checks, self.proof.loops_end, &self.overwritten, variant, self.stages.clone())
    }
}

/// For a program whose target is the host.
#[cfg(has_jit)]
impl Program {
    /// How many threads are in a gang, unless the code is scalar.
    pub fn lanes(&self) -> usize {
        crate::back::cpu::lanes(self)
    }

    /// Makes one variant into machine code.
    pub fn machine_code(&self, variant: crate::CodeVariant<'_>) -> Result<crate::MachineCode, CompileError> {
        crate::own_stack::run(|| crate::back::cpu::compile(self, variant, self.stages.clone()), || self.location)?
    }
}
