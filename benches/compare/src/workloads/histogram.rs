//! Counts words that are spread evenly over 256 bins.

use amp::prelude::*;

use super::CHUNK;
use crate::chunks;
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
    native: with_rayon::<1>,
    tuned_native: &[("four tables", with_rayon::<4>)],
    wgpu: Some(with_wgsl),
    tuned_wgpu: Some(long_runs_with_wgsl),
    strict: Tolerance::Exact,
    loose: Tolerance::Exact,
};

const BINS: usize = 256;

fn with_amp(problem: &Problem) -> amp::Result<Box<dyn Contender>> {
    let keys = Array::from_slice(&problem.inputs[0])?;
    on_amp(Array::<u32>::zeros(BINS)?, move |counts| amp::histogram(&keys, counts))
}

/// With several tables, equal keys that are neighbours don't wait for each other.
fn with_rayon<const TABLES: usize>(problem: &Problem) -> Box<dyn Contender> {
    const KEYS: usize = 8 * CHUNK;
    let keys = problem.inputs[0].clone();
    let mut parts = vec![[[0u32; BINS]; TABLES]; keys.len().div_ceil(KEYS)];
    on_host(vec![0; BINS], move |counts| {
        in_chunks!(&mut parts, 1, |index, part| {
            let mut tables = [[0; BINS]; TABLES];
            let (groups, rest) = chunks::nth(&keys, KEYS, index).as_chunks::<TABLES>();
            rest.iter().for_each(|&key| tables[0][key as usize] += 1);
            for keys in groups {
                for (table, &key) in tables.iter_mut().zip(keys) {
                    table[key as usize] += 1;
                }
            }
            part[0] = tables;
        });
        counts.fill(0);
        for table in parts.as_flattened() {
            counts.iter_mut().zip(table).for_each(|(count, part)| *count += part);
        }
    })
}

fn with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    shader::variants(gpu, problem, [counter(problem.size, 4)])
}

fn long_runs_with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    shader::variants(gpu, problem, [16, 32, 64].map(|items| counter(problem.size, items)))
}

fn counter(len: usize, items: usize) -> Shader {
    let shader = Shader::new("by_groups", include_str!("histogram.wgsl"), &[("ITEMS", items), ("GROUP", BINS)]);
    shader.step("clear", [1, 1]).step("by_groups", [len.div_ceil(4 * items * BINS), 1])
}
