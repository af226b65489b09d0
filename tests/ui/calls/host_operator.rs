use amp::prelude::*;

#[restrict(amp)]
struct Metres(f32);

impl std::ops::Add for Metres {
    type Output = f32;

    fn add(self, other: Self) -> f32 {
        self.0 + other.0
    }
}

fn main() -> amp::Result<()> {
    let mut y = Array::<f32>::zeros(4)?;
    parallel_for_each(4, amp!(|i| y[i] = Metres(1.0) + Metres(2.0)))
}
