//! Inclusive prefix sums of integers, into an array that exists.

use amp::prelude::*;

use super::CHUNK;
use crate::chunks;
use crate::contender::{Contender, Variant, on_amp, on_host};
use crate::gpu::Gpu;
use crate::shader::{self, COLLECTIVE_GROUP, Level, Shader};
use crate::workload::{Problem, Sizes, Tolerance, Workload, random};

pub const WORKLOAD: Workload = Workload {
    name: "scan",
    sizes: Sizes::STREAM,
    // Small enough that no sum overflows.
    problem: |len| Problem::new(len, vec![random(1).take(len).map(|word| word >> 26).collect()], len),
    amp: with_amp,
    fast_math: None,
    native: with_rayon,
    tuned_native: &[("in rounds", rounds_with_rayon)],
    wgpu: Some(levels_with_wgsl),
    tuned_wgpu: Some(vectors_with_wgsl),
    strict: Tolerance::Exact,
    loose: Tolerance::Exact,
};

fn with_amp(problem: &Problem) -> amp::Result<Box<dyn Contender>> {
    let x = Array::from_slice(&problem.inputs[0])?;
    on_amp(Array::<u32>::zeros(problem.size)?, move |out| x.amp_iter().inclusive_scan_into(0, amp!(|a, b| a + b), out))
}

fn with_rayon(problem: &Problem) -> Box<dyn Contender> {
    let x = problem.inputs[0].clone();
    on_host(problem.output.clone(), move |out| scan(&x, 0, out))
}

/// Scans a few chunks for each thread at a time, so that the second pass finds them in the cache.
fn rounds_with_rayon(problem: &Problem) -> Box<dyn Contender> {
    let (x, round) = (problem.inputs[0].clone(), 8 * CHUNK * rayon::current_num_threads());
    on_host(problem.output.clone(), move |out| {
        // On a worker, so that the pool is not woken from outside for each round.
        rayon::scope(|_| {
            out.chunks_mut(round).zip(x.chunks(round)).fold(0, |before, (out, x)| {
                scan(x, before, out);
                out[out.len() - 1]
            })
        });
    })
}

/// Sums each chunk, and then scans each from the sum of those before it.
fn scan(x: &[u32], before: u32, out: &mut [u32]) {
    let mut starts = vec![0; x.len().div_ceil(CHUNK)];
    in_chunks!(&mut starts, 1, |index, sum| sum[0] = chunks::nth(x, CHUNK, index).iter().sum());
    starts.iter_mut().fold(before, |before, sum| before + std::mem::replace(sum, before));
    in_chunks!(out, CHUNK, |index, out| {
        let mut sum = starts[index];
        for (out, x) in out.iter_mut().zip(&x[index * CHUNK..]) {
            sum += x;
            *out = sum;
        }
    });
}

fn levels_with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    let levels = Level::all(problem.size);
    let (elements, totals) = (&levels[0], &levels[1..]);
    let shader = Shader::by_tree("u32", include_str!("scan_levels.wgsl"), &[]).scratch(Level::words(&levels));
    let shader = shader.level("scan_elements", elements);
    let shader = totals.iter().fold(shader, |shader, level| shader.level("scan_totals", level));
    let shader = totals.iter().rev().skip(1).fold(shader, |shader, level| shader.level("add_to_totals", level));
    shader::variants(gpu, problem, [shader.level("add_to_elements", elements)])
}

fn vectors_with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    let shaders = [1, 4].into_iter().flat_map(|items| {
        let groups = problem.size.div_ceil(4 * items * COLLECTIVE_GROUP);
        Shader::collective(gpu, "u32", include_str!("scan.wgsl"), &[("ITEMS", items)]).into_iter().map(move |shader| {
            if groups == 1 {
                return shader.scratch(groups).step("scan_blocks", [1, 1]);
            }
            let shader = shader.scratch(groups).step("sum_blocks", [groups, 1]);
            shader.step("scan_parts", [1, 1]).with_params(vec![groups as u32]).step("scan_blocks", [groups, 1])
        })
    });
    let in_one_pass = [4, 8].into_iter().filter(|_| gpu.has_subgroups() && gpu.lets_groups_wait());
    shader::variants(gpu, problem, shaders.chain(in_one_pass.map(|items| look_back(problem.size, items))))
}

fn look_back(len: usize, items: usize) -> Shader {
    let groups = len.div_ceil(4 * items * COLLECTIVE_GROUP);
    Shader::by_subgroups("u32", include_str!("scan_look_back.wgsl"), &[("ITEMS", items)])
        .named("look-back")
        .scratch(1 + 2 * groups)
        .step("clear", [groups.div_ceil(COLLECTIVE_GROUP), 1])
        .step("main", [groups, 1])
}
