//! Runs a launch as the compiler's machine code, or as rustc's closure where that is as right and is faster.

mod code;
mod contest;
mod rows;

use std::ops::Range;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use amp_compiler::{Program, Style};

use self::code::{Bound, HostKernel, MAX_TRANSPOSED_WIDTH};
use self::contest::{Contest, Engines};
use super::closure::Closure;
use crate::backend::{Arguments, Compiled, Launch};
use crate::core::{Error, Jit, Result, lock};

/// The engines, by their numbers. `None` is the closure.
const STYLES: [Option<Style>; contest::ENGINES] =
    [None, Some(Style::Speculative), Some(Style::Lanes), Some(Style::Transposed), Some(Style::Scalar)];
const CLOSURE: usize = 0;

const MAX_LANES: usize = 8;

/// About what it takes to compile every style of a kernel, for each of its values. It runs that long before a trial.
const TIME_TO_COMPILE: Duration = Duration::from_micros(if cfg!(debug_assertions) { 500 } else { 25 });

/// What the launches of one kernel share.
pub(super) struct Cache {
    host: OnceLock<Result<Option<HostKernel>>>,
    /// Whether the closure gives what the machine code does, in a launch that has no race and no fault.
    has_equal_closure: bool,
    /// Whether threads that race could make an invalid value. Machine code stores each scalar whole, but not an enum.
    can_tear: bool,
    /// If a panic aborts, the room to prove that a launch has no fault.
    without_unwinding: Option<Mutex<Arguments>>,
    /// For launches that the closure may not run, and for those that it may.
    contests: [Contest; 2],
}

impl Cache {
    pub fn new(kernel: &Compiled) -> Self {
        let program = &kernel.program;
        let credit = TIME_TO_COMPILE * (program.size() as u32).max(100);
        let in_gangs = if kernel.uses_proofs { 1 } else { 2 };
        Self {
            host: OnceLock::new(),
            has_equal_closure: has_equal_closure(program),
            can_tear: program.buffers.iter().any(|buffer| buffer.written && buffer.element.holds_enum()),
            without_unwinding: program.aborts_on_panic.then(|| Mutex::new(Arguments::new(kernel))),
            contests: [in_gangs, CLOSURE].map(|favourite| Contest::new(favourite, credit)),
        }
    }

    /// Whether a fault in the closure could end the process. A device makes every check that the closure does.
    fn may_abort(&self, launch: &Launch) -> bool {
        self.without_unwinding.as_ref().is_some_and(|arguments| {
            let arguments = &mut *lock(arguments);
            arguments.read(launch);
            let (Arguments { words, prover }, program) = (arguments, &launch.kernel.program);
            launch.sides.iter().any(|side| *side > u32::MAX as usize)
                || program.needed_checks(prover, words, launch.domain, &|_| true)[..program.checks.len()]
                    .contains(&true)
        })
    }
}

fn has_equal_closure(program: &Program) -> bool {
    let is_slow = program.is_debug_code || program.tile.is_some();
    // Under `fast_math`, the machine code has a `sin` of its own.
    let may_differ = program.closure_may_differ || program.approximates();
    !is_slow && !may_differ
}

/// The engines of one launch.
pub(super) struct Runner<'a> {
    cache: &'a Cache,
    closure: &'a Closure<'a>,
    may_use_closure: bool,
    is_on_one_thread: bool,
    /// Made when the machine code is first wanted.
    bound: OnceLock<Result<Option<Bound<'a>>>>,
}

