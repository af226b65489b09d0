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
fn a_tile_carries_its_total_over_several_blocks() {
    on_each_plan(|| {
        let len = if amp::accelerator()?.info().is_cpu { 100_000 } else { 4_000_003u32 };
        let sums = (0..len).amp_iter().exclusive_scan(0, amp!(|a, b| a.wrapping_add(b)))?;
        assert_holds(&sums, (0..u64::from(len)).map(|n| (n * n.wrapping_sub(1) / 2) as u32));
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
