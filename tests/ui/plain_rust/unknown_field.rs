use amp::prelude::*;

#[restrict(amp)]
struct Point {
    x: f32,
}

#[restrict(amp)]
fn height(point: Point) -> f32 {
    point.y
}

fn main() {}
