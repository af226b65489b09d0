//! The float functions of both widths, against the bounds in `docs/numbers.md`.
//!
//! `--nocapture` shows the worst errors, and `AMP_ULP_SAMPLES` sets how many samples of each kind are taken.

use std::f64::consts::{FRAC_PI_2, PI};
use std::num::FpCategory;

use amp::prelude::*;
use amp::{Float, math};

use crate::harness::{ACCELERATORS, assert_says, on_each, pairs, random};

/// What the measurements need of a float.
trait Width: Float + Into<f64> {
    /// Its column in the table of bounds.
    const COLUMN: usize;
    const DIGITS: i32;
    const LEAST: f64;

    fn with_bits(bits: u64) -> Self;
}

impl Width for f32 {
    const COLUMN: usize = 3;
    const DIGITS: i32 = 24;
    const LEAST: f64 = f32::MIN_POSITIVE as f64;

    fn with_bits(bits: u64) -> Self {
        Self::from_bits((bits >> 32) as u32)
    }
}

impl Width for f64 {
    const COLUMN: usize = 5;
    const DIGITS: i32 = 53;
    const LEAST: f64 = f64::MIN_POSITIVE;

    fn with_bits(bits: u64) -> Self {
        Self::from_bits(bits)
    }
}

#[rustfmt::skip]
const SPECIAL: [f64; 30] = [
    f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 2.0, -2.0, 2.5, -1.25, 0.1, 3.0, -3.0,
    20.0, 0.499_999_97, 0.499_999_999_999_999_94, 8_388_609.0, 4_503_599_627_370_497.0, 1e10, -3e9, 1e22,
    f32::MAX as f64, f32::MIN_POSITIVE as f64, f64::MAX, f64::MIN, f64::MIN_POSITIVE,
    // The double that is closest to a multiple of π/2.
    5.319_372_648_326_541e255,
];

/// Floats of every size, ordinary ones, and those near 1, the integers and the multiples of π/2.
fn samples<T: Width>(seed: u64) -> Vec<T> {
    let count = std::env::var("AMP_ULP_SAMPLES").map_or(1500, |count| count.parse().unwrap());
    let mut words = random(seed).zip(random(!seed)).map(|(high, low)| u64::from(high) << 32 | u64::from(low));
    let mut all: Vec<T> = words.by_ref().take(count).map(T::with_bits).collect();
    let mut unit = || words.next().unwrap() as i64 as f64 / i64::MAX as f64;
    for _ in 0..count {
        let near = unit() * (-unit().abs() * f64::from(T::DIGITS)).exp2();
        let more = [1.0, 4.0, 30.0, 200.0, 1100.0].map(|size| size * unit());
        let edges = [1.0 + near, (unit() * 40.0).round() + near, (unit() * 24.0).exp2().round() * FRAC_PI_2, near];
        all.extend(more.into_iter().chain(edges).map(T::from_f64));
    }
    all.retain(|x| !x.is_subnormal());
    all
}

/// Pairs of any kinds, of one kind, and those whose power is finite but far from 1.
fn inputs<T: Width>() -> Vec<(T, T)> {
    let (special, first, second) = (SPECIAL.map(T::from_f64), samples::<T>(1), samples::<T>(2));
    let partner = |(k, x): (usize, &T)| {
        let steep = T::from_f64((k % 1999) as f64 / 1000.0 - 1.0) * T::from_f64(T::LEAST.ln()) / x.abs().ln();
        (*x, [second[k % second.len()], second[k * 7 % second.len()], steep, steep.round()][k % 7 % 4])
    };
    let mut all = [pairs(&special, &special), first.iter().enumerate().map(partner).collect()].concat();
    all.retain(|(_, y)| !y.is_subnormal());
    all
}