impl<'a> Runner<'a> {
    /// `None` if only the closure can run the launch. `is_contested` is false if its threads are known to be independent.
    #[inline]
    pub fn new(cache: &'a Cache, closure: &'a Closure<'a>, is_contested: bool) -> Result<Option<Self>> {
        let jit = closure.site.launch.jit;
        if jit == Jit::Never {
            return Ok(None);
        }
        // A race in the closure would be undefined behaviour.
        let is_on_one_thread = is_contested && (cache.can_tear || rayon::current_num_threads() == 1);
        let may_use_closure = jit == Jit::WhereFaster
            && closure.site.launch.loan().is_none()
            && cache.has_equal_closure
            && (!is_contested || is_on_one_thread)
            && !cache.may_abort(closure.site.launch);
        let runner = Self { cache, closure, may_use_closure, is_on_one_thread, bound: OnceLock::new() };
        match STYLES[runner.contest().winner()].map(|style| runner.ready(style)) {
            None | Some(Ok(true)) => Ok(Some(runner)),
            Some(Err(error)) if jit == Jit::Always => Err(error),
            // For example, the system forbids executable memory.
            Some(_) => Ok(None),
        }
    }

    /// Whether the launch's threads might race, and so must not be shared.
    pub fn is_on_one_thread(&self) -> bool {
        self.is_on_one_thread
    }

    /// A span that is a multiple of this has only whole gangs, along the rows or down the columns.
    pub fn granule(&self) -> usize {
        match self.closure.site.domain {
            _ if self.closure.site.kernel.program.tile.is_some() => 1,
            [width @ ..=MAX_TRANSPOSED_WIDTH, height, _] if height > 1 => width * MAX_LANES,
            _ => MAX_LANES,
        }
    }

    /// A launch that `is_brief` takes no part in a trial.
    pub fn run_span(&self, threads: Range<usize>, is_brief: bool) -> Result<()> {
        let contest = self.contest();
        if is_brief { self.run(contest.winner(), threads) } else { contest.run(self, threads) }
    }

    fn contest(&self) -> &Contest {
        &self.cache.contests[usize::from(self.may_use_closure)]
    }

    fn bound(&self) -> Result<Option<&Bound<'a>>> {
        let site = self.closure.site;
        let bind = || match self.cache.host.get_or_init(|| HostKernel::compile(site.kernel)) {
            Ok(host) => Ok(host.as_ref().map(|host| host.bind(site))),
            Err(error) => Err(error.clone()),
        };
        self.bound.get_or_init(bind).as_ref().map(Option::as_ref).map_err(Error::clone)
    }

    /// Compiles the code that a style starts with, and says whether there is any.
    fn ready(&self, style: Style) -> Result<bool> {
        self.bound()?.map_or(Ok(false), |bound| bound.code(bound.usable(style)).map(|_| true))
    }
}

impl Engines for Runner<'_> {
    fn enters(&self, engine: usize) -> bool {
        let Some(style) = STYLES[engine] else { return self.may_use_closure };
        let Ok(Some(bound)) = self.bound() else { return false };
        let may_guess = self.closure.site.kernel.uses_proofs;
        let guesses = || bound.code(Style::Speculative).is_ok_and(|code| code.speculates);
        let is_distinct = match style {
            Style::Speculative => may_guess,
            Style::Lanes => !may_guess || bound.usable(style) == style && guesses(),
            Style::Transposed => bound.usable(style) == style && bound.usable(Style::Lanes) != style,
            // rustc's scalar code is never much slower.
            Style::Scalar => !self.may_use_closure && bound.usable(Style::Lanes) != style,
        };
        // The scalar code finishes each row, so it is compiled before the clock starts too.
        (is_distinct || engine == self.contest().winner())
            && [style, Style::Scalar].into_iter().all(|style| self.ready(style).is_ok())
    }

    fn run(&self, engine: usize, threads: Range<usize>) -> Result<()> {
        match STYLES[engine] {
            _ if threads.is_empty() => Ok(()),
            None => self.closure.run(threads),
            Some(style) => rows::run(self.bound()?.expect("this engine has entered"), style, threads),
        }
    }

    fn round_up(&self, threads: usize) -> usize {
        // The cost of a thread often depends on its column.
        let width = self.closure.site.domain[0];
        threads.next_multiple_of(if width / 16 <= threads { width.max(self.granule()) } else { self.granule() })
    }
}
