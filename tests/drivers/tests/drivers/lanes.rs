//! Results don't depend on which threads a driver puts in a subgroup.

use amp::prelude::*;

use crate::harness::random;
use crate::mock::{has_adapter, pass_behind};

fn pass_with_scrambled_lanes(test: &str) {
    if has_adapter() {
        pass_behind("discrete,scrambled-lanes", test);
    }
}

#[test]
fn shuffles_reductions_and_scans_of_subgroups_are_right() {
    pass_with_scrambled_lanes("lanes::subgroups");
}

#[test]
fn reductions_and_scans_of_tiles_are_right() {
    pass_with_scrambled_lanes("lanes::tiles");
}

#[test]
fn the_algorithms_are_right() {
    pass_with_scrambled_lanes("lanes::algorithms");
}

type Affine = (u32, u32);
const UNCHANGED: Affine = (1, 0);

/// Composes affine maps: associative, but not commutative.
#[restrict(cpu, amp)]
fn then((a, b): Affine, (c, d): Affine) -> Affine {
    (a.wrapping_mul(c), b.wrapping_mul(c).wrapping_add(d))
}

fn maps(len: usize) -> Vec<Affine> {
    random(2).map(|word| word | 1).zip(random(3)).take(len).collect()
}

/// What each of `values` gets from a reduction and the two scans, in runs of `len`.
fn collectives(values: &[Affine], len: usize) -> Vec<[Affine; 3]> {
    let fold = |part: &[Affine]| part.iter().copied().fold(UNCHANGED, then);
    values.chunks(len).flat_map(|run| (0..len).map(move |k| [run, &run[..=k], &run[..k]].map(fold))).collect()
}

#[test]
#[ignore = "another test runs this behind the mock"]
fn subgroups() -> amp::Result<()> {
    let values = maps(128);
    let x = Array::from_shape([8, 16], &values)?;
    let (mut out, mut mirrored) = (Array::zeros([8, 16])?, Array::zeros([8, 16])?);
    parallel_for_each(
        x.extent().tile::<4, 16>(),
        amp!(|t| {
            let lanes = t.subgroup::<4>();
            let scans = (lanes.inclusive_scan(x[t], then), lanes.exclusive_scan(x[t], UNCHANGED, then));
            out[t] = [lanes.reduce(x[t], then), scans.0, scans.1];
            mirrored[t] = lanes.shuffle(x[t], 3 - lanes.lane());
        }),
    )?;
    assert!(mirrored.to_vec()? == Vec::from_iter((0..128).map(|k| values[k ^ 3])), "a shuffle is wrong");
    assert!(out.to_vec()? == collectives(&values, 4), "a reduction or a scan is wrong");
    Ok(())
}

#[test]
#[ignore = "another test runs this behind the mock"]
fn tiles() -> amp::Result<()> {
    let values = maps(512);
    let (x, mut out) = (Array::from_slice(&values)?, Array::zeros(512)?);
    parallel_for_each(
        x.extent().tile::<256>(),
        amp!(|t| {
            out[t] = [t.reduce(x[t], then), t.inclusive_scan(x[t], then), t.exclusive_scan(x[t], UNCHANGED, then)];
        }),
    )?;
    assert!(out.to_vec()? == collectives(&values, 256), "a reduction or a scan is wrong");
    Ok(())
}

/// A test of the CPU accelerator calls this too.
#[test]
#[ignore = "another test runs this behind the mock"]
pub fn algorithms() -> amp::Result<()> {
    let mut words = Vec::from_iter(random(1).take(10_000).map(|word| word >> 16));
    let mut array = Array::from_slice(&words)?;
    let mut total = 0;
    let totals = Vec::from_iter(words.iter().map(|word| {
        total += word;
        total
    }));
    assert_eq!(array.amp_iter().sum()?, total);
    assert!(array.amp_iter().inclusive_scan(0, amp!(|a, b| a + b))?.to_vec()? == totals, "the scan is wrong");
    amp::sort(&mut array)?;
    words.sort();
    assert!(array.to_vec()? == words, "the sort is wrong");
    Ok(())
}
