amp::restricted! {
    #![restrict(cpu, amp)]

    use super::{Length, Metres};

    pub fn run(k: u32) -> u32 {
        amp_downstream::plus!(twice!(Metres(k).halves()), 1)
    }
}
