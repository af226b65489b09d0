//! Reductions of a whole chain, of rows and of segments.

use amp::prelude::*;

use super::{Affine, LENGTHS, UNCHANGED, added, affine, assert_holds, composed, composition, on_each_plan, words};
use crate::harness::ACCELERATORS;

fn maps(words: &Array<u32>) -> amp::Chain<Affine, impl amp::Fn1<usize, Option<Affine>>> {
    words.amp_iter().map(amp!(|word| affine(word)))
}

#[test]
fn reduce_keeps_the_order_at_every_length() {
    on_each_plan(|| {
        for len in LENGTHS.into_iter().chain([220_000]) {
            let words = words(len);
            assert_eq!(maps(&Array::from_slice(&words)?).reduce(UNCHANGED, composition())?, composed(&words), "{len}");
        }
        Ok(())
    });
}

#[test]
fn sum_and_count_take_only_what_a_filter_keeps() {
    on_each_plan(|| {
        for len in LENGTHS {
            let values = Vec::from_iter(words(len).into_iter().map(|word| word as i32 >> 20));
            let (array, kept) = (Array::from_slice(&values)?, values.iter().filter(|value| *value % 3 != 0));
            let chain = || array.amp_iter().filter(amp!(|value| value % 3 != 0));
            assert_eq!((chain().sum()?, chain().count()?), (kept.clone().sum(), kept.count()), "{len}");
        }
        Ok(())
    });
}

#[test]
fn a_float_sum_is_close_and_the_same_on_each_run() {
    on_each_plan(|| {
        let values = Vec::from_iter(words(200_003).into_iter().map(|word| word as f32 * 1e-9));
        let (array, exact) = (Array::from_slice(&values)?, values.iter().map(|&value| f64::from(value)).sum::<f64>());
        let (sum, mut again) = (array.amp_iter().sum()?, Array::zeros(1)?);
        assert!((f64::from(sum) / exact - 1.0).abs() < 1e-5);
        for _ in 0..3 {
            array.amp_iter().sum_into(&mut again)?;
            assert_eq!(again.get(0)?.to_bits(), sum.to_bits());
        }
        Ok(())
    });
}

#[test]
fn min_and_max_pass_over_nan_and_break_ties_as_std_does() {
    on_each_plan(|| {
        let extremes = |values: &[f32]| {
            let array = Array::from_slice(values)?;
            amp::Result::<_>::Ok(format!("{:?}", (array.amp_iter().min()?, array.amp_iter().max()?)))
        };
        assert_eq!(extremes(&[])?, "(None, None)");
        assert_eq!(extremes(&[f32::NAN; 2])?, "(Some(NaN), Some(NaN))");
        assert_eq!(extremes(&[f32::NAN, 0.0, -0.0, f32::NAN])?, "(Some(0.0), Some(-0.0))");
        let mut values = vec![f32::NAN; 9000];
        (values[17], values[4500], values[8998]) = (2.0, -3.0, 5.0);
        assert_eq!(extremes(&values)?, "(Some(-3.0), Some(5.0))");
        Ok(())
    });
}

#[test]
fn a_nan_counts_only_where_it_leaves_two_items_unordered() {
    on_each_plan(|| {
        let mut pairs = Vec::from_iter(words(5000).into_iter().map(|word| (word % 1000 + 10, 0.5f32)));
        pairs.iter_mut().step_by(3).for_each(|pair| pair.1 = f32::NAN);
        (pairs[1001], pairs[4000], pairs[4001]) = ((2, f32::NAN), (2000, 0.5), (2000, f32::NAN));
        let array = Array::from_slice(&pairs)?;
        let extremes = (array.amp_iter().min()?, array.amp_iter().max()?);
        assert_eq!(format!("{extremes:?}"), "(Some((2, NaN)), Some((2000, 0.5)))");

        let least =
            |pairs: &[(f32, f32)]| amp::Result::<_>::Ok(format!("{:?}", Array::from_slice(pairs)?.amp_iter().min()?));
        assert_eq!(least(&[(2.0, 0.0), (1.0, f32::NAN), (9.0, 0.0)])?, "Some((1.0, NaN))");
        let mixed = least(&[(2.0, 0.0), (1.0, f32::NAN), (f32::NAN, 0.0), (9.0, 0.0)])?;
        assert!(["Some((2.0, 0.0))", "Some((1.0, NaN))"].contains(&&*mixed), "{mixed}");
        assert_eq!(least(&[])?, "None");
        Ok(())
    });
}

#[test]
fn tuples_give_the_position_of_the_least() {
    on_each_plan(|| {
        let values = Vec::from_iter(words(5000).into_iter().map(|word| word as u8));
        let least = Array::from_slice(&values)?.amp_iter().enumerate().map(amp!(|(i, value)| (value, i))).min()?;
        assert_eq!(least, values.into_iter().zip(0..).min());
        Ok(())
    });
}

#[test]
fn an_item_too_large_for_tile_memory_is_reduced_too() {
    on_each_plan(|| {
        let powers =
            (0..5000u32).amp_iter().map(amp!(|n| -> [u32; 20] { std::array::from_fn(|k| n % (k as u32 + 1)) }));
        let sums = powers.reduce([0; 20], amp!(|a, b| added(a, b)))?;
        assert_eq!(sums, std::array::from_fn(|k| (0..5000).map(|n| n % (k as u32 + 1)).sum()));
        Ok(())
    });
}

#[test]
fn rows_may_be_few_or_many_and_short_or_long() {
    on_each_plan(|| {
        for [rows, width] in [[0, 5], [3, 0], [1, 1], [5000, 3], [70, 48], [9, 513], [2, 60_001]] {
            let words = words(rows * width);
            let totals = maps(&Array::from_slice(&words)?).reduce_rows([rows, width], UNCHANGED, composition())?;
            assert_holds(&totals, (0..rows).map(|row| composed(&words[row * width..][..width])));
        }
        Ok(())
    });
}

#[test]
fn segments_may_be_empty_ragged_or_huge() {
    let skewed = Vec::from_iter((0..3000).chain([3000, 3000, 40_000, 40_001]));
    let cases: [&[u32]; 5] = [&[0], &[5, 5], &[0, 1024, 1024, 2047, 4097, 5120, 40_001], &[3000, 30_000], &skewed];
    on_each_plan(|| {
        let words = words(40_001);
        let array = Array::from_slice(&words)?;
        for offsets in cases {
            let totals = maps(&array).reduce_segments(&Array::from_slice(offsets)?, UNCHANGED, composition())?;
            assert_holds(&totals, offsets.windows(2).map(|ends| composed(&words[ends[0] as usize..ends[1] as usize])));
        }
        Ok(())
    });
}

#[test]
fn a_gpu_takes_tens_of_millions_of_items_and_more_than_65535_tiles() {
    let Some(device) = ACCELERATORS.iter().find(|accelerator| !accelerator.info().is_cpu) else { return };
    let test = || {
        let (len, mut count) = (30_000_001u32, Array::zeros(1)?);
        (0..len).amp_iter().filter(amp!(|n| n % 3 == 0)).count_into(&mut count)?;
        assert_eq!(count.get(0)?, len.div_ceil(3));
        let last = (0..66_000 * 48u32).amp_iter().reduce_rows([66_000, 48], 0, amp!(|a, b| a.max(b)))?;
        assert_holds(&last, (1..=66_000).map(|row| row * 48 - 1));
        amp::Result::<_>::Ok(())
    };
    device.install(test).unwrap();
}
