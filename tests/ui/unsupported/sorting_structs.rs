use amp::prelude::*;

#[restrict(amp)]
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Id(u32);

#[restrict(amp)]
fn sort(ids: &mut [Id]) {
    ids.sort_unstable();
}

fn main() {}
