//! Sums and scans across a cube of [`GROUP`] units: with plane operations, or through shared memory alone.

use cubecl::features::Plane;
use cubecl::prelude::*;

pub const GROUP: usize = 256;

/// The least size of a plane, if the adapter has plane operations.
pub fn plane_size(client: &Client) -> Option<usize> {
    client.features().plane.contains(Plane::Ops).then(|| client.properties().hardware.plane_size_min as usize)
}

/// The values of `planes` that are worth trying.
pub fn choices(client: &Client) -> impl Iterator<Item = bool> + Clone + use<> {
    [false].into_iter().chain(plane_size(client).map(|_| true))
}

/// The sum over the first `count` planes.
#[cube]
fn sum_of_planes<T: Numeric + PlaneNumeric>(value: T, count: u32) -> T {
    let mut totals = Shared::<[T]>::new_slice(GROUP / 4);
    let total = plane_sum(value);
    if UNIT_POS_PLANE == 0 {
        totals[PLANE_POS as usize] = total;
    }
    sync_cube();
    let mut sum = T::from_int(0);
    for plane in range_stepped(UNIT_POS_PLANE, count, PLANE_DIM) {
        sum += totals[plane as usize];
    }
    plane_sum(sum)
}

/// The sum over all units, which only unit 0 gets.
#[cube]
pub fn group_sum<T: Numeric + PlaneNumeric>(value: T, #[comptime] planes: bool) -> T {
    let mut sum = value;
    if planes {
        sum = sum_of_planes::<T>(value, select(PLANE_POS == 0, CUBE_DIM / PLANE_DIM, 0));
    } else {
        let mut slots = Shared::<[T]>::new_slice(GROUP);
        let local = UNIT_POS_X as usize;
        #[unroll]
        for step in 0..comptime!(GROUP.ilog2()) {
            let stride = comptime!(GROUP >> (step + 1));
            if local >= stride && local < 2 * stride {
                slots[local] = sum;
            }
            sync_cube();
            if local < stride {
                sum += slots[local + stride];
            }
        }
    }
    sum
}

/// The sum over the units before this one.
#[cube]
pub fn sum_before(value: u32, #[comptime] planes: bool) -> u32 {
    let mut sum = value;
    if planes {
        sum = sum_of_planes::<u32>(value, PLANE_POS) + plane_inclusive_sum(value);
    } else {
        let mut slots = Shared::<[u32]>::new_slice(2 * GROUP);
        let local = UNIT_POS_X as usize;
        #[unroll]
        for step in 0..comptime!(GROUP.ilog2()) {
            let stride = comptime!(1usize << step);
            let slot = local + comptime!(step as usize % 2 * GROUP);
            slots[slot] = sum;
            sync_cube();
            if local >= stride {
                sum += slots[slot - stride];
            }
        }
    }
    sum - value
}
