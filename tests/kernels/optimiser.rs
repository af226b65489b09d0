//! Kernels that the compiler reshapes for speed give the same answers, and the same faults.

#![allow(clippy::needless_range_loop, reason = "kernels loop over ranges")]

use amp::prelude::*;
use amp::support::wgsl;

use crate::harness::{assert_says, natively, on_each, random};

/// Large enough for thread coarsening.
const SIDE: usize = 512;

#[restrict(cpu, amp)]
fn neighbourhood(at: impl Fn(usize, usize) -> u32, [y, x]: [usize; 2], rounds: usize) -> u32 {
    let mut total = 0u32;
    for round in 0..rounds {
        for dy in -1..=1 {
            total ^= at((y as i32 + dy).clamp(0, SIDE as i32 - 1) as usize, x).rotate_left(round as u32);
        }
        total = total.wrapping_add(at(round, x)).wrapping_add(at((y + 2).saturating_sub(1).min(SIDE - 1), round));
    }
    // Threads of one invocation leave at different times.
    for step in 0..rounds {
        if total >> step & 1 == 0 {
            break;
        }
        total = total.wrapping_mul(3);
    }
    if y % 3 == 0 { total } else { !total }
}

#[test]
fn coarsened_threads_keep_their_own_values_and_branches() {
    let words: Vec<_> = random(1).take(SIDE * SIDE).collect();
    let expected = |[y, x]: [usize; 2]| neighbourhood(|y, x| words[y * SIDE + x], [y, x], 2);
    let expected: Vec<_> = (0..SIDE * SIDE).map(|k| expected([k / SIDE, k % SIDE])).collect();
    on_each(|| {
        let (grid, mut out, rounds) = (Array::from_shape([SIDE; 2], &words)?, Array::<u32, 2>::zeros([SIDE; 2])?, 2);
        let mut count = Array::<u32>::zeros(1)?;
        let threads = count.atomic();
        let mut kernel = amp!(|at: [usize; 2]| {
            out[at] ^= neighbourhood(|y, x| grid[[y, x]], at, rounds);
            threads[0].fetch_add(1);
        });
        assert!(wgsl([SIDE; 2], &mut kernel)?.contains("let first_1"));
        parallel_for_each([SIDE; 2], &mut kernel)?;
        // These undo each other: the first is too ragged to coarsen.
        parallel_for_each([SIDE - 1, 16], &mut kernel)?;
        parallel_for_each([SIDE - 1, 16], kernel)?;
        assert!(out.to_vec()? == expected);
        assert_eq!(count.get(0)? as usize, SIDE * SIDE + 32 * (SIDE - 1));
        Ok(())
    });
}

#[test]
fn elements_of_four_words_load_as_vectors() {
    on_each(|| {
        let (rows, none) = (
            Array::from_fn(5, |k| [0, 1, 2, 3, 4, 5, 6, 7].map(|word| 10 * k as u32 + word))?,
            View::<[u32; 4]>::new(0, &[])?,
        );
        let mut out = Array::<u32>::zeros(4)?;
        let mut kernel = amp!(|i: usize| {
            let row = &rows[i];
            out[i] = if i & 1 == 0 { row[5] } else { row[6] + rows[i + 1][0] } + row[7];
            if i < none.len() {
                out[i] = none[i][0] ^ none[i][1];
            }
        });
        assert!(wgsl(4, &mut kernel)?.contains("array<vec4<u32>>"));
        parallel_for_each(4, kernel)?;
        assert_eq!(out.to_vec()?, [12, 53, 52, 113]);
        Ok(())
    });
}

#[test]
fn a_sparse_product_faults_where_rust_does() {
    let mut words = random(3).map(|word| word as usize);
    let mut next = |below: usize| words.next().unwrap() % below;
    let cases: Vec<_> = (0..60).map(|_| ([next(7), next(9)], [(); 7].map(|()| next(5)), next(7))).collect();
    on_each(|| {
        let mut faults = 0;
        for &([start, end], columns, len) in &cases {
            let x: Vec<_> = (1..=len as u32).collect();
            let expected = natively(|| (start..end).fold(1u32, |sum, k| sum.wrapping_mul(7) ^ x[columns[k]]));
            let (ends, columns, x) =
                (Array::from_slice(&[start, end])?, Array::from_slice(&columns)?, Array::from_slice(&x)?);
            let mut out = Array::<u32>::zeros(1)?;
            let mut kernel = amp!(|i: usize| {
                let mut sum = 1u32;
                for k in ends[i]..ends[i + 1] {
                    sum = sum.wrapping_mul(7) ^ x[columns[k]];
                }
                out[i] = sum;
            });
            assert!(len > 0 || wgsl(1, &mut kernel)?.contains("in_bounds"));
            let actual = parallel_for_each(1, kernel).and_then(|()| out.get(0));
            faults += usize::from(expected.is_err());
            match expected {
                Ok(sum) => assert_eq!(actual?, sum),
                Err(message) => assert_says(actual, &[&message]),
            }
        }
        assert!((10..50).contains(&faults));
        Ok(())
    });
}

#[test]
fn a_check_in_one_branch_does_not_bound_the_other() {
    on_each(|| {
        let (short, long) = (Array::from_slice(&[1u32])?, Array::from_slice(&[10u32, 20, 30])?);
        let (picks, mut out) = (Array::from_slice(&[0usize, 2, 0, 1])?, Array::<u32>::zeros(1)?);
        let kernel = amp!(|i: usize| {
            let mut sum = 0;
            for k in 0..picks.len() {
                let pick = picks[k];
                sum ^= if k % 2 == 0 { short[pick] } else { long[pick] };
            }
            out[i] = sum;
        });
        parallel_for_each(1, kernel)?;
        assert_eq!(out.get(0)?, 30 ^ 20);
        Ok(())
    });
}

#[test]
fn neighbouring_elements_load_as_vectors_only_where_they_are_aligned() {
    const LEN: usize = SIDE * SIDE + 3;
    on_each(|| {
        let (all, mut out) = (Array::from_fn(LEN, |k| k as u32)?, Array::<[u32; 3]>::zeros(3)?);
        for (start, width, has_vectors) in [(0, 8, true), (LEN - 27, 8, true), (2, 8, false), (4, 9, false)] {
            let rows = all.view().section(start, 3 * width)?.reshape([3, width])?;
            let mut kernel = amp!(|y: usize| {
                let x = 4 * (y % 2);
                out[y] = [rows[[y, x + 1]], rows[[y, x + 3]], rows[[y, y]]];
            });
            assert_eq!(wgsl(3, &mut kernel)?.contains("vec4"), has_vectors);
            parallel_for_each(3, kernel)?;
            let expected = |y: usize| [4 * (y % 2) + 1, 4 * (y % 2) + 3, y].map(|x| (start + y * width + x) as u32);
            assert_eq!(out.to_vec()?, [0, 1, 2].map(expected));
        }
        parallel_for_each(1, amp!(|i| out[i] = [0, 1, 2].map(|k| all[4 * (i + LEN / 4) + k])))?;
        assert_eq!(out.get(0)?, [3, 2, 1].map(|back| (LEN - back) as u32));
        Ok(())
    });
}
