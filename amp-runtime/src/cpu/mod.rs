//! The CPU back end: it runs the closure that rustc compiled, on rayon where that is sound and pays.

mod races;
mod schedule;
pub(crate) mod span;
#[cfg_attr(not(has_coroutines), path = "no_stacks.rs")]
mod stacks;
mod team;
pub(crate) mod thread_state;
pub(crate) mod tile;

use std::sync::Mutex;
use std::thread;

use amp_syntax::Location;

use self::races::{Budget, Search};
use self::schedule::{ThreadPanic, ThreadTime, Work};
use crate::accelerator::Accelerator;
use crate::backend::{Arguments, Backend, Device, Launch, Native, Tiling};
use crate::core::panics::Panic;
use crate::core::profile::Stopwatch;
use crate::core::{Error, Info, Poison, Result, blame, call_site, ledger, lock, profile};

/// With fewer, finding a stencil's interior takes longer than it saves.
const MIN_THREADS_TO_SLIDE: usize = 1 << 14;

/// As much as a main thread usually has.
const STAND_IN_STACK_BYTES: usize = 8 << 20;

pub(crate) struct Cpu {
    /// Called for each launch under `AMP_DUMP`.
    dump: fn(&Launch) -> Result<()>,
}

/// What the launches of one kernel share.
struct Cache {
    arguments: Mutex<Arguments>,
    thread_time: ThreadTime,
    race_budget: Budget,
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

    fn has_barriers(&self) -> bool {
        cfg!(has_coroutines)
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
        });
        let Plan { work, contested, search } = plan(launch, cache, native);
        let mut poison = ledger::of_host().inputs(launch.accesses());
        let mut outcome = Ok(());
        let race = search.filter(|_| !poison.has_fault()).and_then(|search| search.run(launch, &cache.race_budget));
        let row = profile::launched(program.location, "cpu");
        let running = Stopwatch::start();
        // With a poisoned input the kernel could only add misleading faults.
        if !poison.has_fault() {
            if let (Some(row), Some(buffer)) = (row, contested) {
                let name = &program.buffers[buffer].name;
                let unit = if work.tiling.is_some() { "tiles" } else { "threads" };
                row.ran_on_one_thread(format!("two {unit} might use one element of `{name}`, which the kernel writes"));
            }
            // The caller may have locked the standard output, and helpers would wait for it for ever.
            let is_shared = contested.is_none() && program.prints.is_empty();
            let count = work.domain.iter().product();
            let run = || if is_shared { work.run_shared(count, &cache.thread_time) } else { work.run(0..count) };
            if let Some(error) = race.or_else(|| outside_any_panic(run).err().map(|panic| fault(panic, launch))) {
                poison = Poison::reported(&error);
                outcome = Err(error);
            }
        }
        row.inspect(|row| row.ran(1, running.elapsed()));
        ledger::of_host().propagate(&poison, launch.accesses());
        outcome
    }
}

/// What the proofs allow for one launch.
struct Plan<'a> {
    work: Work<'a>,
    /// A buffer in which two threads might meet. The launch then runs on one thread.
    contested: Option<usize>,
    search: Option<Search>,
}

#[inline]
fn plan<'a>(launch: &Launch, cache: &Cache, native: &'a Native) -> Plan<'a> {
    let program = &launch.kernel.program;
    let mut arguments = lock(&cache.arguments);
    // A table holds only the low half of a `usize` that is too wide for a device, so a search could go wrong.
    let is_exact = arguments.read(launch).is_none() || !program.indexes_words;
    let Arguments { words, prover } = &mut *arguments;
    let contested = program.contested_buffer(prover, words, launch.domain).filter(|_| !launch.is_independent);
    let interior =
        if launch.threads < MIN_THREADS_TO_SLIDE { 0..0 } else { program.interior(prover, words, launch.domain) };
    let search = Search::plan(launch, &cache.race_budget, contested.is_some(), words).filter(|_| is_exact);
    let tiling = program.tile.map(|sides| Tiling { sides, has_barriers: program.has_barriers });
    let domain = program.tile.map_or(launch.domain, |sides| [0, 1, 2].map(|axis| launch.domain[axis] / sides[axis]));
    Plan { work: Work { domain, tiling, interior, native }, contested, search }
}

/// Calls `run` on a new thread if this one is unwinding. Otherwise the kernel's `drop`s would take that panic for the
/// kernel's own fault, and do nothing.
fn outside_any_panic(run: impl Fn() -> Result<(), ThreadPanic> + Sync) -> Result<(), ThreadPanic> {
    if !thread::panicking() {
        return run();
    }
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STAND_IN_STACK_BYTES).spawn_scoped(scope, &run);
        let cannot_start =
            |cause| Panic { message: format!("can't start a thread for this kernel: {cause}"), location: None };
        let thread = thread.map_err(|cause| ThreadPanic { thread: [0; 3], panic: cannot_start(cause) })?;
        thread.join().expect("a kernel's panics are caught")
    })
}

/// The error for a panic, at the user's line.
fn fault(ThreadPanic { thread: [x, y, mut z], panic }: ThreadPanic, launch: &Launch) -> Error {
    let program = &launch.kernel.program;
    let mut thread = [x, y, 0, 0, 0, 0];
    for (index, side) in thread.iter_mut().zip(launch.sides).skip(2) {
        *index = z % side;
        z /= side;
    }
    let in_own_code = panic.location.and_then(|(file, line)| {
        program.files.iter().find(|known| known.file == file).map(|known| Location { line, ..*known })
    });
    // Some of std's functions report their own line. The compiler's checks know the caller's.
    let of_check =
        || program.checks.iter().find(|check| check.message.opens(&panic.message)).map(|check| check.location);
    let location = in_own_code.or_else(of_check).unwrap_or(program.location);
    Error::fault(blame(call_site(), location), || panic.message, thread, launch.kernel.rank)
}
