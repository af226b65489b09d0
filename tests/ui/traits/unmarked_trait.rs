use amp::prelude::*;

trait Shape {
    fn area(&self) -> f32;
}

#[restrict(cpu, amp)]
impl Shape for f32 {
    fn area(&self) -> f32 {
        *self * *self
    }
}

#[restrict(cpu, amp)]
fn twice(shape: &impl Shape) -> f32 {
    2.0 * shape.area()
}

fn main() {}
