use amp::prelude::*;

#[restrict(cpu, amp)]
fn bump(n: &mut u32) {
    *n += 1;
}

#[allow(non_snake_case)]
fn main() {
    let N = &mut 0;
    amp!(|| bump(N))();
}
