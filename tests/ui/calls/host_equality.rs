use amp::prelude::*;

#[restrict(amp)]
struct Id(u32);

impl PartialEq for Id {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

#[restrict(amp)]
fn is_first(id: Id) -> bool {
    id == Id(0)
}

fn main() {}
