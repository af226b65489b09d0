//! The smallest whole program: `cargo run --example smooth`.

use amp::prelude::*;

#[restrict(amp)]
fn smooth(x: f32) -> f32 {
    x * x * (3.0 - 2.0 * x)
}

fn main() -> amp::Result<()> {
    let x = Array::from_slice(&[0.0f32, 0.25, 0.5, 1.0])?;
    let mut y = Array::<f32, 1>::zeros(x.extent())?;
    let gain = 2.0;
    parallel_for_each(y.extent(), amp!(|i| y[i] = gain * smooth(x[i])))?;
    println!("{:?}", y.to_vec()?);
    Ok(())
}
