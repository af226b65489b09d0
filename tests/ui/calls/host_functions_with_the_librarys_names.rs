use amp::prelude::*;

struct Host;

impl Host {
    fn new() -> f32 { 1.0 }
    fn splat(value: f32) -> f32 { value }
}

#[restrict(amp)]
struct Even(u32);

impl TryFrom<u32> for Even {
    type Error = ();
    fn try_from(value: u32) -> Result<Self, ()> { Ok(Self(value)) }
}

#[restrict(cpu, amp)]
fn made() -> f32 { Host::new() }

#[restrict(cpu, amp)]
fn spread() -> f32 { Host::splat(1.0) }

#[restrict(cpu, amp)]
fn converted() -> Result<Even, ()> { Even::try_from(2) }

fn main() {}
