use amp::prelude::*;

fn host(x: f32) -> f32 {
    x
}

#[restrict(amp)]
fn mixed(x: f32, flags: (bool, u32)) -> f32 {
    let scale = match flags.1 {
        0 => 1.0f32,
        _ => 2.0,
    };
    if let (true, n) = flags {
        return n as f32;
    }
    scale.abs() * host(x)
}

fn main() -> amp::Result<()> {
    let (table, mut y) = (vec![1.0f32], Array::<f32>::zeros(4)?);
    parallel_for_each(4, amp!(|i| y[i] = vec![0.0][0] + table[0] + async { mixed(1.0, (true, 1)) }))
}
