//! Everything that was measured, for other programs. Times are in seconds, for doing the work once.

use serde_json::{Value, json};

use super::Report;
use super::throughput::Rate;
use crate::Clock;
use crate::comparison::{Measured, Timed};

impl Report {
    /// The machine, every side's times, and the variants that lost.
    pub fn json(&self) -> String {
        let machine = &self.machine;
        let adapter = machine.adapter.as_ref();
        let report = json!({
            "adapter": adapter.map(|it| json!({ "name": it.name, "driver": it.driver, "is_hardware": it.is_hardware })),
            "processor": machine.processor,
            "threads": machine.threads,
            "cubecl": machine.cubecl,
            "check_only": machine.check_only,
            "clock": if self.clock == Clock::Cpu { "cpu" } else { "wall" },
            "comparisons": self.results.iter().map(comparison).collect::<Value>(),
            "against_wgsl": self.means().map(|[mean, fast]| json!({ "geometric_mean": mean, "with_fast_math": fast })),
            "throughput": self.rates().iter().map(rate).collect::<Value>(),
            "failures": self.failures,
        });
        format!("{report:#}\n")
    }
}

fn comparison(it: &Measured) -> Value {
    json!({
        "name": it.heading.name(),
        "size": it.heading.size,
        "ratio": (it.sides.len() > 1).then(|| it.ratio()),
        "target": it.heading.target,
        "sides": it.sides.iter().map(|timed| (timed.name, side(timed))).collect::<Value>(),
    })
}

fn side(Timed { trial, times, .. }: &Timed) -> Value {
    json!({
        "median": times.median,
        "best": times.best,
        "first_run": trial.first_run,
        "samples": times.samples,
        "repeats": times.repeats,
        "variant": trial.kept,
        "variants": trial.tried.iter().cloned().collect::<Value>(),
    })
}

fn rate(it: &Rate) -> Value {
    json!({ "workload": it.workload, "value": it.value, "unit": it.unit, "share_of_copy": it.share.map(|it| it[0]) })
}
