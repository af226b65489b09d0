use amp::prelude::*;

fn main() -> amp::Result<()> {
    let mut count = 0u32;
    parallel_for_each(
        4,
        amp!(|_| {
            let mut bump = || count += 1;
            bump()
        }),
    )
}
