//! The part of the probe that tries a driver's floats against Rust's.

use std::ops::Mul;

use amp_compiler::Rounded;
use bytemuck::Pod;

/// A case has its three operands first, and then is overwritten by this many results.
pub(crate) const RESULTS: usize = 8;

pub(super) trait Float: Pod + PartialOrd + Mul<Output = Self> {
    const NAME: &str;
    /// Ends with the least normal number, and one below it.
    const SPECIAL: [Self; 10];
    /// The distance from 1 to the next number.
    const STEP: f64;

    fn of(number: f64) -> Self;
    /// The float with the upper bits of these.
    fn with_bits(bits: u64) -> Self;
    fn is_subnormal(self) -> bool;
    /// What Rust makes of a case's operands. [`function`] has the same in WGSL.
    fn expected(operands: [Self; 3]) -> [Self; RESULTS];
}

macro_rules! floats {
    ($($float:ident $bits:ident),*) => {$(
        impl Float for $float {
            const NAME: &str = stringify!($float);
            const SPECIAL: [Self; 10] = {
                let least = Self::MIN_POSITIVE;
                [Self::NAN, Self::INFINITY, Self::MAX, 0.0, -0.0, 1.0, -3.0, 41.0, least, least / 3.0]
            };
            const STEP: f64 = Self::EPSILON as f64;

            fn of(number: f64) -> Self {
                number as Self
            }

            fn with_bits(bits: u64) -> Self {
                Self::from_bits((bits >> (64 - $bits::BITS)) as $bits)
            }

            fn is_subnormal(self) -> bool {
                self.is_subnormal()
            }

            #[allow(clippy::eq_op, reason = "a driver may take `a - a` for 0")]
            fn expected([a, b, c]: [Self; 3]) -> [Self; RESULTS] {
                [a / b, a.sqrt(), a.mul_add(b, c), b * c + a, a * 0.0, a + 0.0, a - a, if a >= b { a } else { b }]
            }
        }
    )*};
}

floats!(f32 u32, f64 u64);

/// The WGSL function that turns a case into its results.
pub(super) fn function<F: Float>(name: &str) -> String {
    let case = format!("array<{}, {RESULTS}>", F::NAME);
    format!(
        "fn {name}(x: {case}) -> {case} {{
            var chosen = x[0];
            if !(x[0] >= x[1]) {{ chosen = x[1]; }}
            return array(
                x[0] / x[1], sqrt(x[0]), fma(x[0], x[1], x[2]),
                x[1] * x[2] + x[0], x[0] * 0, x[0] + 0, x[0] - x[0], chosen,
            );
        }}\n"
    )
}

/// Bits that look random.
pub(super) fn scrambled(number: usize) -> u64 {
    (0..2).fold(number as u64 + 1, |bits, _| (bits ^ bits >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

/// The operands of a case: special values, then quotients and roots that are close to a tie, then random ones.
pub(super) fn operands<F: Float>(case: usize) -> [F; 3] {
    let random = [0, 1, 2].map(|k| scrambled(3 * case + k));
    let tens = case / 10 % 10;
    let ones = case % 10;
    match case {
        ..100 => [F::SPECIAL[tens], F::SPECIAL[ones], F::of(1.0)],
        100..200 => [1.0 + tens as f64 * F::STEP, 2.0 - (ones + 1) as f64 * F::STEP, -2.0].map(F::of),
        200..400 => random.map(|bits| F::of(1.0 + 3.0 * bits as f64 / u64::MAX as f64)),
        _ => random.map(F::with_bits),
    }
}

/// What the driver rounds as Rust does, and whether it has also left its other arithmetic as it was written.
pub(super) fn evaluate<F: Float>(results: impl Iterator<Item = [F; RESULTS]>) -> (Rounded, bool) {
    // For each result, whether it is always right: away from subnormals, and among them.
    let mut is_right = [[true; RESULTS]; 2];
    for (case, actual) in results.enumerate() {
        let operands @ [_, b, c] = operands::<F>(case);
        for (k, (actual, expected)) in actual.into_iter().zip(F::expected(operands)).enumerate() {
            // A device may flush a result that would round up to the least normal number.
            let is_tiny = |x: F| x.is_subnormal() || x == F::SPECIAL[8];
            let is_tiny = operands.into_iter().any(F::is_subnormal) || is_tiny(expected) || is_tiny(b * c);
            let are_nan = [actual, expected].iter().all(|x| x.partial_cmp(x).is_none());
            is_right[usize::from(is_tiny)][k] &=
                are_nan || bytemuck::bytes_of(&actual) == bytemuck::bytes_of(&expected);
        }
    }
    let [ordinary, tiny] = is_right;
    let keeps_subnormals = tiny[3];
    let [divide, sqrt, fma] = [0, 1, 2].map(|k| ordinary[k] && (tiny[k] || !keeps_subnormals));
    (Rounded { divide, sqrt, fma }, ordinary[3..].iter().all(|is_right| *is_right))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wgpu::probe::CASES;

    fn evaluated(driver: impl Fn([f32; 3], &mut [f32; RESULTS])) -> (Rounded, bool) {
        evaluate((0..CASES).map(operands).map(|operands| {
            let mut results = f32::expected(operands);
            driver(operands, &mut results);
            results
        }))
    }

    #[test]
    fn each_shortcut_of_a_driver_shows() {
        let all = Rounded::ALL;
        assert_eq!(evaluated(|_, _| {}), (all, true));
        assert_eq!(evaluated(|[a, b, _], x| x[0] = a * b.recip()), (Rounded { divide: false, ..all }, true));
        assert_eq!(evaluated(|_, x| x[1] = x[1].recip().recip()), (Rounded { sqrt: false, ..all }, true));
        assert_eq!(evaluated(|[a, b, c], x| x[2] = a * b + c), (Rounded { fma: false, ..all }, true));
        assert_eq!(evaluated(|[a, b, c], x| x[3] = b.mul_add(c, a)), (all, false));
        assert_eq!(evaluated(|_, x| x[4] = 0.0), (all, false));
        assert_eq!(evaluated(|[a, b, _], x| x[7] = if a < b { b } else { a }), (all, false));
    }

    #[test]
    fn flushing_subnormals_calls_for_no_repair() {
        let flushed = |x: f32| if x.is_subnormal() { 0f32.copysign(x) } else { x };
        assert_eq!(
            evaluated(|operands, x| *x = f32::expected(operands.map(flushed)).map(flushed)),
            (Rounded::ALL, true)
        );
    }
}
