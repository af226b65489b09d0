#![allow(clippy::nonminimal_bool, reason = "the tests need these forms")]

use amp::prelude::*;

use crate::harness::{on_each, pairs, random};

const SPECIAL: [f32; 18] = [
    f32::NAN,
    f32::INFINITY,
    f32::NEG_INFINITY,
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    -0.5,
    2.5,
    -1.25,
    0.1,
    3.0,
    0.499_999_97,
    8_388_609.0,
    1e10,
    -3e9,
    3e38,
];

same! { arithmetic((a, b): (f32, f32)) -> [f32; 9] {
    [a + b, a - b, a * b, -a, -(a - b), (a + b) - b, a * b + a * a, a + 0.1 + 0.2, a % b]
} for pairs(&SPECIAL, &SPECIAL) }

same! { special_constants_stay_hidden_from_the_driver(x: f32) -> [f32; 8] {
    let table = [-0.0, f32::INFINITY, f32::NAN];
    let mut out = [table[..1].iter().product(), x * -0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    for (k, special) in table.into_iter().enumerate() {
        (out[2 + k], out[5 + k]) = (x * special, x + special);
    }
    out
} for SPECIAL }

#[allow(
    clippy::eq_op,
    clippy::neg_cmp_op_on_partial_ord,
    clippy::erasing_op,
    clippy::neg_multiply,
    reason = "a driver would simplify these"
)]
mod identities {
    same! { that_do_not_hold(x: f32) -> ([f32; 6], [bool; 3]) {
        ([x * 0.0, x - x, x + 0.0, x / 0.0, 0.0 - x, x + -x], [x != x, x == x, !(x < 1.0) == (x >= 1.0)])
    } for super::SPECIAL }

    same! { that_do_not_hold_through_variables((x, trips): (f32, u32)) -> ([f32; 6], bool) {
        let (mut sum, mut product, mut fading, mut gate) = (0.0, 0.0, 1.0, 0.0);
        let mut trip = 0;
        // A driver unrolls this, and then sees what each variable starts as.
        while trip < 2 {
            (sum, product, fading) = (sum + x, product * x, fading - 0.5);
            trip += 1;
        }
        if trips > 1 {
            gate = 1.0;
        }
        let flag = (trips > 1) as u32 as f32;
        ([sum, product, fading * x, gate * x, flag * x, gate.mul_add(x, 1.0)], x * x >= 0.0)
    } for crate::harness::pairs(&super::SPECIAL, &[0, 2]) }

    same! { that_do_not_hold_for_a_negation((a, b): (f32, f32)) -> [f32; 6] {
        let x = a * b;
        [x + x * -1.0, x * 2.0 + x * -2.0, x + x / -1.0, (a - b) * -1.0, (2.0 - x) + (x - 2.0), x + -a * b]
    } for crate::harness::pairs(&super::SPECIAL, &[1.0, -1.0, 0.5]) }

    same! { that_do_not_hold_by_two_routes((x, route): (f32, u32)) -> ([f32; 2], [bool; 4]) {
        let square = x * x;
        let (same, same_square) = if route > 1 { (x, square) } else { [(x, square); 2][route as usize] };
        let twin = match route {
            0 => square,
            _ => square,
        };
        ([same - x, twin - square], [same == x, twin != square, twin <= square, same_square >= square])
    } for crate::harness::pairs(&super::SPECIAL, &[0, 2]) }
}

// The shortest digits of the first round wrongly by way of an `f64`, and those of the second are out of its range.
same! { literals_keep_their_bits(x: f32) -> [f32; 2] { [x * 7.038531e-26, x * f32::MAX] } for [1.0, -0.5] }

same! { comparisons((a, b): (f32, f32)) -> ([bool; 7], f32, f32) {
    ([a < b, a <= b, a > b, a >= b, a == b, a != b, a - b < 0.0], if a < b { a } else { b }, a.copysign(b))
} for pairs(&SPECIAL, &SPECIAL) }

