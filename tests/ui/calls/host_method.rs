use amp::prelude::*;

#[restrict(amp)]
struct Square(f32);

impl Square {
    fn area(&self) -> f32 {
        self.0 * self.0
    }
}

fn main() -> amp::Result<()> {
    let mut y = Array::<f32>::zeros(4)?;
    parallel_for_each(4, amp!(|i| y[i] = Square(2.0).area()))
}
