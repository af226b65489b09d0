use amp::prelude::*;

#[restrict(amp)]
fn gain() -> f32 {
    #[cfg(unix)]
    return 2.0;
    1.0
}

fn main() {}
