//! The results of a run, as Markdown, JSON and a chart.

mod chart;
mod json;
mod machine;
mod markdown;
mod page;
mod throughput;

pub use machine::Machine;
pub use page::page_with;

use crate::comparison::Measured;
use crate::{Clock, Plan, Result};

/// A part of the report.
#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Wgsl,
    TextbookWgsl,
    Small,
    Wgpu,
    CubeCl,
    Rayon,
    TextbookRayon,
    Chains,
    Scaling,
    Throughput,
    FirstLaunch,
}

/// A section that is a table of ratios.
struct Table {
    section: Section,
    title: &'static str,
    against: Against,
}

/// What a table's first side is measured against.
#[derive(Clone, Copy, PartialEq)]
enum Against {
    /// Code as people usually write it, and an expert's.
    UsualAndExpert,
    /// One other side. These are the headings for the first side's time and for that one's.
    One([&'static str; 2]),
}

const TABLES: [Table; 9] = {
    use Against::{One, UsualAndExpert};
    const fn table(section: Section, title: &'static str, against: Against) -> Table {
        Table { section, title, against }
    }
    [
        table(Section::Wgsl, "Against hand-written WGSL", UsualAndExpert),
        table(Section::TextbookWgsl, "Textbook kernels against WGSL", UsualAndExpert),
        table(Section::Small, "Small inputs against WGSL", UsualAndExpert),
        table(Section::Wgpu, "Transfers and launches against raw wgpu", One(["amp", "wgpu"])),
        table(Section::CubeCl, "Against CubeCL on wgpu", One(["amp", "CubeCL"])),
        table(Section::Rayon, "The CPU accelerator against rayon", UsualAndExpert),
        table(Section::TextbookRayon, "Textbook kernels on the CPU accelerator", UsualAndExpert),
        table(Section::Chains, "Iterator chains", One(["Chain", "Without"])),
        table(Section::Scaling, "Ten times the input, on wgpu", One(["Whole", "A tenth"])),
    ]
};

/// The geometric means of a table's ratios.
struct Means {
    usual: f64,
    expert: f64,
    /// Against the expert's. A row that has no `fast_math` counts as it is.
    fast_math: f64,
}

/// What was measured, and where.
pub struct Report {
    machine: Machine,
    plan: Plan,
    results: Vec<Measured>,
    failures: Vec<String>,
}

impl Report {
    /// Starts with no results.
    pub fn new(machine: Machine, plan: Plan) -> Self {
        Self { machine, plan, results: Vec::new(), failures: Vec::new() }
    }

    /// Adds the times of the comparison `name`, or the reason that it has none.
    pub fn add(&mut self, name: String, result: Result<Measured>) {
        match result {
            Ok(measured) => {
                let left_out = measured.sides.iter().flat_map(|side| &side.trial.failures);
                self.failures.extend(left_out.map(|failure| format!("{name}: {failure}")));
                self.results.push(measured);
            }
            Err(error) => self.failures.push(format!("{name}: {error}")),
        }
    }

    /// The comparisons and variants that gave a wrong result or an error.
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
        if !self.plan.budget.is_zero() {
            lines.push(format!("Each comparison was timed for {} s.", self.plan.budget.as_secs_f64()));
        }
        if self.plan.clock == Clock::Cpu {
            lines.push("Times are CPU time, summed over all threads.".into());
        }
        lines
    }

    /// For a table that has both baselines, and several rows.
    fn means(&self, section: Section) -> Option<Means> {
        let rows = Some(self.rows(section)).filter(|rows| rows.len() > 1)?;
        let mean = |ratio: fn(&Measured) -> Option<f64>| {
            let logarithms = rows.iter().map(|row| ratio(row).map(f64::ln)).sum::<Option<f64>>()?;
            Some((logarithms / rows.len() as f64).exp())
        };
        Some(Means {
            usual: mean(Measured::usual_ratio)?,
            expert: mean(Measured::ratio)?,
            fast_math: mean(|row| row.fast_math_ratio().or(row.ratio()))?,
        })
    }
}

/// A row's name. Only one table mixes places.
fn label(row: &Measured) -> String {
    if row.heading.section == Section::Chains { row.heading.name() } else { row.heading.workload.into() }
}
