//! Radix sort.

use std::cmp::Ordering;

use amp::prelude::*;

use super::{LENGTHS, assert_holds, on_each_plan, words};
use crate::harness::{on_each, on_each_device};

fn sorts<K: amp::Number>(mut keys: Vec<K>, order: fn(&K, &K) -> Ordering) -> amp::Result<()> {
    let mut array = Array::from_slice(&keys)?;
    amp::sort(&mut array)?;
    keys.sort_by(order);
    let sorted = array.to_vec()?;
    assert_eq!(sorted.iter().zip(&keys).position(|(a, b)| order(a, b).is_ne()), None, "of {}", keys.len());
    Ok(())
}

#[test]
fn words_are_sorted_at_every_length() {
    on_each_plan(|| {
        LENGTHS.into_iter().try_for_each(|len| sorts(words(len), Ord::cmp))?;
        sorts(vec![u32::MAX; 5000], Ord::cmp)?;
        sorts(Vec::from_iter((0..5000u32).rev().map(|n| n << 19)), Ord::cmp)
    });
}

#[test]
fn floats_and_signed_integers_are_in_total_order() {
    on_each_plan(|| {
        let special = [f32::NAN, -f32::NAN, 0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY, 1e-42, -1e-42];
        sorts(words(3000).into_iter().map(f32::from_bits).chain(special).collect(), f32::total_cmp)?;
        let longs = words(5000).into_iter().map(|word| i64::from(word as i32) << (word % 33));
        sorts(longs.chain([i64::MIN, i64::MAX]).collect(), Ord::cmp)
    });
}

#[test]
fn every_other_type_of_key_is_in_order() {
    on_each(|| {
        let longs = || words(300).into_iter().map(|word| u64::from(word) << (word % 33));
        sorts(longs().map(|long| long as u8).collect(), Ord::cmp)?;
        sorts(longs().map(|long| long as i16).collect(), Ord::cmp)?;
        sorts(words(300).into_iter().map(|word| word as i32 as isize).collect(), Ord::cmp)?;
        if amp::accelerator()?.info().has_f64 {
            sorts(longs().map(f64::from_bits).chain([-0.0, 0.0, -f64::NAN]).collect(), f64::total_cmp)?;
        }
        Ok(())
    });
}

#[test]
fn pairs_with_equal_keys_keep_their_order() {
    on_each_plan(|| {
        for len in [2000, 70_000] {
            let (keys, mut by_key) = (Vec::from_iter(words(len).into_iter().map(|word| word as i8)), vec![vec![]; 256]);
            keys.iter().zip(0u32..).for_each(|(key, i)| by_key[key.abs_diff(i8::MIN) as usize].push(i));
            let (mut sorted, mut positions) = (Array::from_slice(&keys)?, (0..len as u32).amp_iter().collect()?);
            amp::sort_pairs(&mut sorted, &mut positions)?;
            assert_holds(&positions, by_key.concat());
            assert_holds(&sorted, by_key.concat().into_iter().map(|i| keys[i as usize]));
        }
        Ok(())
    });
}

#[test]
fn values_too_large_to_hold_move_with_their_keys() {
    on_each_device(|| {
        for len in [100, 9000] {
            let mut pairs =
                Vec::from_iter(words(len).into_iter().zip(0..).map(|(word, i)| (word as i8, [i, !i, word])));
            let (keys, values): (Vec<_>, Vec<[u32; 3]>) = pairs.iter().copied().unzip();
            let (mut keys, mut values) = (Array::from_slice(&keys)?, Array::from_slice(&values)?);
            amp::sort_pairs(&mut keys, &mut values)?;
            pairs.sort_by_key(|pair| pair.0);
            assert_holds(&values, pairs.iter().map(|pair| pair.1));
        }
        Ok(())
    });
}

#[test]
fn a_section_of_host_memory_is_sorted_in_place() {
    on_each_plan(|| {
        let mut keys = [9u32, 700, 5, 60, 1];
        amp::sort(ViewMut::new(5, &mut keys)?.section(1, 3)?)?;
        assert_eq!(keys, [9, 5, 60, 700, 1]);
        Ok(())
    });
}
