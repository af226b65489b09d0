use amp::prelude::*;

#[restrict(amp)]
struct Token(u32);

#[restrict(amp)]
fn spend(token: Token) -> u32 {
    token.0
}

fn main() -> amp::Result<()> {
    let token = Token(1);
    amp::eval(amp!(move || spend(token))).map(drop)
}
