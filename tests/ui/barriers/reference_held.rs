use amp::prelude::*;

fn main() -> amp::Result<()> {
    parallel_for_each(Extent::from(64).tile::<64>(), amp!(|t| {
        let mut shared = t.tile_static::<[u32; 64]>();
        let own = &mut shared[t.local];
        t.barrier();
        *own = 1;
    }))
}
