//! Reduce, then scan, as in `scan.wgsl`.

use cubecl::prelude::*;

use crate::collective::{GROUP, choices, group_sum, sum_before};
use crate::problem::{Problem, Variant, Vec4, launch, line};

#[cube]
fn sum_of(x: &[Vec4<u32>], vectors: usize, first: usize, #[comptime] items: usize, #[comptime] stride: usize) -> u32 {
    let mut sums = Vec4::<u32>::new(0u32);
    for i in range_stepped(first, vectors.min(first + items * stride), stride) {
        sums += x[i];
    }
    sums.extract(0usize) + sums.extract(1usize) + sums.extract(2usize) + sums.extract(3usize)
}

#[cube(launch_unchecked)]
fn sum_parts(x: &[Vec4<u32>], parts: &mut [u32], vectors: usize, #[comptime] items: usize, #[comptime] planes: bool) {
    let mine = sum_of(x, vectors, CUBE_POS * GROUP * items + UNIT_POS_X as usize, items, GROUP);
    let sum = group_sum::<u32>(mine, planes);
    if UNIT_POS_X == 0 {
        parts[CUBE_POS] = sum;
    }
}

#[cube(launch_unchecked)]
fn scan_parts(parts: &mut [u32], count: usize, #[comptime] planes: bool) {
    let each = count.div_ceil(GROUP);
    let first = UNIT_POS_X as usize * each;
    let end = count.min(first + each);
    let mut mine = 0u32;
    for i in first..end {
        mine += parts[i];
    }
    let mut before = sum_before(mine, planes);
    for i in first..end {
        let part = parts[i];
        parts[i] = before;
        before += part;
    }
}

#[cube(launch_unchecked)]
fn scan_runs(
    x: &[Vec4<u32>],
    parts: &[u32],
    out: &mut [Vec4<u32>],
    vectors: usize,
    #[comptime] items: usize,
    #[comptime] planes: bool,
) {
    let first = ABSOLUTE_POS * items;
    let mut sum = parts[CUBE_POS] + sum_before(sum_of(x, vectors, first, items, 1usize), planes);
    for i in first..vectors.min(first + items) {
        let mut sums = x[i];
        #[unroll]
        for lane in 0..4usize {
            sum += sums.extract(lane);
            sums.insert(lane, sum);
        }
        out[i] = sums;
    }
}

pub fn variants(problem: &Problem) -> Vec<Variant> {
    let vectors = problem.size / 4;
    let variant = |items: usize, planes| {
        let threads = vectors.div_ceil(items).next_multiple_of(GROUP);
        let parts = problem.scratch(threads / GROUP);
        problem.variant(format!("items={items} planes={planes}"), move |client, inputs, out| {
            let (x, shape) = (&inputs[0], line(threads, GROUP));
            launch!(sum_parts, client, shape.clone(), x.arg(), parts.arg(), vectors, items, planes);
            launch!(scan_parts, client, line(GROUP, GROUP), parts.arg(), parts.words, planes);
            launch!(scan_runs, client, shape, x.arg(), parts.arg(), out.arg(), vectors, items, planes);
        })
    };
    [2, 8].into_iter().flat_map(|items| choices(&problem.client).map(move |planes| variant(items, planes))).collect()
}
