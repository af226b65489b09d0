use amp::prelude::*;

#[restrict(amp)]
fn nothing(_: usize) {}

fn main() -> amp::Result<()> {
    parallel_for_each(4, nothing)
}
