use amp::prelude::*;

#[restrict(cpu, amp)]
trait Total {
    fn total(&self) -> u32;
}

#[restrict(cpu, amp)]
impl Total for [u32] {
    fn total(&self) -> u32 {
        self[0]
    }
}

#[restrict(cpu, amp)]
trait Count {
    fn count(&self) -> u32;
}

#[restrict(cpu, amp)]
impl<P: std::ops::Deref> Count for P
where
    P::Target: Count,
{
    fn count(&self) -> u32 {
        (**self).count()
    }
}

fn main() {}
