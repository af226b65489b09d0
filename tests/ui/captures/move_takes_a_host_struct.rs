use amp::prelude::*;

struct Mixer {
    name: String,
    level: f32,
}

fn main() -> amp::Result<()> {
    let mixer = Mixer { name: "drums".into(), level: 0.5 };
    amp::eval(amp!(move || mixer.level)).map(drop)
}
