use amp::prelude::*;

#[restrict(amp)]
fn only(x: u32) -> u32 { x }

#[restrict(amp)]
fn calls_a_host_closure() -> u32 {
    let host = #[restrict(cpu)] || std::process::id();
    host()
}

#[restrict(cpu, amp)]
pub fn calls_an_amp_closure() -> u32 {
    let device = #[restrict(amp)] || only(1);
    device()
}

#[restrict(amp)]
fn dual_closure_calls_amp() -> u32 {
    let dual = #[restrict(cpu, amp)] || only(1);
    dual()
}

fn main() {}
