use amp::prelude::*;

fn main() -> amp::Result<()> {
    let x = Array::<f32>::zeros(4)?;
    amp::eval(amp!(|| {
        let _ = x.to_vec();
    }))
    .map(drop)
}
