use amp::prelude::*;

#[restrict(cpu, amp)]
mod text {
    fn digits(x: u32) -> usize {
        x.to_string().len()
    }

    pub fn width(x: u32) -> usize {
        digits(x) + 2
    }
}

fn main() {
    let _ = amp!(|| text::width(1));
}
