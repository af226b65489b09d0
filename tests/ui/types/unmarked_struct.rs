use amp::prelude::*;

struct Point {
    x: f32,
}

fn main() -> amp::Result<()> {
    let mut y = Array::<f32>::zeros(4)?;
    parallel_for_each(4, amp!(|i| y[i] = Point { x: 1.0 }.x))
}
