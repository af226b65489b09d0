//! Each row's dot product with one vector: by an iterator chain in the kernel, and by the plain loop.

use amp::prelude::*;

use crate::contender::{Contender, on_amp, on_host};
use crate::workload::{Problem, Sizes, Tolerance, Workload, noise};

pub const WORKLOAD: Workload = Workload {
    name: "row_dot",
    sizes: Sizes { small: 1001, cpu: 1 << 17, gpu: 1 << 19 },
    problem: |count| Problem::new(count, vec![noise(count * LEN, 1), noise(LEN, 2)], count),
    amp: |problem| with(problem, chain),
    fast_math: None,
    native,
    tuned_native: &[],
    wgpu: None,
    tuned_wgpu: None,
    strict: Tolerance::Exact,
    loose: Tolerance::Exact,
};

const LEN: usize = 64;

type Rows = Array<[f32; LEN]>;

pub fn by_loop(problem: &Problem) -> amp::Result<Box<dyn Contender>> {
    with(problem, plain_loop)
}

fn chain(rows: &Rows, vector: &Rows, dots: &mut Array<f32>) -> amp::Result<()> {
    parallel_for_each(dots.extent(), amp!(|i| dots[i] = rows[i].iter().zip(&vector[0]).map(|(x, y)| x * y).sum()))
}

#[allow(clippy::needless_range_loop, reason = "the plain loop is the baseline")]
fn plain_loop(rows: &Rows, vector: &Rows, dots: &mut Array<f32>) -> amp::Result<()> {
    parallel_for_each(
        dots.extent(),
        amp!(|i| {
            let (x, y, mut sum) = (&rows[i], &vector[0], 0.0);
            for k in 0..LEN {
                sum += x[k] * y[k];
            }
            dots[i] = sum;
        }),
    )
}

fn with(
    problem: &Problem,
    dot: fn(&Rows, &Rows, &mut Array<f32>) -> amp::Result<()>,
) -> amp::Result<Box<dyn Contender>> {
    let upload = |input| Rows::from_slice(problem.input::<f32>(input).as_chunks().0);
    let (rows, vector) = (upload(0)?, upload(1)?);
    on_amp(Array::zeros(problem.size)?, move |dots| dot(&rows, &vector, dots))
}

fn native(problem: &Problem) -> Box<dyn Contender> {
    let [rows, vector] = [0, 1].map(|input| problem.input::<f32>(input).to_vec());
    on_host(vec![0f32; problem.size], move |dots| {
        for (dot, row) in dots.iter_mut().zip(rows.chunks(LEN)) {
            *dot = row.iter().zip(&vector).map(|(x, y)| x * y).sum();
        }
    })
}
