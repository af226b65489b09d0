use amp::prelude::*;

#[restrict(amp)]
fn only() -> u32 {
    1
}

#[restrict(cpu, amp)]
trait Shape {
    fn sides(&self) -> u32 {
        only()
    }
}

fn main() {}
