use amp::prelude::*;

type Thread = TiledIndex<Tile1<64>>;

#[restrict(amp)]
fn sum_of_chunks(t: Thread, x: &Array<u32>) -> u32 {
    let mut total = 0;
    for k in (t.local..x.len()).step_by(64) {
        total += t.reduce(x[k], |a, b| a + b);
    }
    total
}

fn main() -> amp::Result<()> {
    let mut x = Array::<u32>::zeros(100)?;
    parallel_for_each(x.extent().tile::<64>().pad(), amp!(|t| {
        let k = t.global;
        if k >= x.len() {
            return;
        }
        t.barrier();
        x[k] = 1;
    }))
}
