//! The algorithms, against plain Rust.

mod chains;
mod matrices;
mod mistakes;
mod random;
mod reductions;
mod scans;
mod sorting;

use std::fmt::Debug;

use amp::prelude::*;

use crate::harness::{ACCELERATORS, on_each, random};

/// Around the sizes of a thread's run, a tile's block and a span, and beyond one span.
const LENGTHS: [usize; 11] = [0, 1, 2, 47, 81, 256, 1793, 2816, 4096, 4113, 30_001];

/// Runs a test with each set of kernels. A GPU's run on the last accelerator, which has wgpu's default limits.
fn on_each_plan(test: impl Fn() -> amp::Result<()>) {
    on_each(|| {
        let is_last = Some(&amp::accelerator()?) == ACCELERATORS.last();
        if is_last { amp::support::as_on_poor_hardware(&test) } else { test() }
    });
}

/// The same, and with a GPU's usual tuning on a software adapter.
fn on_each_tuning(test: impl Fn() -> amp::Result<()>) {
    on_each_plan(&test);
    if let Some(software) = ACCELERATORS.iter().find(|accelerator| accelerator.info().is_software) {
        println!("on {}, as a GPU", software.name());
        software.install(|| amp::support::as_on_hardware(&test)).unwrap();
    }
}

fn words(len: usize) -> Vec<u32> {
    random(len as u64).take(len).collect()
}

/// Names the first difference, since whole arrays are too long to read.
#[track_caller]
fn assert_holds<T: amp::Element + PartialEq + Debug, const N: usize>(
    array: &Array<T, N>,
    expected: impl IntoIterator<Item = T>,
) {
    let (actual, expected) = (array.to_vec().unwrap(), Vec::from_iter(expected));
    assert_eq!(actual.len(), expected.len());
    if let Some(i) = (0..actual.len()).find(|&i| actual[i] != expected[i]) {
        panic!("element {i} of {} is {:?}, not {:?}", actual.len(), actual[i], expected[i]);
    }
}

/// The map `x -> factor * x + offset`. Composing them is associative, and any other order gives another result.
type Affine = (u32, u32);

const UNCHANGED: Affine = (1, 0);

#[restrict(cpu, amp)]
fn affine(word: u32) -> Affine {
    (word | 1, word >> 7)
}

#[restrict(cpu, amp)]
fn compose(first: Affine, second: Affine) -> Affine {
    (first.0.wrapping_mul(second.0), first.1.wrapping_mul(second.0).wrapping_add(second.1))
}

fn composition() -> impl amp::Fn2<Affine, Affine, Affine> {
    amp!(|a, b| compose(a, b))
}

fn composed(words: &[u32]) -> Affine {
    words.iter().copied().map(affine).fold(UNCHANGED, compose)
}

/// With overflow checks, a software adapter takes half a minute to compile a tiled scan of these.
#[restrict(amp)]
fn added<const N: usize>(a: [u32; N], b: [u32; N]) -> [u32; N] {
    std::array::from_fn(|k| a[k].wrapping_add(b[k]))
}
