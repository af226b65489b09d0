use amp::prelude::*;

#[restrict(amp)]
struct Settings {
    gain: f32,
}

fn main() -> amp::Result<()> {
    let mut settings = Settings { gain: 1.0 };
    parallel_for_each(4, amp!(|_| settings.gain = 2.0))
}
