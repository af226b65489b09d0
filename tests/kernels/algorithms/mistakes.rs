//! Bad arguments are errors with their numbers, and faults are reported.

use amp::prelude::*;

use super::{assert_holds, on_each_plan};
use crate::harness::{assert_says, on_each, on_each_device};

fn add() -> impl amp::Fn2<u32, u32, u32> {
    amp!(|a, b| a + b)
}

#[test]
fn lengths_and_extents_must_agree() {
    on_each(|| {
        let (three, mut two, mut none) = (Array::<u32>::zeros(3)?, Array::<u32>::zeros(2)?, Array::<u32>::zeros(0)?);
        let short = ["has 2 elements but needs 3"];
        assert_says(three.amp_iter().collect_into(&mut two), &short);
        assert_says(three.amp_iter().inclusive_scan_into(0, add(), &mut two), &short);
        assert_says(three.amp_iter().reduce_rows_into([3, 1], 0, add(), &mut two), &short);
        assert_says(amp::gather(&three, &three, &mut two), &short);
        assert_says(amp::scatter(&two, &three, &mut none), &short);
        assert_says(amp::sort_pairs(&mut three.clone(), &mut two), &short);
        assert_says(three.amp_iter().sum_into(&mut two), &["has 2 elements but needs 1"]);
        assert_says(three.amp_iter().reduce_rows([2, 2], 0, add()), &["2 rows of 2 from 3 items"]);
        assert_says(three.amp_iter().reduce_segments(&none, 0, add()), &["one more offset"]);

        let (wide, mut out) = (Array::<f32, 2>::zeros([2, 3])?, Array::zeros([2, 3])?);
        assert_says(amp::matmul(&wide, &wide, &mut out), &["`matmul`", "[2, 3], [2, 3] and [2, 3]"]);
        assert_says(amp::transpose(&wide, &mut out), &["`transpose`", "[2, 3] and [2, 3]"]);
        Ok(())
    });
}

#[test]
fn a_chain_and_its_output_must_be_on_one_accelerator() {
    on_each_device(|| {
        let (values, mut out) = (Array::<u32>::zeros(1)?, Array::zeros_on(&Accelerator::cpu(), 1)?);
        assert_says(values.amp_iter().sum_into(&mut out), &["must be on one accelerator"]);
        // A count uses no element.
        assert_says(values.amp_iter().count_into(&mut out), &["must be on one accelerator"]);
        Ok(())
    });
}

#[test]
fn a_sum_overflows_as_rusts_does() {
    on_each_plan(|| {
        let sum = Array::filled(9000, 1u32 << 20)?.amp_iter().sum();
        match cfg!(debug_assertions) {
            true => assert_says(sum, &["attempt to add with overflow"]),
            false => assert_eq!(sum?, 9000 << 20),
        }
        Ok(())
    });
}

#[test]
fn a_scan_refuses_a_closure_that_writes() {
    on_each(|| {
        let mut calls = Array::<u32>::zeros(1)?;
        let chain = (0..9u32).amp_iter().map(amp!(|n| {
            calls[0] += 1;
            n
        }));
        assert_says(chain.inclusive_scan(0, add()), &["writes to", "calls", "`for_each`"]);
        assert_holds(&calls, [0]);
        Ok(())
    });
}

#[test]
fn a_fault_has_the_users_line_and_lasts_until_the_output_is_overwritten() {
    on_each_plan(|| {
        let (mut total, mut sums) = (Array::zeros(1)?, Array::zeros(9000)?);
        let (line, chain) = (line!(), |bad: u32| (0..9000u32).amp_iter().map(amp!(move |n| 1 / (n ^ bad))));
        let fault = [&format!("mistakes.rs:{line}:"), "attempt to divide by zero"];
        assert_says(chain(8765).sum_into(&mut total).and_then(|()| total.get(0)), &fault);
        assert_says(chain(8765).inclusive_scan_into(0, add(), &mut sums).and_then(|()| sums.get(0)), &fault);

        chain(9000).sum_into(&mut total)?;
        chain(9000).inclusive_scan_into(0, add(), &mut sums)?;
        assert_eq!((total.get(0)?, sums.get(8999)?), (0, 0));
        Ok(())
    });
}

