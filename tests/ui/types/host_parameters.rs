use amp::prelude::*;

pub struct Unmarked(f32);

#[restrict(amp)]
fn first<T: Copy>(values: &Vec<T>, (_, plain): (u32, [Unmarked; 2])) -> (T, f32) {
    (values[0], plain[0].0)
}

fn main() {}
