use amp::prelude::*;

fn main() -> amp::Result<()> {
    let y = Array::<f32>::zeros(4)?;
    parallel_for_each(4, amp!(|i| drop(y[i].to_string())))
}
