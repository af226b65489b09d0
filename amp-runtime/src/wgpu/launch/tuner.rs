//! Finds the fastest [`Shape`] for a launch that repeats, by timing it on the device.
//!
//! Each launch earns a share of its own time as *credit*. When that covers building a rival's pipeline and a few runs
//! of it, the rival and the best so far take turns, in launches that the program makes anyway. What the rival loses is
//! paid from the credit too, so a short program never tries one.

use std::sync::{Arc, LazyLock};

use super::shape::{Change, Shape};
use crate::wgpu::timer::Sample;

/// The share of a kernel's time that may go to tuning it. `AMP_TUNE` gives it in percent, and any other word means none.
static SHARE: LazyLock<f64> = LazyLock::new(|| {
    let setting = std::env::var("AMP_TUNE").ok().filter(|setting| !setting.is_empty());
    f64::from(setting.map_or(5, |percent| percent.parse::<u32>().unwrap_or(0))) / 100.0
});

/// A poor rival of a longer launch might trip the device's watchdog.
const MAX_SECONDS: f64 = 0.1;
/// How many launches go by before the first is timed. Most programs never make so many.
const WARM_UP: u32 = 8;
/// A rival must win this many turns in a row, by this ratio.
const TURNS: usize = 3;
const MARGIN: f64 = 0.97;
/// What a launch loses by having a pass of its own, generously.
const TIMING_SECONDS: f64 = 50e-6;
/// How many different launches of one kernel are tuned at a time.
const MAX_TUNERS: usize = 8;

/// What makes two launches alike: the device, the set of checks, the usual shape and the domain.
pub(super) type Key = (u64, usize, Shape, [usize; 3]);

/// One kernel's tuners, with the one that was used last at the end.
#[derive(Default)]
pub(crate) struct Tuners(Vec<(Key, Tuner)>);

impl Tuners {
    /// `None` if tuning is off.
    pub(super) fn of(&mut self, key: Key) -> Option<&mut Tuner> {
        if *SHARE == 0.0 {
            return None;
        }
        let (_, _, usual, _) = key;
        let known = self.0.iter().position(|(other, _)| *other == key).map(|index| self.0.remove(index));
        if self.0.len() == MAX_TUNERS {
            self.0.remove(0);
        }
        self.0.push(known.unwrap_or_else(|| (key, Tuner::new(usual, *SHARE))));
        self.0.last_mut().map(|(_, tuner)| tuner)
    }
}

pub(super) struct Tuner {
    share: f64,
    best: Shape,
    /// The time of a launch in that shape, once one has been timed.
    seconds: Option<f64>,
    credit: f64,
    launches: u32,
    /// What is yet to be tried, with the next at the end. It is listed when the first launch has been timed.
    changes: Option<Vec<Change>>,
    trial: Option<Trial>,
    /// The launch that is being timed.
    pending: Option<Arc<Sample>>,
}

struct Trial {
    rival: Shape,
    /// The rival runs first, in case the driver compiles only then. After that each turn has the rival and the best.
    times: Vec<f64>,
}

/// What one launch is to do.
pub(super) struct Choice {
    pub shape: Shape,
    /// Where its time goes, if it is timed.
    pub sample: Option<Arc<Sample>>,
}

/// What a tuner asks about its launch.
pub(super) trait Rivals {
    /// What may be worth trying, in order.
    fn changes(&mut self) -> Vec<Change>;
    fn changed(&self, shape: Shape, change: Change) -> Shape;
    /// Builds the shape's pipeline, unless that would take more than `budget` seconds.
    fn build(&mut self, shape: Shape, budget: f64) -> Build;
}

pub(super) enum Build {
    TooDear,
    /// It took this many seconds. It is not `usable` if the driver refused it.
    Done {
        seconds: f64,
        usable: bool,
    },
}

impl Tuner {
    fn new(best: Shape, share: f64) -> Self {
        Self { share, best, seconds: None, credit: 0.0, launches: 0, changes: None, trial: None, pending: None }
    }

    pub fn choose(&mut self, rivals: &mut impl Rivals) -> Choice {
        self.launches = self.launches.saturating_add(1);
        self.credit += self.share * self.seconds.unwrap_or(0.0);
        // The timer lets go of a sample when all its dispatches have been timed.
        if let Some(sample) = self.pending.take_if(|sample| Arc::strong_count(sample) == 1) {
            match sample.seconds() {
                Some(seconds) => self.record(seconds),
                // It would never end on a device whose clock stands still.
                None => (self.trial, self.seconds) = (None, Some(f64::INFINITY)),
            }
        }
        let timed = if self.pending.is_some() || self.launches < WARM_UP { None } else { self.next_to_time(rivals) };
        let sample = timed.map(|_| self.pending.insert(Arc::default()).clone());
        Choice { shape: timed.unwrap_or(self.best), sample }
    }

