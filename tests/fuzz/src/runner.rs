//! The `main` of each generated crate, which gets a copy of this file. It prints a line for each event.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use amp::{Accelerator, Array};

/// The arguments of a program.
pub type Input = (u32, i32, u32, f32);
/// A program as plain Rust, with its log.
pub type Native = fn(&dyn Fn(u32), Input);
/// Launches the program that the second array selects. The first gets a count of events, and the last 256.
pub type Launch = fn(&mut Array<u32>, &Array<(u32, Input)>) -> amp::Result<()>;

/// A program's number, whether it uses `f64`, and its two forms.
pub struct Case(pub usize, pub bool, pub Native, pub Launch);

/// The best wgpu adapter, and the same without optional features.
pub fn devices() -> Option<[Accelerator; 2]> {
    Accelerator::all().into_iter().find_map(|full| full.with_default_limits().map(|plain| [full, plain]))
}

/// Runs the cases from the one that the first argument gives, so that a crash loses only one.
pub fn main(cases: &[Case]) {
    let first = std::env::args().nth(1).map_or(0, |first| first.parse().expect("a number"));
    let devices = devices().expect("there is no usable wgpu adapter");
    let (progress, watched) = mpsc::channel();
    std::thread::spawn(move || {
        while watched.recv_timeout(Duration::from_secs(60)) != Err(RecvTimeoutError::Timeout) {}
        eprintln!("no answer within a minute");
        std::process::exit(1);
    });
    panic::set_hook(Box::new(|_| {}));
    let inputs = inputs();
    for case in &cases[first..] {
        progress.send(()).expect("the watchdog is running");
        println!("start {}", case.0);
        match compare(case, &inputs, &devices) {
            Ok(returned) => println!("same {} {returned} {}", case.0, inputs.len()),
            Err(difference) => println!("differs {} {}", case.0, difference.replace('\n', " ")),
        }
    }
    std::process::exit(0);
}

/// Many are small, since edge values often end a program early with a panic.
fn inputs() -> Vec<Input> {
    let mut inputs = vec![
        (0, 0, 0, 0.0),
        (1, -1, 2, -0.0),
        (u32::MAX, i32::MIN, 1, f32::NAN),
        (1 << 31, i32::MAX, u32::MAX, f32::INFINITY),
        (255, -128, 32, -2.5),
        (65_535, -1, 1 << 31, -f32::MAX),
    ];
    let mut state = 1u64;
    let mut next = |bits: u32| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> (64 - bits)) as u32
    };
    for bits in [2, 3, 3, 3, 8, 32] {
        inputs.push((next(bits), (next(bits) as i32).wrapping_sub(2), next(bits), next(bits) as f32 * 0.3 - 1.0));
    }
    inputs
}

/// Counts the inputs for which both sides ran to the end, or gives the kind of difference, a tab and the details.
fn compare(case: &Case, inputs: &[Input], devices: &[Accelerator; 2]) -> Result<usize, String> {
    let mut returned = 0;
    for &input in inputs {
        let log = RefCell::new(Vec::new());
        let expected = caught(|| case.2(&|event| log.borrow_mut().push(event), input)).map(|()| log.take());
        for (device, features) in devices.iter().zip(["with", "without"]) {
            let actual = caught(|| device.install(|| launch(case, input)).map_err(|error| error.to_string())).flatten();
            let is_fault = actual.as_ref().is_err_and(|error| error.contains("(in thread"));
            let kind = match (&expected, &actual) {
                (Ok(expected), Ok(actual)) if as_stored(expected) == *actual => {
                    returned += usize::from(features == "with");
                    continue;
                }
                (Err(panic), Err(fault)) if is_fault && fault.contains(gist(panic)) => continue,
                (_, Err(fault)) if is_fault && fault.contains("which a wgpu device can't hold") => continue,
                (_, Err(error)) if !is_fault && case.1 && features == "without" && error.contains("f64") => continue,
                (_, Err(error)) if !is_fault => format!("launch error: {error}"),
                (Ok(_), Ok(_)) => "wrong answer".into(),
                (Ok(_), Err(_)) => "false fault".into(),
                (Err(_), Ok(_)) => "missed fault".into(),
                (Err(_), Err(_)) => "wrong fault".into(),
            };
            let actual = actual.map(|words| words[1..].iter().take(words[0] as usize).copied().collect::<Vec<_>>());
            let place = format!("for (a, b, c, x) = {input:?}, {features} optional features");
            return Err(format!("{kind}\t{place}\trustc:  {expected:?}\tdevice: {actual:?}"));
        }
    }
    Ok(returned)
}

fn launch(case: &Case, input: Input) -> amp::Result<Vec<u32>> {
    let mut events = Array::zeros(257)?;
    case.3(&mut events, &Array::from_slice(&[(case.0 as u32, input)])?)?;
    events.to_vec()
}

fn as_stored(events: &[u32]) -> Vec<u32> {
    let mut words = vec![0; 257];
    words[0] = events.len() as u32;
    events.iter().enumerate().for_each(|(count, event)| words[count % 256 + 1] = *event);
    words
}

/// The part of a panic's message that a fault must repeat. Only a bad index must come with its values.
fn gist(message: &str) -> &str {
    if message.starts_with("index out of bounds") {
        return message;
    }
    message.split(['\n', ':']).next().and_then(|line| line.split(". ").next()).unwrap_or(message)
}

fn caught<T>(run: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(run)).map_err(|payload| {
        let text = payload.downcast_ref::<&str>().map(|text| text.to_string());
        text.or(payload.downcast_ref().cloned()).unwrap_or_default()
    })
}
