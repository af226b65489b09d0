//! `num_complex::Complex`.

use amp::prelude::*;
use num_complex::{Complex, Complex32};
use num_traits::Float;

use super::approximate::samples;
use crate::harness::pairs;

fn operands() -> Vec<(Complex32, Complex32)> {
    samples(60).into_iter().map(|[a, b, c, d]| (Complex::new(a, b), Complex::new(c, d))).collect()
}

same!(arithmetic_is_exact((z, w): (Complex32, Complex32)) -> ([Complex32; 8], f32, bool) {
    let mut u = z;
    u *= w;
    u += &w.re;
    u -= Complex::i();
    let powers = [z.powu(0), z.powu(6), w.powi(5)];
    ([u, z * w - &z, 2.0 - z * 0.3, -z.conj(), w.im * z + Complex::from(1.5), powers[0], powers[1], powers[2]], z.l1_norm(), z == w)
} for operands());

same!(iterators_sum_and_multiply_them((z, w): (Complex32, Complex32)) -> [Complex32; 2] {
    [[z, w, z].iter().sum(), (0..3).map(|k| z + k as f32).product()]
} for operands());

same!(gaussian_integers_fault_as_integers_do((z, w): (Complex<i32>, Complex<i32>)) -> [Complex<i32>; 3] {
    [z * w + Complex::ONE, z / w, Complex { im: z.norm_sqr(), ..Complex::default() }]
} for pairs(&[Complex::new(7, -30), Complex::new(0, 1)], &[Complex::new(2, 3), Complex::new(0, 0)]));

near!(functions_agree((z, w): (Complex32, Complex32)) -> ([Complex32; 8], [Complex32; 9], (f32, f32)) {
    (
        [z / w, 2.0 / z, z.inv(), z.fdiv(w), z.powi(-3), z.sqrt(), z.powf(1.5), z.powc(w.unscale(4.0))],
        [z.exp(), z.ln(), z.sin(), z.cos(), z.tan(), z.sinh(), z.cosh(), z.tanh(), Complex::from_polar(w.re, w.im)],
        z.to_polar(),
    )
} for operands());

near!(special_values_follow_the_crate((re, im): (f32, f32)) -> ([Complex32; 3], [bool; 3]) {
    let z = Complex::new(re, im);
    ([z.exp(), z.sqrt(), z.powf(0.0)], [z.is_nan(), z.is_finite(), z.is_infinite()])
} for {
    let edges = [0.0, -0.0, 4.0, -2.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
    pairs(&edges, &edges)
});

#[restrict(cpu, amp)]
fn escape_time<T: Float>(c: Complex<T>) -> u32 {
    let (mut z, mut steps) = (Complex::new(T::zero(), T::zero()), 0);
    while steps < 50 && z.norm_sqr() < T::from(4).unwrap() {
        (z, steps) = (z * z + c, steps + 1);
    }
    steps
}

same!(generic_code_has_complex_numbers((z, _): (Complex32, Complex32)) -> u32 {
    escape_time(z.scale(0.25))
} for operands());
