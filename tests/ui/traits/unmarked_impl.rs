use amp::prelude::*;

#[restrict(cpu, amp)]
trait Shape {
    fn area(&self) -> f32;
}

impl Shape for f32 {
    fn area(&self) -> f32 {
        *self * *self
    }
}

fn main() {}
