use amp::prelude::*;

struct Guard;

impl Drop for Guard {
    fn drop(&mut self) {}
}

#[restrict(amp)]
struct Locked {
    guards: (u32, [Guard; 2]),
}

fn main() {}
