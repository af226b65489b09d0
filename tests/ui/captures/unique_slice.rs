use amp::prelude::*;

fn clear(values: &mut [f32]) -> amp::Result<()> {
    parallel_for_each(4, amp!(|i| values[i] = 0.0))
}

fn main() {}