/// The error in units of the last place of `exact`, or of `floor` if that is greater. Devices may flush subnormals.
fn ulps<T: Width>(actual: T, exact: f64, floor: f64) -> f64 {
    let (actual, rounded): (f64, f64) = (actual.into(), T::from_f64(exact).into());
    if !rounded.is_finite() || !actual.is_finite() || (exact == 0.0 && actual == 0.0) {
        return if format!("{actual:?}") == format!("{rounded:?}") { 0.0 } else { f64::INFINITY };
    }
    let size = exact.abs().max(floor);
    let unit = if size < 2.0 * T::LEAST { T::LEAST } else { libm::scalbn(1.0, libm::ilogb(size) + 1 - T::DIGITS) };
    (actual - exact).abs() / unit
}

/// The bound in the row of the table that names this function.
fn bound<T: Width>(name: &str) -> f64 {
    let mut rows = include_str!("../../docs/numbers.md").lines().rev().map(|row| row.split('|').collect::<Vec<_>>());
    let row = rows.find(|cells| cells.len() == 7 && cells[1].contains(&format!("`{name}`")));
    row.map_or(0.0, |cells| cells[T::COLUMN].trim().parse().unwrap())
}

/// What a kernel gives on each accelerator that has the type.
fn run<I: amp::Element, O: amp::Element>(
    inputs: &[I],
    kernel: impl Fn(&Array<I>, &mut Array<O>) -> amp::Result<()>,
) -> Vec<(&'static Accelerator, Vec<O>)> {
    let on = |accelerator: &'static Accelerator| {
        let outcome = accelerator.install(|| {
            let mut outputs = Array::zeros(inputs.len())?;
            kernel(&Array::from_slice(inputs)?, &mut outputs).and_then(|()| outputs.to_vec())
        });
        if outcome.is_err() && std::any::type_name::<I>().contains("f64") {
            assert_says(outcome.map(drop), &["uses `f64`"]);
            return None;
        }
        Some((accelerator, outcome.unwrap()))
    };
    ACCELERATORS.iter().filter_map(on).collect()
}

fn erfinv(x: f64) -> f64 {
    // Newton's method converges to the root of libm's function, wherever near it starts.
    let step = |y: f64| {
        let excess = if x.abs() < 0.5 { libm::erf(y) - x.abs() } else { (1.0 - x.abs()) - libm::erfc(y) };
        y - excess * PI.sqrt() / 2.0 * (y * y).exp()
    };
    if x.abs() < 1.0 { step(step(math::erfinv(x.abs()))).copysign(x) } else { libm::atanh(x) }
}

/// libm's, but for a negative argument so large that only the sign of the zero is left.
fn tgamma(x: f64) -> f64 {
    if x < -180.0 && x.fract() < 0.0 { 0.0f64.copysign(0.5 - x.floor().rem_euclid(2.0)) } else { libm::tgamma(x) }
}

/// libm's loses digits near the poles.
fn lgamma(x: f64) -> f64 {
    if (-30.0..-1.0).contains(&x) && x.fract() < 0.0 { libm::tgamma(x).abs().ln() } else { libm::lgamma(x) }
}

