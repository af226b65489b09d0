use amp::prelude::*;

overload! {
    #[restrict(cpu, amp)]
    fn both() {}
    #[restrict(amp)]
    fn both() {}

    #[restrict(amp)]
    fn alone() {}

    #[restrict(cpu)]
    fn unlike(x: f64) -> f64 { x }
    #[restrict(amp)]
    fn unlike(x: f32) -> f32 { x }
}

#[restrict(amp)]
struct Foo;

#[restrict(amp)]
impl Foo {
    fn twice(&self) {}
    fn twice(&self) {}
}

fn main() {
    (both(), alone(), unlike(1.0), Foo.twice());
}
