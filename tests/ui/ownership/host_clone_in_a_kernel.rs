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

fn main() -> amp::Result<()> {
    let ambient = Foo { z: 1 };
    amp::eval(amp!(move || ambient.z + ambient.z)).map(drop)
}
