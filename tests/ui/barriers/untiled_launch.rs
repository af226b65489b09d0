use amp::prelude::*;

fn main() -> amp::Result<()> {
    let (mut x, mut grid) = (Array::<u32>::zeros(64)?, Array::<u32, 2>::zeros([8, 8])?);
    parallel_for_each(x.extent(), amp!(|i| {
        x[i] = 1;
        i.barrier();
    }))?;
    parallel_for_each(grid.extent(), amp!(|i| {
        let shared = i.tile_static::<u32>();
        grid[i] = *shared;
    }))
}
