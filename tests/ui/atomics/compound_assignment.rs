use amp::prelude::*;

fn main() -> amp::Result<()> {
    parallel_for_each(Extent::from(64).tile::<64>(), amp!(|t| {
        let mut shared = t.tile_static::<[Atomic<u32>; 4]>();
        shared[0] += 1;
    }))
}
