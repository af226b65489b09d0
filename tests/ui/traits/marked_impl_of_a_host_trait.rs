use amp::prelude::*;

#[restrict(amp)]
struct Square(f32);

#[restrict(amp)]
impl std::hash::Hash for Square {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

fn main() {}
