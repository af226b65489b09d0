use amp::prelude::*;

#[restrict(cpu, amp)]
trait Shape {
    fn area(&self) -> f32;
}

#[restrict(cpu, amp)]
impl Shape for f32 {
    fn area(&self) -> f32 {
        *self
    }
}

#[restrict(amp)]
fn area(side: f32) -> f32 {
    let shape: &dyn Shape = &side;
    shape.area()
}

fn main() {}
