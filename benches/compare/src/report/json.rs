//! Everything that was measured, for other programs. Times are in seconds, for doing the work once.

use serde_json::{Value, json};

use super::throughput::Rate;
use super::{Means, Report, Section};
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
            "clock": if self.plan.clock == Clock::Cpu { "cpu" } else { "wall" },
            "comparisons": self.results.iter().map(comparison).collect::<Value>(),
            "geometric_means": {
                "wgpu": self.means(Section::Wgsl).map(means),
                "cpu": self.means(Section::Rayon).map(means),
            },
            "throughput": self.rates().iter().map(rate).collect::<Value>(),
            "failures": self.failures,
        });
        format!("{report:#}\n")
    }
}

fn comparison(it: &Measured) -> Value {
    json!({
        "name": it.heading.name(),
        "workload": it.heading.workload,
        "place": it.heading.place,
        "size": it.heading.size,
        "ratio_to_usual": it.usual_ratio(),
        "ratio_to_fastest": it.ratio(),
        "fast_math_to_fastest": it.fast_math_ratio(),
        "sides": it.sides.iter().map(|timed| (timed.name, side(timed))).collect::<Value>(),
    })
}

fn means(it: Means) -> Value {
    json!({ "usual": it.usual, "expert": it.expert, "fast_math_to_expert": it.fast_math })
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
    json!({ "workload": it.workload, "value": it.value, "unit": it.unit, "share_of_copy": it.share })
}
