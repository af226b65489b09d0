//! Our share of a first launch: from saxpy's closure to WGSL. The rest is naga's and the driver's.

use std::hint::black_box;
use std::time::Duration;

use amp::prelude::*;

use crate::harness::Harness;
use crate::timing;

const TARGET: Duration = Duration::from_millis(2);

/// Reports the first compilation, whose code is still cold, as well as the median.
pub fn bench(harness: &mut Harness) {
    let x = Array::<f32>::zeros(1024).expect("the array should fit");
    let mut y = Array::<f32>::zeros(1024).expect("the array should fit");
    let mut compile = || drop(black_box(saxpy_wgsl(2.0, &x, &mut y).expect("saxpy should compile")));

    let mut cold = None;
    harness.criterion.bench_function("first_launch", |bencher| {
        cold.get_or_insert_with(|| timing::time(&mut compile));
        bencher.iter(&mut compile);
    });

    if let Some(cold) = cold.filter(|_| harness.measuring) {
        let median = timing::in_turns(1, 15, Duration::from_millis(500), |_| compile())[0].median;
        harness.report("first_launch", median, TARGET);
        harness.report("first_launch (first call)", cold, TARGET);
    }
}

fn saxpy_wgsl(a: f32, x: &Array<f32>, y: &mut Array<f32>) -> amp::Result<String> {
    amp::__private::wgsl(y.extent(), amp!(|i| y[i] += a * x[i]))
}
