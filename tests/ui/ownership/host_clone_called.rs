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
#[derive(Clone)]
struct Outer(Foo);

#[restrict(amp)]
fn copies(foo: &Foo, outer: &Outer) -> (Foo, Outer) {
    (foo.clone(), Clone::clone(outer))
}

fn main() {}
