#![allow(clippy::unnecessary_min_or_max, reason = "the tests need these forms")]

use amp::prelude::*;

use crate::harness::{assert_says, on_each};

#[test]
fn a_bad_index_has_its_line_and_thread() {
    on_each(|| {
        let (x, mut y) = (Array::<f32>::filled(4, 1.0)?, Array::<f32>::zeros(4)?);
        let line = line!() + 4;
        #[rustfmt::skip]
        let kernel = amp!(|i| {
            let next = i + 1;
            y[i] = x[next];
        });
        let outcome = parallel_for_each(4, kernel).and_then(|()| y.to_vec());
        let expected =
            format!("{}:{line}: index out of bounds: the len is 4 but the index is 4 (in thread 3)", file!());
        assert_eq!(outcome.unwrap_err().to_string(), expected);
        Ok(())
    });
}

#[test]
fn each_axis_is_checked() {
    on_each(|| {
        let mut grid = Array::<u32, 2>::zeros([3, 2])?;
        let outcome = parallel_for_each([1, 3], amp!(|at| grid[at] = 1)).and_then(|()| grid.to_vec());
        assert_says(outcome, &["the len is 2 but the index is 2 on axis 1 (in thread [0, 2])"]);
        Ok(())
    });
}

const RATIO_LINE: u32 = line!() + 3;
#[restrict(amp)]
fn ratio(a: i32, b: i32) -> i32 {
    a / b
}

#[test]
fn a_helper_has_its_own_line_and_a_method_of_std_its_callers() {
    on_each(|| {
        let (x, mut y) = (Array::from_slice(&[1, 0])?, Array::<i32>::zeros(2)?);
        let outcome = parallel_for_each(2, amp!(|i| y[i] = ratio(6, x[i]))).and_then(|()| y.to_vec());
        assert_says(outcome, &[&format!("faults.rs:{RATIO_LINE}: attempt to divide by zero")]);
        let (line, kernel) = (line!(), amp!(|i| y[i] = 6i32.rem_euclid(x[i])));
        assert_says(parallel_for_each(2, kernel).and_then(|()| y.to_vec()), &[&format!("faults.rs:{line}:")]);
        Ok(())
    });
}

#[test]
fn a_fault_stays_with_what_it_wrote_until_that_is_overwritten() {
    on_each(|| {
        let (x, mut y, mut z) = (Array::from_slice(&[0, 9])?, Array::<usize>::zeros(2)?, Array::<usize>::zeros(2)?);
        let _ = parallel_for_each(2, amp!(|i| y[i] = x[x[i]]));
        parallel_for_each(2, amp!(|i| z[i] = y[i] + 1))?;
        for poisoned in [&y, &y, &z] {
            assert_says(poisoned.to_vec(), &["the index is 9"]);
        }
        assert_eq!(x.to_vec()?, [0, 9]);
        parallel_for_each(1, amp!(|i| y[i] = 1))?;
        assert!(y.get(0).is_err());
        parallel_for_each(2, amp!(|i| if i == 0 { y[i] = 5 } else { y[i] = x[i] }))?;
        z.fill(3)?;
        assert_eq!((y.to_vec()?, z.to_vec()?), (vec![5, 9], vec![3, 3]));
        Ok(())
    });
}

#[test]
fn a_fault_that_writes_nothing_comes_from_the_wait() {
    on_each(|| {
        // Other tests on this thread may have left theirs.
        let _ = amp::accelerator()?.wait();
        let outcome = parallel_for_each(3, amp!(|i| 10 / i)).and_then(|()| amp::accelerator()?.wait());
        assert_says(outcome, &["divide by zero", "thread 0"]);
        amp::accelerator()?.wait()
    });
}

#[test]
fn a_store_that_a_constant_rules_out_poisons_nothing() {
    const STORES: bool = false;
    on_each(|| {
        let _ = amp::accelerator()?.wait();
        let (x, mut y) = (Array::from_slice(&[1, 3])?, Array::from_slice(&[7; 3])?);
        let launched = parallel_for_each(
            3,
            amp!(|i| {
                let value = x[i];
                if STORES {
                    y[i] = value;
                }
            }),
        );
        assert_eq!(y.to_vec()?, [7; 3]);
        assert_says(launched.and_then(|()| amp::accelerator()?.wait()), &["the index is 2", "thread 2"]);
        Ok(())
    });
}

