//! A `usize` or an `isize` gives the host's answer, though a device has 32 bits for most of them.

#![allow(
    clippy::unnecessary_min_or_max,
    clippy::double_ended_iterator_last,
    reason = "the code under test is spelt so"
)]

use amp::prelude::*;
use amp::support::wgsl;

use crate::harness::{assert_says, on_each, on_each_device, pairs};

const EDGES: [usize; 9] = [0, 1, 7, 1 << 31, u32::MAX as usize, 1 << 32, 0x9e37_79b9_7f4a_7c15, 1 << 63, usize::MAX];

// The inputs are `u32`s, so that nothing but the operations makes a value wide.
same!(narrow_values_leave_32_bits((i, d): (u32, i32)) -> ([usize; 16], [bool; 6], isize, f32) {
    let (i, n, d) = (i as usize, 48, d as isize);
    let mask = (d & 7) as usize;
    let (left, moved) = (i.wrapping_sub(1), (i as isize + d) as usize);
    let values = [
        left,
        moved,
        i.wrapping_add_signed(d),
        i.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40,
        i.reverse_bits() >> (usize::BITS - 3),
        (i * 2_654_435_761 + 12_345) % 1000,
        (i + 4_294_967_000) / (mask + 1),
        i << 20,
        !i,
        i & !mask,
        !mask & left,
        left.min(n) + i.min(usize::MAX),
        left % (mask + 3),
        (i as f32 * 1e6) as usize,
        ((d as f32 * 1e9) as usize).min(n),
        (left.leading_zeros() + i.leading_zeros() + moved.count_ones()) as usize,
    ];
    let tests = [left < n, n <= moved, moved == usize::MAX, i != usize::MAX, left > moved, i.checked_mul(left).is_some()];
    (values, tests, -d * (1 << 30) / (d | 1), left as f32)
} for pairs(&[0, 1, 47, 70_000, 1 << 31, u32::MAX], &[0, 1, -1, -48, i32::MIN, i32::MAX]));

same!(wide_values_pass_through_variables_and_loops((a, b): (usize, usize)) -> [usize; 9] {
    let (mut best, mut table, mut hash) = (usize::MAX, [[1, 2], [3, 4], [5, 6]], 5381usize);
    for k in 0..b % 23 {
        if k * k > a % 100 {
            best = best.min(k);
        }
        hash = (hash << 5).wrapping_add(hash) ^ k;
        table[k % 3][k & 1] ^= a;
    }
    let row = table[b % 3];
    let mut last = 0;
    for k in a.saturating_sub(3)..a {
        last = k;
    }
    let found = [3, 7, 1].iter().position(|it| *it == a).unwrap_or(usize::MAX);
    let guarded = if a < 3 { table[a][0] } else { *row.get(a).unwrap_or(&9) };
    let skipped = (0..usize::MAX).skip(a / 2).step_by(b / 4 + 1).take(usize::MAX).nth(1).unwrap_or(0);
    let endless = (a / 2..).zip(5..7).map(|(k, _)| k).last().unwrap_or(0);
    [best, hash, row[0] ^ row[1], last, found, guarded, skipped, endless, (a..b).chain(0..0).count()]
} for pairs(&EDGES, &EDGES));

same!(a_narrow_remainder_does_not_overflow((a, b): (i32, i32)) -> isize {
    a as isize % b as isize
} for [(i32::MIN, -1), (-7, -1), (-7, 4)]);

same!(steps_pass_32_bits_where_only_a_constant_is_wide(n: u32) -> (Option<usize>, Option<usize>, Option<isize>) {
    let n = n as usize;
    ((0..1 << 40).step_by(1 << 20).take(n % 9000).last(), (4_000_000_000..usize::MAX).nth(n), (2_000_000_000..).nth(n))
} for [0, 8999, 500_000_000]);

same!(a_message_shows_all_of_a_wide_value((a, b): (usize, isize)) -> u32 {
    assert!(b > -5, "{a} and {:?}", (7u8, b));
    [1, 2, 3][a]
} for [(2, 0), (usize::MAX, 0), (1 << 32, 0), (1 << 40, -5), (3, isize::MIN)]);

