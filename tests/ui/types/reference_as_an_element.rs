use amp::prelude::*;

fn main() -> amp::Result<()> {
    Array::from_slice(&[&1.0f32])?;
    Ok(())
}
