//! Each row's dot product with one vector: by an iterator chain, and by the plain loop.

use amp::prelude::*;

use crate::contender::{Contender, on_amp};
use crate::harness::Harness;
use crate::workload::noise;

const LEN: usize = 64;

type Rows = Array<[f32; LEN]>;

pub fn bench(harness: &mut Harness) {
    harness.against_amp("dot by zip/wgpu", [1001, 1 << 17], [|n| with(n, by_chain), |n| with(n, by_loop)], 1.05);
}

fn by_chain(rows: &Rows, vector: &Rows, dots: &mut Array<f32>) -> amp::Result<()> {
    parallel_for_each(dots.extent(), amp!(|i| dots[i] = rows[i].iter().zip(&vector[0]).map(|(x, y)| x * y).sum()))
}

#[allow(clippy::needless_range_loop, reason = "the plain loop is the baseline")]
fn by_loop(rows: &Rows, vector: &Rows, dots: &mut Array<f32>) -> amp::Result<()> {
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

fn with(count: usize, dot: fn(&Rows, &Rows, &mut Array<f32>) -> amp::Result<()>) -> amp::Result<Box<dyn Contender>> {
    let random = |count, seed| Rows::from_slice(noise(count * LEN, seed).as_chunks().0);
    let (rows, vector) = (random(count, 1)?, random(1, 2)?);
    on_amp(Array::zeros(count)?, move |dots| dot(&rows, &vector, dots), |dots| dots.to_vec())
}
