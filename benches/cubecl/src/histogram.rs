//! Counts keys in 256 bins, as in `histogram.wgsl`.

use cubecl::prelude::*;

use crate::problem::{Problem, Variant, Vec4, launch, line};

const BINS: usize = 256;

#[cube(launch_unchecked)]
fn clear(counts: &mut [u32]) {
    counts[ABSOLUTE_POS] = 0;
}

#[cube(launch_unchecked)]
fn by_groups(keys: &[Vec4<u32>], counts: &mut [Atomic<u32>], vectors: usize, #[comptime] items: usize) {
    let ours = Shared::<[Atomic<u32>]>::new_slice(BINS);
    let local = UNIT_POS_X as usize;
    ours[local].store(0u32);
    sync_cube();
    let first = CUBE_POS * BINS * items;
    for i in range_stepped(first + local, vectors.min(first + BINS * items), BINS) {
        let key = keys[i];
        #[unroll]
        for lane in 0..4usize {
            ours[key.extract(lane) as usize].fetch_add(1u32);
        }
    }
    sync_cube();
    counts[local].fetch_add(ours[local].load());
}

pub fn variants(problem: &Problem) -> Vec<Variant> {
    let vectors = problem.size / 4;
    let variant = |items: usize| {
        problem.variant(format!("items={items}"), move |client, inputs, counts| {
            let (keys, threads) = (inputs[0].arg(), vectors.div_ceil(items));
            launch!(clear, client, line(BINS, BINS), counts.arg());
            launch!(by_groups, client, line(threads, BINS), keys, counts.arg(), vectors, items);
        })
    };
    [4, 32].map(variant).into()
}
