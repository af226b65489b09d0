use amp::prelude::*;

#[restrict(cpu, amp)]
trait Shape {
    fn area(&self) -> f32;
}

#[restrict(cpu, amp)]
impl Shape for f32 {
    #[restrict(cpu)]
    fn area(&self) -> f32 {
        *self * *self
    }
}

fn main() {}
