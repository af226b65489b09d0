//! The naive product of square matrices. Every contender takes one dot product per element: no tiles, no loop
//! interchange.

use amp::prelude::*;
use rayon::prelude::*;

use crate::contender::{Contender, contender, on_amp};
use crate::gpu::{Job, Variant};
use crate::workload::{Tolerance, Workload, noise};

pub const WORKLOAD: Workload = Workload {
    name: "matmul",
    size: 512,
    test_size: 35,
    amp: with_amp,
    native: with_rayon,
    wgsl: with_wgsl,
    wgsl_tolerance: Tolerance::Relative(1e-5),
};

fn matmul(a: &Array<f32, 2>, b: &Array<f32, 2>, c: &mut Array<f32, 2>) -> amp::Result<()> {
    let inner = a.extent()[1];
    parallel_for_each(
        c.extent(),
        amp!(|[row, col]| {
            let mut sum = 0.0;
            for k in 0..inner {
                sum += a[[row, k]] * b[[k, col]];
            }
            c[[row, col]] = sum;
        }),
    )
}

fn with_amp(side: usize) -> amp::Result<Box<dyn Contender>> {
    let a = Array::from_shape([side, side], &noise(side * side, 1))?;
    let b = Array::from_shape([side, side], &noise(side * side, 2))?;
    let c = Array::<f32, 2>::zeros([side, side])?;
    on_amp(c, move |c| matmul(&a, &b, c), |c| c.to_vec())
}

fn with_rayon(side: usize) -> Box<dyn Contender> {
    let (a, b) = (noise(side * side, 1), noise(side * side, 2));
    let run = move |c: &mut Vec<f32>| {
        c.par_chunks_mut(side).zip(a.par_chunks(side)).for_each(|(c_row, a_row)| {
            for (col, c) in c_row.iter_mut().enumerate() {
                *c = a_row.iter().zip(b.chunks_exact(side)).map(|(a, b_row)| a * b_row[col]).sum();
            }
        });
    };
    contender(vec![0.0; side * side], run, Vec::clone)
}

fn with_wgsl(side: usize) -> Job {
    Job {
        inputs: vec![noise(side * side, 1), noise(side * side, 2)],
        output: vec![0.0; side * side],
        decode: f32::from_bits,
        launches: vec![vec![side as u32; 3]],
        variants: Variant::square(include_str!("matmul.wgsl"), side),
    }
}
