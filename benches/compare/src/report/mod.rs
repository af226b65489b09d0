//! The results of a run, as Markdown, JSON and a chart.

mod chart;
mod json;
mod machine;
mod markdown;
mod throughput;

pub use machine::Machine;

use crate::comparison::Measured;
use crate::{Clock, Result};

/// The most that the geometric mean against hand-written WGSL may be.
const MEAN_TARGET: f64 = 0.9;

/// A part of the report.
#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Wgsl,
    Wgpu,
    GpuKernels,
    CubeCl,
    Rayon,
    Chains,
    Scaling,
    Throughput,
    FirstLaunch,
}

/// A section that is a table of ratios.
struct Table {
    section: Section,
    title: &'static str,
    /// The headings for the first side's time and the last side's.
    columns: [&'static str; 2],
}

const TABLES: [Table; 7] = [
    Table { section: Section::Wgsl, title: "Against hand-written WGSL", columns: ["amp", "WGSL"] },
    Table { section: Section::Wgpu, title: "Like for like against raw wgpu", columns: ["amp", "wgpu"] },
    Table {
        section: Section::GpuKernels,
        title: "The kernels for a GPU, on the software adapter",
        columns: ["amp", "WGSL"],
    },
    Table { section: Section::CubeCl, title: "Against CubeCL on wgpu", columns: ["amp", "CubeCL"] },
    Table { section: Section::Rayon, title: "The CPU accelerator against rayon", columns: ["amp", "rayon"] },
    Table { section: Section::Chains, title: "Iterator chains", columns: ["Chain", "Without"] },
    Table { section: Section::Scaling, title: "Ten times the input, on wgpu", columns: ["Whole", "A tenth"] },
];

/// What was measured, and where.
pub struct Report {
    machine: Machine,
    clock: Clock,
    results: Vec<Measured>,
    failures: Vec<String>,
}

impl Report {
    /// Starts with no results.
    pub fn new(machine: Machine, clock: Clock) -> Self {
        Self { machine, clock, results: Vec::new(), failures: Vec::new() }
    }

    /// Adds the times of the comparison `name`, or the reason that it has none.
    pub fn add(&mut self, name: String, result: Result<Measured>) {
        match result {
            Ok(measured) => self.results.push(measured),
            Err(error) => self.failures.push(format!("{name}: {error}")),
        }
    }

    /// The comparisons that gave a wrong result or an error. A missed target is not one.
    pub fn failures(&self) -> &[String] {
        &self.failures
    }

    fn rows(&self, section: Section) -> Vec<&Measured> {
        self.results.iter().filter(|it| it.heading.section == section).collect()
    }

    fn find(&self, name: &str) -> Option<&Measured> {
        self.results.iter().find(|it| it.heading.name() == name)
    }

    /// Sentences that say where the times come from, and what they can't show.
    fn preamble(&self) -> Vec<String> {
        let mut lines = self.machine.describe();
        if self.clock == Clock::Cpu {
            lines.push("Times are CPU time, summed over all threads.".into());
        }
        lines
    }

    /// The geometric mean of the ratios against hand-written WGSL, by default and with `fast_math` where it applies.
    fn means(&self) -> Option<[f64; 2]> {
        let rows = self.rows(Section::Wgsl);
        let mean = |ratio: fn(&Measured) -> f64| {
            (rows.iter().map(|row| ratio(row).ln()).sum::<f64>() / rows.len() as f64).exp()
        };
        (rows.len() > 1).then(|| [mean(Measured::ratio), mean(|it| it.fast_math_ratio().unwrap_or(it.ratio()))])
    }
}

/// A row's name. Only one table mixes places.
fn label(row: &Measured) -> String {
    if row.heading.section == Section::Chains { row.heading.name() } else { row.heading.workload.into() }
}
