use amp::prelude::*;

fn main() -> amp::Result<()> {
    let mut y = Array::<f32>::zeros(4)?;
    parallel_for_each(4, |i: usize| y[i] = 1.0)
}
