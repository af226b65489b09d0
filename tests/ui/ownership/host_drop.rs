use amp::prelude::*;

#[restrict(amp)]
struct Ticket<T>(T);

impl<T> Drop for Ticket<T> {
    fn drop(&mut self) {}
}

fn main() -> amp::Result<()> {
    amp::eval(amp!(|| Ticket(1).0)).map(drop)
}
