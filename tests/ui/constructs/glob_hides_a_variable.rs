use amp::prelude::*;

mod limits {
    #[allow(non_upper_case_globals)]
    pub const most: u32 = 9;
}

#[restrict(amp)]
fn bound(most: u32) -> u32 {
    use limits::*;
    most
}

fn main() {}
