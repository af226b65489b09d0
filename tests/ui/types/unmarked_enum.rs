use amp::prelude::*;

#[derive(Clone, Copy)]
enum Side {
    Left,
    Right,
}

fn main() -> amp::Result<()> {
    let (side, mut y) = ([Side::Left, Side::Right][0], Array::<bool>::zeros(4)?);
    parallel_for_each(4, amp!(|i| y[i] = matches!(side, Side::Left)))
}
