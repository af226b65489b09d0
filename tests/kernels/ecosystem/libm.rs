//! The crate `libm`, against its own code.

use amp::prelude::*;
use libm::{self as m, sqrtf};

use super::approximate::samples;
use crate::harness::{on_each, pairs};

const EDGES: [f32; 15] = {
    let (nan, infinity) = (f32::NAN, f32::INFINITY);
    [0.0, -0.0, 0.5, -1.5, 2.5, 3.0, -7.0, 0.1, 90.0, -12_345.678, 3e11, f32::MAX, nan, infinity, -infinity]
};

macro_rules! both_widths {
    ($test:ident $float:ident: $($unary:ident)*; $($binary:ident)*; $($scaling:ident)*; $($parts:ident)*;
     $fma:ident $remquo:ident $next:ident $sincos:ident $signed:ident; $($inexact:ident)*; $($inexact_binary:ident)*) => {
        #[test]
        fn $test() {
            /// Those that only look at the bits, and so keep subnormals on every driver.
            type Bitwise = (($float, i32), i32, ($float, $float), $float);

            #[restrict(cpu, amp)]
            fn all((x, y): ($float, $float)) -> (Bitwise, ([$float; 17], ($float, i32), i32), [$float; 30]) {
                let (n, (sin, cos)) = ((y as i32).clamp(-20, 200), m::$sincos(x));
                let (fraction, exponent, halves) = ($(m::$parts(x)),*);
                let exact = [$(m::$unary(x),)* $(m::$binary(x, y),)* $(m::$scaling(x, n),)* m::$fma(x, y, 0.3)];
                let inexact = [$(m::$inexact(x),)* $(m::$inexact_binary(x, y),)* sin, cos];
                let halves = if x.is_subnormal() { (x, x) } else { halves };
                ((fraction, exponent, halves, m::$next(x, y)), (exact, m::$remquo(x, y), m::$signed(x).1), inexact)
            }

            let tiny = [$float::from_bits(1), -$float::from_bits(0x1234)];
            let edges = [&EDGES.map($float::from)[..], &tiny].concat();
            let mut inputs = pairs(&edges, &edges);
            inputs.extend(samples(300).iter().map(|&[x, y]| ($float::from(x), $float::from(y))));
            on_each(|| {
                let accelerator = amp::accelerator()?;
                let is_cpu = accelerator.info().is_cpu;
                if size_of::<$float>() == 8 && !accelerator.info().has_f64 {
                    return Ok(());
                }
                let (given, mut results) = (Array::from_slice(&inputs)?, Array::zeros(inputs.len())?);
                parallel_for_each(given.extent(), amp!(|i| results[i] = all(given[i])))?;
                for (&input, actual) in inputs.iter().zip(results.to_vec()?) {
                    let expected = all(input);
                    assert_eq!(text(actual.0), text(expected.0), "for {input:?}");
                    if !is_cpu && (input.0.is_subnormal() || input.1.is_subnormal()) {
                        continue;
                    }
                    assert_eq!(text(actual.1), text(expected.1), "for {input:?}");
                    // The CPU gives the crate's own bits, which are not std's.
                    let allowed = if is_cpu { 0.0 } else { 32.0 * $float::EPSILON };
                    for (k, (a, b)) in actual.2.into_iter().zip(expected.2).enumerate() {
                        let is_near = text(a) == text(b) || (a - b).abs() < allowed * b.abs().max(1.0);
                        assert!(is_near, "for {input:?}, function {k} gives {a}, and not {b}");
                    }
                }
                Ok(())
            });
        }
    };
}

/// As text, every NaN is the same and the two zeros differ.
fn text(value: impl std::fmt::Debug) -> String {
    format!("{value:?}")
}

both_widths! {
    functions_of_f32 f32: sqrtf fabsf floorf ceilf truncf roundf rintf roundevenf;
    copysignf fmodf remainderf fminf fmaxf fdimf; ldexpf scalbnf; frexpf ilogbf modff; fmaf remquof nextafterf sincosf lgammaf_r;
    expf exp2f exp10f expm1f logf log2f log10f log1pf cbrtf sinf cosf tanf asinf acosf atanf sinhf coshf tanhf asinhf
    acoshf atanhf erff erfcf lgammaf tgammaf; powf hypotf atan2f
}

both_widths! {
    functions_of_f64 f64: sqrt fabs floor ceil trunc round rint roundeven; copysign fmod remainder fmin fmax fdim;
    ldexp scalbn; frexp ilogb modf; fma remquo nextafter sincos lgamma_r;
    exp exp2 exp10 expm1 log log2 log10 log1p cbrt sin cos tan asin acos atan sinh cosh tanh asinh
    acosh atanh erf erfc lgamma tgamma; pow hypot atan2
}

#[test]
fn a_name_may_be_imported_passed_or_the_users_own() {
    #[restrict(amp)]
    fn floor(x: u32) -> u32 {
        x & !7
    }

    on_each(|| {
        let round = amp!(|x: u32| x + 1);
        let all = amp::eval(amp!(|| (sqrtf(9.0), [4.0].map(sqrtf), [-2.0].map(m::fabs), floor(13), round(1))))?;
        assert_eq!(all, (3.0, [2.0], [2.0], 8, 2));
        Ok(())
    });
}
