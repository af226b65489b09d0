use amp::prelude::*;

#[restrict(amp)]
fn outer() {
    trait Named {
        fn id(&self) -> u32 {
            std::process::id()
        }
    }
}

fn main() {}
