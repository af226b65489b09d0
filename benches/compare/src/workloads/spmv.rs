//! A sparse matrix in CSR form times a vector. Its indices come from memory, so amp must check them as it runs.

use amp::prelude::*;

use crate::contender::{Contender, Variant, on_amp, on_host};
use crate::gpu::Gpu;
use crate::shader::{self, Shader, line};
use crate::workload::{Problem, Sizes, Tolerance, Workload, noise, random};

pub const WORKLOAD: Workload = Workload {
    name: "spmv",
    sizes: Sizes { small: 1001, cpu: 1 << 18, gpu: 1 << 20 },
    problem,
    amp: |problem| with_amp(problem, false),
    fast_math: Some(|problem| with_amp(problem, true)),
    native: with_rayon,
    tuned_native: &[],
    wgpu: Some(with_wgsl),
    tuned_wgpu: Some(lanes_with_wgsl),
    strict: Tolerance::Exact,
    loose: Tolerance::Relative(1e-5),
};

/// A row has fewer entries than this, and half as many on average.
const LONGEST: u32 = 32;
/// How far from the diagonal they lie, as in a mesh.
const BAND: u32 = 4096;

fn problem(rows: usize) -> Problem {
    let (mut offsets, mut columns, mut distances) = (vec![0], Vec::new(), random(2));
    for (row, length) in (0..rows as u32).zip(random(1)) {
        let start = columns.len();
        columns.extend(distances.by_ref().take((length % LONGEST) as usize).map(|it| (row + it % BAND) % rows as u32));
        columns[start..].sort_unstable();
        offsets.push(columns.len() as u32);
    }
    let values = noise(columns.len(), 3);
    Problem::new(rows, vec![offsets, columns, values, noise(rows, 4)], rows)
}

fn with_amp(problem: &Problem, fast: bool) -> amp::Result<Box<dyn Contender>> {
    let (offsets, columns) = (Array::<u32>::from_slice(problem.input(0))?, Array::<u32>::from_slice(problem.input(1))?);
    let (values, x) = (Array::<f32>::from_slice(problem.input(2))?, Array::<f32>::from_slice(problem.input(3))?);
    on_amp(Array::<f32>::zeros(problem.size)?, move |y| {
        launch!(
            fast,
            y.extent(),
            amp!(|row: usize| {
                let mut sum = 0.0;
                for entry in offsets[row] as usize..offsets[row + 1] as usize {
                    sum += values[entry] * x[columns[entry] as usize];
                }
                y[row] = sum;
            }),
        )
    })
}

fn with_rayon(problem: &Problem) -> Box<dyn Contender> {
    const ROWS: usize = 1024;
    let [offsets, columns] = [0, 1].map(|input| problem.inputs[input].clone());
    let [values, x] = [2, 3].map(|input| problem.input::<f32>(input).to_vec());
    on_host(vec![0.0; problem.size], move |y| {
        in_chunks!(y, ROWS, |index, y| {
            for (y, ends) in y.iter_mut().zip(offsets[index * ROWS..].windows(2)) {
                let row = ends[0] as usize..ends[1] as usize;
                let entries = values[row.clone()].iter().zip(&columns[row]);
                *y = entries.fold(0.0, |sum, (value, &column)| sum + value * x[column as usize]);
            }
        });
    })
}

fn with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    shader::variants(gpu, problem, Shader::lines("thread per row", include_str!("spmv.wgsl"), problem.size))
}

fn lanes_with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    const SOURCE: &str = concat!(include_str!("spmv.wgsl"), include_str!("spmv_lanes.wgsl"));
    let fits = |&lanes: &usize| gpu.has_subgroups() && lanes <= gpu.info.subgroup_min_size as usize;
    let by_lanes = [2, 4, 8, 16].into_iter().filter(fits).map(|lanes| {
        Shader::new("subgroups", SOURCE, &[("GROUP", 256), ("LANES", lanes)])
            .step("by_lanes", line((problem.size * lanes).div_ceil(256)))
    });
    // A small group waits less for its longest row.
    let by_threads = Shader::new("thread per row", include_str!("spmv.wgsl"), &[("GROUP", 32)]);
    shader::variants(gpu, problem, by_lanes.chain([by_threads.step("main", line(problem.size.div_ceil(32)))]))
}
