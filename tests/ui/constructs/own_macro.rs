use amp::prelude::*;

macro_rules! square {
    ($x:expr) => {
        $x * $x
    };
}

fn main() -> amp::Result<()> {
    let mut y = Array::<f32>::zeros(4)?;
    parallel_for_each(4, amp!(|i| y[i] = square!(y[i])))
}