#[allow(clippy::neg_cmp_op_on_partial_ord, reason = "a driver would invert these")]
mod negated {
    same! { a_nan_fails_an_assertion(x: f32) -> f32 {
        assert!(x >= 0.0);
        if !(x < 1.0) { 1.0 } else { x }
    } for super::SPECIAL }

    same! { a_nan_ends_a_loop(x: f32) -> (f32, u32) {
        let (mut x, mut trips) = (x.abs(), 0);
        while x < 100.0 {
            (x, trips) = (2.0 * x + 1.0, trips + 1);
        }
        (x, trips)
    } for super::SPECIAL }
}

same! { a_result_may_be_infinite((a, b): (f32, f32)) -> ([bool; 4], i32, u32) {
    ([(a * b).is_infinite(), (a + b).is_finite(), (a - b).is_nan(), (a / b).is_nan()], (a * b) as i32, (a - b) as u32)
} for pairs(&SPECIAL, &SPECIAL) }

// Rust leaves open which of two zeros is the lesser.
same! { extremes((a, b): (f32, f32)) -> (f32, f32) { (a.min(b) + 0.0, a.max(b) + 0.0) } for pairs(&SPECIAL, &SPECIAL) }

same! { clamp((a, b): (f32, f32)) -> f32 { a.clamp(-0.75, b) } for pairs(&SPECIAL, &[f32::NAN, -1.0, 2.0]) }

same! { rounding_and_signs(x: f32) -> ([f32; 11], [bool; 3]) {
    (
        [x.floor(), x.ceil(), x.trunc(), x.round(), x.round_ties_even(), x.fract(), x.abs(), x.signum(),
         x.to_degrees(), x.to_radians(), x.rem_euclid(2.0)],
        [x.is_nan(), x.is_finite(), x.is_infinite()],
    )
} for SPECIAL }

same! { casts_saturate(x: f32) -> (u32, i32, u32) { (x as u32, x as i32, f32::from_bits(x.to_bits()).is_sign_negative() as u32) }
for [&SPECIAL[..], &[3.99, 2147483520.0, 2147483648.0, -2147483648.0, 4294967040.0, 4294967296.0]].concat() }

same! { integer_powers((x, n): (f32, i32)) -> (f32, f32) { (x.powi(n), x.powi(3)) }
for pairs(&[0.0, -0.5, 2.0, -1.0, f32::NAN], &[-9, -1, 0, 1, 2, 7, 20]) }

same! { compensated_summation((term, count): (f32, u32)) -> (f32, f32) {
    let (mut plain, mut sum, mut lost) = (0.0f32, 0.0f32, 0.0f32);
    for _ in 0..count {
        plain += term;
        let corrected = term - lost;
        let next = sum + corrected;
        lost = (next - sum) - corrected;
        sum = next;
    }
    (plain, sum)
} for [(0.1, 10_000)] }

same! { order_and_rounding_are_kept([a, b, c]: [f32; 3]) -> [f32; 6] {
    let mut remainder = a * 1e6;
    remainder %= b;
    [a * b + c, (a + b) + c, a * b * c, a * c + b * c, a + c * (b - a), remainder]
} for {
    let floats: Vec<_> = random(1).take(6000).map(|word| word as f32 / 1e8 - 20.0).collect();
    floats.as_chunks().0.to_vec()
} }

#[test]
fn round_numbers_come_out_exact() {
    on_each(|| {
        let (x, mut y) = (Array::from_slice(&[10.0f32, 3.0, 1000.0, 8.0])?, Array::<[f32; 5]>::zeros(1)?);
        parallel_for_each(
            1,
            amp!(|i| y[i] = [x[0].powf(x[1]), x[2].log10(), x[3].log2(), x[1].exp2(), x[1].mul_add(x[0], x[3])]),
        )?;
        assert_eq!(y.get(0)?, [1000.0, 3.0, 3.0, 8.0, 38.0]);
        Ok(())
    });
}
