use amp::prelude::*;

#[restrict(amp)]
#[derive(Clone, Copy)]
struct Link<'a>(&'a f32);

fn main() -> amp::Result<()> {
    Array::from_slice(&[Link(&1.0)])?;
    Ok(())
}
