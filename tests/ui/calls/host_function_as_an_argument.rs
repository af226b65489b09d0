use amp::prelude::*;

fn halve(x: f32) -> f32 {
    x / 2.0
}

#[restrict(amp)]
fn apply(f: impl Fn(f32) -> f32) -> f32 {
    f(1.0)
}

fn main() -> amp::Result<()> {
    amp::eval(amp!(|| apply(halve))).map(drop)
}
