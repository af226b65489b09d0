//! Decides which launches on the CPU accelerator are searched for data races, and words what is found.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use amp_compiler::{Access, Race, Site};
use amp_syntax::Scalar;

use crate::backend::Launch;
use crate::core::{Error, blame, call_site, show_index};

/// How long one search may be. A step is about one operation of a thread.
const STEPS_PER_LAUNCH: u64 = 2_000_000;
/// After this many, only the kernel's launches whose number is a power of 2 are searched.
const STEPS_PER_KERNEL: u64 = 2 * STEPS_PER_LAUNCH;
/// What it costs to start a search.
const STEPS_TO_START: u64 = 200;

/// `AMP_CHECK_RACES`.
#[derive(Clone, Copy)]
enum Setting {
    Never,
    Usual,
    All,
}

static SETTING: LazyLock<Setting> = LazyLock::new(|| match std::env::var("AMP_CHECK_RACES").as_deref() {
    Ok("0") => Setting::Never,
    Ok("all") => Setting::All,
    _ => Setting::Usual,
});

/// What one kernel's searches have used up.
#[derive(Default)]
pub(crate) struct Budget {
    launches: AtomicU64,
    steps: AtomicU64,
}

/// One launch's search, which needs no lock.
pub(crate) struct Search {
    words: Vec<u64>,
    steps: u64,
}

impl Search {
    /// A search, if this launch is due one. `is_contested` is false if it is proved that two threads of different
    /// tiles never meet.
    pub fn plan(launch: &Launch, budget: &Budget, is_contested: bool, words: &[u64]) -> Option<Self> {
        let program = &launch.kernel.program;
        let steps = match *SETTING {
            _ if !is_contested && program.tile.is_none() => return None,
            Setting::All => u64::MAX,
            Setting::Usual if program.is_debug_code => {
                let number = budget.launches.fetch_add(1, Relaxed) + 1;
                let is_due = budget.steps.load(Relaxed) < STEPS_PER_KERNEL || number.is_power_of_two();
                is_due.then_some(STEPS_PER_LAUNCH)?
            }
            Setting::Usual | Setting::Never => return None,
        };
        Some(Self { words: words.to_vec(), steps })
    }

    /// The fault for the first race that it finds. The launch's elements must be on the host.
    pub fn run(self, launch: &Launch, budget: &Budget) -> Option<Error> {
        let arrays: Vec<_> = launch.bindings().map(|each| (each, each.region().hull())).collect();
        let read = |buffer: usize, position: usize, mut visit: &mut dyn FnMut(usize, Scalar, u64)| {
            let (binding, positions) = &arrays[buffer];
            let element = binding.buffer.element;
            let exists = positions.contains(&position);
            if exists {
                // SAFETY: the launch has borrowed the element, and none of its threads has started.
                unsafe { element.read(binding.array.host.at(position * element.size), 0, &mut visit) };
            }
            exists
        };
        let mut left = self.steps;
        let race = launch.kernel.program.find_race(&self.words, launch.domain, &read, &mut left);
        budget.steps.fetch_add(STEPS_TO_START + (self.steps - left), Relaxed);
        race.map(|race| fault(race, launch))
    }
}

fn fault(Race { site, accesses, in_one_tile }: Race, launch: &Launch) -> Error {
    let rank = launch.kernel.rank;
    let memory = match site {
        Site::Array(buffer, position) => {
            let binding = launch.bindings().nth(buffer).expect("the program has this buffer");
            let rank = if binding.buffer.rank == 0 { binding.array.rank } else { binding.buffer.rank };
            format!("`{}[{}]`", binding.buffer.name, show_index(&binding.region().index_of(position)[..rank]))
        }
        Site::Tile(location) => format!("the tile memory from {location}"),
    };
    let blamed = |location| blame(call_site(), location);
    let [first, second] = accesses.map(|Access { thread, location, writes }| {
        format!(
            "thread {} {} at {}",
            show_index(&thread[..rank]),
            if writes { "writes" } else { "reads" },
            blamed(location)
        )
    });
    let advice = match (in_one_tile, launch.kernel.program.tile) {
        (true, _) => {
            ", with no barrier between; add `t.barrier()`, give each thread its own element, or use an `Atomic`"
        }
        (false, Some(_)) => ", and no barrier orders two tiles; write to another array, or use `.atomic()`",
        (false, None) => "; give each thread its own element, write to another array, or use `.atomic()`",
    };
    let Access { thread, location, .. } = accesses[1];
    let message = format!("data race on {memory}: {first} and {second}{advice}");
    Error::fault(blamed(location), || message, thread, rank)
}
