use amp::prelude::*;

#[restrict(amp)]
struct Wrap<T>(T);

#[restrict(cpu, amp)]
trait Weight {
    fn weight(&self) -> u32;
}

#[restrict(cpu, amp)]
impl<T> Weight for Wrap<T> {
    fn weight(&self) -> u32 {
        1
    }
}

impl Wrap<i32> {
    fn weight(&self) -> u32 {
        2
    }
}

fn main() {
    println!("{}", Wrap(0).weight());
}
