//! The suite under criterion. `amp-compare` prints the ratios.
//!
//! ```text
//! cargo bench --bench kernels                  # everything
//! cargo bench --bench kernels -- saxpy/wgpu    # one comparison; the filter is a regular expression
//! ```
//!
//! Results are checked before anything is timed. Under `cargo test`, each side runs at a small size, untimed.

use std::time::Duration;

use amp_compare::{Clock, Plan, Suite};
use criterion::{Criterion, SamplingMode};

fn main() {
    let given = |flag: &str| std::env::args().any(|arg| arg == flag);
    let measuring = given("--bench") && !given("--test");
    let mut criterion = Criterion::default()
        .sample_size(10)
        .nresamples(10_000)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();

    let plan = Plan { budget: Duration::from_secs(if measuring { 2 } else { 0 }), clock: Clock::Wall };
    let suite = Suite::open(!measuring, None).unwrap_or_else(|error| panic!("{error}"));
    for comparison in suite.comparisons() {
        let name = comparison.name();
        let mut group = criterion.benchmark_group(&name);
        group.sampling_mode(SamplingMode::Flat);
        for side in &comparison.sides {
            // Criterion calls only what its filter selects, so any other side is never even prepared.
            let mut entrant = None;
            group.bench_function(side.name, |bencher| {
                let prepare = || side.prepare(plan).unwrap_or_else(|error| panic!("{name}: {error}"));
                let entrant = entrant.get_or_insert_with(prepare);
                assert!(entrant.failures().is_empty(), "{name}: {}", entrant.failures().join("; "));
                let contender = &mut entrant.contender;
                bencher.iter_custom(|times| contender.run(times as usize).expect("the work should run again"));
            });
        }
        group.finish();
    }
    criterion.final_summary();
}
