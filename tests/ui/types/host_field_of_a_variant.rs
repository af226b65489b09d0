use amp::prelude::*;

#[restrict(amp)]
enum Source {
    Constant(f32),
    File { name: String },
}

fn main() {}
