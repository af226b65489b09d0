//! Comparisons that allow for a driver's division, and for our own elementary functions.

use std::fmt::Debug;

use amp::prelude::*;

use crate::harness::{on_each, random};

/// Seeded floats between -4 and 4, with every bit of the significand in use.
pub fn samples<const N: usize>(count: usize) -> Vec<[f32; N]> {
    let mut floats = random(11).map(|word| word as i32 as f32 / (1 << 29) as f32);
    (0..count).map(|_| std::array::from_fn(|_| floats.next().unwrap())).collect()
}

/// Checks that the results read alike, but for small differences between their numbers.
///
/// Where `is_exact` holds of the current accelerator, there may be none.
pub fn nearly_agree<I: amp::Element + Debug, O: amp::Element + Debug>(
    is_exact: impl Fn() -> amp::Result<bool>,
    inputs: &[I],
    host: impl Fn(I) -> O,
    device: impl Fn(&Array<I>, &mut Array<O>) -> amp::Result<()>,
) {
    on_each(|| {
        let allowed = if is_exact()? { 0.0 } else { 2e-5 };
        let mut outputs = Array::zeros(inputs.len())?;
        device(&Array::from_slice(inputs)?, &mut outputs)?;
        for (input, actual) in inputs.iter().zip(outputs.to_vec()?) {
            let [actual, expected] = [actual, host(*input)].map(|result| format!("{result:?}"));
            let separators = [' ', ',', '(', ')', '[', ']'];
            for (a, b) in actual.split(separators).zip(expected.split(separators)).filter(|(a, b)| a != b) {
                let is_near = matches!((a.parse::<f32>(), b.parse::<f32>()), (Ok(a), Ok(b)) if (a - b).abs() < allowed * b.abs().max(1.0));
                assert!(is_near, "for {input:?}, {a} should be {b} in {actual}");
            }
        }
        Ok(())
    });
}

/// As `same!`, with that allowance.
macro_rules! near {
    ($name:ident($($parameter:tt)*) -> $output:ty $body:block for $inputs:expr) => {
        near!($name($($parameter)*) -> $output $body for $inputs, exact if || Ok(false));
    };
    ($name:ident($($parameter:tt)*) -> $output:ty $body:block for $inputs:expr, exact if $is_exact:expr) => {
        #[test]
        fn $name() {
            #[amp::restrict(cpu, amp)]
            fn case($($parameter)*) -> $output $body

            crate::ecosystem::approximate::nearly_agree($is_exact, &$inputs, case, |inputs, outputs| {
                amp::parallel_for_each(inputs.extent(), amp::amp!(|i| outputs[i] = case(inputs[i])))
            });
        }
    };
}
