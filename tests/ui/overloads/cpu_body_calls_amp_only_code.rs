use amp::prelude::*;

#[restrict(amp)]
fn half(x: f32) -> f32 {
    x / 2.0
}

overload! {
    #[restrict(cpu)]
    fn scale(x: f32) -> f32 {
        half(x)
    }

    #[restrict(amp)]
    fn scale(x: f32) -> f32 {
        half(x)
    }
}

fn main() {}
