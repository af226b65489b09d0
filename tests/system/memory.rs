//! Long runs hold memory level, and running out of it is an error. Linux tells a process what it holds.
#![cfg(target_os = "linux")]

use std::process::Command;

use amp::prelude::*;

use crate::harness::{assert_says, on_each};
use crate::process::{expect_pass, rerun};

/// What the allocator and the driver may add once they are warm.
const SLACK_KIB: u64 = 4 << 10;

/// A figure of `/proc/self/status`.
fn status_kib(key: &str) -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status.lines().find_map(|line| line.strip_prefix(key)?.split_whitespace().next()?.parse().ok()).unwrap()
}

/// Runs `step` `times` times, and checks that the last four fifths take no more memory than the first.
fn stays_level(what: &str, times: u32, mut step: impl FnMut() -> amp::Result<()>) -> amp::Result<()> {
    let mut resident = Vec::new();
    for _ in 0..5 {
        (0..times / 5).try_for_each(|_| step())?;
        // Not the pages of files, which Linux takes back at will.
        resident.push(status_kib("RssAnon:") + status_kib("RssShmem:"));
    }
    eprintln!("{}: resident KiB after each fifth of {times} {what}: {resident:?}", amp::accelerator()?.name());
    assert!(resident.iter().all(|kib| *kib <= resident[0] + SLACK_KIB), "{what}: {resident:?}");
    Ok(())
}

fn soak(launches: u32, arrays: u32) {
    on_each(|| {
        let (one, mut sum) = (Array::from_slice(&[1u32])?, Array::<u32>::zeros(1)?);
        let mut add = |term: &Array<u32>| parallel_for_each(1, amp!(|i| sum[i] += term[i]));
        stays_level("launches", launches, || add(&one))?;
        stays_level("arrays", arrays, || add(&Array::from_slice(&[1; 1024])?))?;
        assert_eq!(sum.get(0)?, launches + arrays);
        Ok(())
    });
}

#[test]
fn launches_and_arrays_hold_memory_level() {
    expect_pass(rerun("memory::short_soak").env("RUST_LIB_BACKTRACE", "0"));
}

#[test]
#[ignore = "another test runs this in a process of its own"]
fn short_soak() {
    soak(100_000, 10_000);
}

#[test]
#[ignore = "this takes minutes, and needs a process of its own"]
fn long_soak() {
    soak(1_000_000, 100_000);
}

#[test]
fn an_array_larger_than_the_machine_is_an_error() {
    assert_says(Array::<u8>::zeros_on(&Accelerator::cpu(), 1 << 46), &["out of memory", "70368744177664 bytes"]);
}

#[test]
fn running_out_of_address_space_is_an_error() {
    // What a process maps depends on the driver and on the number of cores, so a first run measures it.
    let kib: u64 = expect_pass(&mut rerun("memory::footprint")).lines().last().unwrap().parse().unwrap();
    let child = rerun("memory::exhaust");
    let mut limited = Command::new("sh");
    limited.args(["-c", &format!("ulimit -v {} && exec \"$@\"", kib + (1 << 20)), "sh"]);
    expect_pass(limited.arg(child.get_program()).args(child.get_args()));
}

fn count_up(values: &mut Array<u32>) -> amp::Result<()> {
    parallel_for_each(1, amp!(|i| values[i] += 1))
}

#[test]
#[ignore = "another test runs this in a process of its own"]
fn footprint() {
    on_each(|| {
        let mut values = Array::zeros(1)?;
        count_up(&mut values)?;
        assert_eq!(values.get(0)?, 1);
        Ok(())
    });
    eprintln!("{}", status_kib("VmPeak:"));
}

#[test]
#[ignore = "another test runs this in a process of its own, whose address space it limits"]
fn exhaust() {
    on_each(|| {
        let info = amp::accelerator()?.info().clone();
        // The limit does not cover a card's memory.
        if !info.is_cpu && !info.is_software {
            return Ok(());
        }
        let (mut small, mut held) = (Array::zeros(1)?, Vec::new());
        count_up(&mut small)?;
        let outcome = (0..32).try_for_each(|_| Array::<u32>::zeros(16 << 20).map(|array| held.push(array)));
        assert_says(outcome, &["out of memory", "67108864 bytes"]);
        held.truncate(1);
        count_up(&mut small)?;
        count_up(&mut held[0])?;
        assert_eq!((small.get(0)?, held[0].get(0)?), (2, 1));
        Ok(())
    });
}
