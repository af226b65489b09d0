//! Watches a cloud of nearly equal states fly apart: `cargo run --release -p ode`.
//!
//! This crate has the equations, and the library `ode` has the method. One kernel is compiled from both.

use amp::prelude::*;

#[restrict(amp)]
#[derive(Clone, Copy)]
struct Lorenz {
    sigma: f32,
    rho: f32,
    beta: f32,
}

#[restrict(cpu, amp)]
impl ode::System<f32, 3> for Lorenz {
    fn slope(&self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        [self.sigma * (y - x), x * (self.rho - z) - y, x * y - self.beta * z]
    }
}

const WEATHER: Lorenz = Lorenz { sigma: 10.0, rho: 28.0, beta: 8.0 / 3.0 };

fn main() -> amp::Result<()> {
    let mut cloud = Array::from_fn(20_000, |i| [-8.0 + i as f32 * 1e-6, 8.0, 27.0])?;
    for time in (2..=16).step_by(2) {
        ode::advance(WEATHER, &mut cloud, 0.01, 200)?;
        let on_the_right = cloud.amp_iter().filter(amp!(|[x, _, _]| x > 0.0)).count()?;
        println!("At time {time:2}, {on_the_right:5} of {} states are on the right wing", cloud.len());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[restrict(amp)]
    struct Spring;

    #[restrict(cpu, amp)]
    impl<T: amp::Float> ode::System<T, 2> for Spring {
        fn slope(&self, [place, speed]: [T; 2]) -> [T; 2] {
            [speed, -place]
        }
    }

    #[test]
    fn matches_a_plain_loop_to_the_bit() {
        let starts = [[1.0, 1.0, 1.0], [-8.0, 8.0, 27.0]];
        let plain = starts.map(|start| (0..100).fold(start, |state, _| ode::rk4(&WEATHER, state, 0.01)));
        for accelerator in Accelerator::all() {
            let mut cloud = accelerator.install(|| Array::from_slice(&starts)).unwrap();
            ode::advance(WEATHER, &mut cloud, 0.01, 100).unwrap();
            assert_eq!(cloud.to_vec().unwrap(), plain, "on {}", accelerator.name());
        }
    }

    #[test]
    fn a_kernel_of_this_crate_follows_a_cosine() {
        for accelerator in Accelerator::all() {
            let swing = amp!(|| (0..10).fold([1.0f32, 0.0], |state, _| ode::rk4(&Spring, state, 0.1)));
            let [place, _] = accelerator.install(|| amp::eval(swing)).unwrap();
            assert!((place - 1.0f32.cos()).abs() < 2e-6, "{place} on {}", accelerator.name());
        }
    }
}
