//! What kernels print. Each case runs in a process of its own, whose output is read.

use amp::prelude::*;

use crate::harness::{ACCELERATORS, assert_says};
use crate::process::rerun;

const MARK: &str = "kernel: ";

#[restrict(amp)]
#[derive(Clone, Copy, Debug)]
enum Cell {
    Empty,
    Full { mass: f32, id: u64 },
}

#[test]
#[ignore = "another test runs this in a process of its own"]
fn prints_values() -> amp::Result<()> {
    let cells = Array::from_slice(&[Cell::Empty, Cell::Full { mass: 1.5, id: u64::MAX }])?;
    let mut lengths = Array::<usize>::zeros(2)?;
    parallel_for_each(
        2,
        amp!(|i| {
            let ratio = i as f32 / 3.0;
            println!("kernel: {i} {:?} {ratio:+.2} {:#06x} {} {{}}", cells[i], i as u8 + 10, 'é');
            if i == 1 {
                eprintln!("kernel: {:?}", (true, [-1i8, 2]));
                lengths[i] = dbg!(i * 7) + 1;
            }
        }),
    )?;
    assert_eq!(lengths.to_vec()?, [0, 8]);
    Ok(())
}

#[test]
#[ignore = "another test runs this in a process of its own"]
fn prints_too_much() -> amp::Result<()> {
    assert_says(parallel_for_each(FLOOD, amp!(|i| println!("kernel: {i}"))), &["printed more than the 1024 KiB"]);
    parallel_for_each(1, amp!(|_| println!("kernel: after")))
}

#[test]
#[ignore = "another test runs this in a process of its own"]
fn prints_under_the_lock() -> amp::Result<()> {
    let _held = std::io::stdout().lock();
    parallel_for_each(
        1 << 20,
        amp!(|i| if i % (1 << 18) == 1 {
            println!("kernel: {i}")
        }),
    )
}

#[test]
fn the_launcher_may_hold_the_standard_output() {
    assert_eq!(output_of("printing::prints_under_the_lock", "cpu").0.len(), 4);
}

const FLOOD: usize = 200_000;

/// The sorted lines that the kernels wrote to the standard output, and all of the standard error.
fn output_of(test: &str, accelerator: &str) -> (Vec<String>, String) {
    let output = rerun(test).env("AMP_ACCELERATOR", accelerator).output().unwrap();
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{stderr}");
    let mut lines: Vec<_> = stdout.lines().filter_map(|line| Some(line.split_once(MARK)?.1.to_owned())).collect();
    lines.sort();
    (lines, stderr.into_owned())
}

fn has_adapter() -> bool {
    !ACCELERATORS[0].info().is_cpu
}

#[test]
fn values_are_formatted_as_on_the_host() {
    for accelerator in has_adapter().then_some("gpu").into_iter().chain(["cpu"]) {
        let (lines, errors) = output_of("printing::prints_values", accelerator);
        let full = "1 Full { mass: 1.5, id: 18446744073709551615 } +0.33 0x000b é {}";
        assert_eq!(lines, ["0 Empty +0.00 0x000a é {}", full], "on {accelerator}");
        assert!(errors.contains("kernel: (true, [-1, 2])\n"), "{errors}");
        assert!(errors.contains("printing.rs:") && errors.contains("] i * 7 = 7\n"), "{errors}");
    }
}

#[test]
fn a_full_buffer_keeps_whole_lines_and_is_an_error() {
    if has_adapter() {
        let (mut lines, _) = output_of("printing::prints_too_much", "gpu");
        assert_eq!(lines.pop().unwrap(), "after");
        assert!((50_000..FLOOD).contains(&lines.len()), "{} lines", lines.len());
        assert!(lines.windows(2).all(|pair| pair[0] != pair[1]));
        assert!(lines.iter().all(|line| line.parse().is_ok_and(|i: usize| i < FLOOD)));
    }
}
