use amp::prelude::*;

#[restrict(cpu, amp)]
fn sorted(mut values: [f32; 4]) -> [f32; 4] {
    values.sort_by(f32::total_cmp);
    values
}

#[restrict(cpu, amp)]
fn copied(values: &Array<u32>) {
    values.to_vec();
}

#[restrict(cpu, amp)]
fn collected(values: &[u32]) -> Option<()> {
    values.iter().map(|_| Some(())).collect()
}

fn main() {}
