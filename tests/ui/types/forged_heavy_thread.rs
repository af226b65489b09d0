use amp::plumbing::HeavyThread;
use amp::prelude::*;

fn main() -> amp::Result<()> {
    let kernel = amp!(|t: TiledIndex<Tile1<4>>| _ = t.tile_static::<HeavyThread>());
    parallel_for_each(Extent::from(4).tile::<4>(), kernel)
}
