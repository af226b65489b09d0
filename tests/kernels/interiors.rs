//! Guards become selects, and threads far from an edge run a version with none. The answers stay the same.

#![allow(clippy::needless_range_loop, reason = "kernels loop over ranges")]

use amp::prelude::*;
use amp::support::wgsl;

use crate::harness::{assert_says, on_each, random};

#[test]
fn a_guarded_load_may_be_of_an_empty_array() {
    on_each(|| {
        let (none, some) = (Array::<[u32; 9]>::zeros(0)?, Array::from_slice(&[[5u32; 9]; 3])?);
        let mut out = Array::<[u32; 2]>::zeros(5)?;
        for from in [&none, &some] {
            let view = from.view();
            let mut kernel = amp!(|i: usize| {
                let whole = if i < from.len() { from[i][8] } else { 1 };
                out[i] = [whole, if i >= view.len() { 2 } else { view[i][i % 9] }];
            });
            assert!(wgsl(5, &mut kernel)?.contains("select("));
            parallel_for_each(5, kernel)?;
            assert_eq!(out.to_vec()?, Vec::from_iter((0..5).map(|i| if i < from.len() { [5, 5] } else { [1, 2] })));
        }
        Ok(())
    });
}

#[restrict(cpu, amp)]
fn window(at: impl Fn(usize) -> u32, len: i32, middle: i32) -> u32 {
    let mut total = 0u32;
    for k in -4..=4 {
        let i = middle.wrapping_add(k);
        total = total.rotate_left(1) ^ if i < len && i >= 0 { at(i as usize) } else { 7 };
    }
    total
}

#[test]
fn an_index_that_wraps_is_not_in_the_interior() {
    let words = Vec::from_iter(random(1).take(40));
    on_each(|| {
        let (x, mut out) = (Array::from_slice(&words)?, Array::<u32>::zeros(60)?);
        for shift in [-10, i32::MAX - 30] {
            let len = x.len() as i32;
            parallel_for_each(60, amp!(|i| out[i] = window(|k| x[k], len, (i as i32).wrapping_add(shift))))?;
            let expected = (0..60i32).map(|i| window(|k| words[k], len, i.wrapping_add(shift)));
            assert_eq!(out.to_vec()?, Vec::from_iter(expected));
        }
        Ok(())
    });
}

#[test]
fn a_check_among_the_guards_still_faults_in_the_interior() {
    on_each(|| {
        let (x, mut out) = (Array::from_fn(100, |i| i as u32)?, Array::<u32>::zeros(100)?);
        let kernel = amp!(|i: usize| {
            for k in 0..6 {
                out[i] += 1000 / x[(i + k).min(x.len() - 1)].abs_diff(50 + k as u32 * 100);
            }
        });
        assert_says(parallel_for_each(100, kernel).and_then(|()| out.to_vec()), &["divide by zero", "50"]);
        Ok(())
    });
}

#[restrict(cpu, amp)]
fn cross(at: impl Fn([usize; 3]) -> u32, [z, y, x]: [usize; 3], [depth, height, width]: [usize; 3]) -> u32 {
    let before =
        at([z.saturating_sub(1), y, x]) ^ at([z, y.saturating_sub(1), x]) << 1 ^ at([z, y, x.saturating_sub(1)]) << 2;
    let after = at([(z + 1).min(depth - 1), y, x]) >> 1 ^ at([z, (y + 1).min(height - 1), x]) >> 2;
    before.wrapping_add(after).wrapping_add(at([z, y, (x + 1).min(width - 1)])) ^ at([z, y, x])
}

#[test]
fn a_stencil_is_coarsened_on_whichever_axes_divide() {
    for (sides @ [_, height, width], has_vectors) in [([32, 128, 132], true), ([32, 65, 129], false)] {
        let words = Vec::from_iter(random(2).take(sides.iter().product()));
        let index = |k: usize| [k / width / height, k / width % height, k % width];
        let at = |[z, y, x]: [usize; 3]| words[(z * height + y) * width + x];
        let expected = Vec::from_iter((0..words.len()).map(|k| cross(at, index(k), sides)));
        on_each(|| {
            let (grid, mut out) = (Array::from_shape(sides, &words)?, Array::<u32, 3>::zeros(sides)?);
            let mut kernel = amp!(|i: [usize; 3]| out[i] = cross(|i| grid[i], i, sides));
            let text = wgsl(sides, &mut kernel)?;
            assert!(text.contains("let first_1") && text.contains("out_1: array<vec4") == has_vectors, "{text}");
            parallel_for_each(sides, kernel)?;
            assert!(out.to_vec()? == expected);
            Ok(())
        });
    }
}

