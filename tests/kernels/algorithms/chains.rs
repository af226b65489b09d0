//! Sources, adaptors, and the terminal operations that combine nothing.

use amp::prelude::*;

use super::{assert_holds, on_each_plan, words};
use crate::harness::{ACCELERATORS, on_each};

#[test]
fn adaptors_do_as_stds_do() {
    on_each(|| {
        let (a, b, gain) = (words(300), words(257), 3);
        let (x, y) = (Array::from_slice(&a)?, Array::from_slice(&b)?);
        let chain = x.amp_iter().map(amp!(|a| a / gain)).zip(&y).zip(-5..i16::MAX).enumerate();
        let expected = a.iter().map(|a| a / gain).zip(b.iter().copied()).zip(-5..i16::MAX).enumerate();
        assert_holds(&chain.collect()?, expected);
        Ok(())
    });
}

#[test]
fn filter_map_any_and_all_do_as_stds_do() {
    on_each_plan(|| {
        let halves = (0..9u32).amp_iter().filter_map(amp!(|n| (n % 2 == 0).then_some(n / 2)));
        assert_holds(&halves.collect()?, 0..5);
        for (len, odd_one) in [(0, 0), (1, 0), (70_001, 0), (70_001, 70_000), (70_001, 70_001)] {
            let (is_it, is_not) = (amp!(|n: u32| n == odd_one), amp!(|n: u32| n != odd_one));
            let (numbers, found) = (|| (0..len).amp_iter(), odd_one < len);
            assert_eq!((numbers().any(&is_it)?, numbers().all(&is_not)?), (found, !found));
            let mut answers = Array::from_slice(&[!found, found])?;
            numbers().any_into(&is_it, answers.view_mut().section(0, 1)?)?;
            numbers().all_into(&is_not, answers.view_mut().section(1, 1)?)?;
            assert_holds(&answers, [found, !found]);
        }
        Ok(())
    });
}

#[test]
fn the_name_of_a_long_chain_stays_short_enough_to_compile() {
    on_each(|| {
        let (x, next) = (Array::from_slice(&[1u32, 2])?, amp!(|n: u32| n + 1));
        let chain =
            x.amp_iter().map(&next).map(&next).map(&next).map(&next).map(&next).map(&next).map(&next).map(&next);
        assert!(std::any::type_name_of_val(&chain).len() < 200_000);
        assert_holds(&chain.collect()?, [9, 10]);
        Ok(())
    });
}

#[test]
#[expect(clippy::reversed_empty_ranges, reason = "they must be empty here too")]
fn ranges_reach_the_ends_of_their_types() {
    on_each(|| {
        assert_holds(&(i8::MIN..=i8::MAX).amp_iter().collect()?, i8::MIN..=i8::MAX);
        assert_holds(&(u64::MAX - 2..=u64::MAX).amp_iter().collect()?, u64::MAX - 2..=u64::MAX);
        assert_holds(&(3..=2i8).amp_iter().collect()?, []);
        assert_holds(&(-2..3).amp_iter().collect()?, -2..3);
        assert_holds(&(3..-2).amp_iter().collect()?, []);
        Ok(())
    });
}

#[test]
fn views_of_any_shape_are_read_in_row_major_order() {
    on_each(|| {
        let numbers = Vec::from_iter(0..24u32);
        let (cube, host) = (Array::from_shape([2, 3, 4], &numbers)?, View::new([2, 3, 4], &numbers)?);
        assert_holds(&cube.amp_iter().collect()?, 0..24);
        assert_holds(&host.amp_iter().collect()?, 0..24);
        assert_holds(&cube.view().section([1, 1, 0], [1, 2, 4])?.amp_iter().collect()?, 16..24);
        assert_holds(&host.section([0, 1, 2], [2, 2, 1])?.amp_iter().collect()?, [6, 10, 18, 22]);

        let mut out = [9; 5];
        cube.row(1).row(0).section(1, 3)?.amp_iter().collect_into(ViewMut::new(5, &mut out)?.section(1, 3)?)?;
        assert_eq!(out, [9, 13, 14, 15, 9]);
        Ok(())
    });
}

#[test]
fn a_source_keeps_step_with_a_stencil_in_its_chain() {
    on_each(|| {
        let values = words(20_000);
        let x = Array::from_slice(&values)?;
        let changes = x.amp_iter().enumerate().map(amp!(|(i, value)| value ^ x[i.saturating_sub(1)])).collect()?;
        assert_holds(&changes, (0..20_000usize).map(|i| values[i] ^ values[i.saturating_sub(1)]));
        Ok(())
    });
}

#[test]
fn for_each_calls_its_closure_once_for_each_item_that_is_kept() {
    on_each(|| {
        let mut seen = Array::<u32>::zeros(7)?;
        (0..7usize).amp_iter().filter(amp!(|i| i % 3 != 1)).for_each(amp!(|i| seen[i] += 1))?;
        assert_holds(&seen, [1, 0, 1, 1, 0, 1, 1]);
        Ok(())
    });
}

#[test]
fn a_chain_runs_where_the_arrays_of_its_closures_are() {
    for accelerator in &*ACCELERATORS {
        let table = accelerator.install(|| Array::from_slice(&[5u32, 6, 7])).unwrap();
        let collected = (0..3usize).amp_iter().map(amp!(|i| table[2 - i])).collect().unwrap();
        assert_eq!(collected.accelerator(), *accelerator);
        assert_holds(&collected, [7, 6, 5]);
    }
}

#[test]
fn scatter_undoes_gather() {
    on_each(|| {
        let (values, order) = (words(1000), Vec::from_iter((0..1000u16).map(|i| i * 37 % 1000)));
        let (source, indices) = (Array::from_slice(&values)?, Array::from_slice(&order)?);
        let (mut gathered, mut back) = (Array::zeros(1000)?, Array::filled(1001, 7)?);
        amp::gather(&source, &indices, &mut gathered)?;
        assert_holds(&gathered, order.iter().map(|&i| values[i as usize]));
        amp::scatter(&gathered, &indices, &mut back)?;
        assert_holds(&back, values.into_iter().chain([7]));
        Ok(())
    });
}

#[test]
fn a_histogram_has_few_bins_or_many() {
    on_each_plan(|| {
        for (len, bins) in
            [(0, 0), (0, 3), (1, 1), (70_001, 5), (600_001, 256), (600_001, 257), (20_000, 3072), (20_000, 3073)]
        {
            let (values, mut expected) = (words(len), vec![0; bins as usize]);
            values.iter().filter(|word| *word % 7 != 0).for_each(|word| expected[(word % bins) as usize] += 1);
            let (values, mut counts) = (Array::from_slice(&values)?, Array::filled(bins as usize, 99)?);
            let kept = values.amp_iter().filter(amp!(|word| word % 7 != 0));
            amp::histogram(kept.map(amp!(|word| word % bins)), &mut counts)?;
            assert_holds(&counts, expected);
        }
        Ok(())
    });
}
