//! A launch that repeats is tried in other shapes, which give the same bits.

use std::fs;

use amp::prelude::*;

use crate::environment::empty_folder;
use crate::harness::ACCELERATORS;
use crate::process::rerun;

const SIDES: [usize; 2] = [136, 256];

#[test]
#[ignore = "the other tests run this in a process of its own"]
fn child() -> amp::Result<()> {
    let grid = Array::from_fn(SIDES, |[y, x]| (y * 31 + x) as f32 * 0.37)?;
    let mut out = Array::<f32, 2>::zeros(SIDES)?;
    let (mut first, depth) = (None, 9);
    for _ in 0..60 {
        out.fill(0.0)?;
        let kernel = amp!(|[y, x]: [usize; 2]| {
            out[[y, x]] += grid[[y.saturating_sub(1), x]] * 0.3 + grid[[y, x]] + grid[[(y + 1).min(SIDES[0] - 1), x]];
        });
        parallel_for_each(SIDES, kernel)?;
        let looped = amp!(|[y, x]: [usize; 2]| {
            out[[y, x]] = (0..depth).fold(out[[y, x]], |sum, k| sum * 0.9 + grid[[y, (x ^ k) % SIDES[1]]]);
        });
        parallel_for_each(SIDES, looped)?;
        let results = out.to_vec()?;
        assert!(*first.get_or_insert_with(|| results.clone()) == results);
    }
    Ok(())
}

/// The shaders that the child builds if tuning may take this share of its time.
fn shaders(percent: &str) -> Vec<String> {
    let folder = empty_folder(&format!("tuning-{percent}"));
    let mut command = rerun("tuning::child");
    let output =
        command.env("AMP_ACCELERATOR", "gpu").env("AMP_TUNE", percent).env("AMP_DUMP", &folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    fs::read_dir(folder).unwrap().map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap()).collect()
}

#[test]
fn other_shapes_are_tried_only_if_there_is_time_for_them() {
    if ACCELERATORS[0] == Accelerator::cpu() {
        return;
    }
    assert_eq!(shaders("off").len(), 2);
    let tried = shaders("1000000000");
    assert!(tried.iter().any(|text| text.contains("let first_1")), "none is coarsened");
    assert!(tried.iter().any(|text| text.contains("@workgroup_size(32, 8, 1)")), "none has another workgroup");
    for is_unrolled in [true, false] {
        assert!(tried.iter().any(|text| text.contains("0.9f") && text.contains("round_1") == is_unrolled));
    }
}
