//! Code grows with the source, and limits are errors.

use amp::prelude::*;

use crate::harness::{assert_says, on_each};

#[restrict(amp)]
#[derive(Clone, Copy, Debug)]
struct State {
    seed: u32,
    history: [u32; 2],
}

/// Each level calls the one before in two places, of which one runs. All take `$step`, which changes a seed.
macro_rules! levels {
    (all $step:ty; $first:ident $($above:ident)*) => {
        #[restrict(cpu, amp)]
        fn $first(state: &mut State, divisor: u32, step: $step) -> &mut u32 {
            state.seed = step.apply(state.seed) ^ (1000 / divisor);
            &mut state.history[state.seed as usize & 1]
        }
        levels!(above $step; $first $($above)*);
    };
    (above $step:ty; $last:ident) => {};
    (above $step:ty; $below:ident $level:ident $($above:ident)*) => {
        #[restrict(cpu, amp)]
        fn $level(state: &mut State, divisor: u32, step: $step) -> &mut u32 {
            state.seed = step.apply(state.seed);
            if state.seed & 256 == 0 {
                *$below(state, divisor, step) ^= 5;
            } else {
                *$below(state, divisor, step) += 1;
            }
            &mut state.history[(state.seed >> 9) as usize & 1]
        }
        levels!(above $step; $level $($above)*);
    };
}

#[restrict(cpu, amp)]
#[derive(Clone, Copy)]
struct Mix<F>(F);

#[restrict(cpu, amp)]
impl<F: Fn(u32) -> u32> Mix<F> {
    fn apply(&self, seed: u32) -> u32 {
        self.0(seed)
    }
}

#[restrict(cpu, amp)]
#[derive(Clone, Copy)]
struct Congruence(u32);

#[restrict(cpu, amp)]
impl Congruence {
    fn apply(self, seed: u32) -> u32 {
        seed.wrapping_mul(1_664_525).wrapping_add(self.0)
    }
}

levels!(all Congruence; l0 l1 l2 l3 l4 l5 l6 l7 l8 l9 l10 l11 l12 l13 l14 l15 l16 l17 l18 l19 l20);
levels!(all Mix<impl Fn(u32) -> u32 + Copy>; g0 g1 g2 g3 g4 g5 g6 g7 g8);

#[test]
fn a_million_call_paths_make_a_small_shader() -> amp::Result<()> {
    let mut out = Array::<State>::zeros(1)?;
    let text = amp::support::wgsl(1, amp!(|i| *l20(&mut out[i], i as u32, Congruence(7))))?;
    assert!(text.len() < 400_000, "{} bytes", text.len());
    Ok(())
}

same! { calls_that_are_not_inlined((seed, divisor): (u32, u32)) -> State {
    let mut state = State { seed, history: [0; 2] };
    *g8(&mut state, divisor, Mix(move |v: u32| Congruence(seed).apply(v))) += 100;
    state
} for [(1, 1), (77, 3), (5, 0)] }

/// Each level calls the one before twice, and passes its failure on.
macro_rules! fallible_levels {
    ($last:ident) => {};
    ($below:ident $level:ident $($above:ident)*) => {
        #[restrict(cpu, amp)]
        fn $level(seed: Option<u32>) -> Result<u32, (u8, u32)> {
            let first = match seed {
                Some(seed) if seed % 5 != 0 => $below(Some(seed / 2))?,
                _ => return Err((1, 0)),
            };
            if first % 4 == 0 { $below(Some(first + 1)) } else { Ok(first + 3) }
        }
        fallible_levels!($level $($above)*);
    };
}

#[restrict(cpu, amp)]
fn e0(seed: Option<u32>) -> Result<u32, (u8, u32)> {
    if let Some(seed) = seed { Ok(seed) } else { Err((0, 7)) }
}

fallible_levels!(e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 e10 e11 e12 e13 e14 e15 e16 e17 e18 e19 e20);

#[test]
fn call_paths_through_enums_make_a_small_shader() -> amp::Result<()> {
    let mut out = Array::<Result<u32, (u8, u32)>>::zeros(1)?;
    let text = amp::support::wgsl(1, amp!(|i| out[i] = e20(Some(i as u32))))?;
    assert!(text.lines().count() < 10_000, "{} lines", text.lines().count());
    Ok(())
}

same! { enums_cross_calls_that_are_not_inlined(seed: Option<u32>) -> Result<u32, (u8, u32)> {
    e9(seed)
} for [None, Some(1), Some(1 << 9), Some(4099), Some(10)] }

/// The length of the WGSL for a kernel whose statements are doubled once for each `*`.
macro_rules! wgsl_length {
    ($($doublings:tt)*) => { { let mut out = Array::<u32>::zeros(1)?; doubled!(out x [x ^= x >> 3; x = x.wrapping_mul(5);] $($doublings)*) } };
}

macro_rules! doubled {
    ($out:ident $x:ident [$($body:tt)*]) => {
        amp::support::wgsl(1, amp!(|i| { let mut $x = $out[i]; $($body)* $out[i] = $x; }))?.len()
    };
    ($out:ident $x:ident [$($body:tt)*] * $($more:tt)*) => { doubled!($out $x [$($body)* $($body)*] $($more)*) };
}

#[test]
fn a_long_kernel_makes_a_shader_in_proportion() -> amp::Result<()> {
    let (of_256, of_2048) = (wgsl_length!(*******), wgsl_length!(**********));
    assert!((6 * of_256..10 * of_256).contains(&of_2048), "{of_256} and {of_2048} bytes");
    Ok(())
}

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
