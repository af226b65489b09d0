//! `y += a * x`: bound by memory.

use amp::prelude::*;

use super::CHUNK;
use crate::contender::{Contender, Variant, on_amp, on_host};
use crate::gpu::Gpu;
use crate::shader::{self, Shader};
use crate::workload::{Problem, Sizes, Tolerance, Workload, noise};

pub const WORKLOAD: Workload = Workload {
    name: "saxpy",
    sizes: Sizes::STREAM,
    problem: |len| Problem {
        output: noise(len, 2),
        ..Problem::new(len, vec![noise(len, 1)], 0).with_params([A.to_bits()])
    },
    amp: |problem| with_amp(problem, A, false),
    fast_math: Some(|problem| with_amp(problem, A, true)),
    native: with_rayon,
    tuned_native: &[],
    wgpu: Some(with_wgsl),
    tuned_wgpu: Some(vectors_with_wgsl),
    strict: Tolerance::Exact,
    loose: Tolerance::Relative(1e-6),
};

const A: f32 = 0.3;

fn with_amp(problem: &Problem, a: f32, fast: bool) -> amp::Result<Box<dyn Contender>> {
    let x = Array::<f32>::from_slice(problem.input(0))?;
    on_amp(Array::<f32>::from_slice(problem.output())?, move |y| {
        launch!(fast, y.extent(), amp!(|i: usize| y[i] += a * x[i]))
    })
}

fn with_rayon(problem: &Problem) -> Box<dyn Contender> {
    let x = problem.input::<f32>(0).to_vec();
    on_host(problem.output::<f32>().to_vec(), move |y| {
        in_chunks!(y, CHUNK, |index, y| {
            for (y, x) in y.iter_mut().zip(&x[index * CHUNK..]) {
                *y += A * x;
            }
        });
    })
}

fn with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    shader::variants(gpu, problem, Shader::lines("scalar", include_str!("saxpy.wgsl"), problem.size))
}

fn vectors_with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    shader::variants(gpu, problem, Shader::lines("vec4", include_str!("saxpy_vec4.wgsl"), problem.size.div_ceil(4)))
}
