//! Inclusive prefix sums of integers, into an array that exists.

use amp::prelude::*;
use rayon::prelude::*;

use super::CHUNK;
use crate::contender::{Contender, Variant, on_amp, on_host};
use crate::gpu::Gpu;
use crate::shader::{self, COLLECTIVE_GROUP, Shader};
use crate::workload::{Problem, Sizes, Tolerance, Workload, random};

pub const WORKLOAD: Workload = Workload {
    name: "scan",
    sizes: Sizes::STREAM,
    // Small enough that no sum overflows.
    problem: |len| Problem::new(len, vec![random(1).take(len).map(|word| word >> 26).collect()], len),
    amp: with_amp,
    fast_math: None,
    native: with_rayon,
    wgpu: Some(with_wgsl),
    strict: Tolerance::Exact,
    loose: Tolerance::Exact,
};

fn with_amp(problem: &Problem) -> amp::Result<Box<dyn Contender>> {
    let x = Array::from_slice(&problem.inputs[0])?;
    on_amp(Array::<u32>::zeros(problem.size)?, move |out| x.amp_iter().inclusive_scan_into(0, amp!(|a, b| a + b), out))
}

fn with_rayon(problem: &Problem) -> Box<dyn Contender> {
    let x = problem.inputs[0].clone();
    on_host(problem.output.clone(), move |out| {
        let mut starts: Vec<u32> = x.par_chunks(CHUNK).map(|chunk| chunk.iter().sum()).collect();
        starts.iter_mut().fold(0, |before, sum| before + std::mem::replace(sum, before));
        out.par_chunks_mut(CHUNK).zip(x.par_chunks(CHUNK)).zip(starts).for_each(|((out, x), mut sum)| {
            for (out, x) in out.iter_mut().zip(x) {
                sum += x;
                *out = sum;
            }
        });
    })
}

fn with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    let runs = (!gpu.is_hardware).then_some((256, true));
    let shaders = [(2, false), (8, false)].into_iter().chain(runs).flat_map(|(items, by_runs)| {
        let groups = problem.size.div_ceil(4 * items * COLLECTIVE_GROUP);
        let (sum, scan, parts) = if by_runs {
            ("sum_runs", "scan_runs", groups * COLLECTIVE_GROUP)
        } else {
            ("sum_blocks", "scan_blocks", groups)
        };
        Shader::collective(gpu, "u32", include_str!("scan.wgsl"), &[("ITEMS", items)]).into_iter().map(move |shader| {
            let shader = shader.scratch(parts).step(sum, [groups, 1]);
            shader.step("scan_parts", [1, 1]).with_params(vec![parts as u32]).step(scan, [groups, 1])
        })
    });
    shader::variants(gpu, problem, shaders)
}
