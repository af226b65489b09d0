//! Reductions, scans, filters and histograms.

use amp::prelude::*;

use super::{on_cores, on_cpu, poisoned};
use crate::algorithms::{UNCHANGED, affine, assert_holds, compose, composed, composition, words};
use crate::harness::assert_says;

#[test]
fn floats_are_summed_in_lanes_and_reduced_in_order() {
    on_cpu(|| {
        for len in [1, 7, 8, 9, 31, 32, 33, 4112, 4113, 9000] {
            let values = Vec::from_iter(words(len).into_iter().map(|word| (word % 100) as f32));
            let array = Array::from_slice(&values)?;
            let (chain, kept) = (|| array.amp_iter().filter(amp!(|x| x > 60.0)), values.iter().filter(|x| **x > 60.0));
            assert_eq!(chain().sum()?, kept.clone().sum::<f32>());
            let first = chain().reduce(0.0, amp!(|a: f32, b: f32| if a == 0.0 { b } else { a }))?;
            let last = chain().reduce(0.0, amp!(|a: f32, b: f32| if b == 0.0 { a } else { b }))?;
            assert_eq!([first, last], [kept.clone().next(), kept.clone().next_back()].map(|x| *x.unwrap_or(&0.0)));
        }
        Ok(())
    });
}

#[test]
fn the_least_zero_is_the_first_and_the_greatest_the_last() {
    on_cpu(|| {
        for len in [1, 64, 65, 66, 129, 300, 4113, 9000] {
            for rarity in [3, 50, 1000] {
                for sign in [1.0, -1.0] {
                    let value = |word: u32| match word % rarity {
                        0 => [0.0, -0.0, f64::NAN, sign * -7.0][word as usize >> 30],
                        _ => sign * f64::from(word),
                    };
                    let values = Vec::from_iter(words(len).into_iter().map(value));
                    let array = Array::from_slice(&values)?;
                    let chain = || array.amp_iter().filter(amp!(|x: f64| x.abs() != 7.0));
                    let numbers = || values.iter().copied().filter(|x| x.abs() != 7.0 && !x.is_nan());
                    let order = |a: &f64, b: &f64| a.partial_cmp(b).unwrap();
                    let expected = [numbers().min_by(order), numbers().max_by(order)];
                    let actual = [chain().min()?, chain().max()?].map(|x| x.filter(|x| !x.is_nan()));
                    assert_eq!(format!("{actual:?}"), format!("{expected:?}"), "of {len}");
                }
            }
        }
        Ok(())
    });
}

#[test]
fn short_rows_have_any_width() {
    on_cpu(|| {
        for (rows, width) in [0, 255, 256, 257].into_iter().flat_map(|rows| (0..10).map(move |width| (rows, width))) {
            let words = words(rows * width);
            let array = Array::from_slice(&words)?;
            let totals = array.amp_iter().map(amp!(|x| affine(x))).reduce_rows([rows, width], UNCHANGED, composition());
            assert_holds(&totals?, (0..rows).map(|row| composed(&words[row * width..][..width])));
        }
        Ok(())
    });
}

#[test]
fn a_scan_is_one_chunk_or_several() {
    on_cpu(|| {
        for len in [65_536, 65_537] {
            let words = words(len);
            let array = Array::from_slice(&words)?;
            let totals = array.amp_iter().map(amp!(|x| affine(x))).exclusive_scan(UNCHANGED, composition())?;
            let step = |total: &mut _, &word| Some(std::mem::replace(total, compose(*total, affine(word))));
            assert_holds(&totals, words.iter().scan(UNCHANGED, step));
        }
        Ok(())
    });
}

#[test]
fn a_filter_writes_only_what_it_keeps() {
    on_cpu(|| {
        for (len, one_in) in
            [0, 3, 4, 5, 9000, 65_536, 65_537].into_iter().flat_map(|len| [1, 2, 500].map(|one_in| (len, one_in)))
        {
            let words = words(len);
            let (array, kept) = (Array::from_slice(&words)?, words.iter().copied().filter(|x| x % one_in == 0));
            let chain = || array.amp_iter().filter(amp!(|x| x % one_in == 0));
            let (mut out, mut count) = (Array::filled(len + 5, 7)?, Array::zeros(1)?);
            chain().collect_into(&mut out, &mut count)?;
            assert_holds(&out, kept.clone().chain(std::iter::repeat(7)).take(len + 5));
            assert_holds(&count, [kept.clone().count() as u32]);
            assert_holds(&chain().map(amp!(|x| [x; 5])).collect()?, kept.clone().map(|x| [x; 5]));

            if let Some(room) = kept.count().checked_sub(1) {
                let full = chain().collect_into(out.view_mut().section(0, room)?, &mut count);
                assert_says(full, &[&format!("the len is {room} but the index is {room}")]);
            }
        }
        Ok(())
    });
}

#[test]
fn a_fault_reaches_the_outputs_of_one_chunk_or_several() {
    on_cpu(|| {
        for len in [9, 70_000] {
            let (bad, mut count) = (poisoned::<f32, 1>([len])?, Array::zeros(1)?);
            let ([mut kept, mut sums, mut rows], mut least) =
                ([(); 3].map(|()| Array::zeros(len).unwrap()), Array::zeros(1)?);
            _ = bad.amp_iter().filter(amp!(|x| x > 0.0)).collect_into(&mut kept, &mut count);
            _ = bad.amp_iter().inclusive_scan_into(0.0, amp!(|a, b| a + b), &mut sums);
            _ = bad.amp_iter().reduce_rows_into([len, 1], 0.0, amp!(|a, b| a + b), &mut rows);
            _ = bad.amp_iter().min_into(&mut least);
            [kept, sums, rows].iter().for_each(|out| assert_says(out.get(0), &["by zero"]));
            assert_says(count.get(0), &["by zero"]);
            assert_says(least.get(0), &["by zero"]);
        }
        Ok(())
    });
}

#[test]
fn a_histogram_has_one_set_of_counters_or_several() {
    on_cores(3, || {
        for (len, bins) in [32_767, 32_768, 70_003].into_iter().flat_map(|len| [1, 256, 257, 9000].map(|n| (len, n))) {
            let values = Vec::from_iter(words(len).into_iter().map(|word| word as usize % bins));
            let mut expected = vec![0; bins];
            values.iter().for_each(|&bin| expected[bin] += 1);
            for mut counts in [Array::filled(bins, 9)?, poisoned([bins])?] {
                amp::histogram(&Array::from_slice(&values)?, &mut counts)?;
                assert_holds(&counts, expected.iter().copied());
                assert_says(amp::histogram(&poisoned::<u32, 1>([len])?, &mut counts).and(counts.get(0)), &["by zero"]);
            }
        }
        Ok(())
    });
}

#[test]
fn a_closure_that_writes_is_never_promised_to_be_independent() {
    on_cores(3, || {
        let (mut seen, mut counts) = (Array::<u32>::zeros(1)?, Array::zeros(300)?);
        let bins = (0..300_000u32).amp_iter().map(amp!(|i| {
            seen[0] += 1;
            i % 300
        }));
        assert_says(amp::histogram(bins, &mut counts), &["data race on `seen[0]`"]);
        Ok(())
    });
}
