use amp::prelude::*;

#[restrict(amp)]
struct Square(f32);

#[restrict(cpu, amp)]
trait Weight {
    fn weight(&self) -> f32;
}

#[restrict(cpu, amp)]
impl<T> Weight for T {
    fn weight(&self) -> f32 {
        1.0
    }
}

fn main() -> amp::Result<()> {
    let mut y = Array::<f32>::zeros(4)?;
    parallel_for_each(4, amp!(|i| y[i] = Square(2.0).weight()))
}
