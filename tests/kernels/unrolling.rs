//! Loops that make several trips at a time end where Rust ends them.

use amp::prelude::*;
use amp::support::wgsl;

use crate::harness::{on_each, random};

#[restrict(cpu, amp)]
fn hash(at: impl Fn(usize) -> u32, start: i32, end: i32) -> u32 {
    let mut total = 1u32;
    for k in start..end {
        total = total.wrapping_mul(31) ^ at(k as u32 as usize % 16);
    }
    total
}

#[test]
fn loads_overlap_in_a_range_of_any_length() {
    let words = Vec::from_iter(random(1).take(16));
    let starts = [0, 3, -6, i32::MIN, i32::MAX - 11];
    let ranges =
        Vec::from_iter(starts.iter().flat_map(|start| (-2..12).map(|len| (*start, start.saturating_add(len)))));
    on_each(|| {
        let (x, bounds, mut out) =
            (Array::from_slice(&words)?, Array::from_slice(&ranges)?, Array::zeros(ranges.len())?);
        let mut kernel = amp!(|i: usize| out[i] = hash(|k| x[k], bounds[i].0, bounds[i].1));
        assert!(wgsl(ranges.len(), &mut kernel)?.contains("round_1"));
        parallel_for_each(ranges.len(), kernel)?;
        assert_eq!(out.to_vec()?, Vec::from_iter(ranges.iter().map(|(start, end)| hash(|k| words[k], *start, *end))));
        Ok(())
    });
}

/// Each loop ends after about `trips`, by a different way out. The counter of the first starts just before it wraps.
#[restrict(cpu, amp)]
fn escapes(trips: u32, limit: u32) -> [u32; 5] {
    let (mut count, mut state) = (u32::MAX - 20, trips);
    while count > 5 && state != 0 {
        count = count.wrapping_add(1);
        state = state.wrapping_sub(1);
    }
    let (mut found, mut sum) = (99, 0u32);
    'search: {
        for k in 2..limit {
            sum = sum.wrapping_mul(3).wrapping_add(k);
            if k == trips {
                found = k;
                break 'search;
            }
            if sum % 32 == 5 && trips & 1 == 0 {
                break;
            }
        }
        sum = !sum;
    }
    let (mut x, mut steps) = (trips as f32 * 0.001 + 1.0, 0u32);
    while steps < limit && x < 4.0 {
        x *= trips as f32 * 0.002 + 1.0;
        steps = steps.wrapping_add(1);
    }
    [count, state, found, sum, x.to_bits() ^ steps]
}

#[test]
fn trips_past_the_way_out_are_taken_back() {
    on_each(|| {
        let mut out = Array::zeros(70)?;
        for limit in [0, 5, 10, 18, 26, 61] {
            let mut kernel = amp!(|i: usize| out[i] = escapes(i as u32, limit));
            if limit == 0 {
                assert!(wgsl(70, &mut kernel)?.contains("round_3"));
            }
            parallel_for_each(70, kernel)?;
            assert_eq!(out.to_vec()?, Vec::from_iter((0..70).map(|trips| escapes(trips, limit))), "up to {limit}");
        }
        Ok(())
    });
}
