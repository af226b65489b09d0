use amp::prelude::*;

#[restrict(amp)]
struct Ticket(u32);

#[restrict(cpu, amp)]
impl Drop for Ticket {
    fn drop(&mut self) {
        self.0 = std::process::id();
    }
}

fn main() {}
