use amp::prelude::*;

#[restrict(amp)]
struct OnHost(u32);

impl Clone for OnHost {
    fn clone(&self) -> Self {
        OnHost(self.0)
    }
}

#[restrict(amp)]
struct InKernels(u32);

#[restrict(amp)]
impl Clone for InKernels {
    fn clone(&self) -> Self {
        InKernels(self.0)
    }
}

#[restrict(amp)]
#[derive(Clone)]
struct Both(OnHost, InKernels);

#[restrict(amp)]
fn copy(both: &Both) -> Both {
    both.clone()
}

fn main() {}
