use amp::prelude::*;

#[restrict(amp)]
struct Foo {
    z: i32,
}

impl Clone for Foo {
    fn clone(&self) -> Self {
        Foo { z: self.z }
    }
}

#[restrict(amp)]
struct Plain(f32);

#[restrict(amp)]
pub struct Outer {
    plain: Plain,
    inner: (u32, [Foo; 2]),
}

#[restrict(amp)]
fn first(outer: Outer) -> f32 {
    let read = || (move || outer.plain.0)();
    read()
}

fn main() {}
