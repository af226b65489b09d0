//! Integrates ordinary differential equations, in any float and any number of unknowns.
//!
//! A marked function takes its body with it, so other crates call these from their own kernels, with their own types.
//! `lorenz.rs` is such a crate.

use std::array;

use amp::Float;
use amp::prelude::*;

/// The equations `state' = slope(state)`.
#[restrict(cpu, amp)]
pub trait System<T, const N: usize> {
    /// How fast each unknown changes.
    fn slope(&self, state: [T; N]) -> [T; N];
}

/// One step of the classical Runge-Kutta method.
#[restrict(cpu, amp)]
pub fn rk4<T: Float, const N: usize>(system: &impl System<T, N>, state: [T; N], dt: T) -> [T; N] {
    let (half, third, sixth) = (dt * T::from_f64(0.5), dt * T::from_f64(1.0 / 3.0), dt * T::from_f64(1.0 / 6.0));
    let k1 = system.slope(state);
    let k2 = system.slope(moved(state, k1, half));
    let k3 = system.slope(moved(state, k2, half));
    let k4 = system.slope(moved(state, k3, dt));
    array::from_fn(|i| state[i] + sixth * (k1[i] + k4[i]) + third * (k2[i] + k3[i]))
}

#[restrict(cpu, amp)]
fn moved<T: Float, const N: usize>(state: [T; N], slope: [T; N], dt: T) -> [T; N] {
    array::from_fn(|i| state[i] + dt * slope[i])
}

/// Takes `steps` steps from each of the states, in one launch.
pub fn advance<T: Float, const N: usize>(
    system: impl System<T, N> + amp::Element,
    states: &mut Array<[T; N]>,
    dt: T,
    steps: u32,
) -> amp::Result<()> {
    parallel_for_each(
        states.extent(),
        amp!(|i| states[i] = (0..steps).fold(states[i], |state, _| rk4(&system, state, dt))),
    )
}
