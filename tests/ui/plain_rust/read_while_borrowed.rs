use amp::prelude::*;

fn main() -> amp::Result<()> {
    let mut y = Array::<f32>::zeros(4)?;
    let kernel = amp!(|i| y[i] = 1.0);
    y.to_vec()?;
    parallel_for_each(4, kernel)
}
