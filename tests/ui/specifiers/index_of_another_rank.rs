use amp::prelude::*;

fn main() -> amp::Result<()> {
    let mut y = Array::<f32, 2>::zeros([4, 4])?;
    parallel_for_each(4, amp!(|[row, column]: [usize; 2]| y[[row, column]] = 1.0))
}
