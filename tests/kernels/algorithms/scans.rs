//! Scans, and collecting after a filter.

use amp::prelude::*;

use super::{Affine, LENGTHS, UNCHANGED, added, affine, assert_holds, compose, composition, on_each_plan, words};

/// Each total, starting with that of nothing.
fn totals(words: impl IntoIterator<Item = u32>) -> Vec<Affine> {
    words.into_iter().fold(vec![UNCHANGED], |mut totals, word| {
        totals.push(compose(totals[totals.len() - 1], affine(word)));
        totals
    })
}

#[test]
fn scans_keep_the_order_at_every_length() {
    on_each_plan(|| {
        for len in LENGTHS {
            let (array, totals) = (Array::from_slice(&words(len))?, totals(words(len)));
            let (chain, mut out) = (|| array.amp_iter().map(amp!(|word| affine(word))), Array::zeros(len)?);
            assert_holds(&chain().inclusive_scan(UNCHANGED, composition())?, totals[1..].to_vec());
            chain().exclusive_scan_into(UNCHANGED, composition(), &mut out)?;
            assert_holds(&out, totals[..len].to_vec());
        }
        Ok(())
    });
}

#[test]
fn words_keep_their_order_and_all_their_bits_between_tiles() {
    /// Composes affine maps that have 16 bits for each half.
    #[restrict(cpu, amp)]
    fn then(first: i32, second: i32) -> i32 {
        let halves = |word: i32| (word as u32 >> 16, word as u32 & 0xffff);
        let (factor, offset) = compose(halves(first), halves(second));
        (factor << 16 | offset & 0xffff) as i32
    }
    on_each_plan(|| {
        for len in LENGTHS.into_iter().chain([3 * 4096, (1 << 18) + 6]) {
            let maps = Vec::from_iter(words(len).into_iter().map(|word| word as i32 | 1 << 16));
            let totals = Array::from_slice(&maps)?.amp_iter().inclusive_scan(1 << 16, amp!(|a, b| then(a, b)))?;
            let mut total = 1 << 16;
            assert_holds(
                &totals,
                maps.iter().map(|map| {
                    total = then(total, *map);
                    total
                }),
            );
        }
        Ok(())
    });
}

#[test]
fn a_scan_of_floats_is_the_same_on_each_run() {
    on_each_plan(|| {
        let values = Vec::from_iter(words(30_001).into_iter().map(|word| word as f32 * 1e-9));
        let array = Array::from_slice(&values)?;
        let scan = || array.amp_iter().inclusive_scan(0.0, amp!(|a, b| a + b));
        let (totals, mut exact) = (scan()?.to_vec()?, 0.0);
        for (value, total) in values.iter().zip(&totals) {
            exact += f64::from(*value);
            assert!((f64::from(*total) / exact - 1.0).abs() < 1e-4);
        }
        assert_holds(&scan()?, totals);
        Ok(())
    });
}

#[test]
fn a_filter_keeps_none_some_or_all_in_order() {
    on_each_plan(|| {
        for (len, most) in LENGTHS.map(|len| (len, 100)).into_iter().chain([(5000, 0), (5000, 256)]) {
            let bytes = Vec::from_iter(words(len).into_iter().map(|word| word as u8));
            let (array, kept) = (Array::from_slice(&bytes)?, bytes.into_iter().filter(|byte| u32::from(*byte) < most));
            let chain = || array.amp_iter().filter(amp!(|byte| u32::from(byte) < most));
            assert_holds(&chain().collect()?, kept.clone());

            let (mut out, mut count) = (Array::filled(len, 255)?, Array::filled(1, 7)?);
            chain().collect_into(&mut out, &mut count)?;
            assert_holds(&count, [kept.clone().count() as u32]);
            assert_holds(&out, kept.chain(std::iter::repeat(255)).take(len));
        }
        Ok(())
    });
}

#[test]
fn a_scan_after_a_filter_has_only_the_items_that_are_kept() {
    on_each_plan(|| {
        for len in [0, 9001] {
            let (array, totals) =
                (Array::from_slice(&words(len))?, totals(words(len).into_iter().filter(|w| w % 3 == 0)));
            let chain = || array.amp_iter().filter(amp!(|word| word % 3 == 0)).map(amp!(|word| affine(word)));
            assert_holds(&chain().inclusive_scan(UNCHANGED, composition())?, totals[1..].to_vec());

            let (mut out, mut count) = (Array::zeros(totals.len() - 1)?, Array::zeros(1)?);
            chain().exclusive_scan_into(UNCHANGED, composition(), &mut out, &mut count)?;
            assert_holds(&count, [out.len() as u32]);
            assert_holds(&out, totals[..out.len()].to_vec());
        }
        Ok(())
    });
}

#[test]
fn the_largest_items_that_a_tile_takes_fit_the_default_limits() {
    on_each_plan(|| {
        let rows = (0..600u32).amp_iter().map(amp!(|n| [n; 6]));
        let sums = rows.inclusive_scan([0; 6], amp!(|a, b| added(a, b)))?;
        assert_holds(&sums, (0..600).map(|n| [n * (n + 1) / 2; 6]));
        Ok(())
    });
}
