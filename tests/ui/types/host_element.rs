use amp::prelude::*;

fn main() -> amp::Result<()> {
    Array::from_slice(&["a", "b"])?;
    Ok(())
}
