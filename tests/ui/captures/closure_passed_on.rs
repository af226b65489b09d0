use amp::prelude::*;

#[restrict(amp)]
fn apply(f: impl Fn(u32) -> u32) -> u32 { f(1) }

fn run(f: impl amp::Fn1<u32, u32>) -> amp::Result<u32> {
    amp::eval(amp!(|| apply(f)))
}

fn main() {
    let host = |x: u32| x + 1;
    let _ = amp::eval(amp!(|| apply(host)));
    let _ = run(host);
    let _ = run(amp!(|x: f32| x));
    let double = 2.0;
    let _ = amp::eval(amp!(|| { let _copy = double; }));
}
