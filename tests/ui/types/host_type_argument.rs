use amp::prelude::*;

#[restrict(amp)]
struct Wrapper<T>(T);

fn main() -> amp::Result<()> {
    let wrapper = Wrapper(String::new());
    amp::eval(amp!(move || {
        let _held = &wrapper;
    }))
    .map(drop)
}
