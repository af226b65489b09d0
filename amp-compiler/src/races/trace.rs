//! Runs a [slice](super::slice) on the host for a few threads, and looks for two that meet.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};

use amp_syntax::{MAX_RANK, Scalar};

use super::sites::{Role, Sites};
use super::slice::{is_rounded, slice};
use super::trim::trim;
use crate::analysis::Axes;
use crate::back::host::{Inputs, Stop};
use crate::back::interpreter::{Code, Interpreter};
use crate::ir::{Expr, Memory, Module, Print, Root, Statement, ValueData};

/// How many accesses the proof for one tile may follow, and how many jumps.
const MAX_IN_PROOF: usize = 1 << 18;
/// The same, for each thread in the search for a certain race.
const MAX_IN_SEARCH: usize = 32;
/// How many threads that search runs on each axis of an untiled launch.
const NEIGHBOURS: usize = 4;
/// It remembers so many uses of each scalar.
const MAX_TOUCHES: usize = 16;

/// A slice that prints an index into `events`, and a site's position and offset, for each event that a thread meets.
#[derive(Debug)]
pub(super) struct Trace {
    module: Module,
    code: Code,
    events: Vec<Role>,
    lost: HashSet<usize>,
}

/// One thread's use of a scalar.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub site: usize,
    pub thread: Axes,
    pub tile: usize,
    /// How many barriers for this memory the thread has passed.
    phase: usize,
}

/// Two uses of one scalar that nothing orders.
pub(super) struct Meeting {
    pub touches: [Touch; 2],
    pub position: usize,
    pub offset: usize,
}

/// The tile memory in which no two threads of any tile can meet, whatever the launch.
pub(super) fn free_in_any_tile(module: &Module, sites: &Sites) -> HashSet<Memory> {
    let is_unknown = |value: &ValueData| match &value.expr {
        Expr::Load(pointer) => pointer.root == Root::Words,
        expr => matches!(expr, Expr::Word(_) | Expr::Thread(_) | Expr::Tile(_)) || is_rounded(value),
    };
    let pairs =
        module.memories().filter(|memory| matches!(memory, Memory::Tile(_))).flat_map(|it| sites.pairs(module, it));
    let watched: HashSet<_> = pairs.flat_map(|(_, members)| members).collect();
    // A barrier that the kernel might skip orders nothing here, though it may in `Sites::are_concurrent`.
    let trace = Trace::new(module, sites, is_unknown, &|role, is_certain| match role {
        Role::Site(site) => watched.contains(&site),
        _ => is_certain,
    });
    let mut free: HashSet<_> = watched.iter().map(|site| sites.all[*site].memory).collect();
    trace.lost.intersection(&watched).for_each(|site| _ = free.remove(&sites.all[*site].memory));

    let threads = module.tile.map_or(1, |tile| tile.iter().product());
    let words = vec![0; module.words.len()];
    let mut seen: BTreeMap<_, Vec<Touch>> = BTreeMap::new();
    let all = (0..threads).map(|local| (0, local));
    let has_ended =
        trace.run(sites, &words, [1; MAX_RANK], all, MAX_IN_PROOF / threads, &mut |touch, position, offset| {
            let site = &sites.all[touch.site];
            let earlier = seen.entry((site.memory, touch.phase, position, offset)).or_default();
            let conflicts =
                |it: &Touch| (site.writes || sites.all[it.site].writes) && sites.are_concurrent(it.site, touch.site);
            if earlier.iter().any(|it| it.thread != touch.thread && conflicts(it)) {
                free.remove(&site.memory);
            }
            // Threads run one after another, so the first at a site stands for the rest.
            earlier.extend(earlier.iter().all(|it| it.site != touch.site).then_some(touch));
        });
    if has_ended { free } else { HashSet::new() }
}

impl Trace {
    /// The trace for [`Self::certain_race`]. It passes each barrier that the kernel might.
    pub fn of_launches(module: &Module, sites: &Sites, watched: &HashSet<usize>) -> Self {
        Self::new(module, sites, is_rounded, &|role, is_certain| match role {
            Role::Site(site) => is_certain && watched.contains(&site),
            _ => true,
        })
    }

