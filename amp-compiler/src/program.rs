//! A compiled kernel, and all that the runtime asks of it.

use std::collections::HashSet;
use std::ops::{Deref, Range};
use std::sync::OnceLock;

use crate::analysis::proof::{self, Proof, Prover};
use crate::analysis::trip_counts::{TripCounts, trip_counts};
use crate::analysis::{Axes, overwrites};
use crate::back::host::Inputs;
use crate::back::interpreter::{self, Interpreter};
use crate::back::wgsl::{self, Shader, Variant};
use crate::error::CompileError;
use crate::ir::{Buffer, Expr, Module, Op, ShadowWord, Statement, Target};
use crate::own_stack;
use crate::passes::{self, Coarsening, Pass, Stages};
use crate::races::{self, Contested, Race, Races, Request, Shadowing};

/// After the proof, which must see every access: the native closure reads even an element that nothing uses.
const CLEAN_UP: &[Pass<()>] = &[
    ("prune", |module, ()| passes::prune(module)),
    ("settle_conditions", |module, ()| passes::settle_conditions(module)),
];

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
    pub(crate) interpreted: OnceLock<interpreter::Code>,
}

impl Deref for Program {
    type Target = Module;

    fn deref(&self) -> &Module {
        &self.module
    }
}

impl Program {
    /// Analyses a module that has been optimised, and removes its dead code.
    pub(crate) fn new(
        mut module: Module,
        uniform_checks: HashSet<usize>,
        mut stages: Stages,
    ) -> Result<Self, CompileError> {
        let overwritten = overwrites::overwritten(&module);
        let proof = proof::derive(&module);
        passes::run(&mut module, CLEAN_UP, (), &mut stages)?;
        module.wide_sources = proof.wide_sources(&module);
        if module.target == Target::Device {
            wgsl::check_limits(&module)?;
        }
        let trip_counts = trip_counts(&module);
        Ok(Self { module, proof, trip_counts, overwritten, uniform_checks, stages, interpreted: OnceLock::new() })
    }

    /// Working memory for the launch-time proofs. Using it allocates nothing. Unless `is_on`, it proves nothing.
    pub fn prover(&self, is_on: bool) -> Prover {
        Prover::new(self, &self.proof, is_on)
    }

    /// For each of `checks`, whether it could fail on the target in this launch. The flags after those say where a
    /// `usize` may need more than 32 bits.
    ///
    /// `words` holds the value of each of [`Module::words`], and `domain` has `x` first.
    pub fn needed_checks<'a>(
        &self,
        prover: &'a mut Prover,
        words: &[u64],
        domain: [usize; 3],
        has_high_halves: &dyn Fn(&Buffer) -> bool,
    ) -> &'a [bool] {
        prover.needed_checks((self, &self.proof), words, self.axes(words, domain), has_high_halves)
    }

    /// Whether a launch that needs these checks may be coarsened.
    pub fn may_coarsen(&self, needed: &[bool]) -> bool {
        let (checks, sources) = needed.split_at(self.checks.len());
        let may_have_high_halves = || self.buffers.iter().any(|buffer| buffer.element.holds_pointer_sized());
        !(checks.contains(&true) || sources.contains(&true) && may_have_high_halves())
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

    /// The thread coarsenings that pay on a GPU where it [may](Self::may_coarsen), with the most promising first.
    ///
    /// `aligned` is [`Variant::aligned`].
    pub fn coarsenings(&self, aligned: u64) -> Vec<Coarsening> {
        wgsl::coarsenings(self, aligned)
    }

    /// Whether its results are sure to be the same however its threads are grouped and ordered.
    pub fn is_deterministic(&self) -> bool {
        !self.has_atomics() && self.prints.is_empty() && self.waived.is_empty()
    }

    /// Whether it has a loop that was not wholly unrolled.
    pub fn has_loops(&self) -> bool {
        self.statements().any(|statement| matches!(statement, Statement::Loop(..)))
    }

    /// A guess at how a thread's trips grow with `words`: the product of the integers that its loops depend on.
    pub fn effort(&self, words: &[u64]) -> f64 {
        let size = |&word: &usize| self.words[word].scalar.integer(words[word]).unsigned_abs().max(1) as f64;
        self.trip_counts.words.iter().map(size).product()
    }

    /// Runs a launch on the host with no machine code.
    pub fn interpreter<'a>(&'a self, inputs: Inputs<'a>, domain: [usize; 3]) -> Interpreter<'a> {
        let axes = self.axes(inputs.words, domain);
        Interpreter::new(self, self.interpreted.get_or_init(|| interpreter::Code::of(self)), inputs, axes)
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

/// The check for data races. `races` is what [`Self::races`] gave.
impl Program {
    /// Whether it is plain at a glance that it has no race, on any target. `trusts_library` is as for [`Self::races`].
    pub fn uses_own_elements(&self, trusts_library: bool) -> bool {
        races::uses_own_elements(self, trusts_library)
    }

    /// Finds the accesses that might race in some launch. Unless it `uses_proofs`, that is any two where one writes.
    /// If it `trusts_library`, only what the user's code writes counts.
    pub fn races(&self, uses_proofs: bool, trusts_library: bool) -> Result<Races, CompileError> {
        let mut races = own_stack::run(|| Races::find(self, uses_proofs, trusts_library), || self.location)?;
        races.depend_on(self.prover(true).lent_words(&self.proof));
        Ok(races)
    }

    /// The memory in which threads might race in this launch. It depends only on the domain and on [`Races::words`].
    pub fn contested(&self, races: &Races, words: &[u64], domain: [usize; 3]) -> Contested {
        let axes = self.axes(words, domain);
        // However a thread uses its own slice, that is no race.
        let apart = if self.tile.is_none() { self.prover(true).lent_apart(&self.proof, words, axes) } else { vec![] };
        races.contested(self, words, axes, &apart)
    }

    /// A race among the launch's first threads, which no contents of its arrays could prevent.
    pub fn certain_race(
        &self,
        races: &Races,
        words: &[u64],
        domain: [usize; 3],
        ranks: &[usize],
        layout: &dyn Fn(ShadowWord) -> usize,
    ) -> Option<Race> {
        races.certain_race(self, words, self.axes(words, domain), ranks, layout)
    }

    /// A kernel that faults if this one has a race, and what it needs. `None` if the method does not suit this one.
    pub fn checker(&self, races: &Races, request: &Request) -> Result<Option<(Self, Shadowing)>, CompileError> {
        let make = || {
            let Some((module, shadowing)) = races.checker(self, request) else { return Ok(None) };
            let mut stages = self.stages.clone();
            stages.finish("check_races", &module)?;
            Ok(Some((Self::new(module, self.uniform_checks.clone(), stages)?, shadowing)))
        };
        own_stack::run(make, || self.location)?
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
        own_stack::run(|| crate::back::cpu::compile(self, variant, self.stages.clone()), || self.location)?
    }
}
