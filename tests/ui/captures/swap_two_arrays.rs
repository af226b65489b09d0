use amp::prelude::*;

fn main() -> amp::Result<()> {
    let (mut a, mut b) = (Array::<u32>::zeros(1)?, Array::<u32>::zeros(1)?);
    parallel_for_each(1, amp!(|_| std::mem::swap(&mut a, &mut b)))?;
    let (mut first, mut second) = (a.view_mut(), b.view_mut());
    parallel_for_each(1, amp!(|_| std::mem::swap(&mut first, &mut second)))
}
