use amp::prelude::*;

#[restrict(amp)]
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Pair<T>(T, T);

// This is not `Ord`, and so hides nothing.
impl Pair<f32> {
    fn min(self) -> f32 {
        self.0.min(self.1)
    }
}

impl Pair<i32> {
    fn max(self, _: Self) -> Self {
        self
    }
}

fn main() {
    println!("{} {}", Pair(1.0f32, 2.0).min(), Pair(1i32, 2).max(Pair(3, 4)).0);
}
