use amp::prelude::*;

#[restrict(amp)]
struct Base(u32);

impl Base {
    fn get(&self) -> u32 {
        self.0
    }
}

#[restrict(amp)]
fn outer() -> u32 {
    struct Wrapper(Base);
    impl Wrapper {
        fn inner(&self) -> u32 {
            self.0.get()
        }
    }
    Wrapper(Base(1)).inner()
}

fn main() {}
