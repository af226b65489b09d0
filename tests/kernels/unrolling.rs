//! Loops that make several trips at a time end where Rust ends them, and a driver gets no more code than pays.

use amp::prelude::*;
use amp::support::wgsl;

use crate::harness::{on_each, pairs, random};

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

/// How many lines a shader's kernel has once a driver has inlined its calls.
fn inlined_lines(text: &str) -> usize {
    let mut sizes: Vec<(String, usize)> = Vec::new();
    for function in text.split("\nfn ").skip(1) {
        let (name, body) = function.split_once('(').unwrap();
        let called =
            sizes.iter().map(|(callee, size)| body.matches(&format!(" {callee}(")).count() * size).sum::<usize>();
        sizes.push((name.into(), body.lines().count() + called));
    }
    sizes.iter().find(|(name, _)| name == "kernel").unwrap().1
}

#[restrict(amp)]
fn swell(x: f32) -> f32 {
    (x.sin() * (x * 1.3).cos() + (x + 2.0).sin()).abs().powf(0.8) + (x * 0.7).exp().cos()
}

#[restrict(amp)]
fn octaves(mut x: f32, count: u32) -> f32 {
    for _ in 0..count {
        x += swell(x) - swell(x * 0.5);
    }
    x
}

#[restrict(amp)]
fn eight_octaves(mut x: f32) -> f32 {
    for _ in 0..8 {
        x += swell(x) - swell(x * 0.5);
    }
    x
}

#[test]
fn a_constant_count_does_not_multiply_the_code_of_calls() -> amp::Result<()> {
    let (mut out, count) = (Array::<[f32; 4]>::zeros(8)?, 8);
    let counted = wgsl(8, amp!(|i: usize| out[i] = out[i].map(|x| octaves(x, count))))?;
    let constant = wgsl(8, amp!(|i: usize| out[i] = out[i].map(eight_octaves)))?;
    assert!(constant.contains("fn swell"), "the calls were all inlined");
    let [counted, constant] = [counted, constant].map(|text| inlined_lines(&text));
    assert!(constant < counted * 5 / 4, "{constant} lines, against {counted}");
    Ok(())
}

#[restrict(cpu, amp)]
fn exchange((k, bits): (usize, u32)) -> [u32; 4] {
    let (mut a, mut b, mut rows) = ([1u32; 300], [2u32; 300], [[3u32; 150]; 2]);
    let mut step = |bit: u32| {
        a[k * bit as usize % 300] += b[k] + rows[k & 1][k];
        let before = a;
        if bits & bit != 0 {
            core::mem::swap(&mut a, &mut b);
            rows[0][k] += before[k];
            rows = [rows[1], rows[0]];
        }
    };
    step(1);
    step(2);
    step(4);
    [a[k], b[k], rows[0][k], rows[1][k]]
}

#[test]
fn large_arrays_move_in_loops() {
    let inputs = pairs(&[0, 7, 149], &[0, 1, 5, 6, 7]);
    on_each(|| {
        let (x, mut out) = (Array::from_slice(&inputs)?, Array::zeros(inputs.len())?);
        let mut kernel = amp!(|i: usize| out[i] = exchange(x[i]));
        let text = wgsl(inputs.len(), &mut kernel)?;
        let is_whole = |line: &&str| ["= a_1;", "= b_1;", "= array<"].iter().any(|whole| line.contains(whole));
        assert_eq!(text.lines().find(is_whole), None);
        assert!(text.matches("var copy_").count() <= 4, "{text}");
        parallel_for_each(inputs.len(), kernel)?;
        assert_eq!(out.to_vec()?, Vec::from_iter(inputs.iter().copied().map(exchange)));
        Ok(())
    });
}
