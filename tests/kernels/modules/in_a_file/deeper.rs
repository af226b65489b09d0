amp::restricted! {
    #![restrict(cpu, amp)]

    use super::{Length, Metres};

    macro_rules! double {
        ($x:expr) => { twice!($x) };
    }

    pub fn run(k: u32) -> u32 {
        amp_downstream::plus!(twice!(Metres(k).halves()), 1)
    }
}
