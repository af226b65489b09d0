//! The `main` of each generated crate. It prints a line for each event.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, panic, process, thread};

use amp::{Accelerator, Jit};

use super::judge::{Agreement, Judge, Judgement};

/// A program.
pub struct Case {
    pub number: usize,
    pub uses_f64: bool,
    pub may_be_refused: bool,
    pub run: fn(&Judge) -> Judgement,
}

/// The best wgpu adapter, and the same without optional features.
pub fn devices() -> Option<[Accelerator; 2]> {
    Accelerator::all().into_iter().find_map(|full| full.with_default_limits().map(|plain| [full, plain]))
}

/// Runs the cases whose numbers are the arguments.
pub fn main(cases: &[Case]) {
    let numbers: Vec<usize> = env::args().skip(1).map(|number| number.parse().expect("a number")).collect();
    let on_cpu = |(name, jit)| (name, Accelerator::cpu().with_jit(jit));
    let mut accelerators =
        Vec::from([("the CPU's machine code", Jit::Always), ("the CPU's closure", Jit::Never)].map(on_cpu));
    accelerators.extend(["wgpu", "wgpu without optional features"].into_iter().zip(devices().into_iter().flatten()));
    assert!(accelerators.len() > 2 || env::var_os("AMP_REQUIRE_WGPU").is_none(), "there is no usable wgpu adapter");
    // Proofs have nothing to do with features, and each shader costs time.
    if env::var_os("AMP_PROOFS").is_some_and(|setting| setting == "0") {
        accelerators.truncate(3);
    }
    let patience = env::var("AMP_FUZZ_PATIENCE").map_or(120, |seconds| seconds.parse().expect("a number"));
    let (progress, watched) = mpsc::channel();
    thread::spawn(move || {
        while watched.recv_timeout(Duration::from_secs(patience)) != Err(RecvTimeoutError::Timeout) {}
        eprintln!("no answer within {patience} seconds");
        process::abort();
    });
    panic::set_hook(Box::new(|_| {}));
    for &Case { number, uses_f64, may_be_refused, run } in cases.iter().filter(|case| numbers.contains(&case.number)) {
        progress.send(()).expect("the watchdog is running");
        println!("start {number}");
        match run(&Judge { accelerators: &accelerators, uses_f64, may_be_refused }) {
            Ok(Agreement::Same { returned, runs }) => println!("same {number} {returned} {runs}"),
            Ok(Agreement::Refused) => println!("refused {number}"),
            Err(difference) => println!("differs {number} {}", difference.replace('\n', " ")),
        }
    }
    process::exit(0);
}
