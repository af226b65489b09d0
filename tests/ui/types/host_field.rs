use amp::prelude::*;

#[restrict(amp)]
struct Track {
    name: String,
    level: f32,
}

fn main() {}
