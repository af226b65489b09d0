use amp::prelude::*;

fn main() -> amp::Result<()> {
    let name = "four";
    amp::eval(amp!(|| name.len())).map(drop)
}
