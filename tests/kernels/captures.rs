#![allow(clippy::needless_range_loop, reason = "kernels loop over ranges")]

use amp::prelude::*;

use crate::harness::{assert_says, on_each};

#[restrict(amp)]
#[derive(Clone, Copy)]
struct Settings {
    enabled: bool,
    limit: usize,
    weights: [(f32, i32); 3],
}

#[test]
fn every_kind_of_data() {
    on_each(|| {
        let settings = Settings { enabled: true, limit: 2, weights: [(0.5, 1), (1.5, -2), (2.5, 3)] };
        let (pair, by_reference, mut out) = ((7u32, false), &&4.0, Array::<f32>::zeros(3)?);
        parallel_for_each(
            3,
            amp!(|i| {
                let whole = settings;
                let (weight, count) = settings.weights[i];
                if whole.enabled && !pair.1 && i < whole.limit {
                    out[i] = weight * **by_reference + count as f32 + pair.0 as f32;
                }
            }),
        )?;
        assert_eq!(out.to_vec()?, [10.0, 11.0, 0.0]);
        Ok(())
    });
}

#[test]
fn a_large_table() {
    on_each(|| {
        let table: [u32; 5000] = std::array::from_fn(|k| k as u32 * 3);
        let mut out = Array::<u32>::zeros(table.len())?;
        parallel_for_each(table.len(), amp!(|i| out[i] = table[i]))?;
        assert_eq!(out.to_vec()?, table);
        Ok(())
    });
}

#[test]
fn values_are_data_and_not_baked_in() {
    on_each(|| {
        let mut out = Array::<i32>::zeros(1)?;
        for step in 1..=100 {
            let table = [step, -1];
            parallel_for_each(1, amp!(|i| out[i] += step + table[i]))?;
        }
        assert_eq!(out.get(0)?, 10_100);
        Ok(())
    });
}

struct Mixer {
    name: String,
    level: f32,
    track: Array<f32>,
}

impl Mixer {
    fn amplify(&mut self) -> amp::Result<()> {
        parallel_for_each(self.track.extent(), amp!(|i| self.track[i] *= self.level))
    }
}

#[test]
fn only_the_fields_that_are_used() {
    on_each(|| {
        let mut mixer = Mixer { name: "drums".into(), level: 0.5, track: Array::from_slice(&[2.0, 4.0])? };
        mixer.amplify()?;
        assert_eq!((&*mixer.name, mixer.track.to_vec()?), ("drums", vec![1.0, 2.0]));
        Ok(())
    });
}

#[restrict(amp)]
struct Particles {
    at: Array<f32>,
    speed: Array<f32>,
    step: f32,
}

#[restrict(amp)]
impl Particles {
    fn advance(&mut self, i: usize) {
        self.at[i] += self.speed[i] * self.step;
    }

    fn slow_down(&mut self) {
        self.step /= 2.0;
    }
}

#[test]
fn a_struct_that_holds_arrays() {
    on_each(|| {
        let mut particles = Particles { at: Array::zeros(2)?, speed: Array::from_slice(&[1.0, 2.0])?, step: 0.5 };
        parallel_for_each(
            2,
            amp!(|i| {
                particles.advance(i);
                particles.at[i] += 10.0;
            }),
        )?;
        assert_says(
            parallel_for_each(2, amp!(|_| particles.slow_down())),
            &["can't change a captured variable", "captures.rs"],
        );
        assert_eq!((particles.at.to_vec()?, particles.step), (vec![10.5, 11.0], 0.5));
        Ok(())
    });
}

fn accumulate(sum: &mut Array<u32>, terms: Array<u32>) -> impl amp::Kernel<usize> {
    amp!(move |i| sum[i] += terms[i])
}

#[test]
fn a_kernel_is_returned_and_launched_again() {
    on_each(|| {
        let mut sum = Array::zeros(2)?;
        let mut kernel = accumulate(&mut sum, Array::from_slice(&[1, 2])?);
        parallel_for_each(2, &mut kernel)?;
        parallel_for_each(1, kernel)?;
        let mut stored = amp!(|i| sum[i] *= 10);
        parallel_for_each(2, &mut stored)?;
        assert_eq!(sum.to_vec()?, [20, 20]);
        Ok(())
    });
}