#[test]
fn vectors_that_are_stored_stop_at_the_end_of_a_section() {
    const LEN: usize = 1 << 18;
    on_each(|| {
        let mut all = Array::from_fn(LEN, |i| i as u32)?;
        let mut whole = all.view_mut();
        let mut part = whole.section(8, 1001)?;
        let kernel = amp!(|quad: usize| {
            for k in 0..8 {
                let i = 8 * quad + k;
                if i < part.len() {
                    part[i] = !part[i];
                }
            }
        });
        parallel_for_each(130, kernel)?;
        drop(part);
        drop(whole);
        assert!(all.to_vec()?.into_iter().eq((0..LEN as u32).map(|i| if (8..1009).contains(&i) { !i } else { i })));
        Ok(())
    });
}

#[test]
fn a_view_in_a_variable_is_loaded_as_vectors_unless_it_moves() {
    on_each(|| {
        let (all, mut out) = (Array::from_fn(1 << 18, |i| i as u32)?, Array::<u32>::zeros(100)?);
        let view = all.view();
        let mut kernel = amp!(|i: usize| {
            let mut views = [view.clone(), view.clone()];
            views.swap(0, 1);
            out[i] = (0..4).map(|k| views[0][4 * i + k]).sum();
        });
        assert!(wgsl(100, &mut kernel)?.contains("array<vec4<u32>>"));
        parallel_for_each(100, kernel)?;
        assert!(out.to_vec()?.into_iter().eq((0..100).map(|i| 16 * i + 6)));

        let kernel = amp!(|i: usize| {
            let mut part = view.clone();
            if i % 2 == 1 {
                part = view.section(1, 1000).unwrap();
            }
            out[i] = (0..4).map(|k| part[4 * i + k]).sum();
        });
        parallel_for_each(100, kernel)?;
        assert!(out.to_vec()?.into_iter().eq((0..100).map(|i| 16 * i + 6 + 4 * (i % 2))));
        Ok(())
    });
}

#[test]
fn tile_memory_is_read_and_written_as_vectors() {
    on_each(|| {
        let mut out = Array::<[u32; 4]>::zeros(64)?;
        let mut kernel = amp!(|t: TiledIndex<amp::Tile1<32>>| {
            // The last words are never stored, and so must be zeros.
            let mut shared = t.tile_static::<[u32; 4 * 32 + 6]>();
            for k in 0..4 {
                shared[4 * t.local + k] = (4 * t.global + k) as u32;
            }
            t.barrier();
            out[t] = [0, 1, 2, 3].map(|k| shared[4 * t.local + 4 + k] + shared[4 * 32 + 5]);
        });
        let domain = Extent::from(64).tile::<32>();
        assert!(wgsl(domain, &mut kernel)?.contains("array<vec4<u32>, 34>"));
        parallel_for_each(domain, kernel)?;
        let expected = (0..64).map(|i| [0, 1, 2, 3].map(|k| if i % 32 == 31 { 0 } else { 4 * i + 4 + k }));
        assert_eq!(out.to_vec()?, Vec::from_iter(expected));
        Ok(())
    });
}

#[restrict(cpu, amp)]
fn compared(a: u32, b: u32, c: u32) -> [bool; 3] {
    [if a > 1 { b > c } else { b < c }, if a >= 2 { c < 2 } else { false }, [a < b, c > a][b as usize % 2]]
}

#[test]
fn comparisons_side_by_side_are_not_read_as_a_template() {
    on_each(|| {
        let mut out = Array::zeros(64)?;
        parallel_for_each(64, amp!(|i: usize| out[i] = compared(i as u32 / 16, i as u32 / 4 % 4, i as u32 % 4)))?;
        assert_eq!(out.to_vec()?, Vec::from_iter((0..64).map(|i| compared(i / 16, i / 4 % 4, i % 4))));
        Ok(())
    });
}

#[test]
fn a_vector_beyond_tile_memory_is_no_error_until_a_thread_uses_it() {
    on_each(|| {
        let mut x = Array::from_slice(&[1u32, 2])?;
        let kernel = amp!(|t: TiledIndex<Tile1<2>>| {
            let mut shared = t.tile_view::<[u32; 4], 1>([2]);
            shared[t.local] = [x[t] + 1; 4];
            t.barrier();
            let zero = t.local.wrapping_sub(t.local);
            if x[t] > 500 {
                shared[zero + 2] = [1; 4];
                shared[zero + (1 << 30)] = [2; 4];
            }
            x[t] = shared[t.local][2];
        });
        parallel_for_each(Extent::from(2).tile::<2>(), kernel)?;
        assert_eq!(x.to_vec()?, [2, 3]);
        Ok(())
    });
}
