use amp::prelude::*;

#[restrict(cpu, amp)]
trait Shape {
    fn area(&self) -> f32;
}

#[restrict(cpu)]
impl Shape for f32 {
    fn area(&self) -> f32 {
        *self * *self
    }
}

fn main() -> amp::Result<()> {
    let mut y = Array::<f32>::zeros(4)?;
    parallel_for_each(4, amp!(|i| y[i] = y[i].area()))
}
