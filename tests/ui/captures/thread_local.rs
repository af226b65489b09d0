use amp::prelude::*;

thread_local!(static GAIN: f32 = const { 2.0 });

fn main() -> amp::Result<()> {
    amp::eval(amp!(|| GAIN.with(|gain| *gain))).map(drop)
}
