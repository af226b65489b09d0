use amp::prelude::*;

#[restrict(amp)]
struct Wrapper<T>(T);

impl<T: Clone> Clone for Wrapper<T> {
    fn clone(&self) -> Self {
        Wrapper(self.0.clone())
    }
}

#[restrict(amp)]
fn concrete(wrapper: Wrapper<u32>) -> u32 {
    (move || wrapper.0)()
}

#[restrict(amp)]
fn generic<T: Copy>(wrapper: Wrapper<T>) -> T {
    (move || wrapper.0)()
}

fn main() {}
