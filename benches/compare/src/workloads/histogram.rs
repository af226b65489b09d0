//! Counts words that are spread evenly over 256 bins.

use amp::prelude::*;
use rayon::prelude::*;

use super::CHUNK;
use crate::contender::{Contender, Variant, on_amp, on_host};
use crate::gpu::Gpu;
use crate::shader::{self, Shader};
use crate::workload::{Problem, Sizes, Tolerance, Workload, random};

pub const WORKLOAD: Workload = Workload {
    name: "histogram",
    sizes: Sizes::STREAM,
    problem: |len| Problem::new(len, vec![random(1).take(len).map(|word| word % BINS as u32).collect()], BINS),
    amp: with_amp,
    fast_math: None,
    native: with_rayon,
    wgpu: Some(with_wgsl),
    strict: Tolerance::Exact,
    loose: Tolerance::Exact,
};

const BINS: usize = 256;

fn with_amp(problem: &Problem) -> amp::Result<Box<dyn Contender>> {
    let keys = Array::from_slice(&problem.inputs[0])?;
    on_amp(Array::<u32>::zeros(BINS)?, move |counts| amp::histogram(&keys, counts))
}

fn with_rayon(problem: &Problem) -> Box<dyn Contender> {
    let keys = problem.inputs[0].clone();
    let count = |keys: &[u32]| {
        let mut counts = [0u32; BINS];
        keys.iter().for_each(|&key| counts[key as usize] += 1);
        counts
    };
    on_host(vec![0; BINS], move |out| {
        let add = |a: [u32; BINS], b: [u32; BINS]| std::array::from_fn(|bin| a[bin] + b[bin]);
        out.copy_from_slice(&keys.par_chunks(CHUNK).map(count).reduce(|| [0; BINS], add));
    })
}

fn with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    let runs = (!gpu.is_hardware).then_some(("by_runs", 4096, 16));
    let shaders =
        [("by_groups", 4, BINS), ("by_groups", 32, BINS)].into_iter().chain(runs).map(|(entry, items, group)| {
            let shader = Shader::new(entry, include_str!("histogram.wgsl"), &[("ITEMS", items), ("GROUP", group)]);
            shader.step("clear", [1, 1]).step(entry, [problem.size.div_ceil(4 * items * group), 1])
        });
    shader::variants(gpu, problem, shaders)
}
