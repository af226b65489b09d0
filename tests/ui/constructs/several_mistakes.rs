use amp::prelude::*;

fn halve(x: f32) -> f32 {
    x / 2.0
}

#[restrict(amp)]
fn noisy(x: f32) -> f32 {
    println!("{x}");
    let _ = &raw const x;
    x
}

fn main() -> amp::Result<()> {
    let x = vec![1.0f32; 4];
    let mut y = Array::<f32>::zeros(4)?;
    parallel_for_each(4, amp!(|i| y[i] = halve(x[i])))
}
