use amp::prelude::*;

fn main() -> amp::Result<()> {
    Array::from_slice(&[Array::<f32>::zeros(4)?])?;
    Ok(())
}
