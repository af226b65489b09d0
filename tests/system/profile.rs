//! `AMP_PROFILE`, which prints as the process exits.

use amp::prelude::*;

use crate::harness::{ACCELERATORS, on_each};
use crate::process::{expect_pass, rerun};

const LINE: u32 = line!() + 7;

#[test]
#[ignore = "the other tests run this in a process of its own"]
fn child() {
    on_each(|| {
        let (input, mut sums) = (Array::from_slice(&[1u32; 512])?, Array::<u32>::zeros(256)?);
        (0..300).try_for_each(|_| parallel_for_each(256, amp!(|i| sums[i] += input[2 * i])))?;
        assert_eq!(sums.to_vec()?, [300; 256]);
        // Nothing waits for this one.
        parallel_for_each(256, amp!(|i| sums[input[i] as usize * i] = 0))
    });
}

#[test]
fn each_kernel_has_its_line_launches_times_and_transfers() {
    let report = expect_pass(rerun("profile::child").env("AMP_PROFILE", "1"));
    for accelerator in &*ACCELERATORS {
        let heading = format!("AMP_PROFILE: {}\n", accelerator.name());
        let table = report.split_once(&heading).expect(&report).1.split("AMP_PROFILE").next().unwrap();
        let row = |line: u32| -> Vec<_> {
            let row = table.lines().find(|row| row.ends_with(&format!("profile.rs:{line}")));
            row.expect(&report).split_whitespace().collect()
        };
        let (first, last, is_cpu) = (row(LINE), row(LINE + 3), accelerator.info().is_cpu);
        // The CPU runs them as machine code, and again as closures.
        assert_eq!((first[0], last[0]), if is_cpu { ("600", "2") } else { ("300", "1") }, "{report}");
        assert_eq!(first[3..7], if is_cpu { ["0", "B", "0", "B"] } else { ["2.0", "KiB", "1.0", "KiB"] }, "{report}");

        let notes: Vec<_> = table.lines().filter(|line| line.contains("ran on one thread")).collect();
        assert_eq!(notes.len(), usize::from(is_cpu), "{report}");
        assert!(notes.iter().all(|note| note.contains("1 of them") && note.contains("`sums`")), "{report}");

        let is_time = |cell: &str| cell.ends_with('s') && cell != "0.0ns";
        let timestamps = |(device, _): (wgpu::Device, _)| device.adapter_info().name.contains("llvmpipe");
        let is_timed = is_cpu || accelerator == &ACCELERATORS[0] && accelerator.wgpu().unwrap().is_some_and(timestamps);
        assert!(is_cpu || is_time(first[1]), "{report}");
        assert!(!is_timed || is_time(first[2]) && is_time(last[2]), "{report}");
    }
}

#[test]
fn nothing_is_printed_unless_it_is_asked_for() {
    assert!(!expect_pass(rerun("profile::child").env("AMP_PROFILE", "0")).contains("AMP_PROFILE"));
}
