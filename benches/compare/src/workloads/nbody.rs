//! The pull of every body on every other: bound by arithmetic. A body is a position and a mass.

use amp::prelude::*;

use crate::contender::{Contender, Variant, on_amp, on_host};
use crate::gpu::Gpu;
use crate::shader::{self, Shader};
use crate::workload::{Problem, Sizes, Tolerance, Workload, noise};

pub const WORKLOAD: Workload = Workload {
    name: "nbody",
    sizes: Sizes { small: 300, cpu: 4096, gpu: 1 << 16 },
    problem: |count| Problem::new(count, vec![noise(4 * count, 1)], 4 * count).with_params([SOFTENING.to_bits()]),
    amp: |problem| with_amp(problem, false),
    fast_math: Some(|problem| with_amp(problem, true)),
    native: with_rayon,
    tuned_native: &[("lanes", lanes_with_rayon)],
    wgpu: Some(with_wgsl),
    tuned_wgpu: Some(several_with_wgsl),
    strict: Tolerance::Exact,
    loose: Tolerance::OfLargest(1e-4),
};

const SOFTENING: f32 = 0.01;
/// Bodies in one of rayon's tasks.
const LANES: usize = 16;

#[restrict(cpu, amp)]
fn attract(sum: [f32; 4], me: [f32; 4], other: [f32; 4]) -> [f32; 4] {
    let (x, y, z) = (other[0] - me[0], other[1] - me[1], other[2] - me[2]);
    let inverse = 1.0 / (x * x + y * y + z * z + SOFTENING).sqrt();
    let pull = other[3] * inverse * inverse * inverse;
    [sum[0] + x * pull, sum[1] + y * pull, sum[2] + z * pull, 0.0]
}

fn with_amp(problem: &Problem, fast: bool) -> amp::Result<Box<dyn Contender>> {
    let (count, bodies) = (problem.size, Array::<[f32; 4]>::from_slice(problem.input(0))?);
    on_amp(Array::<[f32; 4]>::zeros(count)?, move |out| {
        launch!(
            fast,
            count,
            amp!(|i: usize| {
                let (me, mut sum) = (bodies[i], [0.0; 4]);
                for other in 0..count {
                    sum = attract(sum, me, bodies[other]);
                }
                out[i] = sum;
            }),
        )
    })
}

fn with_rayon(problem: &Problem) -> Box<dyn Contender> {
    let bodies = problem.input::<[f32; 4]>(0).to_vec();
    on_host(vec![[0.0; 4]; problem.size], move |out| {
        in_chunks!(out, LANES, |index, out| {
            for (out, &me) in out.iter_mut().zip(&bodies[index * LANES..]) {
                *out = bodies.iter().fold([0.0; 4], |sum, &other| attract(sum, me, other));
            }
        });
    })
}

/// Gives each body a lane, and each axis an array, so that the inner loop vectorises.
fn lanes_with_rayon(problem: &Problem) -> Box<dyn Contender> {
    let bodies = problem.input::<[f32; 4]>(0).to_vec();
    on_host(vec![[0.0; 4]; problem.size], move |out| {
        in_chunks!(out, LANES, |index, out| {
            let [mut x, mut y, mut z, mut sum_x, mut sum_y, mut sum_z] = [[0.0; LANES]; 6];
            for (lane, me) in bodies[index * LANES..][..out.len()].iter().enumerate() {
                [x[lane], y[lane], z[lane], _] = *me;
            }
            for &other in &bodies {
                for lane in 0..LANES {
                    let sum = [sum_x[lane], sum_y[lane], sum_z[lane], 0.0];
                    [sum_x[lane], sum_y[lane], sum_z[lane], _] = attract(sum, [x[lane], y[lane], z[lane], 0.0], other);
                }
            }
            for (lane, out) in out.iter_mut().enumerate() {
                *out = [sum_x[lane], sum_y[lane], sum_z[lane], 0.0];
            }
        });
    })
}

fn with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    let shader = |(entry, group): (&'static str, usize)| {
        Shader::new(entry, include_str!("nbody.wgsl"), &[("GROUP", group)])
            .step(entry, [problem.size.div_ceil(group), 1])
    };
    shader::variants(gpu, problem, [("plain", 64), ("plain", 256), ("tiled", 64), ("tiled", 256)].map(shader))
}

fn several_with_wgsl(gpu: &Gpu, problem: &Problem) -> Vec<Variant> {
    const SOURCE: &str = concat!(include_str!("nbody.wgsl"), include_str!("nbody_several.wgsl"));
    let shader = |entry, group: usize, bodies: usize, shares| {
        Shader::new(entry, SOURCE, &[("GROUP", group), ("BODIES", bodies), ("SHARES", shares)])
            .step(entry, [problem.size.div_ceil(group * bodies), 1])
    };
    let direct = [(64, 2), (32, 4)].map(|(group, bodies)| shader("direct", group, bodies, 1));
    let shared = [(128, 2, 1), (64, 2, 4), (32, 2, 8), (32, 4, 8)];
    let shared = shared.map(|(group, bodies, shares)| shader("by_shares", group, bodies, shares));
    shader::variants(gpu, problem, direct.into_iter().chain(shared))
}
