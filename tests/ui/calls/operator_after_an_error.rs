use amp::prelude::*;

struct Host;

impl Host {
    fn scale() -> f32 { 2.0 }
}

#[restrict(amp)]
struct Metres(f32);

#[restrict(cpu, amp)]
impl std::ops::Mul<Metres> for f32 {
    type Output = Metres;
    fn mul(self, other: Metres) -> Metres { Metres(self * other.0) }
}

#[restrict(cpu, amp)]
fn scaled(length: Metres) -> Metres {
    let scale = Host::scale();
    scale * length
}

fn main() {}
