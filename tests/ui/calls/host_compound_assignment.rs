use amp::prelude::*;

#[restrict(amp)]
struct Metres(f32);

impl std::ops::AddAssign<f32> for Metres {
    fn add_assign(&mut self, more: f32) {
        self.0 += more;
    }
}

#[restrict(amp)]
fn extend(length: &mut Metres) {
    *length += 1.0;
}

fn main() {}
