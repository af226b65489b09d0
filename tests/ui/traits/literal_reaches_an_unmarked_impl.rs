use amp::prelude::*;

#[restrict(amp)]
struct Metres<T>(T);

#[restrict(cpu, amp)]
impl From<f32> for Metres<f32> {
    fn from(x: f32) -> Self {
        Self(x)
    }
}

impl From<f64> for Metres<f64> {
    fn from(x: f64) -> Self {
        Self(x)
    }
}

#[restrict(cpu, amp)]
impl std::ops::Neg for Metres<f32> {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl std::ops::Neg for Metres<f64> {
    type Output = Self;

    fn neg(self) -> Self {
        self
    }
}

fn main() -> amp::Result<()> {
    amp::eval(amp!(|| {
        let _ = -Metres(1.0);
    }))
}