#[test]
fn arrays_keep_wide_elements_from_kernel_to_kernel() {
    on_each(|| {
        let (words, mut found) = (Array::from_slice(&[4u32, 5, 6, 8])?, Array::<usize>::zeros(4)?);
        parallel_for_each(4, amp!(|i| found[i] = (0..i).find(|k| words[*k] % 2 == 1).unwrap_or(usize::MAX)))?;
        assert_eq!(found.to_vec()?, [usize::MAX, usize::MAX, 1, 1]);

        let mut out = Array::<(u8, isize)>::zeros(4)?;
        let follow = |found: &Array<usize>, out: &mut Array<(u8, isize)>| {
            let kernel =
                amp!(|i| out[i].1 = if found[i] == usize::MAX { isize::MIN } else { -(words[found[i]] as isize) });
            parallel_for_each(4, kernel)
                .and_then(|()| out.to_vec())
                .map(|it| it.into_iter().map(|it| it.1).collect::<Vec<_>>())
        };
        assert_eq!(follow(&found.try_clone()?, &mut out)?, [isize::MIN, isize::MIN, -5, -5]);

        // Narrow values replace wide ones whole: from a kernel, from the host, and from an array that has none.
        parallel_for_each(1, amp!(|i| found[i] = 3))?;
        assert_eq!(follow(&found, &mut out)?, [-8, isize::MIN, -5, -5]);
        found[3] = 1 << 32;
        assert_says(follow(&found, &mut out), &["the len is 4 but the index is 4294967296"]);
        Array::from_slice(&[2, 0, 1])?.view().copy_to(&mut found.view_mut().section(1, 3)?)?;
        assert_eq!(found.to_vec()?, [3, 2, 0, 1]);
        found.fill(usize::MAX)?;
        assert_eq!(found.get(2)?, usize::MAX);
        Ok(())
    });
}

#[test]
fn captures_and_tables_may_be_wide_in_some_launches() {
    const PRIMES: [usize; 40] = {
        let mut all = [3; 40];
        all[2] = 0x1000_0000_01b3;
        all
    };
    on_each(|| {
        let mut out = Array::zeros(3)?;
        for (limit, step) in pairs(&EDGES, &[-2, isize::MIN]) {
            let (table, spare) = ([1, limit, 2], Some(step));
            let expected =
                |i: usize| (table[i].max(i), spare.map_or(0, |it| it / 2), limit - limit / 2, step >> i, PRIMES[i]);
            parallel_for_each(
                3,
                amp!(|i| {
                    out[i] = (table[i].max(i), spare.map_or(0, |it| it / 2), limit - limit / 2, step >> i, PRIMES[i]);
                }),
            )?;
            assert_eq!(out.to_vec()?, [0, 1, 2].map(expected));
        }
        Ok(())
    });
}

#[test]
fn tiles_and_algorithms_pass_wide_values_on() {
    on_each(|| {
        let mut out = Array::<(usize, usize)>::zeros(64)?;
        parallel_for_each(
            Extent::from(64).tile::<32>(),
            amp!(|t| {
                let mut shared = t.tile_static::<[usize; 32]>();
                shared[t.local] = t.global.wrapping_sub(3);
                t.barrier();
                out[t.global] = (shared[31 - t.local], t.reduce(t.global << 40, |a, b| a + b));
            }),
        )?;
        let expected = (0..64usize).map(|i| ((i ^ 31).wrapping_sub(3), (i / 32 * 1024 + 496) << 40));
        assert_eq!(out.to_vec()?, Vec::from_iter(expected));

        let mut keys = Array::from_fn(300, |k| k.wrapping_mul(0x9e37_79b9_7f4a_7c15))?;
        let mut expected = keys.to_vec()?;
        amp::sort_pairs(&mut keys, &mut Array::from_fn(300, |k| k)?)?;
        expected.sort_unstable();
        assert_eq!(keys.to_vec()?, expected);
        assert_eq!(
            keys.amp_iter().map(amp!(|key| key >> 9)).sum()?,
            expected.iter().map(|key| key >> 9).sum::<usize>()
        );
        Ok(())
    });
}

#[test]
fn a_sum_or_a_product_that_is_an_index_must_fit_a_device() {
    on_each_device(|| {
        let (rows, x) = (Array::from_slice(&[70_000u32])?, Array::<u32>::zeros(4)?);
        let kernel = amp!(|| {
            let at = rows[0] as usize * 70_000;
            if at < 4 { x[at] } else { 0 }
        });
        assert_says(amp::eval(kernel), &["index", "4294967295", "`wrapping_`"]);
        Ok(())
    });
}

#[test]
fn a_shader_has_64_bits_only_where_a_launch_needs_them() -> amp::Result<()> {
    let (x, order, mut y) = (Array::<f32>::zeros(64)?, Array::<usize>::zeros(64)?, Array::<f32>::zeros(64)?);
    let mut is_wide = |scale: usize| {
        let kernel = amp!(|i: usize| {
            let left = if i > 0 { x[i.wrapping_add_signed(-1)] } else { x[order[i & !3]] };
            let found = (i..64).find(|k| x[*k] > 0.0).unwrap_or(0);
            y[i] = left + (i * scale % 7).max(found) as f32;
        });
        wgsl(64, kernel).map(|text| text.contains("Long"))
    };
    assert_eq!([is_wide(1000)?, is_wide(1 << 30)?, is_wide(1 << 40)?], [false, true, true]);
    Ok(())
}
