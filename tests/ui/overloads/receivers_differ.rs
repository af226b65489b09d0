use amp::prelude::*;

#[restrict(amp)]
struct Count(u32);

#[restrict(amp)]
impl Count {
    #[restrict(cpu)]
    fn get(&self) -> u32 {
        self.0
    }
    fn get(self) -> u32 {
        self.0
    }
}

fn main() {}
