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
fn foo(ambient: Foo) -> i32 {
    let functor = move |y: i32| y + ambient.z;
    functor(1)
}

fn main() {}
