//! Sums of floats. The result stays on the device.

use amp::prelude::*;

use super::CHUNK;
use crate::chunks;
use crate::contender::{Contender, Variant, on_amp, on_host};
use crate::gpu::Gpu;
use crate::shader::{self, COLLECTIVE_GROUP, Level, Shader, line};
use crate::workload::{Problem, Sizes, Tolerance, Workload, whole_floats};

/// `amp_iter().sum_into(..)`.
pub const LIBRARY: Workload = Workload {
    name: "reduce",
    sizes: Sizes::STREAM,
    problem: |len| Problem::new(len, vec![whole_floats(len, 1)], 1),
    amp: |problem| with_amp(problem, |x, total| x.amp_iter().sum_into(total)),
    fast_math: None,
    native: total_with_rayon::<1>,
    tuned_native: &[("lanes", total_with_rayon::<32>)],
    wgpu: Some(levels_with_wgsl),
    tuned_wgpu: Some(vectors_with_wgsl),
    strict: Tolerance::Exact,
    loose: Tolerance::Exact,
};

/// The textbook tree in tile memory, as a user writes it. It gives one sum for each tile.
pub const TILED: Workload = Workload {
    name: "tile_reduce",
    sizes: Sizes { small: 5 * TILE, cpu: 1 << 20, gpu: 1 << 25 },
    problem: |len| Problem::new(len, vec![whole_floats(len, 1)], len / TILE),
    amp: |problem| with_amp(problem, tiled),
    native: tiles_with_rayon::<1>,
    tuned_native: &[("lanes", tiles_with_rayon::<16>), ("tree split at barriers", trees_with_rayon)],
    wgpu: Some(|gpu, problem| {
        let shader = Shader::new("tree", include_str!("reduce_tiled.wgsl"), &[("TILE", TILE)]);
        shader::variants(gpu, problem, [shader.step("main", line(problem.size / TILE))])
    }),
    tuned_wgpu: Some(tile_vectors_with_wgsl),
    ..LIBRARY
};

const TILE: usize = 256;

fn tiled(x: &Array<f32>, sums: &mut Array<f32>) -> amp::Result<()> {
    parallel_for_each(
        x.extent().tile::<TILE>(),
        amp!(|t| {
            let mut slots = t.tile_static::<[f32; TILE]>();
            slots[t.local] = x[t];
            let mut stride = TILE / 2;
            while stride > 0 {
                t.barrier();
                if t.local < stride {
                    slots[t.local] += slots[t.local + stride];
                }
                stride /= 2;
            }
            if t.local == 0 {
                sums[t.tile] = slots[0];
            }
        }),
    )
}

fn with_amp(
    problem: &Problem,
    reduce: fn(&Array<f32>, &mut Array<f32>) -> amp::Result<()>,
) -> amp::Result<Box<dyn Contender>> {
    let x = Array::from_slice(problem.input(0))?;
    on_amp(Array::zeros(problem.output.len())?, move |out| reduce(&x, out))
}

fn total_with_rayon<const LANES: usize>(problem: &Problem) -> Box<dyn Contender> {
    let x = problem.input::<f32>(0).to_vec();
    let mut sums = vec![0.0; x.len().div_ceil(CHUNK)];
    on_host(vec![0f32], move |total| {
        in_chunks!(&mut sums, 1, |index, out| out[0] = sum::<LANES>(chunks::nth(&x, CHUNK, index)));
        total[0] = sums.iter().sum();
    })
}

fn tiles_with_rayon<const LANES: usize>(problem: &Problem) -> Box<dyn Contender> {
    let x = problem.input::<f32>(0).to_vec();
    on_host(vec![0.0; x.len() / TILE], move |sums| {
        in_chunks!(sums, CHUNK / TILE, |index, sums| {
            for (out, tile) in sums.iter_mut().zip(x[index * CHUNK..].as_chunks::<TILE>().0) {
                *out = sum::<LANES>(tile);
            }
        });
    })
}

/// With one lane this is `iter().sum()`, whose additions wait for each other. With more, the loop vectorises.
#[inline(always)]
fn sum<const LANES: usize>(values: &[f32]) -> f32 {
    let ((chunks, rest), mut sums) = (values.as_chunks::<LANES>(), [0.0; LANES]);
    for chunk in chunks {
        for (sum, value) in sums.iter_mut().zip(chunk) {
            *sum += value;
        }
    }
    sums.iter().sum::<f32>() + rest.iter().sum::<f32>()
}

/// The kernel of [`tiled`], with a loop over the tile's threads between each two barriers.
fn trees_with_rayon(problem: &Problem) -> Box<dyn Contender> {
    let x = problem.input::<f32>(0).to_vec();
    on_host(vec![0.0; x.len() / TILE], move |sums| {
        in_chunks!(sums, CHUNK / TILE, |index, sums| {
            for (out, tile) in sums.iter_mut().zip(x[index * CHUNK..].as_chunks::<TILE>().0) {
                let mut slots = *tile;
                for level in (0..TILE.ilog2()).rev() {
                    let (low, high) = slots.split_at_mut(1 << level);
                    for (low, high) in low.iter_mut().zip(high) {
                        *low += *high;
                    }
                }
                *out = slots[0];
            }
        });
    })
}

fn levels_with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    let levels = Level::all(problem.size);
    let shader = Shader::by_tree("f32", include_str!("reduce_levels.wgsl"), &[]).scratch(Level::words(&levels));
    let shader = shader.level("elements", &levels[0]);
    shader::variants(gpu, problem, [levels[1..].iter().fold(shader, |shader, level| shader.level("sums", level))])
}

fn vectors_with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    let shaders = [4, 16, 64].into_iter().flat_map(|items| {
        let groups = problem.size.div_ceil(4 * items * COLLECTIVE_GROUP);
        let constants = [("ITEMS", items)];
        Shader::collective(gpu, "f32", include_str!("reduce.wgsl"), &constants).into_iter().map(move |shader| {
            let shader = shader.scratch(groups).step("blocks", [groups, 1]);
            if groups == 1 { shader } else { shader.step("finish", [1, 1]) }
        })
    });
    shader::variants(gpu, problem, shaders)
}

fn tile_vectors_with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    let shader = |(group, lanes): (usize, usize)| {
        let constants = [("TILE", TILE), ("GROUP", group), ("LANES", lanes)];
        Shader::new("vec4", include_str!("reduce_tiled_vec4.wgsl"), &constants)
            .step("main", line((problem.size / TILE * lanes).div_ceil(group)))
    };
    shader::variants(gpu, problem, [(64, 1), (256, 8), (256, 16)].map(shader))
}
