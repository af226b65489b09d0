//! A sum of floats in two passes, as in `reduce.wgsl`.

use cubecl::prelude::*;

use crate::collective::{GROUP, choices, group_sum};
use crate::problem::{Problem, Variant, Vec4, launch, line};

#[cube(launch_unchecked)]
fn blocks(x: &[Vec4<f32>], partial: &mut [f32], vectors: usize, #[comptime] items: usize, #[comptime] planes: bool) {
    let first = CUBE_POS * GROUP * items + UNIT_POS_X as usize;
    let mut sums = Vec4::<f32>::new(0.0f32);
    for i in range_stepped(first, vectors.min(first + items * GROUP), GROUP) {
        sums += x[i];
    }
    let sum = group_sum::<f32>(sums.vector_sum(), planes);
    if UNIT_POS_X == 0 {
        partial[CUBE_POS] = sum;
    }
}

#[cube(launch_unchecked)]
fn finish(partial: &[f32], total: &mut [f32], count: usize, #[comptime] planes: bool) {
    let mut mine = 0.0f32;
    for i in range_stepped(UNIT_POS_X as usize, count, GROUP) {
        mine += partial[i];
    }
    let sum = group_sum::<f32>(mine, planes);
    if UNIT_POS_X == 0 {
        total[0] = sum;
    }
}

pub fn variants(problem: &Problem) -> Vec<Variant> {
    let vectors = problem.size / 4;
    let variant = |items: usize, planes| {
        let groups = vectors.div_ceil(items * GROUP);
        let partial = problem.scratch(groups);
        problem.variant(format!("items={items} planes={planes}"), move |client, inputs, total| {
            launch!(
                blocks,
                client,
                line(groups * GROUP, GROUP),
                inputs[0].arg(),
                partial.arg(),
                vectors,
                items,
                planes
            );
            launch!(finish, client, line(GROUP, GROUP), partial.arg(), total.arg(), groups, planes);
        })
    };
    [4, 32].into_iter().flat_map(|items| choices(&problem.client).map(move |planes| variant(items, planes))).collect()
}
