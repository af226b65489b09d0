//! Sums of floats. The result stays on the device.

use amp::prelude::*;

use crate::contender::{Contender, on_amp, on_host};
use crate::shader::{self, Shader, line};
use crate::workload::{Problem, Sizes, Tolerance, Workload, whole_floats};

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
    fast_math: None,
    strict: Tolerance::Exact,
    loose: Tolerance::Exact,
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
