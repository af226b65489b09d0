use amp::prelude::*;

#[restrict(amp)]
struct Ticket(u32);

impl Clone for Ticket {
    fn clone(&self) -> Self {
        Self(self.0 + 1)
    }
}

#[restrict(amp)]
#[derive(Clone)]
struct Visitor {
    age: u32,
    ticket: Ticket,
}

#[restrict(amp)]
fn twin(visitor: &Visitor) -> Visitor {
    visitor.clone()
}

fn main() {}
