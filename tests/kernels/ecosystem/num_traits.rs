//! `num_traits::Float` as a bound.

use amp::prelude::*;
use num_traits::Float;

use super::approximate::samples;
use crate::harness::on_each;

#[restrict(cpu, amp)]
fn limits<T: num_traits::Float>() -> [T; 9] {
    let extremes = (T::min_value(), T::max_value(), T::min_positive_value());
    [T::zero(), T::one(), T::neg_zero(), T::epsilon(), T::nan(), T::neg_infinity(), extremes.0, extremes.1, extremes.2]
}

#[restrict(cpu, amp)]
fn blend<T>(a: T, b: T, count: usize) -> T
where
    T: Float + std::ops::AddAssign,
{
    let mut sum = -a * T::from(0.1).unwrap() + T::from(count).unwrap();
    sum += if a < b && !b.is_zero() { a % b } else { a.max(b).abs().floor() };
    sum
}

#[restrict(cpu, amp)]
trait Activation: Float {
    fn softplus(self) -> Self {
        self.exp().ln_1p()
    }
}

#[restrict(cpu, amp)]
impl Activation for f32 {}

#[restrict(cpu, amp)]
fn wave(x: impl Float) -> f32 {
    (x.sin().powi(2) + x.hypot(x).sqrt()).to_f32().unwrap()
}

same!(constants_and_operators_are_exact([a, b]: [f32; 2]) -> ([f32; 9], f32) {
    (limits(), blend(a, b, 3))
} for samples(20));

near!(methods_are_those_of_the_float([x]: [f32; 1]) -> (f32, f32) {
    (x.softplus(), wave(x))
} for samples(20));

#[test]
fn doubles_have_it_where_the_adapter_has_them() {
    on_each(|| {
        let (a, b) = (0.7f64, 1.3f64);
        match amp::eval(amp!(|| (limits::<f64>(), blend(a, b, 3)))) {
            Ok(result) => assert_eq!(format!("{result:?}"), format!("{:?}", (limits::<f64>(), blend(a, b, 3)))),
            Err(error) => assert!(error.to_string().contains("`f64`"), "{error}"),
        }
        Ok(())
    });
}

#[test]
fn generic_host_code_adds_our_bound() {
    fn launch<T: Float + amp::Float>(a: T, b: T) -> amp::Result<T> {
        amp::eval(amp!(|| blend(a, b, 1)))
    }
    on_each(|| launch(0.5f32, 2.0).map(|result| assert_eq!(result, blend(0.5, 2.0, 1))));
}
