use amp::prelude::*;

fn half(x: f32) -> f32 {
    x / 2.0
}

#[restrict(amp)]
fn apply(f: impl Fn(f32) -> f32) -> f32 {
    f(1.0)
}

fn main() -> amp::Result<()> {
    amp::eval(amp!(|| apply(half))).map(drop)
}