    fn new(
        module: &Module,
        sites: &Sites,
        is_unknown: fn(&ValueData) -> bool,
        is_event: &dyn Fn(Role, bool) -> bool,
    ) -> Self {
        let (mut module, mut events) = (module.clone(), Vec::new());
        module.prints = vec![Print { is_error: false, message: Default::default() }];
        let lost = slice(&mut module, sites, is_unknown, &mut |out, _, role, is_certain| {
            if is_event(role, is_certain) {
                let mut words = vec![out.integer(events.len() as i128, Scalar::U32)];
                if let Role::Site(site) = role {
                    words.extend([sites.all[site].position, sites.all[site].offset]);
                }
                events.push(role);
                out.block.push(Statement::Print(0, words));
            }
        });
        trim(&mut module, usize::MAX, true);
        module.tile_memory.clear();
        Self { code: Code::of(&module), module, events, lost }
    }

    /// A read and a write that meet among the first threads of a launch, unless one of those faults first.
    pub fn certain_race(&self, sites: &Sites, words: &[u64], axes: Axes) -> Option<Meeting> {
        let has =
            |writes| self.events.iter().any(|it| matches!(it, Role::Site(site) if sites.all[*site].writes == writes));
        if !has(true) || !has(false) {
            return None;
        }
        let (count, per_axis) = self.module.tile.map_or((1, NEIGHBOURS), |tile| (tile.iter().product(), 2));
        let on_axis =
            |axis: usize| (1..per_axis.min(axes[axis])).map(move |at| at * axes[..axis].iter().product::<usize>());
        let tiles = [0].into_iter().chain((0..MAX_RANK).flat_map(on_axis));
        let threads = tiles.flat_map(|tile| (0..count).map(move |local| (tile, local)));

        let mut seen: BTreeMap<_, Vec<Touch>> = BTreeMap::new();
        let mut found = None;
        self.run(sites, words, axes, threads, MAX_IN_SEARCH, &mut |touch, position, offset| {
            let site = &sites.all[touch.site];
            let life = matches!(site.memory, Memory::Tile(_)).then_some((touch.tile, touch.phase));
            let earlier = seen.entry((site.memory, life, position, offset)).or_default();
            let other = earlier.iter().find(|it| {
                let is_ordered = it.thread == touch.thread || it.tile == touch.tile && it.phase != touch.phase;
                sites.all[it.site].writes != site.writes && !is_ordered
            });
            found = found.take().or(other.map(|other| Meeting { touches: [*other, touch], position, offset }));
            earlier.extend((earlier.len() < MAX_TOUCHES).then_some(touch));
        });
        found
    }

    /// Runs threads, each for at most `most` events and jumps, until one faults. Returns whether all have ended.
    fn run(
        &self,
        sites: &Sites,
        words: &[u64],
        axes: Axes,
        threads: impl Iterator<Item = (usize, usize)>,
        most: usize,
        visit: &mut dyn FnMut(Touch, usize, usize),
    ) -> bool {
        let printed = RefCell::new(Vec::new());
        let mut printer = |_, words: &[u64]| {
            printed.borrow_mut().push(std::array::from_fn::<_, 3, _>(|at| words.get(at).map_or(0, |it| *it as usize)));
            printed.borrow().len() < most
        };
        let mut interpreter =
            Interpreter::new(&self.module, &self.code, Inputs { words, arrays: &[], printer: &mut printer }, axes);
        let mut have_ended = true;
        for (tile, local) in threads {
            interpreter.jumps_left = 4 * most as u64;
            // SAFETY: a slice uses no array.
            let outcome = unsafe { interpreter.run_alone(tile, local) };
            let thread = interpreter.index(tile, local);
            let (mut of_arrays, mut of_tile, mut lives) = (0, 0, BTreeMap::new());
            for [event, position, offset] in printed.borrow_mut().drain(..) {
                match self.events[event] {
                    Role::Site(site) => {
                        let phase = match sites.all[site].memory {
                            Memory::Array(_) => of_arrays,
                            memory => of_tile + lives.get(&memory).unwrap_or(&0),
                        };
                        visit(Touch { site, thread, tile, phase }, position, offset);
                    }
                    Role::Barrier { arrays } => (of_arrays, of_tile) = (of_arrays + usize::from(arrays), of_tile + 1),
                    Role::Declares(memory) => *lives.entry(memory).or_default() += 1,
                    Role::Other => {}
                }
            }
            match outcome {
                Err(Stop::Faulted { check: Some(_), .. }) => return false,
                outcome => have_ended &= outcome.is_ok(),
            }
        }
        have_ended
    }
}
