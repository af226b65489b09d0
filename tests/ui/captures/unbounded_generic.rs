use amp::prelude::*;

fn fill<T: Copy>(values: &mut Array<T>, value: T) -> amp::Result<()> {
    parallel_for_each(values.extent(), amp!(|i| values[i] = value))
}

fn main() {}
