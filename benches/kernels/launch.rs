//! The cost of a warm launch: 1,000 launches of a tiny kernel, each with another scalar, then one wait.

use amp::prelude::*;

use crate::contender::{Contender, contender, on_amp};
use crate::gpu::{Job, Variant};
use crate::workload::{Tolerance, Workload};

pub const WORKLOAD: Workload = Workload {
    name: "launch_x1000",
    size: 1000,
    test_size: 11,
    amp: with_amp,
    native: with_loop,
    wgsl: with_wgsl,
    // Sums of small whole numbers, so a lost launch or a stale scalar shows.
    wgsl_tolerance: Tolerance::Exact,
};

const LEN: usize = 64;

fn amounts(launches: usize) -> impl Iterator<Item = f32> {
    (1..=launches).map(|launch| launch as f32)
}

fn add(amount: f32, y: &mut Array<f32>) -> amp::Result<()> {
    parallel_for_each(y.extent(), amp!(|i| y[i] += amount))
}

fn with_amp(launches: usize) -> amp::Result<Box<dyn Contender>> {
    let y = Array::<f32>::zeros(LEN)?;
    on_amp(y, move |y| amounts(launches).try_for_each(|amount| add(amount, y)), |y| y.to_vec())
}

fn with_loop(launches: usize) -> Box<dyn Contender> {
    contender(0.0, move |y| *y += amounts(launches).sum::<f32>(), |&y| vec![y; LEN])
}

fn with_wgsl(launches: usize) -> Job {
    let source = include_str!("launch.wgsl");
    Job {
        inputs: Vec::new(),
        output: vec![0.0; LEN],
        decode: f32::from_bits,
        launches: amounts(launches).map(|amount| vec![LEN as u32, amount.to_bits()]).collect(),
        variants: vec![Variant { label: "scalar", source, group: [LEN as u32, 1], threads: [LEN, 1] }],
    }
}
