use amp::prelude::*;

fn main() -> amp::Result<()> {
    let mut y = [0.0f32; 4];
    parallel_for_each(4, amp!(|i| y[i] = 1.0))
}
