use amp::prelude::*;

#[restrict(amp)]
struct Token(u32);

#[restrict(amp)]
fn split(token: Token) -> (Token, Token) {
    (token, token)
}

fn main() {}
