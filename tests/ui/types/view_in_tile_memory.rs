use amp::prelude::*;

fn main() -> amp::Result<()> {
    parallel_for_each(Extent::from(4).tile::<4>(), amp!(|t| _ = t.tile_static::<View<f32>>()))
}
