//! The end of a process: it is prompt and clean, and no fault is lost.

use std::process::{self, Output};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use amp::prelude::*;

use crate::environment::empty_folder;
use crate::harness::{ACCELERATORS, assert_says};
use crate::process::{expect_pass, rerun};

/// What the ignored test of this name does on each kind of accelerator, when it is given the argument.
fn outcomes(child: &str, argument: &str) -> impl Iterator<Item = (Output, String)> {
    let kinds = if ACCELERATORS[0] == Accelerator::cpu() { &["cpu"][..] } else { &["cpu", "gpu"] };
    kinds.iter().map(move |kind| {
        let settings = [("AMP_ACCELERATOR", *kind), ("ARGUMENT", argument), ("MESA_SHADER_CACHE_DISABLE", "true")];
        let output = rerun(&format!("exit::{child}")).envs(settings).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr).into_owned();
        (output, said)
    })
}

fn argument() -> String {
    env::var("ARGUMENT").unwrap()
}

#[test]
#[ignore = "the next test runs this in a process of its own"]
fn faulting_child() -> amp::Result<()> {
    let (x, mut y) = (Array::from_slice(&[1u32, 0])?, Array::<u32>::zeros(2)?);
    let check = amp!(|i: usize| assert!(x[i] > 0, "bad input"));
    match argument().as_str() {
        "writes nothing" => parallel_for_each(2, check)?,
        "repeats" => (0..1000).try_for_each(|_| parallel_for_each(2, amp!(|i| check(i))))?,
        "is overwritten" => {
            parallel_for_each(
                2,
                amp!(|i| {
                    check(i);
                    y[i] = 1
                }),
            )?;
            y.fill(0)?;
            assert_eq!(y.to_vec()?, [0, 0]);
        }
        "calls exit" => {
            parallel_for_each(2, check)?;
            process::exit(0);
        }
        "exits under the lock of stderr" => {
            parallel_for_each(2, check)?;
            let _held = std::io::stderr().lock();
            process::exit(0);
        }
        "is on a thread" => thread::scope(|scope| {
            scope.spawn(|| parallel_for_each(2, amp!(|i| assert!(x[i] > 0, "bad input")))).join().unwrap()
        })?,
        "is read" => {
            let outcome = parallel_for_each(
                2,
                amp!(|i| {
                    check(i);
                    y[i] = 1
                }),
            )
            .and_then(|()| y.to_vec());
            assert_eq!(outcome.unwrap_err().kind(), amp::ErrorKind::Fault);
        }
        other => panic!("no case {other}"),
    }
    Ok(())
}

#[test]
fn a_fault_reaches_the_user_once() {
    for case in [
        "writes nothing",
        "repeats",
        "is overwritten",
        "calls exit",
        "exits under the lock of stderr",
        "is on a thread",
        "is read",
    ] {
        for (_, said) in outcomes("faulting_child", case) {
            assert_eq!(said.matches("bad input").count(), usize::from(case != "is read"), "{case}: {said}");
        }
    }
}

#[test]
#[ignore = "the next test runs this in a process of its own"]
fn endless_child() -> amp::Result<()> {
    let (launched, wait) = mpsc::channel();
    thread::spawn(move || -> amp::Result<()> {
        let (steps, mut ends) = (Array::<u32>::zeros(1)?, Array::<u32>::zeros(1)?);
        launched.send(()).unwrap();
        parallel_for_each(
            1,
            amp!(|i| while ends[i] < 100 {
                ends[i] += steps[i]
            }),
        )?;
        ends.get(0).map(drop)
    });
    wait.recv().unwrap();
    thread::sleep(Duration::from_secs(1));
    process::exit(7)
}

#[test]
fn an_endless_kernel_does_not_keep_the_process_alive() {
    // It would hang a display, or reset the GPU for the other tests.
    if ACCELERATORS[0] != Accelerator::cpu() && !ACCELERATORS[0].info().is_software {
        return;
    }
    for (output, said) in outcomes("endless_child", "") {
        assert_eq!(output.status.code(), Some(7), "{said}");
    }
}

#[test]
#[ignore = "the next test runs this in a process of its own"]
fn busy_child() {
    fn work(launched: &mpsc::Sender<()>) -> amp::Result<()> {
        let mut x = Array::<f32>::zeros(4096)?;
        // The driver compiles each of these after the flush, on a thread of its own.
        macro_rules! launches {
            ($($k:literal)*) => {$(parallel_for_each(x.extent(), amp!(|i| x[i] = x[i] * $k + 1.0))?;)*};
        }
        launches!(2.0 3.0 4.0 5.0 6.0 7.0 8.0 9.0);
        amp::accelerator()?.flush()?;
        _ = launched.send(());
        x.get(0).map(drop)
    }

    let (launched, wait) = mpsc::channel();
    for launched in [launched.clone(), launched] {
        thread::spawn(move || std::iter::repeat_with(|| work(&launched)).for_each(Result::unwrap));
    }
    wait.recv().unwrap();
    thread::sleep(Duration::from_millis(argument().parse().unwrap()));
}

#[test]
fn other_threads_may_be_at_work() {
    for delay in ["0", "10", "30", "60", "120"] {
        for (output, said) in outcomes("busy_child", delay) {
            assert!(output.status.success() && said.is_empty(), "{}: {said}", output.status);
        }
    }
}

#[test]
#[ignore = "the next test runs this in a process of its own"]
fn swapping_child() -> amp::Result<()> {
    #[restrict(cpu, amp)]
    fn exchange<T>(a: &mut T, b: &mut T) {
        std::mem::swap(a, b);
    }

    let (mut a, mut b) = (Array::from_slice(&[1u32])?, Array::from_slice(&[2u32])?);
    assert_says(parallel_for_each(1, amp!(|_| exchange(&mut a, &mut b))), &["captured"]);
    amp!(|| exchange(&mut a, &mut b))();
    Ok(())
}

#[test]
fn no_array_gets_two_owners() {
    for (output, said) in outcomes("swapping_child", "") {
        assert!(!output.status.success() && said.contains("has replaced an array"), "{said}");
    }
}

#[test]
#[ignore = "the next test runs this in a process of its own"]
fn half_cached_child() -> amp::Result<()> {
    let mut x = Array::<f32>::zeros(64)?;
    parallel_for_each(64, amp!(|i| x[i] += 1.0))?;
    x.get(0)?;
    if argument() == "all" {
        parallel_for_each(64, amp!(|i| x[i] = x[i].sin()))?;
        x.get(0)?;
        parallel_for_each(64, amp!(|i| x[i] = x[x[i] as usize + 99].cos()))?;
    }
    Ok(())
}

/// With its first shaders in the cache, the driver starts its compiler late.
#[test]
fn the_driver_outlives_the_last_kernel() {
    if ACCELERATORS[0] == Accelerator::cpu() {
        return;
    }
    for _ in 0..3 {
        let cache = empty_folder("shader-cache");
        let run = |kernels| {
            let settings = [("AMP_ACCELERATOR", "gpu"), ("ARGUMENT", kernels), ("MESA_SHADER_CACHE_DISABLE", "false")];
            expect_pass(rerun("exit::half_cached_child").envs(settings).env("MESA_SHADER_CACHE_DIR", &cache))
        };
        run("first");
        assert!(run("all").contains("index out of bounds"));
    }
}
