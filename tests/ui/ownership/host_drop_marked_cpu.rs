use amp::prelude::*;

#[restrict(amp)]
struct Ticket(u32);

#[restrict(cpu)]
impl Drop for Ticket {
    fn drop(&mut self) {}
}

fn main() {}
