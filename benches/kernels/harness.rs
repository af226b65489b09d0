//! Checks each pair of contenders, hands it to criterion, and ends with a table of ratios.

use std::time::Duration;

use amp::prelude::*;
use criterion::{Criterion, SamplingMode};

use crate::contender::Contender;
use crate::gpu::Gpu;
use crate::timing;
use crate::workload::{Tolerance, Workload};

/// Makes a contender of some size on the default accelerator.
type OnAmp = fn(usize) -> amp::Result<Box<dyn Contender>>;

/// Runs the benchmarks that the command line selects.
pub struct Harness {
    pub criterion: Criterion,
    /// False under `cargo test`.
    pub measuring: bool,
    table: Vec<String>,
}

impl Harness {
    /// Takes criterion's options.
    pub fn from_args() -> Self {
        let given = |flag: &str| std::env::args().any(|arg| arg == flag);
        let criterion = Criterion::default()
            .sample_size(10)
            .nresamples(10_000)
            .warm_up_time(Duration::from_millis(500))
            .measurement_time(Duration::from_secs(2))
            .configure_from_args();
        Self { criterion, measuring: given("--bench") && !given("--test"), table: Vec::new() }
    }

    /// Compares amp with hand-written WGSL. `accelerator` and `gpu` are the same adapter.
    pub fn against_wgsl(&mut self, workload: &Workload, accelerator: &Accelerator, gpu: &Gpu, target: f64) {
        let name = format!("{}/wgpu", workload.name);
        let measuring = self.measuring;
        let baseline = |size, expected: &[f32]| {
            let check = |who: &str, actual: &[f32]| workload.wgsl_tolerance.check(who, actual, expected);
            gpu.fastest(&name, (workload.wgsl)(size), measuring, check)
        };
        accelerator.install(|| self.compare(&name, workload, target, baseline));
    }

    /// Compares amp on the CPU accelerator with hand-written rayon.
    pub fn against_rayon(&mut self, workload: &Workload, cpu: &Accelerator, target: f64) {
        let name = format!("{}/cpu", workload.name);
        cpu.install(|| self.compare(&name, workload, target, |size, _| (workload.native)(size)));
    }

    /// Compares two ways to write one kernel, on the default accelerator.
    pub fn against_amp(&mut self, name: &str, sizes: [usize; 2], [ours, plain]: [OnAmp; 2], target: f64) {
        let size = sizes[usize::from(self.measuring)];
        self.time(name, target, || {
            let mut pair = [ours, plain].map(|make| make(size).expect("the arrays should fit"));
            let [actual, expected] = pair.each_mut().map(|contender| first_output(contender.as_mut()));
            Tolerance::Exact.check(&format!("{name}/amp"), &actual, &expected);
            pair
        });
    }

    fn compare(
        &mut self,
        name: &str,
        workload: &Workload,
        target: f64,
        baseline: impl Fn(usize, &[f32]) -> Box<dyn Contender>,
    ) {
        let size = if self.measuring { workload.size } else { workload.test_size };
        self.time(name, target, || {
            let expected = first_output((workload.native)(size).as_mut());
            let mut amp = (workload.amp)(size).expect("the arrays should fit");
            Tolerance::Exact.check(&format!("{name}/amp"), &first_output(amp.as_mut()), &expected);
            [amp, baseline(size, &expected)]
        });
    }

    fn time(&mut self, name: &str, target: f64, prepare: impl Copy + Fn() -> [Box<dyn Contender>; 2]) {
        // Criterion calls only what its filter selects, so a pair that is filtered out is never even prepared.
        let mut pair = None;
        let mut group = self.criterion.benchmark_group(name);
        group.sampling_mode(SamplingMode::Flat);
        for (index, side) in ["amp", "baseline"].into_iter().enumerate() {
            group.bench_function(side, |bencher| {
                let contender = &mut pair.get_or_insert_with(prepare)[index];
                bencher.iter(|| contender.run());
            });
        }
        group.finish();

        if let Some(mut pair) = pair.filter(|_| self.measuring) {
            let times = timing::in_turns(2, 15, Duration::from_secs(4), |index| pair[index].run());
            let (amp, baseline) = (times[0], times[1]);
            let (ratio, best) =
                (amp.median.div_duration_f64(baseline.median), amp.best.div_duration_f64(baseline.best));
            let [shown, best, goal] = [ratio, best, target].map(|ratio| format!("{ratio:.2}x"));
            let cells = [millis(amp.median), millis(baseline.median), shown, best, goal];
            self.table.push(row(name, cells, verdict(ratio <= target)));
        }
    }

    /// Adds a time whose target is absolute to the table.
    pub fn report(&mut self, name: &str, time: Duration, target: Duration) {
        let cells = [millis(time), String::new(), String::new(), String::new(), millis(target)];
        self.table.push(row(name, cells, verdict(time < target)));
    }

    /// Prints the table.
    pub fn finish(self) {
        self.criterion.final_summary();
        if !self.table.is_empty() {
            println!("\nMedians of samples taken alternately; `best` is the ratio of the fastest samples:\n");
            println!("{}", row("", ["amp", "baseline", "ratio", "best", "target"].map(String::from), ""));
            println!("{}", self.table.join("\n"));
        }
    }
}

fn first_output(contender: &mut dyn Contender) -> Vec<f32> {
    contender.run();
    contender.output()
}

fn row(name: &str, [amp, baseline, ratio, best, target]: [String; 5], verdict: &str) -> String {
    format!("{name:<26}{amp:>12}{baseline:>12}{ratio:>8}{best:>8}{target:>10}  {verdict}")
}

fn millis(time: Duration) -> String {
    format!("{:.3} ms", time.as_secs_f64() * 1e3)
}

fn verdict(met: bool) -> &'static str {
    if met { "met" } else { "MISSED" }
}