type Reference = (&'static str, fn(f64, f64) -> f64);

fn measure<T: Width, const N: usize>(
    references: [Reference; N],
    is_std: bool,
    kernel: impl Fn(&Array<(T, T)>, &mut Array<[T; N]>) -> amp::Result<()>,
) {
    let (inputs, mut failures) = (inputs::<T>(), Vec::new());
    // The CPU accelerator runs std's own methods.
    for (accelerator, outputs) in run(&inputs, kernel).iter().filter(|(it, _)| **it != Accelerator::cpu() || !is_std) {
        println!("on {}", accelerator.name());
        for (k, (name, reference)) in references.into_iter().enumerate() {
            let errors = inputs.iter().zip(outputs).map(|(&(x, y), results)| {
                let (exact, has_zeros) = (reference(x.into(), y.into()), name == "lgamma" && x < T::default());
                (ulps(results[k], exact, if has_zeros { 1.0 } else { 0.0 }), (x, y), results[k], exact)
            });
            let (worst, input, actual, exact) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
            let line =
                format!("{} {name} {worst:.2}: {input:?} gave {actual:?}, for {exact:?}", std::any::type_name::<T>());
            println!("{line}");
            failures.extend((worst > bound::<T>(name)).then_some(line));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

macro_rules! measured {
    ($($module:ident($is_std:literal): |$x:ident, $y:ident| $($name:ident: $ours:expr => $reference:expr,)*;)*) => {$(
        mod $module {
            use super::*;

            #[allow(unused_variables, reason = "most functions take one argument")]
            fn check<T: Width>() {
                measure::<T, _>([$((stringify!($name), |$x, $y| $reference)),*], $is_std, |inputs, outputs| {
                    parallel_for_each(inputs.extent(), amp!(|i| {
                        let ($x, $y) = inputs[i];
                        outputs[i] = [$($ours),*];
                    }))
                });
            }

            #[test]
            fn of_f32() {
                check::<f32>();
            }

            #[test]
            fn of_f64() {
                check::<f64>();
            }
        }
    )*};
}

measured! {
    exponentials(true): |x, y|
        exp: x.exp() => x.exp(),
        exp2: x.exp2() => x.exp2(),
        exp_m1: x.exp_m1() => x.exp_m1(),
        sinh: x.sinh() => x.sinh(),
        cosh: x.cosh() => x.cosh(),
        tanh: x.tanh() => x.tanh(),
        powf: x.powf(y) => x.powf(y),
        cbrt: x.cbrt() => libm::cbrt(x),
        hypot: x.hypot(y) => x.hypot(y),
    ;
    logarithms(true): |x, y|
        ln: x.ln() => x.ln(),
        ln_1p: x.ln_1p() => x.ln_1p(),
        log2: x.log2() => x.log2(),
        log10: x.log10() => x.log10(),
        log: x.log(y) => x.log(y),
        asinh: x.asinh() => libm::asinh(x),
        acosh: x.acosh() => if x < 1.0 { f64::NAN } else { libm::acosh(x) },
        atanh: x.atanh() => libm::atanh(x),
    ;
    angles(true): |x, y|
        sin: x.sin() => libm::sin(x),
        cos: x.cos() => libm::cos(x),
        sin_cos: x.sin_cos().0 => libm::sin(x),
        sin_cos: x.sin_cos().1 => libm::cos(x),
        tan: x.tan() => libm::tan(x),
        asin: x.asin() => x.asin(),
        acos: x.acos() => x.acos(),
        atan: x.atan() => x.atan(),
        atan2: x.atan2(y) => x.atan2(y),
    ;
    special_functions(false): |x, y|
        erf: math::erf(x) => libm::erf(x),
        erfc: math::erfc(x) => libm::erfc(x),
        erfinv: math::erfinv(x) => erfinv(x),
        tgamma: math::tgamma(x) => tgamma(x),
        lgamma: math::lgamma(x) => lgamma(x),
        rsqrt: math::rsqrt(x) => 1.0 / x.sqrt(),
        sigmoid: math::sigmoid(x) => if x < -40.0 { x.exp() } else { 1.0 / (1.0 + (-x).exp()) },
    ;
}

type Exact<T> = ([T; 14], [bool; 6], i8);

#[restrict(cpu, amp)]
fn exact<T: Float>((x, y): (T, T)) -> Exact<T> {
    let (mut rest, zero) = (y, T::default());
    rest %= x;
    let values = [
        x % y,
        rest,
        x.floor(),
        x.ceil(),
        x.round(),
        x.round_ties_even(),
        x.fract(),
        x.signum(),
        x.copysign(y),
        x.next_up(),
        x.next_down(),
        x.min(y) + zero,
        x.max(y) + zero,
        x.to_degrees(),
    ];
    let is_zero = x.classify() == FpCategory::Zero;
    let classes =
        [x.is_nan(), x.is_infinite(), x.is_normal(), x.next_up().is_subnormal(), is_zero, x.is_sign_negative()];
    (values, classes, x.total_cmp(&y) as i8)
}

fn check_exact<T: Width>() {
    let inputs = inputs::<T>();
    for (_, outputs) in run(&inputs, |x, y| parallel_for_each(x.extent(), amp!(|i| y[i] = exact(x[i])))) {
        for (input, actual) in inputs.iter().zip(outputs) {
            assert_eq!(format!("{actual:?}"), format!("{:?}", exact(*input)), "for {input:?}");
        }
    }
}

#[test]
fn exact_methods_of_f32() {
    check_exact::<f32>();
}

#[test]
fn exact_methods_of_f64() {
    check_exact::<f64>();
}

#[test]
fn doubles_round_at_every_size() {
    #[restrict(cpu, amp)]
    fn rounded(x: f64) -> [f64; 5] {
        [x.floor(), x.ceil(), x.trunc(), x.round(), x.round_ties_even()]
    }
    let wholes = (0..55).flat_map(|power| [-1.0, 0.0, 1.0].map(|step| (1u64 << power) as f64 + step));
    let near = wholes.flat_map(|whole| [0.0, 0.25, 0.5, 0.75].map(|part| whole + part));
    let edges = [0.5f64.next_down(), 0.5f64.next_up(), 1e-300, f64::MAX, f64::INFINITY, f64::NAN];
    let inputs: Vec<_> = near.chain(edges).flat_map(|x| [x, -x]).collect();
    for (_, outputs) in run(&inputs, |x, y| parallel_for_each(x.extent(), amp!(|i| y[i] = rounded(x[i])))) {
        for (input, actual) in inputs.iter().zip(outputs) {
            assert_eq!(format!("{actual:?}"), format!("{:?}", rounded(*input)), "for {input:?}");
        }
    }
}

#[test]
fn round_doubles_come_out_exact() {
    #[restrict(cpu, amp)]
    fn case([ten, three]: [f64; 2]) -> [f64; 8] {
        let thousand = ten.powf(three);
        let bits = f64::from_bits(three.to_bits() + 1);
        [
            thousand,
            thousand.log10(),
            thousand.cbrt(),
            three.exp2().log2(),
            math::tgamma(ten),
            ten.powi(-2),
            ten.midpoint(three),
            bits,
        ]
    }
    for (_, outputs) in run(&[[10.0, 3.0]], |x, y| parallel_for_each(1, amp!(|i| y[i] = case(x[i])))) {
        assert_eq!(outputs, [[1000.0, 3.0, 10.0, 3.0, 362_880.0, 0.01, 6.5, 3.0f64.next_up()]]);
    }
}

same!(midpoints_do_not_overflow((a, b): (f32, f32)) -> f32 { a.midpoint(b) }
for pairs(&[f32::MAX, f32::MIN, f32::INFINITY, f32::NAN, 1.0, 0.0], &[f32::MAX, f32::NEG_INFINITY, 0.3, -0.0]));

#[test]
fn curves_pass_through_their_points() {
    on_each(|| {
        let (x, mut y) = (Array::from_slice(&[0.0f32, 1.0, 1.5, 3.0, 9.0])?, Array::<[f32; 3]>::zeros(5)?);
        parallel_for_each(
            5,
            amp!(|i| y[i] = [math::smoothstep(1.0, 3.0, x[i]), math::step(1.0, x[i]), math::lerp(4.0, 2.0, x[i])]),
        )?;
        assert_eq!(
            y.to_vec()?,
            [[0.0, 0.0, 4.0], [0.0, 1.0, 2.0], [0.15625, 1.0, 1.0], [1.0, 1.0, -2.0], [1.0, 1.0, -14.0]]
        );
        Ok(())
    });
}

#[test]
fn an_f32_kernel_has_no_wide_types_or_checks() -> amp::Result<()> {
    let mut x = Array::<f32>::zeros(4)?;
    let kernel = amp!(|i| x[i] = math::tgamma(x[i]).tan() % math::erfc(x[i]).cbrt().log10().asinh());
    let text = amp::support::wgsl(4, kernel)?;
    assert!(["f64", "u64", "i64", "long", "fault = "].iter().all(|word| !text.contains(word)), "{text}");
    Ok(())
}
