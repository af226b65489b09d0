//! A kernel's machine code, compiled when it is first wanted, and the inputs of one launch.

use std::sync::{Mutex, OnceLock};

use amp_compiler::{CodeVariant, MachineCode, Program, Style};

use crate::backend::{Address, Arguments, Compiled};
use crate::core::{Error, Result, lock};
use crate::cpu::site::Site;

/// In a longer row, the start and the scalar end cost little.
pub(super) const MAX_TRANSPOSED_WIDTH: usize = 48;

/// A kernel, compiled for the host.
pub(super) struct HostKernel {
    pub program: &'static Program,
    lanes: usize,
    state: Mutex<State>,
}

struct State {
    arguments: Arguments,
    /// It only gains checks, so a kernel is compiled a few times at most.
    variant: Option<&'static Variant>,
    /// Left by earlier launches, so that a warm one allocates nothing.
    spare: Vec<Tables>,
}

/// The code of each style, for the launches that need no other checks.
struct Variant {
    checks: Vec<bool>,
    is_wide: bool,
    codes: [OnceLock<Result<MachineCode>>; 4],
}

#[derive(Default)]
pub(super) struct Tables {
    pub words: Vec<u64>,
    pub arrays: Vec<Address>,
}

/// A kernel with the inputs of one launch.
pub(super) struct Bound<'a> {
    pub kernel: &'a HostKernel,
    pub site: &'a Site<'a>,
    pub tables: Tables,
    variant: &'static Variant,
}

impl HostKernel {
    /// `None` if there can be no machine code for it.
    pub fn compile(kernel: &'static Compiled) -> Result<Option<Self>> {
        if !amp_compiler::has_code_generator() {
            return Ok(None);
        }
        let program = &kernel.for_host()?.program;
        if !kernel.readies(program) {
            return Ok(None);
        }
        let arguments = Arguments::for_program(program, kernel.uses_proofs);
        let state = Mutex::new(State { arguments, variant: None, spare: Vec::new() });
        Ok(Some(Self { lanes: program.lanes(), program, state }))
    }

    pub fn bind<'a>(&'a self, site: &'a Site<'a>) -> Bound<'a> {
        let (program, launch) = (self.program, site.launch);
        let State { arguments, variant, spare } = &mut *lock(&self.state);
        arguments.read_for(program, launch);
        let needed = program.needed_checks(&mut arguments.prover, &arguments.words, launch.domain, &|_| false);
        let is_wide = launch.sides.iter().any(|side| *side > CodeVariant::MAX_NARROW_SIDE);
        let suffices =
            |it: &&Variant| it.is_wide >= is_wide && it.checks.iter().zip(needed).all(|(has, needs)| has >= needs);
        let chosen = variant.filter(suffices).unwrap_or_else(|| {
            let checks = needed.iter().enumerate().map(|(at, needs)| *needs || variant.is_some_and(|it| it.checks[at]));
            let is_wide = is_wide || variant.is_some_and(|it| it.is_wide);
            Box::leak(Box::new(Variant { checks: checks.collect(), is_wide, codes: Default::default() }))
        });
        *variant = Some(chosen);

        let mut tables = spare.pop().unwrap_or_default();
        tables.words.clone_from(&arguments.words);
        tables.arrays.clear();
        tables.arrays.extend(program.buffers.iter().map(|buffer| launch.binding(buffer).array.host));
        Bound { kernel: self, site, tables, variant: chosen }
    }
}

impl Bound<'_> {
    /// The style, or the nearest in which gangs fit the domain.
    pub fn usable(&self, style: Style) -> Style {
        let (HostKernel { program, lanes, .. }, [width, height, _]) = (self.kernel, self.site.domain);
        let fits_column = program.tile.is_none() && height >= *lanes && width <= MAX_TRANSPOSED_WIDTH;
        match style {
            _ if *lanes == 1 => Style::Scalar,
            Style::Speculative | Style::Lanes if program.tile.is_some() || width >= *lanes => style,
            Style::Speculative | Style::Lanes | Style::Transposed if fits_column => Style::Transposed,
            Style::Transposed => self.usable(Style::Speculative),
            _ => Style::Scalar,
        }
    }

    pub fn code(&self, style: Style) -> Result<&'static MachineCode> {
        let (Variant { checks, is_wide, codes }, program) = (self.variant, &self.kernel.program);
        let compile = || {
            let code =
                self.site.kernel.timed(|| program.machine_code(CodeVariant { checks, style, is_wide: *is_wide }))?;
            code.stages.iter().try_for_each(|stages| self.site.kernel.dump(stages, "cpu", stages))?;
            Ok(code)
        };
        codes[style as usize].get_or_init(compile).as_ref().map_err(Error::clone)
    }
}

impl Drop for Bound<'_> {
    fn drop(&mut self) {
        lock(&self.kernel.state).spare.push(std::mem::take(&mut self.tables));
    }
}
