use amp::prelude::*;

#[restrict(amp)]
fn halve(x: f32) -> f32 {
    x / 2.0
}

overload! {
    #[restrict(cpu)]
    fn scale(x: f32) -> f32 {
        halve(x)
    }

    #[restrict(amp)]
    fn scale(x: f32) -> f32 {
        halve(x)
    }
}

fn main() {}
