//! Register-blocked products, as in `matmul_blocked.wgsl`. `n` is the number of vectors in a row.

use cubecl::prelude::*;

use crate::problem::{Problem, Variant, Vec4, launch, square};

/// Each unit makes 4 by 4 results, from 64 by 16 of `a` and 16 by 64 of `b` in shared memory.
#[cube(launch_unchecked)]
fn tiled(a: &[Vec4<f32>], b: &[Vec4<f32>], c: &mut [Vec4<f32>], n: usize) {
    let mut a_tile = Shared::<[Vec4<f32>]>::new_slice(256usize);
    let mut b_tile = Shared::<[Vec4<f32>]>::new_slice(256usize);
    let (y, x) = (UNIT_POS_Y as usize, UNIT_POS_X as usize);
    let flat = 16 * y + x;
    let a_first = (64 * CUBE_POS_Y as usize + flat / 4) * n + flat % 4;
    let mut sums = Array::<Vec4<f32>>::new(4usize);
    #[unroll]
    for row in 0..4usize {
        sums[row] = Vector::new(0.0f32);
    }
    for first in range_stepped(0, n, 4) {
        a_tile[flat] = a[a_first + first];
        b_tile[flat] = b[(4 * first + y) * n + ABSOLUTE_POS_X as usize];
        sync_cube();
        for k in 0..4usize {
            #[unroll]
            for row in 0..4usize {
                let left = a_tile[16 * y + 4 * row + k];
                #[unroll]
                for lane in 0..4usize {
                    sums[row] += Vector::new(left.extract(lane)) * b_tile[64 * k + 16 * lane + x];
                }
            }
        }
        sync_cube();
    }
    #[unroll]
    for row in 0..4usize {
        c[(4 * ABSOLUTE_POS_Y as usize + row) * n + ABSOLUTE_POS_X as usize] = sums[row];
    }
}

/// Each unit makes `rows` rows of `width` vectors, and leaves the sharing to the caches.
#[cube(launch_unchecked)]
fn direct(
    a: &[Vec4<f32>],
    b: &[Vec4<f32>],
    c: &mut [Vec4<f32>],
    n: usize,
    #[comptime] rows: usize,
    #[comptime] width: usize,
) {
    let (top, left) = (rows * ABSOLUTE_POS_Y as usize, width * ABSOLUTE_POS_X as usize);
    let mut sums = Array::<Vec4<f32>>::new(rows * width);
    let mut right = Array::<Vec4<f32>>::new(4 * width);
    #[unroll]
    for i in 0..rows * width {
        sums[i] = Vector::new(0.0f32);
    }
    for k in 0..n {
        #[unroll]
        for i in 0..4 * width {
            right[i] = b[(4 * k + i / width) * n + left + i % width];
        }
        #[unroll]
        for row in 0..rows {
            let factors = a[(top + row) * n + k];
            #[unroll]
            for i in 0..4 * width {
                sums[row * width + i % width] += Vector::new(factors.extract(i / width)) * right[i];
            }
        }
    }
    #[unroll]
    for i in 0..rows * width {
        c[(top + i / width) * n + left + i % width] = sums[i];
    }
}

pub fn variants(problem: &Problem) -> Vec<Variant> {
    let (side, n) = (problem.size, problem.size / 4);
    let by_tiles = problem.variant("tiled 4x4".into(), move |client, inputs, c| {
        launch!(tiled, client, square(n, [16, 16]), inputs[0].arg(), inputs[1].arg(), c.arg(), n)
    });
    let by_caches = [4, 8].map(|block| {
        problem.variant(format!("direct {block}x{block}"), move |client, inputs, c| {
            launch!(
                direct,
                client,
                square(side / block, [8, 8]),
                inputs[0].arg(),
                inputs[1].arg(),
                c.arg(),
                n,
                block,
                block / 4
            )
        })
    });
    [by_tiles].into_iter().chain(by_caches).collect()
}
