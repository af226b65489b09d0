//! A dot product: as one chain, and as a kernel that writes the products followed by their sum.

use amp::prelude::*;

use crate::contender::{Contender, on_amp, on_host};
use crate::workload::{Problem, Sizes, Tolerance, Workload, whole_floats};

pub const WORKLOAD: Workload = Workload {
    name: "fused_dot",
    sizes: Sizes::STREAM,
    problem: |len| Problem::new(len, vec![whole_floats(len, 1), whole_floats(len, 2)], 1),
    amp: fused,
    fast_math: None,
    native: |problem| {
        let [x, y] = [0, 1].map(|input| problem.input::<f32>(input).to_vec());
        on_host(vec![0f32], move |dot| dot[0] = x.iter().zip(&y).map(|(x, y)| x * y).sum())
    },
    tuned_native: &[],
    wgpu: None,
    tuned_wgpu: None,
    strict: Tolerance::Exact,
    loose: Tolerance::Exact,
};

fn fused(problem: &Problem) -> amp::Result<Box<dyn Contender>> {
    let (x, y) = upload(problem)?;
    on_amp(Array::<f32>::zeros(1)?, move |dot| x.amp_iter().zip(&y).map(amp!(|(x, y)| x * y)).sum_into(dot))
}

/// The array of products is kept between runs, so its allocation is not counted against this side.
pub fn separate(problem: &Problem) -> amp::Result<Box<dyn Contender>> {
    let (x, y) = upload(problem)?;
    let mut products = Array::<f32>::zeros(problem.size)?;
    on_amp(Array::<f32>::zeros(1)?, move |dot| {
        parallel_for_each(products.extent(), amp!(|i| products[i] = x[i] * y[i]))?;
        products.amp_iter().sum_into(dot)
    })
}

fn upload(problem: &Problem) -> amp::Result<(Array<f32>, Array<f32>)> {
    Ok((Array::from_slice(problem.input(0))?, Array::from_slice(problem.input(1))?))
}
