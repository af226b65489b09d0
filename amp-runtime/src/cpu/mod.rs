//! The CPU back end: it runs machine code or the closure that rustc compiled, on rayon where that is sound and pays.

mod closure;
mod interpreted;
#[cfg_attr(not(has_jit), path = "no_jit.rs")]
mod jit;
mod schedule;
mod site;
pub(crate) mod span;
#[cfg_attr(not(has_coroutines), path = "no_stacks.rs")]
mod stacks;
pub(crate) mod team;
pub(crate) mod thread_state;
pub(crate) mod tile;

use std::ops::Range;
use std::sync::Mutex;

use self::closure::Closure;
use self::jit::Runner;
use self::schedule::{ThreadTime, Work};
use self::site::Site;
use crate::accelerator::Accelerator;
use crate::backend::{Arguments, Backend, Device, Launch, Native};
use crate::core::profile::Stopwatch;
use crate::core::{Error, Info, Poison, Result, ledger, lock, profile};

/// With fewer, finding a stencil's interior takes longer than it saves.
const MIN_THREADS_TO_SLIDE: usize = 1 << 14;

pub(crate) struct Cpu {
    /// Called for each launch under `AMP_DUMP`.
    dump: fn(&Launch) -> Result<()>,
}

/// What the launches of one kernel share.
struct Cache {
    arguments: Mutex<Arguments>,
    thread_time: ThreadTime,
    jit: jit::Cache,
}

impl Cpu {
    pub fn accelerator(dump: fn(&Launch) -> Result<()>) -> Accelerator {
        let info = Info {
            is_cpu: true,
            is_software: false,
            driver: String::new(),
            max_tile_threads: 1024,
            max_tile_bytes: isize::MAX as usize,
            max_array_bytes: isize::MAX as usize,
            max_arrays: usize::MAX,
            subgroup_size: None,
            has_f64: true,
        };
        Accelerator::new("cpu".to_owned(), info, Self { dump })
    }
}

impl Backend for Cpu {
    fn device(&self) -> Result<Option<&dyn Device>> {
        Ok(None)
    }

    /// Runs the launch to its end, or to its first fault.
    unsafe fn launch(&self, launch: &Launch<'static>, native: &Native) -> Result<()> {
        let program = &launch.kernel.program;
        let is_checker = launch.loan().is_some();
        if launch.kernel.dump_to.is_some() && !is_checker {
            (self.dump)(launch)?;
        }
        let cache = launch.kernel.cache(|kernel| Cache {
            arguments: Mutex::new(Arguments::new(kernel)),
            thread_time: ThreadTime::default(),
            jit: jit::Cache::new(kernel),
        });
        let Plan { contested, interior } = plan(launch, cache);
        let site = Site::new(launch);
        let closure = Closure { site: &site, native, interior };
        let runner = Runner::new(&cache.jit, &closure, contested.is_some())?;
        if runner.is_none() && !is_checker {
            closure.check_barriers()?;
        }
        let mut poison = ledger::of_host().inputs(launch.accesses());
        let mut outcome = Ok(());
        let row = profile::row(program.location, "cpu");
        row.filter(|_| !launch.is_extra).inspect(|row| row.launched());
        let running = Stopwatch::start();
        // With a poisoned input the kernel could only add misleading faults.
        if !poison.has_fault() {
            let unsafe_to_share = contested.filter(|_| runner.as_ref().is_none_or(Runner::is_on_one_thread));
            if let (Some(row), Some(buffer), false) = (row, unsafe_to_share, launch.is_extra) {
                let name = &program.buffers[buffer].name;
                let unit = if program.tile.is_some() { "tiles" } else { "threads" };
                row.note(format!(
                    "ran on one thread: two {unit} might use one element of `{name}`, which the kernel writes"
                ));
            }
            // The caller may have locked the standard output, and helpers would wait for it for ever.
            let is_shared = unsafe_to_share.is_none() && program.prints.is_empty();
            let ran = match &runner {
                None if is_checker => interpreted::run(&site),
                runner => run(&closure, runner.as_ref(), &cache.thread_time, is_shared),
            };
            if let Err(error) = ran {
                poison = Poison::reported(&error);
                outcome = Err(error);
            }
        }
        row.inspect(|row| row.ran((!launch.is_extra).into(), running.elapsed()));
        ledger::of_host().propagate(&poison, launch.accesses());
        outcome
    }

    fn poison(&self, launch: &Launch, fault: &Error) {
        ledger::of_host().poison(fault, launch.accesses());
    }
}

#[inline]
fn run(closure: &Closure, runner: Option<&Runner>, time: &ThreadTime, is_shared: bool) -> Result<()> {
    let threads = closure.site.domain.iter().product();
    let is_brief = time.is_brief(threads);
    let run = |span| match runner {
        Some(runner) => runner.run_span(span, is_brief),
        None => closure.run(span),
    };
    let granule = runner.map_or(1, Runner::granule);
    if is_shared { Work { threads, granule, run: &run }.run_shared(time) } else { run(0..threads) }
}

/// What the proofs allow for one launch.
struct Plan {
    /// A buffer in which two threads might meet.
    contested: Option<usize>,
    interior: Range<usize>,
}

#[inline]
fn plan(launch: &Launch, cache: &Cache) -> Plan {
    let program = &launch.kernel.program;
    let mut arguments = lock(&cache.arguments);
    arguments.read(launch);
    let Arguments { words, prover } = &mut *arguments;
    let contested = program.contested_buffer(prover, words, launch.domain).filter(|_| !launch.is_independent);
    let interior = if launch.threads < MIN_THREADS_TO_SLIDE || launch.loan().is_some() {
        0..0
    } else {
        program.interior(prover, words, launch.domain)
    };
    Plan { contested, interior }
}
