use amp::prelude::*;

#[restrict(amp)]
async fn one() -> f32 {
    1.0
}

fn main() {}