#[test]
fn a_faulted_thread_does_not_loop_on() {
    on_each(|| {
        let mut x = Array::<u32>::filled(4, 1)?;
        let outcome = parallel_for_each(
            1,
            amp!(|i| {
                let mut k = 0;
                while x[k] != 7 {
                    k += 1;
                }
                x[i] = 0;
            }),
        );
        assert_says(outcome.and_then(|()| x.to_vec()), &["the index is 4"]);
        Ok(())
    });
}

#[test]
fn an_error_tells_its_kind_and_a_faults_place() {
    on_each(|| {
        let mut grid = Array::<u32, 2>::zeros([3, 2])?;
        let (line, kernel) = (line!(), amp!(|at| grid[at] = 1));
        let fault = parallel_for_each([1, 3], kernel).and_then(|()| grid.to_vec()).unwrap_err();
        assert_eq!(fault.kind(), amp::ErrorKind::Fault);
        assert_eq!((fault.file(), fault.line(), fault.thread()), (Some(file!()), Some(line), Some(&[0, 2][..])));

        let mismatch = grid.copy_from_slice(&[1]).unwrap_err();
        assert_eq!(mismatch.kind(), amp::ErrorKind::InvalidInput);
        assert_eq!((mismatch.file(), mismatch.line(), mismatch.thread()), (None, None, None));
        Ok(())
    });
}

#[test]
fn no_kernel_hangs_on_what_a_fault_left_unwritten() {
    on_each(|| {
        let divisors = Array::from_slice(&[1u32, 0])?;
        let (mut steps, mut copied) = (Array::<u32>::zeros(2)?, Array::<u32>::zeros(2)?);
        let mut ends = Array::<u32>::zeros(2)?;
        let _ = parallel_for_each(2, amp!(|i| steps[i] = 6 / divisors[i]));
        parallel_for_each(2, amp!(|i| copied[i] = steps[i]))?;
        parallel_for_each(
            2,
            amp!(|i| while ends[i] < 100 {
                ends[i] += copied[i]
            }),
        )?;
        assert_says(ends.to_vec(), &["divide by zero"]);

        ends.fill(0)?;
        let in_tiles = amp!(|t| while ends[t] < 100 {
            ends[t] += steps[t]
        });
        parallel_for_each(Extent::from(2).tile::<2>(), in_tiles)?;
        assert_says(ends.to_vec(), &["divide by zero"]);

        let walk = amp!(|step: u32| (0u32..).map(|k| k.wrapping_mul(step)).take_while(|at| *at < 100).count());
        assert_says(steps.amp_iter().map(walk).sum(), &["divide by zero"]);
        let search = amp!(|step: u32| (0..u64::MAX).any(|k| k * u64::from(step) >= 100));
        assert_says(steps.amp_iter().all(search), &["divide by zero"]);
        Ok(())
    });
}

#[test]
fn a_loop_on_what_might_have_faulted_runs_if_it_did_not() {
    on_each(|| {
        let divisors = Array::from_slice(&[1u32, 2])?;
        let (mut steps, mut ends) = (Array::<u32>::zeros(2)?, Array::<u32>::zeros(2)?);
        for round in 1..200 {
            parallel_for_each(2, amp!(|i| steps[i] = 6 / divisors[i]))?;
            parallel_for_each(
                2,
                amp!(|i| while ends[i] < round {
                    ends[i] += steps[i]
                }),
            )?;
        }
        assert_eq!(ends.to_vec()?, [204, 201]);
        Ok(())
    });
}

#[test]
fn a_message_may_use_the_accelerator() {
    #[restrict(amp)]
    #[derive(Clone, Copy)]
    struct Label(u32);

    impl std::fmt::Display for Label {
        fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            write!(f, "#{}", Array::filled(1, self.0).unwrap().get(0).unwrap())
        }
    }

    on_each(|| {
        let mut x = Array::from_slice(&[8u32])?;
        let outcome = parallel_for_each(1, amp!(|i| x[i] = if x[i] == 8 { panic!("bad {}", Label(x[i])) } else { 0 }));
        assert_says(outcome.and_then(|()| x.to_vec()), &["bad #8"]);
        Ok(())
    });
}
