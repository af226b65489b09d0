//! The shapes that a tuner may try for a launch, and their pipelines.

use std::time::Instant;

use super::pipeline::Pipelines;
use super::shape::{Change, Coarsenings, Shape};
use super::tuner::{Build, Rivals};
use crate::backend::Launch;
use crate::wgpu::context::Context;

/// A driver may finish compiling only at the first dispatch, and a rival may have more code.
const BUILD_MARGIN: f64 = 3.0;

/// A smaller launch takes about as long in any shape.
const MIN_THREADS: usize = 1 << 15;

/// Whether the launch can be timed, and gives the same bits in any shape.
pub(super) fn may_tune(context: &Context, launch: &Launch) -> bool {
    let program = &launch.kernel.program;
    launch.threads >= MIN_THREADS
        && context.features.contains(wgpu::Features::TIMESTAMP_QUERY)
        && program.tile.is_none()
        && launch.count().is_none()
        && launch.loan().is_none()
        && program.is_deterministic()
}

pub(super) struct LaunchRivals<'a> {
    pub context: &'a Context,
    pub launch: &'a Launch<'a>,
    /// The index of the set of checks, and the set.
    pub checks: (usize, &'a [bool]),
    pub coarsenings: &'a mut Coarsenings,
    pub pipelines: &'a mut Pipelines,
}

impl Rivals for LaunchRivals<'_> {
    fn changes(&mut self) -> Vec<Change> {
        Change::all(self.launch, self.checks.1, self.coarsenings, self.context.info.max_tile_threads)
    }

    fn changed(&self, shape: Shape, change: Change) -> Shape {
        shape.changed(change, self.launch, self.context.info.max_tile_threads)
    }

    fn build(&mut self, shape: Shape, budget: f64) -> Build {
        if BUILD_MARGIN * self.pipelines.longest_build.as_secs_f64() > budget {
            return Build::TooDear;
        }
        let (set, checks) = self.checks;
        let start = Instant::now();
        let usable = self.pipelines.get(self.context, self.launch.kernel, (set, shape), checks).is_ok();
        Build::Done { seconds: start.elapsed().as_secs_f64(), usable }
    }
}
