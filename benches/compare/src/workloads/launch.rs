//! The cost of a warm launch, by a tiny kernel that adds a scalar to an array.

use amp::prelude::*;

use crate::contender::{Contender, Variant, batched, on_amp, on_amp_with, on_host, words};
use crate::gpu::Gpu;
use crate::shader::{self, Program, Shader};
use crate::workload::{Problem, Sizes, Tolerance, Workload};

/// Many launches, each with another scalar, then one wait.
pub const MANY: Workload = Workload {
    name: "launches",
    sizes: Sizes { small: 11, cpu: 1000, gpu: 1000 },
    problem: |launches| Problem { params: params(1.0), ..Problem::new(launches, Vec::new(), LEN) },
    amp: many_with_amp,
    fast_math: None,
    native: |problem| {
        let launches = problem.size;
        on_host(vec![0f32; LEN], move |y| y.iter_mut().for_each(|y| *y += amounts(launches).sum::<f32>()))
    },
    tuned_native: &[],
    wgpu: Some(|gpu, problem| shader::variants(gpu, problem, [adder(problem.size)])),
    tuned_wgpu: None,
    // Sums of small whole numbers, so a lost launch or a stale scalar shows.
    strict: Tolerance::Exact,
    loose: Tolerance::Exact,
};

/// One launch, and the read-back of its array.
pub const ROUND_TRIP: Workload = Workload {
    name: "round_trip",
    sizes: Sizes { small: 1, cpu: 1, gpu: 1 },
    amp: round_trip_with_amp,
    wgpu: Some(round_trip_with_wgpu),
    ..MANY
};

/// Many arrays that are each made and used in a launch, and then all dropped.
pub const ARRAYS: Workload = Workload {
    name: "arrays",
    sizes: Sizes { small: 11, cpu: 4000, gpu: 4000 },
    amp: arrays_with_amp,
    wgpu: None,
    ..MANY
};

const LEN: usize = 64;

fn amounts(launches: usize) -> impl Iterator<Item = f32> {
    (1..=launches).map(|launch| launch as f32)
}

fn add_each(launches: usize, y: &mut Array<f32>) -> amp::Result<()> {
    amounts(launches).try_for_each(|amount| parallel_for_each(y.extent(), amp!(|i| y[i] += amount)))
}

fn many_with_amp(problem: &Problem) -> amp::Result<Box<dyn Contender>> {
    let launches = problem.size;
    on_amp(Array::zeros(LEN)?, move |y| add_each(launches, y))
}

fn arrays_with_amp(problem: &Problem) -> amp::Result<Box<dyn Contender>> {
    let launches = problem.size;
    on_amp(Array::zeros(LEN)?, move |y: &mut Array<f32>| {
        let add = |amount| {
            let x = Array::filled(LEN, amount)?;
            parallel_for_each(LEN, amp!(|i| y[i] += x[i])).map(|()| x)
        };
        amounts(launches).map(add).collect::<amp::Result<Vec<_>>>().map(drop)
    })
}

fn round_trip_with_amp(problem: &Problem) -> amp::Result<Box<dyn Contender>> {
    let (launches, mut y) = (problem.size, Array::zeros(LEN)?);
    let run = move |host: &mut [f32; LEN]| {
        add_each(launches, &mut y)?;
        y.copy_to_slice(host)
    };
    on_amp_with([0.0; LEN], run, |host| Ok(words(host)))
}

fn params(amount: f32) -> Vec<u32> {
    vec![LEN as u32, amount.to_bits()]
}

fn adder(launches: usize) -> Shader {
    let shader = Shader::new("plain", include_str!("launch.wgsl"), &[]);
    amounts(launches).fold(shader, |shader, amount| shader.step("main", [1, 1]).with_params(params(amount)))
}

/// The dispatch, the copy and the mapping share one submission, and the staging buffer is kept.
fn round_trip_with_wgpu(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    let (gpu, program, staging) =
        (gpu.clone(), Program::new(gpu, problem, &[], &adder(problem.size)), gpu.staging(LEN));
    let run = move |host: &mut Vec<u32>, times| {
        (0..times).try_for_each(|_| gpu.submit_and_read(program.record(&gpu, 1), &program.output, &staging, host))
    };
    vec![(String::new(), batched(vec![0; LEN], run, |host| Ok(host.clone())))]
}
