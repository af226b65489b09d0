use amp::prelude::*;

#[restrict(amp)]
struct Foo(u32);

#[restrict(amp)]
impl Foo {
    fn new() -> Self { Foo(1) }
    fn get(&self) -> u32 { self.0 }
}

#[restrict(amp)]
impl std::ops::Neg for Foo {
    type Output = u32;
    fn neg(self) -> u32 { self.0 }
}

#[restrict(amp)]
impl Clone for Foo {
    fn clone(&self) -> Self { Foo(self.0) }
}

#[restrict(amp)]
trait Kernelish { fn only(&self) -> u32; }

#[restrict(cpu, amp)]
trait Anywhere { fn both(&self) -> u32; }

#[restrict(amp)]
impl Anywhere for Foo {
    fn both(&self) -> u32 { 1 }
}

#[restrict(cpu, amp)]
pub fn dual(generic: impl Kernelish) -> u32 {
    let foo = Foo::new();
    foo.get() + foo.both() + generic.only() + foo.clone().0
}

#[restrict(cpu, amp)]
pub fn negated() -> u32 {
    -Foo(1)
}

fn main() {}
