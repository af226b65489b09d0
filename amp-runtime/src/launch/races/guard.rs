//! What the launches of one kernel have learnt of its races, and the kernels that look for them.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock};

use amp_compiler::{Contested, Method, Races, Request, Shadowing};

use crate::backend::{Arguments, Compiled, Launch};
use crate::core::{ErrorKind, Result, lock};

/// A memo starts afresh when it holds this many.
const MAX_VERDICTS: usize = 4096;
/// After this many searches for a certain race have found none, a kernel's races are left to its checkers.
const MAX_SEARCHES: usize = 4;
/// Once its surveys are this many more than the launches that reused one, only a launch that recurs is surveyed.
const SURVEY_CREDIT: usize = 1024;

pub(super) struct Guard {
    kernel: &'static Compiled,
    races: &'static Races,
    state: Mutex<State>,
}

struct State {
    arguments: Arguments,
    proofs: Memo<Contested>,
    searches: usize,
    /// `None` if the method does not suit the kernel.
    checkers: Vec<(CheckerKey, Option<&'static Checker>)>,
}

/// How a checker looks, where, and whether it is wide.
type CheckerKey = (Method, Contested, bool);

/// A kernel that looks for another's races.
pub(super) struct Checker {
    pub kernel: Compiled,
    pub shadowing: Shadowing,
    pub method: Method,
    /// For a survey: whether it passed, or `None` for a launch that has been seen but not surveyed; and its credit.
    verdicts: Mutex<(Memo<Option<bool>>, usize)>,
}

/// What is known of launches, by their domains and some of their words.
struct Memo<T> {
    known: HashMap<Box<[u64]>, T>,
    key: Vec<u64>,
}

impl<T: Copy> Memo<T> {
    fn new() -> Self {
        Self { known: HashMap::new(), key: Vec::new() }
    }

    fn get(&mut self, launch: &Launch, words: &[u64], indices: &[usize]) -> Option<T> {
        self.key.clear();
        self.key.extend(launch.sides[..launch.kernel.rank].iter().map(|side| *side as u64));
        self.key.extend(indices.iter().map(|index| words[*index]));
        self.known.get(&self.key[..]).copied()
    }

    fn insert(&mut self, key: Box<[u64]>, value: T) {
        if self.known.len() == MAX_VERDICTS {
            self.known.clear();
        }
        self.known.insert(key, value);
    }
}

impl Guard {
    pub fn of(kernel: &'static Compiled, trusts_library: bool) -> Result<&'static Self> {
        let races = kernel.races(trusts_library)?;
        let guards = kernel.cache(|_| <[OnceLock<Self>; 2]>::default());
        Ok(guards[usize::from(trusts_library)].get_or_init(|| {
            let state =
                State { arguments: Arguments::new(kernel), proofs: Memo::new(), searches: 0, checkers: Vec::new() };
            Self { kernel, races, state: Mutex::new(state) }
        }))
    }

    pub fn describe(&self, contested: Contested) -> String {
        self.races.describe(&self.kernel.program, contested)
    }

    /// The memory that must be checked in this launch, or the fault for a race that it is sure to have.
    pub fn contested(&self, launch: &Launch<'static>) -> Result<Contested> {
        if self.races.is_free() {
            return Ok(Contested::default());
        }
        let (program, launch) = (&self.kernel.program, &Launch { kernel: self.kernel, ..*launch });
        let State { arguments, proofs, searches, .. } = &mut *lock(&self.state);
        arguments.read(launch);
        let words = &arguments.words;
        let contested = match proofs.get(launch, words, self.races.words()) {
            Some(contested) => contested,
            None => {
                let contested = program.contested(self.races, words, launch.domain);
                // A count may leave no second thread.
                if !contested.is_empty() && *searches < MAX_SEARCHES && launch.count.is_null() {
                    let layout = |word| launch.shadow_word(word);
                    if let Some(race) = program.certain_race(self.races, words, launch.domain, &ranks(launch), &layout)
                    {
                        return Err(super::fault(self.kernel, race));
                    }
                    *searches += 1;
                }
                proofs.insert(proofs.key[..].into(), contested);
                contested
            }
        };
        Ok(contested)
    }

    /// `None` if the method does not suit the launch.
    pub fn checker(
        &self,
        launch: &Launch<'static>,
        method: Method,
        contested: Contested,
    ) -> Result<Option<&'static Checker>> {
        let launch = &Launch { kernel: self.kernel, ..*launch };
        // A replay notes a position and an index in a word each.
        let is_long = |len: usize| u32::try_from(len).is_err();
        if matches!(method, Method::Replay | Method::Tally)
            && (is_long(launch.threads) || launch.bindings().any(|it| is_long(it.region().hull().len())))
        {
            return Ok(None);
        }
        let key @ (.., is_wide) = (method, contested, launch.threads > Shadowing::MAX_NARROW_THREADS);
        let checkers = &mut lock(&self.state).checkers;
        if let Some((_, checker)) = checkers.iter().find(|(known, _)| *known == key) {
            return Ok(*checker);
        }
        let request = Request { method, contested, is_wide, ranks: &ranks(launch) };
        let made = match self.kernel.timed(|| self.kernel.program.checker(self.races, &request)) {
            // It nests more deeply than a device allows.
            Err(error) if error.kind() == ErrorKind::Compile => None,
            made => made?,
        };
        let checker = made.map(|(program, shadowing)| {
            let verdicts = Mutex::new((Memo::new(), SURVEY_CREDIT));
            &*Box::leak(Box::new(Checker { kernel: self.kernel.with_program(program), shadowing, method, verdicts }))
        });
        checkers.push((key, checker));
        Ok(checker)
    }

    /// Whether the survey passes for this launch. `run` finds that out, or gives `None` if it can't.
    pub fn verdict(
        &self,
        survey: &Checker,
        launch: &Launch<'static>,
        run: impl FnOnce() -> Result<Option<bool>>,
    ) -> Result<bool> {
        let key = {
            let (arguments, (memo, credit)) = (&mut lock(&self.state).arguments, &mut *lock(&survey.verdicts));
            arguments.read_for(&self.kernel.program, launch);
            match memo.get(launch, &arguments.words, survey.shadowing.words()) {
                Some(Some(passes)) => {
                    *credit = SURVEY_CREDIT.min(*credit + 1);
                    return Ok(passes);
                }
                None if *credit == 0 => {
                    memo.insert(memo.key[..].into(), None);
                    return Ok(false);
                }
                _ => *credit = credit.saturating_sub(1),
            }
            memo.key[..].into()
        };
        // Outside the locks, since it waits for the device.
        let passes = run()?;
        lock(&survey.verdicts).0.insert(key, passes);
        Ok(passes == Some(true))
    }
}

fn ranks(launch: &Launch) -> Vec<usize> {
    launch.bindings().map(|it| if it.buffer.rank == 0 { it.array.rank } else { it.buffer.rank }).collect()
}
