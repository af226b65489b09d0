use amp::prelude::*;

#[restrict(amp)]
struct Square(f32);

impl Square {
    #[restrict(amp)]
    fn area(&self) -> f32 {
        self.0 * self.0
    }
}

fn main() {}
