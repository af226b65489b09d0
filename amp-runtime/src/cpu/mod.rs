//! The CPU back end: it runs machine code or the closure that rustc compiled, on rayon where that is sound and pays.

mod closure;
#[cfg_attr(not(has_jit), path = "no_jit.rs")]
mod jit;
mod races;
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
use self::races::{Budget, Search};
use self::schedule::{ThreadTime, Work};
use self::site::Site;
use crate::accelerator::Accelerator;
use crate::backend::{Arguments, Backend, Device, Launch, Native};
use crate::core::profile::Stopwatch;
use crate::core::{Info, Poison, Result, ledger, lock, profile};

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
    race_budget: Budget,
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
        if launch.kernel.dump_to.is_some() {
            (self.dump)(launch)?;
        }
        let cache = launch.kernel.cache(|kernel| Cache {
            arguments: Mutex::new(Arguments::new(kernel)),
            thread_time: ThreadTime::default(),
            race_budget: Budget::default(),
            jit: jit::Cache::new(kernel),
        });
        let Plan { contested, interior, search } = plan(launch, cache);
        let site = Site::new(launch);
        let closure = Closure { site: &site, native, interior };
        let runner = Runner::new(&cache.jit, &closure, contested.is_some())?;
        if runner.is_none() {
            closure.check_barriers()?;
        }
        let mut poison = ledger::of_host().inputs(launch.accesses());
        let mut outcome = Ok(());
        let race = search.filter(|_| !poison.has_fault()).and_then(|search| search.run(launch, &cache.race_budget));
        let row = profile::launched(program.location, "cpu");
        let running = Stopwatch::start();
        // With a poisoned input the kernel could only add misleading faults.
        if !poison.has_fault() {
            let unsafe_to_share = contested.filter(|_| runner.as_ref().is_none_or(Runner::is_on_one_thread));
            if let (Some(row), Some(buffer)) = (row, unsafe_to_share) {
                let name = &program.buffers[buffer].name;
                let unit = if program.tile.is_some() { "tiles" } else { "threads" };
                row.ran_on_one_thread(format!("two {unit} might use one element of `{name}`, which the kernel writes"));
            }
            // The caller may have locked the standard output, and helpers would wait for it for ever.
            let is_shared = unsafe_to_share.is_none() && program.prints.is_empty();
            if let Some(error) = race.or_else(|| run(&closure, runner.as_ref(), &cache.thread_time, is_shared).err()) {
                poison = Poison::reported(&error);
                outcome = Err(error);
            }
        }
        row.inspect(|row| row.ran(1, running.elapsed()));
        ledger::of_host().propagate(&poison, launch.accesses());
        outcome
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
    search: Option<Search>,
}

#[inline]
fn plan(launch: &Launch, cache: &Cache) -> Plan {
    let program = &launch.kernel.program;
    let mut arguments = lock(&cache.arguments);
    // A table holds only the low half of a `usize` that is too wide for a device, so a search could go wrong.
    let is_exact = arguments.read(launch).is_none() || !program.indexes_words;
    let Arguments { words, prover } = &mut *arguments;
    let contested = program.contested_buffer(prover, words, launch.domain).filter(|_| !launch.is_independent);
    let interior =
        if launch.threads < MIN_THREADS_TO_SLIDE { 0..0 } else { program.interior(prover, words, launch.domain) };
    let search = Search::plan(launch, &cache.race_budget, contested.is_some(), words).filter(|_| is_exact);
    Plan { contested, interior, search }
}
