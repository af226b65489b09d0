//! Times a case, and prints its row of the table.

use std::hint::black_box;
use std::time::{Duration, Instant};

use amp::{Array, Element, Result};

/// Contenders take turns, so that a busy spell of the machine slows them all.
const ROUNDS: usize = 5;
const TURN: Duration = Duration::from_millis(4);

/// amp may take this many times as long as the best baseline, or else `SLACK` longer.
const MAX_RATIO: f64 = 1.2;
const SLACK: Duration = Duration::from_micros(3);

/// A name, and code that leaves the expected result in a vector.
pub type Baseline<'a, T> = (&'a str, &'a dyn Fn(&mut Vec<T>));

/// Where amp leaves its result.
pub trait Output<T> {
    fn read(&self) -> Result<Vec<T>>;
}

impl<T: Element, const N: usize> Output<T> for Array<T, N> {
    fn read(&self) -> Result<Vec<T>> {
        self.to_vec()
    }
}

impl<T: Clone> Output<T> for Vec<T> {
    fn read(&self) -> Result<Vec<T>> {
        Ok(self.clone())
    }
}

pub struct Sweep {
    /// About how many items a case has.
    pub len: usize,
    words: Vec<String>,
}

impl Sweep {
    /// With any `words`, only the cases whose names start with one will run.
    pub fn new(words: Vec<String>) -> Self {
        println!("| Case | Items | amp, µs | Best baseline, µs | Which | Ratio | |\n|---|--:|--:|--:|---|--:|---|");
        Self { len: 0, words }
    }

    /// Whether to make the inputs for the cases whose names start with these.
    pub fn wants(&self, starts: &[&str]) -> bool {
        let may_match = |word: &String| starts.iter().any(|start| start.starts_with(word) || word.starts_with(start));
        self.words.is_empty() || self.words.iter().any(may_match)
    }

    /// Checks that each baseline agrees with `run`, and compares their least times.
    pub fn case<T: PartialEq + Clone, O: Output<T>>(
        &self,
        name: &str,
        mut out: O,
        run: impl Fn(&mut O) -> Result<()>,
        baselines: &[Baseline<T>],
    ) -> Result<()> {
        if !self.words.is_empty() && !self.words.iter().any(|word| name.starts_with(word)) {
            return Ok(());
        }
        let blank = out.read()?;
        run(&mut out)?;
        let actual = out.read()?;
        let mut expected = Vec::new();
        let mut times = Vec::new();
        for (which, baseline) in baselines {
            expected.clone_from(&blank);
            let start = Instant::now();
            baseline(&mut expected);
            times.push(start.elapsed());
            assert!(actual == expected, "`{name}` of {} items differs from {which}", self.len);
        }

        let mut ours = Duration::MAX;
        for _ in 0..ROUNDS {
            ours = ours.min(least(&mut || run(black_box(&mut out)).expect("it ran before")));
            let best = *times.iter().min().expect("a case has a baseline");
            for (time, (_, baseline)) in times.iter_mut().zip(baselines) {
                // A slow one that is far behind would only make the sweep long.
                if *time < (2 * best).max(10 * TURN) {
                    *time = least(&mut || baseline(black_box(&mut expected))).min(*time);
                }
            }
        }
        let (best, (which, _)) = times.into_iter().zip(baselines).min_by_key(|(time, _)| *time).expect("as above");
        let ratio = ours.div_duration_f64(best);
        let verdict = if ratio <= MAX_RATIO || ours <= best + SLACK { "" } else { "slow" };
        let [ours, best] = [ours, best].map(|time| time.as_secs_f64() * 1e6);
        println!("| {name} | {} | {ours:.1} | {best:.1} | {which} | {ratio:.2} | {verdict} |", self.len);
        Ok(())
    }

    /// A case whose result is one value on the host.
    pub fn value<T: PartialEq + Clone + Default>(
        &self,
        name: &str,
        run: impl Fn() -> Result<T>,
        serial: impl Fn() -> T,
        parallel: impl Fn() -> T,
    ) -> Result<()> {
        let baselines: [Baseline<T>; 2] = [("std", &|out| out[0] = serial()), ("rayon", &|out| out[0] = parallel())];
        self.case(name, vec![T::default()], |out| run().map(|value| out[0] = value), &baselines)
    }
}

/// The least time of the runs in one turn.
fn least(run: &mut dyn FnMut()) -> Duration {
    let turn = Instant::now();
    let mut least = Duration::MAX;
    while least == Duration::MAX || turn.elapsed() < TURN {
        let start = Instant::now();
        run();
        least = least.min(start.elapsed());
    }
    least
}
