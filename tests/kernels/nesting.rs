//! Kernels that a driver may nest more deeply than it can.

use amp::prelude::*;

use crate::harness::{assert_says, on_each};

/// Each leads to another, so that every load needs its check.
fn links() -> Vec<usize> {
    (0..64).map(|i| (5 * i + 1) % 64).collect()
}

fn follow(links: &[usize], start: usize, steps: usize) -> usize {
    (0..steps).fold(start, |j, _| links[j])
}

#[test]
fn many_checks_in_a_row_neither_fault_nor_hide_a_fault() {
    #[restrict(amp)]
    fn ten(x: &Array<usize>, j: usize) -> usize {
        x[x[x[x[x[x[x[x[x[x[j]]]]]]]]]]
    }
    on_each(|| {
        let (x, mut y) = (Array::from_slice(&links())?, Array::<usize>::zeros(64)?);
        let mut launch = |excess: usize| {
            let kernel = amp!(|i| {
                let j = x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[i]]]]]]]]]]]]]]]]]]]]]]]]];
                let j = x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[j]]]]]]]]]]]]]]]]]]]]]]]]];
                let j = x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[j]]]]]]]]]]]]]]]]]]]]]]]]];
                let j = x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[x[j]]]]]]]]]]]]]]]]]]]]]]]]];
                y[i] = x[ten(&x, ten(&x, ten(&x, j))) + excess];
            });
            parallel_for_each(64, kernel).and_then(|()| y.to_vec())
        };
        assert_eq!(launch(0)?, Vec::from_iter((0..64).map(|i| follow(&links(), i, 131))));
        assert_says(launch(1), &["the len is 64 but the index is 64"]);
        Ok(())
    });
}

/// Defines `$name`, which nests a branch for each token around one that half of the threads take.
macro_rules! nested {
    ($name:ident [$($level:tt)*]) => { nested!($name x y i [$($level)*] { if i % 2 == 0 { y[i] = 0; } }); };
    ($name:ident $x:ident $y:ident $i:ident [$first:tt $($rest:tt)*] { $($inner:tt)* }) => {
        nested!($name $x $y $i [$($rest)*] { if $x[$i] != $y[$i] + 100 { $y[$i] += 1; $($inner)* } });
    };
    ($name:ident $x:ident $y:ident $i:ident [] $body:tt) => {
        fn $name() -> amp::Result<Vec<usize>> {
            let ($x, mut $y) = (Array::from_slice(&links())?, Array::<usize>::zeros(64)?);
            parallel_for_each(64, amp!(|$i| $body))?;
            $y.to_vec()
        }
    };
}

#[test]
fn deep_branches_give_the_right_answer_or_an_error() {
    nested!(sixty [
        x x x x x x x x x x x x x x x x x x x x x x x x x x x x x x
        x x x x x x x x x x x x x x x x x x x x x x x x x x x x x x
    ]);
    nested!(ninety [
        x x x x x x x x x x x x x x x x x x x x x x x x x x x x x x
        x x x x x x x x x x x x x x x x x x x x x x x x x x x x x x
        x x x x x x x x x x x x x x x x x x x x x x x x x x x x x x
    ]);
    let test = || {
        on_each(|| {
            assert_eq!(sixty()?, Vec::from_iter((0..64).map(|i| i % 2 * 60)));
            // Elsewhere this would dump a shader that Tint refuses, since it counts two levels for each `if`.
            if amp::accelerator()?.info().driver.starts_with("llvmpipe") {
                assert_says(ninety(), &["nesting.rs", "the limit is 72 on this adapter", "AMP_ACCELERATOR=cpu"]);
            }
            Ok(())
        })
    };
    // In a debug build, so deep a kernel needs more stack than a test has.
    std::thread::Builder::new().stack_size(64 << 20).spawn(test).unwrap().join().unwrap();
}
