//! Sorts random words. Each time includes a copy of the unsorted keys, or later runs would sort sorted ones.

use amp::prelude::*;
use rayon::prelude::*;

use crate::contender::{Contender, on_amp, on_host};
use crate::workload::{Problem, Sizes, Tolerance, Workload, random};

pub const WORKLOAD: Workload = Workload {
    name: "sort",
    sizes: Sizes { small: 20_004, cpu: 1 << 21, gpu: 1 << 25 },
    problem: |len| Problem::new(len, vec![random(1).take(len).collect()], len),
    amp: with_amp,
    fast_math: None,
    native: with_rayon,
    wgpu: None,
    strict: Tolerance::Exact,
    loose: Tolerance::Exact,
};

fn with_amp(problem: &Problem) -> amp::Result<Box<dyn Contender>> {
    let unsorted = Array::from_slice(&problem.inputs[0])?;
    on_amp(Array::<u32>::zeros(problem.size)?, move |keys| {
        unsorted.amp_iter().collect_into(&mut *keys)?;
        amp::sort(keys)
    })
}

fn with_rayon(problem: &Problem) -> Box<dyn Contender> {
    let unsorted = problem.inputs[0].clone();
    on_host(problem.output.clone(), move |keys| {
        keys.copy_from_slice(&unsorted);
        keys.par_sort_unstable();
    })
}
