//! Sorts random words. Each time includes a copy of the unsorted keys, or later runs would sort sorted ones.

use amp::prelude::*;
use rayon::prelude::*;

use super::radix;
use crate::contender::{Contender, Variant, on_amp, on_host};
use crate::gpu::Gpu;
use crate::shader::{self, Shader};
use crate::workload::{Problem, Sizes, Tolerance, Workload, random};

pub const WORKLOAD: Workload = Workload {
    name: "sort",
    sizes: Sizes { small: 20_004, cpu: 1 << 21, gpu: 1 << 25 },
    problem: |len| Problem::new(len, vec![random(1).take(len).collect()], len),
    amp: with_amp,
    fast_math: None,
    native: with_rayon,
    tuned_native: &[("radix", radix_with_rayon)],
    wgpu: None,
    tuned_wgpu: None,
    strict: Tolerance::Exact,
    loose: Tolerance::Exact,
};

/// For a power of two from 2^12 to 2^16. With more keys a bitonic sort is too slow to be a fair baseline.
pub const FEW_KEYS: Workload = Workload { wgpu: Some(steps_with_wgsl), tuned_wgpu: Some(blocks_with_wgsl), ..WORKLOAD };

fn with_amp(problem: &Problem) -> amp::Result<Box<dyn Contender>> {
    let unsorted = Array::from_slice(&problem.inputs[0])?;
    on_amp(Array::<u32>::zeros(problem.size)?, move |keys| {
        unsorted.amp_iter().collect_into(&mut *keys)?;
        amp::sort(keys)
    })
}

fn with_rayon(problem: &Problem) -> Box<dyn Contender> {
    let unsorted = problem.inputs[0].clone();
    on_host(problem.output.clone(), move |keys| {
        keys.copy_from_slice(&unsorted);
        keys.par_sort_unstable();
    })
}

fn radix_with_rayon(problem: &Problem) -> Box<dyn Contender> {
    let (unsorted, mut scratch) = (problem.inputs[0].clone(), problem.output.clone());
    on_host(problem.output.clone(), move |keys| radix::sort(&unsorted, &mut scratch, keys))
}

fn steps_with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    shader::variants(gpu, problem, [bitonic(problem.size, 256, 1)])
}

fn blocks_with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    let limits = gpu.device.limits();
    let largest = limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x) as usize;
    let shapes = [(64, 4096), (256, 1024), (256, 4096), (1024, 2048), (1024, 4096)];
    let shapes = shapes.into_iter().filter(|&(group, _)| group <= largest);
    shader::variants(gpu, problem, shapes.map(|(group, block)| bitonic(problem.size, group, block)))
}

/// With a `block` of 1, every step is a dispatch.
fn bitonic(len: usize, group: usize, block: usize) -> Shader {
    let shader = Shader::new("bitonic", include_str!("sort_bitonic.wgsl"), &[("GROUP", group), ("BLOCK", block)]);
    let mut shader =
        if block == 1 { shader.step("copy", [len / group, 1]) } else { shader.step("sort_blocks", [len / block, 1]) };
    for run in block.ilog2() + 1..=len.ilog2() {
        for distance in (block.ilog2()..run).rev() {
            shader = shader.step("one_step", [len / 2 / group, 1]).with_params(vec![1 << run, 1 << distance]);
        }
        if block > 1 {
            shader = shader.step("merge_blocks", [len / block, 1]).with_params(vec![1 << run, 0]);
        }
    }
    shader
}