    fn next_to_time(&mut self, rivals: &mut impl Rivals) -> Option<Shape> {
        let Some(seconds) = self.seconds else { return Some(self.best) };
        if let Some(trial) = &self.trial {
            return Some(if trial.is_rivals_turn() { trial.rival } else { self.best });
        }
        // Enough for a rival that takes three times as long.
        let budget = self.credit - 4.0 * (seconds + TIMING_SECONDS);
        if seconds > MAX_SECONDS || budget <= 0.0 {
            return None;
        }
        let changes = self.changes.get_or_insert_with(|| rivals.changes().into_iter().rev().collect());
        let rival = rivals.changed(self.best, *changes.last()?);
        if rival != self.best {
            let Build::Done { seconds, usable } = rivals.build(rival, budget) else { return None };
            self.credit -= seconds;
            self.trial = usable.then(|| Trial { rival, times: Vec::new() });
        }
        changes.pop();
        self.trial.as_ref().map(|trial| trial.rival)
    }

    fn record(&mut self, seconds: f64) {
        self.credit -= TIMING_SECONDS;
        let Some((trial, usual)) = self.trial.as_mut().zip(self.seconds) else {
            self.seconds = Some(seconds);
            self.credit += self.share * seconds * f64::from(self.launches);
            return;
        };
        if trial.is_rivals_turn() {
            self.credit -= (seconds - usual).max(0.0);
            return trial.times.push(seconds);
        }
        let rivals_time = trial.times[trial.times.len() - 1];
        trial.times.push(seconds);
        self.seconds = Some(seconds);
        if rivals_time >= MARGIN * seconds {
            self.trial = None;
        } else if trial.times.len() > 2 * TURNS {
            (self.best, self.seconds) = (trial.rival, Some(rivals_time));
            self.trial = None;
        }
    }
}

impl Trial {
    fn is_rivals_turn(&self) -> bool {
        self.times.is_empty() || self.times.len() % 2 == 1
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    const BUILD_SECONDS: f64 = 0.02;
    const USUAL: Shape = Shape {
        workgroup: [256, 1, 1],
        whole: false,
        coarsening: None,
        rolled: false,
        aligned: 0,
        shared: false,
        counted: false,
    };

    /// A device that refuses workgroups of 32.
    #[derive(Default)]
    struct Device {
        building: f64,
    }

    impl Rivals for Device {
        fn changes(&mut self) -> Vec<Change> {
            [32, 64, 256, 128, 16].map(|width| Change::Workgroup([width, 1, 1])).to_vec()
        }

        fn changed(&self, shape: Shape, change: Change) -> Shape {
            let Change::Workgroup(workgroup) = change else { unreachable!("it lists no other") };
            Shape { workgroup, ..shape }
        }

        fn build(&mut self, shape: Shape, budget: f64) -> Build {
            if budget < BUILD_SECONDS {
                return Build::TooDear;
            }
            self.building += BUILD_SECONDS;
            Build::Done { seconds: BUILD_SECONDS, usable: shape.workgroup[0] != 32 }
        }
    }

    /// The width that it ends with, and the most that it ever was behind the usual shape, as a ratio.
    fn tuned(launches: u32, milliseconds: impl Fn(u32, u32) -> f64) -> (u32, f64) {
        let (mut tuner, mut device) = (Tuner::new(USUAL, 0.05), Device::default());
        let (mut spent, mut usual, mut worst) = (0.0, 0.0, 0f64);
        for launch in 0..launches {
            let Choice { shape, sample } = tuner.choose(&mut device);
            assert_ne!(shape.workgroup[0], 32);
            let seconds = milliseconds(shape.workgroup[0], launch) / 1e3;
            sample.inspect(|sample| sample.add(Duration::from_secs_f64(seconds)));
            spent += seconds;
            usual += milliseconds(256, launch) / 1e3;
            worst = worst.max((spent + device.building) / usual);
        }
        (tuner.best.workgroup[0], worst)
    }

    #[test]
    fn the_fastest_shape_wins_within_the_share() {
        let times = |width, _| match width {
            128 => 0.8,
            256 => 1.0,
            _ => 3.0,
        };
        let (width, worst) = tuned(5000, times);
        assert!(width == 128 && worst > 1.0 && worst <= 1.05, "{width} {worst}");
        assert_eq!(tuned(300, times), (256, 1.0));
    }

    #[test]
    fn one_lucky_run_does_not_win() {
        assert_eq!(tuned(5000, |_, launch| if launch % 5 == 0 { 0.5 } else { 1.0 }).0, 256);
    }

    #[test]
    fn a_long_launch_is_left_alone() {
        assert_eq!(tuned(100, |width, _| if width == 256 { 500.0 } else { 1.0 }), (256, 1.0));
    }
}
