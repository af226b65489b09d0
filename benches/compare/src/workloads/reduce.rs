//! Sums of floats. The result stays on the device.

use amp::prelude::*;
use rayon::prelude::*;

use super::CHUNK;
use crate::contender::{Contender, Variant, on_amp, on_host};
use crate::gpu::Gpu;
use crate::shader::{self, COLLECTIVE_GROUP, Shader, line};
use crate::workload::{Problem, Sizes, Tolerance, Workload, whole_floats};

/// `amp_iter().sum_into(..)`, against the best hand-written pair of passes.
pub const LIBRARY: Workload = Workload {
    name: "reduce",
    sizes: Sizes::STREAM,
    problem: |len| Problem::new(len, vec![whole_floats(len, 1)], 1),
    amp: |problem| with_amp(problem, |x, total| x.amp_iter().sum_into(total)),
    fast_math: None,
    native: |problem| {
        let x = problem.input::<f32>(0).to_vec();
        on_host(vec![0f32], move |out| out[0] = x.par_chunks(CHUNK).map(sum).sum())
    },
    wgpu: Some(best_with_wgsl),
    strict: Tolerance::Exact,
    loose: Tolerance::Exact,
};

/// The textbook tree in tile memory, as a user writes it. It gives one sum for each tile.
pub const TILED: Workload = Workload {
    name: "tile_reduce",
    sizes: Sizes { small: 5 * TILE, cpu: 1 << 20, gpu: 1 << 25 },
    problem: |len| Problem::new(len, vec![whole_floats(len, 1)], len / TILE),
    amp: |problem| with_amp(problem, tiled),
    native: |problem| {
        let x = problem.input::<f32>(0).to_vec();
        on_host(vec![0f32; x.len() / TILE], move |out| {
            out.iter_mut().zip(x.chunks(TILE)).for_each(|(out, x)| *out = sum(x))
        })
    },
    wgpu: Some(|gpu, problem| {
        let shader = Shader::new("tree", include_str!("reduce_tiled.wgsl"), &[("TILE", TILE)]);
        shader::variants(gpu, problem, [shader.step("main", line(problem.size / TILE))])
    }),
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

/// Keeps several sums, so that the loop vectorises.
fn sum(values: &[f32]) -> f32 {
    let (chunks, rest) = values.as_chunks::<16>();
    let lanes = chunks.iter().fold([0.0; 16], |sums, chunk| std::array::from_fn(|lane| sums[lane] + chunk[lane]));
    lanes.iter().chain(rest).sum()
}

fn best_with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    // A GPU likes neighbouring threads to read neighbours. A CPU likes each thread to read a long run.
    let runs = (!gpu.is_hardware).then_some((256, 1));
    let shaders =
        [(4, COLLECTIVE_GROUP), (32, COLLECTIVE_GROUP)].into_iter().chain(runs).flat_map(|(items, stride)| {
            let groups = problem.size.div_ceil(4 * items * COLLECTIVE_GROUP);
            let shaders =
                Shader::collective(gpu, "f32", include_str!("reduce.wgsl"), &[("ITEMS", items), ("STRIDE", stride)]);
            shaders.into_iter().map(move |it| it.scratch(groups).step("blocks", [groups, 1]).step("finish", [1, 1]))
        });
    shader::variants(gpu, problem, shaders)
}