#[test]
fn a_fault_in_an_early_launch_reaches_every_output() {
    on_each_plan(|| {
        let chain = || (0..9000u32).amp_iter().map(amp!(|n| 1 / n));
        let offsets = Array::from_slice(&[0u32, 9000])?;
        let poisons = |len: usize, run: &dyn Fn(&mut Array<u32>) -> amp::Result<()>| {
            let mut out = Array::filled(len, 5).unwrap();
            assert_eq!(run(&mut out).is_err(), out.accelerator() == Accelerator::cpu());
            assert_says(out.to_vec(), &["divide by zero"]);
        };
        poisons(1, &|out| chain().sum_into(out));
        poisons(1, &|out| chain().reduce_segments_into(&offsets, 0, add(), out));
        poisons(9000, &|out| chain().inclusive_scan_into(0, add(), out));
        let kept = || chain().filter(amp!(|n| n > 0));
        poisons(9, &|out| kept().collect_into(out, &mut Array::zeros(1)?));
        poisons(1, &|count| kept().collect_into(&mut Array::zeros(9)?, count));
        [2, 300].into_iter().for_each(|bins| poisons(bins, &|out| amp::histogram(chain(), out)));
        // With no bins any item would be a second fault, and a device may report either.
        poisons(0, &|out| amp::histogram(chain().filter(amp!(|n| n > 1)), out));
        poisons(9000, &|values| {
            let mut keys = Array::zeros(9000)?;
            chain().collect_into(&mut keys).and(amp::sort_pairs(&mut keys, values))
        });
        Ok(())
    });
}

#[test]
fn nothing_of_one_call_reaches_the_next() {
    on_each_plan(|| {
        // More lengths than a device keeps scratch arrays for, each with a fault first.
        for len in (1..=20).map(|step| step * 3000) {
            let share = |divisor: u32| (0..len).amp_iter().map(amp!(move |i| if i == 7 { 6 / divisor } else { 1 }));
            assert_says(share(0).sum(), &["divide by zero"]);
            assert_says(share(0).inclusive_scan(0, add()).and_then(|sums| sums.get(0)), &["divide by zero"]);
            for divisor in [1, 6] {
                let total = len - 1 + 6 / divisor;
                assert_eq!(share(divisor).sum()?, total);
                assert_eq!(share(divisor).inclusive_scan(0, add())?.get(len as usize - 1)?, total);
            }
        }
        Ok(())
    });
}

#[test]
fn a_bad_bin_offset_or_index_is_a_fault() {
    on_each_plan(|| {
        let (values, mut out) = (Array::from_slice(&[1u32, 9, 2])?, Array::<u32>::zeros(3)?);
        let beyond = ["the len is 3 but the index is 9"];
        assert_says(amp::histogram(&values, &mut out).and_then(|()| out.to_vec()), &beyond);
        // Long enough for each thread to have counters of its own, with a bin that would wrap to a good one.
        let bins = (0..70_001u32).amp_iter().map(amp!(|i| if i == 40_000 { 257 } else { i % 3 }));
        assert_says(amp::histogram(bins, &mut out).and_then(|()| out.to_vec()), &["the len is 3 but the index is 257"]);
        let mut none = Array::<u32>::zeros(0)?;
        let counted = amp::histogram(&values, &mut none).and_then(|()| none.to_vec());
        assert_says(counted, &["the len is 0"]);
        assert_says(amp::gather(&values, &values, &mut out).and_then(|()| out.to_vec()), &beyond);
        let totals = values.amp_iter().reduce_segments(&values, 0, add());
        assert_says(totals.and_then(|totals| totals.to_vec()), &["segment", "there are 3 items"]);

        let (mut small, mut count) = (Array::zeros(1)?, Array::zeros(1)?);
        let packed = values.amp_iter().filter(amp!(|value| value < 5)).collect_into(&mut small, &mut count);
        assert_says(packed.and_then(|()| small.to_vec()), &["the len is 1 but the index is 1"]);
        Ok(())
    });
}

#[test]
fn a_fault_or_a_race_in_an_algorithm_names_the_line_that_called_it() {
    on_each(|| {
        let (x, mut out) = (Array::from_slice(&[1u32, 2])?, Array::<u32>::zeros(1)?);
        let (line, gathered) = (line!(), amp::gather(&x, &Array::from_slice(&[2u32])?, &mut out));
        assert_says(gathered.and_then(|()| out.to_vec()), &[&format!("mistakes.rs:{line}: index out of bounds")]);
        out.fill(0)?;
        let (line, scattered) = (line!(), amp::scatter(&x, &Array::from_slice(&[0u32, 0])?, &mut out));
        assert_says(scattered.and_then(|()| out.to_vec()), &[&format!("mistakes.rs:{line}: data race on `out[0]`")]);
        Ok(())
    });
}
