//! The sort in host code.

use std::cmp::Ordering;

use amp::prelude::*;

use super::{on_cores, on_cpu, poisoned};
use crate::algorithms::{assert_holds, words};
use crate::harness::assert_says;

/// Sorts the keys alone, and with their positions.
fn sorts<K: amp::Number>(keys: impl Iterator<Item = K>, order: fn(&K, &K) -> Ordering) -> amp::Result<()> {
    let keys = Vec::from_iter(keys);
    let mut expected = Vec::from_iter(0..keys.len());
    expected.sort_by(|&a, &b| order(&keys[a], &keys[b]));
    let (mut alone, mut paired) = (Array::from_slice(&keys)?, Array::from_slice(&keys)?);
    let mut positions = (0..keys.len()).amp_iter().collect()?;
    amp::sort(&mut alone)?;
    amp::sort_pairs(&mut paired, &mut positions)?;
    for sorted in [alone.to_vec()?, paired.to_vec()?] {
        assert!(sorted.iter().zip(&expected).all(|(key, &i)| order(key, &keys[i]).is_eq()), "of {}", keys.len());
    }
    assert_holds(&positions, expected);
    Ok(())
}

#[test]
fn keys_of_any_spread_are_sorted_stably() {
    let spreads: [fn(u32) -> u32; 7] = [
        |word| word,
        |word| word & 0xff00_0f00,
        |word| word % 3000,
        |word| word % 16 * 0x0101_0101,
        |word| word >> (word % 32),
        |word| if word % 50 == 0 { word } else { word % 100_000 },
        |word| u32::from(word % 9000 == 0),
    ];
    on_cores(3, || {
        for len in [2048, 2049, 131_073] {
            spreads.into_iter().try_for_each(|spread| sorts(words(len).into_iter().map(spread), Ord::cmp))?;
        }
        sorts(words(200_000).into_iter().map(spreads[5]), Ord::cmp)
    });
}

#[test]
fn each_type_of_key_is_sorted_by_its_digits() {
    on_cpu(|| {
        let longs = || words(9000).into_iter().map(|word| u64::from(word).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        sorts(longs().map(|long| long as i8), Ord::cmp)?;
        sorts(longs().map(|long| long as i16), Ord::cmp)?;
        sorts(longs().map(|long| long as i64), Ord::cmp)?;
        sorts(longs().map(|long| f32::from_bits(long as u32)), f32::total_cmp)?;
        sorts(longs().map(f64::from_bits).chain([0.0, -0.0]), f64::total_cmp)
    });
}

#[test]
fn keys_that_are_nearly_in_order_are_not_taken_for_sorted() {
    on_cpu(|| {
        for odd_one in [0, 255, 256, 257, 2560, 9999] {
            let keys = || (0..2561).map(move |i| if i == odd_one { 1000 } else { i });
            sorts(keys(), Ord::cmp)?;
            sorts(keys().rev(), Ord::cmp)?;
        }
        sorts((0..3000).rev().map(|i| i / 2), Ord::cmp)
    });
}

#[test]
fn poison_stays_in_keys_and_passes_between_pairs() {
    on_cpu(|| {
        let (mut keys, mut values) = (poisoned::<u32, 1>([9])?, Array::<u32>::zeros(9)?);
        assert_says(amp::sort(&mut keys).and(keys.to_vec()), &["by zero"]);
        assert_says(amp::sort_pairs(&mut keys, &mut values).and(values.to_vec()), &["by zero"]);
        keys.fill(0)?;
        assert_says(amp::sort_pairs(&mut keys, &mut values).and(keys.to_vec()), &["by zero"]);
        Ok(())
    });
}
