use amp::prelude::*;

fn main() -> amp::Result<()> {
    let flags = Array::<bool, 2>::zeros([2, 2])?;
    amp::matmul(&flags, &flags, &mut Array::zeros([2, 2])?)
}
