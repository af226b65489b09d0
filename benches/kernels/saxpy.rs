//! `y += a * x` over 16M elements: bound by memory.

use amp::prelude::*;
use rayon::prelude::*;

use crate::contender::{Contender, contender, on_amp};
use crate::gpu::{Job, Variant};
use crate::workload::{Tolerance, Workload, noise};

pub const WORKLOAD: Workload = Workload {
    name: "saxpy",
    size: 1 << 24,
    test_size: 70_001,
    amp: with_amp,
    native: with_rayon,
    wgsl: with_wgsl,
    wgsl_tolerance: Tolerance::Relative(1e-6),
};

const A: f32 = 0.3;

fn saxpy(a: f32, x: &Array<f32>, y: &mut Array<f32>) -> amp::Result<()> {
    parallel_for_each(y.extent(), amp!(|i| y[i] += a * x[i]))
}

fn with_amp(len: usize) -> amp::Result<Box<dyn Contender>> {
    let x = Array::from_slice(&noise(len, 1))?;
    let y = Array::from_slice(&noise(len, 2))?;
    on_amp(y, move |y| saxpy(A, &x, y), |y| y.to_vec())
}

fn with_rayon(len: usize) -> Box<dyn Contender> {
    const CHUNK: usize = 1 << 14;
    let x = noise(len, 1);
    let run = move |y: &mut Vec<f32>| {
        y.par_chunks_mut(CHUNK).zip(x.par_chunks(CHUNK)).for_each(|(y, x)| {
            for (y, x) in y.iter_mut().zip(x) {
                *y += A * x;
            }
        });
    };
    contender(noise(len, 2), run, Vec::clone)
}

fn with_wgsl(len: usize) -> Job {
    // The shaders fold the domain into rows of this many threads, since an axis holds only 65,535 groups.
    const ROW: usize = 1 << 16;
    let shapes = |label, source, threads: usize| {
        [64, 256].map(|x| Variant { label, source, group: [x, 1], threads: [ROW, threads.div_ceil(ROW)] })
    };
    let scalar = shapes("scalar", include_str!("saxpy.wgsl"), len);
    let vector = shapes("vec4", include_str!("saxpy_vec4.wgsl"), len.div_ceil(4));
    Job {
        inputs: vec![noise(len, 1)],
        output: noise(len, 2),
        decode: f32::from_bits,
        launches: vec![vec![len as u32, A.to_bits()]],
        variants: scalar.into_iter().chain(vector).collect(),
    }
}
