//! Operations that a driver may round in its own way give Rust's bits.

use std::fmt::Debug;

use amp::Float;
use amp::prelude::*;

use crate::harness::{on_each, pairs, random};

fn longs(seed: u64) -> impl Iterator<Item = u64> {
    random(seed).zip(random(!seed)).map(|(high, low)| u64::from(high) << 32 | u64::from(low))
}

#[restrict(cpu, amp)]
fn quotients_and_roots<F: Float>((a, b): (F, F)) -> [F; 7] {
    let [three, eighth] = [F::from_f64(3.0), F::from_f64(0.125)];
    [a / b, a.sqrt(), b.recip(), a / three, a / eighth, three / b, (a * b).abs().sqrt() / b]
}

/// Whether the default accelerator has subnormals of this width. It need not.
fn keeps_subnormals<F: Float>(least: F) -> amp::Result<bool> {
    let x = Array::from_slice(&[least, F::from_f64(0.5)])?;
    Ok(amp::eval(amp!(|| x[0] * x[1]))?.is_subnormal())
}

/// Compares bits, but for those of NaNs. `is_tiny` picks the inputs that are left out if subnormals are flushed.
fn expect_same<I: amp::Element + Debug, F: Float + Debug, const N: usize>(
    (inputs, least): (&[I], F),
    host: fn(I) -> [F; N],
    device: impl Fn(&Array<I>, &mut Array<[F; N]>) -> amp::Result<()>,
    is_tiny: impl Fn(I) -> bool,
) {
    on_each(|| {
        if size_of::<F>() == 8 && !amp::accelerator()?.info().has_f64 {
            return Ok(());
        }
        let (is_whole, mut outputs) = (keeps_subnormals(least)?, Array::zeros(inputs.len())?);
        match device(&Array::from_slice(inputs)?, &mut outputs) {
            Err(error) if size_of::<F>() == 8 && error.to_string().contains("would round twice") => return Ok(()),
            outcome => outcome?,
        }
        for (input, actual) in inputs.iter().zip(outputs.to_vec()?).filter(|(it, _)| is_whole || !is_tiny(**it)) {
            for (k, (actual, expected)) in actual.into_iter().zip(host(*input)).enumerate() {
                let is_same = actual.total_cmp(&expected).is_eq() || actual.is_nan() && expected.is_nan();
                let may_flush = !is_whole && expected.abs() <= least && actual == F::from_f64(0.0);
                assert!(is_same || may_flush, "result {k} for {input:?} is {actual:?}, not {expected:?}");
            }
        }
        Ok(())
    });
}

macro_rules! widths {
    ($($module:ident $float:ident $bits:ident),*) => {$(mod $module {
        use super::*;

        const LEAST: $float = $float::MIN_POSITIVE;
        const SPECIAL: [$float; 13] = [
            $float::NAN, $float::INFINITY, $float::NEG_INFINITY, $float::MAX, $float::MAX / 1.5, 0.0, -0.0, 1.0, -1.0,
            41.0, LEAST, LEAST / 3.0, -LEAST * $float::EPSILON,
        ];

        /// Of every size, and then of ordinary ones.
        fn floats(seed: u64, count: usize) -> impl Iterator<Item = $float> {
            let any = longs(seed).map(|bits| $float::from_bits(bits as $bits));
            any.take(count).chain(longs(seed + 1).map(|bits| bits as i64 as $float / 1e18).take(count))
        }

        #[test]
        fn quotients_and_roots_are_nearest() {
            let steps = |from: $float, by: $float| Vec::from_iter((1..=40u8).map(|k| from + by * $float::from(k)));
            let mut inputs = pairs(&SPECIAL, &SPECIAL);
            inputs.extend(floats(1, 10_000).zip(floats(3, 10_000)));
            // These come close to a tie.
            inputs.extend(pairs(&steps(1.0, $float::EPSILON), &steps(2.0, -$float::EPSILON)));
            inputs.extend(pairs(&steps(4.0, -2.0 * $float::EPSILON), &steps(1.0, $float::EPSILON)));
            // These are exact, or tie among the subnormals.
            for scale in [1.0, LEAST, LEAST * $float::EPSILON, $float::MAX.sqrt(), $float::MAX / 2048.0] {
                let wholes = steps(0.0, 1.0);
                inputs.extend(pairs(&wholes, &wholes).into_iter().flat_map(|(a, b)| {
                    [(a * b * scale, b * scale), (a * a * scale, b), (a * scale, b / scale.sqrt())]
                }));
            }
            expect_same(
                (&inputs, LEAST),
                quotients_and_roots,
                |x, y| parallel_for_each(x.extent(), amp!(|i| y[i] = quotients_and_roots(x[i]))),
                |(a, b)| [a, b, a * b].iter().any(|x| x.is_subnormal()) || (a * b).abs() == LEAST,
            );
        }

        #[test]
        fn mul_add_rounds_once() {
            let triples = pairs(&pairs(&SPECIAL, &SPECIAL), &SPECIAL).into_iter();
            let random = floats(1, 5000).zip(floats(3, 5000)).zip(floats(5, 5000));
            let near = random.flat_map(|((a, b), c)| [c, -a * b, a * b * c, 0.0, LEAST].map(|c| ((a, b), c)));
            let inputs: Vec<_> = triples.chain(near).map(|((a, b), c)| [a, b, c]).collect();

            #[restrict(cpu, amp)]
            fn fused([a, b, c]: [$float; 3]) -> [$float; 2] {
                [a.mul_add(b, c), a * b]
            }
            expect_same(
                (&inputs, LEAST),
                fused,
                |x, y| parallel_for_each(x.extent(), amp!(|i| y[i] = fused(x[i]))),
                |operands| operands.iter().any(|x| x.is_subnormal()),
            );
        }

        #[test]
        fn integers_become_the_nearest_float() {
            // With few bits set, many lie at a tie or just beside one.
            let sparse = longs(3).map(|bits| (0..4).fold(0, |set, k| set | 1 << (bits >> (8 * k) & 63)));
            let mut inputs: Vec<u64> = longs(1).take(10_000).chain(sparse.take(10_000)).collect();
            inputs.extend(inputs.clone().into_iter().map(|bits| !bits).chain([0, u64::MAX]));

            #[restrict(cpu, amp)]
            fn casts(x: u64) -> [$float; 5] {
                [x as $float, x as i64 as $float, x as u32 as $float, x as i32 as $float, x as u32 as usize as $float]
            }
            expect_same(
                (&inputs, LEAST),
                casts,
                |x, y| parallel_for_each(x.extent(), amp!(|i| y[i] = casts(x[i]))),
                |_| false,
            );
        }
    })*};
}

widths!(singles f32 u32, doubles f64 u64);

same! { a_whole_quotient_floors_to_itself(k: u32) -> (u32, f32, f32) {
    let x = k as f32;
    ((x / x) as u32, (7.0 * x).div_euclid(x), (x * x).sqrt().floor())
} for Vec::from_iter(1..=1000) }

// `%` is exact, so it gives subnormals even where a comparison would take them for zero.
same! { a_subnormal_remainder_has_a_sign(x: f32) -> (f32, f32) {
    (x.rem_euclid(360.0), x.div_euclid(360.0))
} for [-1e-40, -0.0, 0.0, -1.0, -360.0, f32::NEG_INFINITY, -f32::NAN] }
