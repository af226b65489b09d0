//! Our share of a first launch: from saxpy's closure to WGSL. The rest is naga's and the driver's.

use amp::prelude::*;

use crate::contender::{Contender, batched, on_host};
use crate::workload::{Problem, Sizes, Tolerance, Workload};

/// The result is the number of entry points in the WGSL.
pub const WORKLOAD: Workload = Workload {
    name: "first_launch",
    sizes: Sizes { small: 1024, cpu: 1024, gpu: 1024 },
    problem: |len| Problem::new(len, Vec::new(), 1),
    amp: |problem| with_amp(problem, 2.0),
    fast_math: None,
    native: |_| on_host(vec![0u32], |entry_points| entry_points[0] = 1),
    tuned_native: &[],
    wgpu: None,
    tuned_wgpu: None,
    strict: Tolerance::Exact,
    loose: Tolerance::Exact,
};

fn with_amp(problem: &Problem, a: f32) -> amp::Result<Box<dyn Contender>> {
    let x = Array::<f32>::zeros(problem.size)?;
    let mut y = Array::<f32>::zeros(problem.size)?;
    let compile = move |wgsl: &mut String, times| {
        for _ in 0..times {
            *wgsl = amp::support::wgsl(y.extent(), amp!(|i| y[i] += a * x[i]))?;
        }
        Ok(())
    };
    Ok(batched(String::new(), compile, |wgsl| Ok(vec![wgsl.matches("@compute").count() as u32])))
}
