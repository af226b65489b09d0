use amp::prelude::*;

fn copy<T: Copy>(from: View<T>, to: &mut Array<T>) -> amp::Result<()> {
    parallel_for_each(4, amp!(|i| to[i] = from[i]))
}

fn main() {}
