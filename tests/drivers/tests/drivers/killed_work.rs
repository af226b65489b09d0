//! Work that a driver drops without a word is an error, and never a wrong value.

use amp::ErrorKind;
use amp::prelude::*;

use crate::mock::{has_adapter, pass_behind, submissions};

/// Enough for several workgroups, which tells a launch from the runtime's own dispatches.
const LEN: usize = 20_000;
const LAUNCHES: u32 = 3;

const OPENED: &str = "the device is open";
const LOST: &str = "the device was lost";

#[test]
fn a_wait_reports_it() {
    drop_each_dispatch("", "killed_work::wait");
}

#[test]
fn a_read_reports_it() {
    drop_each_dispatch("", "killed_work::read");
}

#[test]
fn a_read_reports_it_though_the_copies_are_dropped_too() {
    drop_each_dispatch("drop-copies,", "killed_work::read");
}

#[test]
fn a_read_reports_it_after_kernels_that_may_fault() {
    drop_each_dispatch("", "killed_work::read_after_checks");
}

/// Runs the test once for each dispatch that it makes, with that one dropped, and once with none dropped.
fn drop_each_dispatch(quirks: &str, test: &str) {
    if !has_adapter() {
        return;
    }
    let mut killed_launches = 0;
    for ordinal in 1.. {
        let stderr = pass_behind(&format!("{quirks}discrete,log,drop={ordinal}"), test);
        if !stderr.contains("(dropped)") {
            assert!(stderr.contains(OPENED) && !stderr.contains(LOST), "nothing was dropped:\n{stderr}");
            break;
        }
        let after_opening = stderr.split_once(OPENED).map_or("", |(_, rest)| rest);
        if submissions(after_opening).flatten().any(|size| size.ends_with("(dropped)") && !size.starts_with("1x1x1")) {
            assert!(stderr.contains(LOST), "dropping dispatch {ordinal} gave no error:\n{stderr}");
            killed_launches += 1;
        }
    }
    assert!(killed_launches >= LAUNCHES, "the mock killed only {killed_launches} launches");
}

/// Launches `step` in more than one submission, and says whether `finish` then finds the device lost.
fn run(step: fn(&mut Array<u32>) -> amp::Result<()>, finish: fn(&Array<u32>) -> amp::Result<()>) {
    // A device may refuse to open if one of its probes is dropped.
    let Ok(mut counts) = Array::zeros(LEN) else { return };
    eprintln!("{OPENED}");
    let is_lost = |outcome: amp::Result<()>| {
        outcome.inspect_err(|error| assert_eq!(error.kind(), ErrorKind::DeviceLost, "{error}")).is_err()
    };
    // An early error is allowed, but `finish` must still give its own.
    is_lost(step(&mut counts));
    is_lost(counts.accelerator().flush());
    for _ in 1..LAUNCHES {
        is_lost(step(&mut counts));
    }
    if is_lost(finish(&counts)) {
        eprintln!("{LOST}");
    }
}

/// It has no check, so its shader has no buffer for faults.
fn count(counts: &mut Array<u32>) -> amp::Result<()> {
    parallel_for_each(counts.extent(), amp!(|i| counts[i] = counts[i].wrapping_add(1)))
}

fn count_with_a_check(counts: &mut Array<u32>) -> amp::Result<()> {
    parallel_for_each(counts.extent(), amp!(|i| counts[i] = counts[i].checked_add(1).unwrap()))
}

fn read_counts(counts: &Array<u32>) -> amp::Result<()> {
    assert_eq!(counts.to_vec()?.into_iter().find(|count| *count != LAUNCHES), None, "a wrong value was read");
    Ok(())
}

#[test]
#[ignore = "another test runs this behind the mock"]
fn wait() {
    run(count, |counts| counts.accelerator().wait());
}

#[test]
#[ignore = "another test runs this behind the mock"]
fn read() {
    run(count, read_counts);
}

#[test]
#[ignore = "another test runs this behind the mock"]
fn read_after_checks() {
    run(count_with_a_check, read_counts);
}
