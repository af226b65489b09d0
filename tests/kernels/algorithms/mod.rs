//! The algorithms, against plain Rust.

mod chains;
mod cpu;
mod matrices;
mod mistakes;
mod plumbing;
mod random;
mod reductions;
mod scans;
mod sorting;

use std::fmt::Debug;

use amp::prelude::*;

use crate::harness::{ACCELERATORS, on_each, random};

/// Around the sizes of a thread's run, a tile's block and a span, and beyond one span.
const LENGTHS: [usize; 11] = [0, 1, 2, 47, 81, 256, 1793, 2816, 4096, 4113, 30_001];

/// Runs a test on each accelerator. On the last, which has wgpu's default limits, there are few tiles and they never
/// hear from each other, so that short inputs take the rarest paths. Then it runs as on a device with no room for tiles.
fn on_each_plan(test: impl Fn() -> amp::Result<()>) {
    on_each(|| {
        let accelerator = amp::accelerator()?;
        let is_last = Some(&accelerator) == ACCELERATORS.last();
        if is_last { tuned(&accelerator, 3).install(&test) } else { test() }
    });
    if let Some(device) = ACCELERATORS.iter().find(|accelerator| !accelerator.info().is_cpu) {
        println!("on {}, with no tiles", device.name());
        tuned(device, 0).install(&test).unwrap();
    }
}

fn tuned(accelerator: &Accelerator, max_tiles: usize) -> Accelerator {
    let mut tuning = accelerator.tuning();
    tuning.max_tiles = max_tiles;
    tuning.max_spins = 0;
    accelerator.with_tuning(tuning)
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
