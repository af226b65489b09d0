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
impl Foo {
    fn into_z(self) -> i32 {
        self.z
    }

    fn get(&self) -> i32 {
        self.z
    }
}

#[restrict(amp)]
fn three(a: Foo, b: Foo, borrowed: Foo) -> i32 {
    let by_method = || a.into_z();
    let by_argument = || Foo::into_z(b);
    let fine = || borrowed.get() + borrowed.z;
    by_method() + by_argument() + fine()
}

fn main() {}
