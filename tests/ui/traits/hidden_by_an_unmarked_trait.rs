use amp::prelude::*;

#[restrict(amp)]
#[derive(Clone, Copy)]
struct Square(f32);

#[restrict(cpu, amp)]
impl Square {
    fn area(&self) -> f32 {
        self.0 * self.0
    }
}

trait Rounded {
    fn area(self) -> f32;
}

impl Rounded for Square {
    fn area(self) -> f32 {
        (self.0 * self.0).round()
    }
}

#[restrict(amp)]
fn area(side: f32) -> f32 {
    Square(side).area()
}

fn main() {}
