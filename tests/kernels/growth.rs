//! Code grows with the source, and limits are errors.

use amp::prelude::*;

use crate::harness::{assert_says, on_each};

#[restrict(amp)]
#[derive(Clone, Copy, Debug)]
struct State {
    seed: u32,
    history: [u32; 2],
}

#[restrict(cpu, amp)]
fn level0(state: &mut State, divisor: u32, step: impl Fn(u32) -> u32 + Copy) -> &mut u32 {
    state.seed = step(state.seed) ^ (1000 / divisor);
    &mut state.history[state.seed as usize & 1]
}

/// Each level calls the one before in two places, of which one runs.
macro_rules! levels {
    ($last:ident) => {};
    ($below:ident $level:ident $($above:ident)*) => {
        #[restrict(cpu, amp)]
        fn $level(state: &mut State, divisor: u32, step: impl Fn(u32) -> u32 + Copy) -> &mut u32 {
            state.seed = step(state.seed);
            if state.seed & 256 == 0 {
                *$below(state, divisor, step) ^= 5;
            } else {
                *$below(state, divisor * 1, step) += 1;
            }
            &mut state.history[(state.seed >> 9) as usize & 1]
        }
        levels!($level $($above)*);
    };
}

#[allow(clippy::identity_op, reason = "the two calls should differ")]
mod chain {
    use super::*;

    levels!(level0 l1 l2 l3 l4 l5 l6 l7 l8 l9 l10 l11 l12 l13 l14 l15 l16 l17 l18 l19 l20);

    #[restrict(cpu, amp)]
    pub fn run<const DEEP: bool>((seed, divisor): (u32, u32)) -> State {
        let mut state = State { seed, history: [0; 2] };
        let step = move |v: u32| v.wrapping_mul(1_664_525).wrapping_add(seed);
        *if DEEP { l20(&mut state, divisor, step) } else { l8(&mut state, divisor, step) } += 100;
        state
    }
}

#[test]
fn a_million_call_paths_make_a_small_shader() -> amp::Result<()> {
    let mut out = Array::<State>::zeros(1)?;
    let text = amp::__private::wgsl(1, amp!(|i| out[i] = chain::run::<true>((i as u32, out[i].seed))))?;
    assert!(text.len() < 400_000, "{} bytes", text.len());
    Ok(())
}

same! { calls_that_are_not_inlined(x: (u32, u32)) -> State { chain::run::<false>(x) } for [(1, 1), (77, 3), (5, 0)] }

#[restrict(amp)]
fn descend<T: Step>(value: T, depth: u32) -> u32 {
    if depth == 0 { 0 } else { value.step(depth) }
}

#[restrict(amp)]
trait Step {
    fn step(self, depth: u32) -> u32;
}

#[restrict(amp)]
impl Step for u32 {
    fn step(self, depth: u32) -> u32 {
        descend(self, depth - 1) + self
    }
}

#[test]
fn recursion_through_a_trait_is_an_error() {
    on_each(|| {
        assert_says(parallel_for_each(1, amp!(|i| descend(1u32, i as u32))), &["can't recurse", "`descend`", "`step`"]);
        Ok(())
    });
}

#[test]
fn an_oversized_local_or_capture_is_an_error() {
    on_each(|| {
        assert_says(parallel_for_each(1, amp!(|i| [[0.0f32; 100]; 100][i][i])), &["10000", "2048", "growth.rs"]);
        let table = [0u32; 20_000];
        assert_says(parallel_for_each(1, amp!(|i| table[i])), &["20000", "16384"]);
        Ok(())
    });
}
