//! Runs a test on every accelerator.

use std::cell::Cell;
use std::fmt::Debug;
use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{LazyLock, Once};

use amp::prelude::*;

/// Every wgpu adapter, the CPU's machine code and its closures, and the best adapter with the least that wgpu promises.
pub static ACCELERATORS: LazyLock<Vec<Accelerator>> = LazyLock::new(|| {
    let mut all = Accelerator::all();
    if all == [Accelerator::cpu()] {
        assert!(std::env::var_os("AMP_REQUIRE_WGPU").is_none(), "there is no usable wgpu adapter");
        // Past the test runner's capture, so that a passing run shows it.
        let _ = writeln!(
            std::io::stderr(),
            "\nNOTE: wgpu was NOT tested: there is no usable adapter. `scripts/test` provides one."
        );
    }
    all.iter_mut().for_each(|accelerator| *accelerator = accelerator.with_jit(amp::Jit::Always));
    all.push(Accelerator::cpu().with_jit(amp::Jit::Never));
    all.extend(all.iter().find_map(Accelerator::with_default_limits));
    all
});

pub fn on_each(test: impl Fn() -> amp::Result<()>) {
    // For a run that only tries another driver.
    let skips_cpu = std::env::var_os("AMP_SKIP_CPU").is_some();
    for accelerator in ACCELERATORS.iter().filter(|accelerator| !skips_cpu || !accelerator.info().is_cpu) {
        println!("on {}, with {:?}", accelerator.name(), accelerator.jit());
        accelerator.install(&test).unwrap();
    }
}

pub fn on_each_device(test: impl Fn() -> amp::Result<()>) {
    on_each(|| if amp::accelerator()? == Accelerator::cpu() { Ok(()) } else { test() });
}

/// The result of plain Rust, or its panic's message.
pub fn natively<T>(run: impl FnOnce() -> T) -> Result<T, String> {
    thread_local!(static EXPECTING: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !EXPECTING.get() {
                usual(info)
            }
        }));
    });
    EXPECTING.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(run));
    EXPECTING.set(false);
    outcome.map_err(|payload| {
        payload.downcast_ref::<&str>().map(|text| text.to_string()).or(payload.downcast_ref().cloned()).unwrap()
    })
}

/// Checks that `device` gives what `host` does for each input, and faults where it panics.
pub fn agree<I: amp::Element + Debug, O: amp::Element + Debug>(
    inputs: &[I],
    host: impl Fn(I) -> O,
    device: impl Fn(&Array<I>, &mut Array<O>) -> amp::Result<()>,
) {
    let outcomes: Vec<_> = inputs.iter().map(|input| (*input, natively(|| host(*input)))).collect();
    let run = |inputs: &[I]| {
        let mut outputs = Array::zeros(inputs.len())?;
        device(&Array::from_slice(inputs)?, &mut outputs)?;
        outputs.to_vec()
    };
    let (good, expected): (Vec<I>, Vec<&O>) =
        outcomes.iter().filter_map(|(input, outcome)| Some((*input, outcome.as_ref().ok()?))).unzip();
    on_each(|| {
        for ((input, expected), actual) in good.iter().zip(&expected).zip(run(&good)?) {
            // As text, every NaN is the same and the two zeros differ.
            assert_eq!(format!("{actual:?}"), format!("{expected:?}"), "for {input:?}");
        }
        for (input, message) in outcomes.iter().filter_map(|(input, outcome)| Some((input, outcome.as_ref().err()?))) {
            let (fault, words) = (run(&[*input]).expect_err(message).to_string(), message.split(". ").next().unwrap());
            assert!(fault.contains(words), "for {input:?}, `{fault}` should say `{words}`");
        }
        Ok(())
    });
}

/// Checks that the host's copy of a marked function gives what plain Rust does, and panics as it does.
pub fn agree_on_host<I: Copy + Debug, O: Debug>(inputs: &[I], plain: impl Fn(I) -> O, marked: impl Fn(I) -> O) {
    for &input in inputs {
        let [expected, actual] = [natively(|| plain(input)), natively(|| marked(input))].map(|it| format!("{it:?}"));
        assert_eq!(actual, expected, "on the host, for {input:?}");
    }
}

/// A test that a marked function gives the same as an unmarked copy, on the host and on every accelerator.
macro_rules! same {
    ($name:ident($($parameter:tt)*) -> $output:ty $body:block for $inputs:expr) => {
        #[test]
        fn $name() {
            #[amp::restrict(cpu, amp)]
            fn case($($parameter)*) -> $output $body

            fn plain($($parameter)*) -> $output $body

            let inputs = $inputs;
            crate::harness::agree_on_host(&inputs, plain, case);
            crate::harness::agree(&inputs, plain, |inputs, outputs| {
                amp::parallel_for_each(inputs.extent(), amp::amp!(|i| outputs[i] = case(inputs[i])))
            });
        }
    };
}

/// As `same!`, for the function `run` of a marked module with these items.
#[allow(unused_macros, reason = "not every user of the harness has such a test")]
macro_rules! same_module {
    ($name:ident { $($items:tt)* } for $inputs:expr) => {
        #[test]
        #[allow(dead_code, clippy::all, clippy::undocumented_unsafe_blocks, reason = "it is written as found in the wild")]
        fn $name() {
            #[amp::restrict(cpu, amp)]
            mod marked { $($items)* }
            mod plain { $($items)* }

            let inputs = $inputs;
            crate::harness::agree_on_host(&inputs, plain::run, marked::run);
            crate::harness::agree(&inputs, plain::run, |inputs, outputs| {
                amp::parallel_for_each(inputs.extent(), amp::amp!(|i| outputs[i] = marked::run(inputs[i])))
            });
        }
    };
}

/// Every pair of the values.
pub fn pairs<A: Copy, B: Copy>(first: &[A], second: &[B]) -> Vec<(A, B)> {
    first.iter().flat_map(|a| second.iter().map(|b| (*a, *b))).collect()
}

/// Seeded random words.
pub fn random(seed: u64) -> impl Iterator<Item = u32> {
    let step =
        |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407));
    std::iter::successors(Some(seed), step).skip(1).map(|state| (state >> 32) as u32)
}

#[track_caller]
pub fn assert_says<T: Debug>(result: amp::Result<T>, words: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "`{message}` should say {words:?}");
}
