//! The functions of the crate `libm`, each for `f64` and for `f32`. `math/libm.rs` has those that std lacks.

use super::Real;
use super::parts::scale;
use crate::library::float::magnitude;
use crate::library::integer::Integer;
use crate::library::intrinsics::{cast, is_host};

/// The crate's own code, which only the host can call. Its last bits are not std's.
pub mod own {
    use crate::library::intrinsics::intrinsics;

    macro_rules! own {
        ($($name:ident($($operand:ty),*))*) => {
            intrinsics! { $(Approximate(concat!("libm_", stringify!($name))) fn $name[F]($($operand),*) -> F;)* }
        };
    }

    own! {
        exp(F) exp2(F) exp10(F) expm1(F) log(F) log2(F) log10(F) log1p(F) cbrt(F) pow(F, F) hypot(F, F)
        sin(F) cos(F) tan(F) asin(F) acos(F) atan(F) atan2(F, F) sincos_sin(F) sincos_cos(F)
        sinh(F) cosh(F) tanh(F) asinh(F) acosh(F) atanh(F) erf(F) erfc(F) lgamma(F) tgamma(F)
    }
}

pub type One<F> = F;
type Two<F> = (F, F);
pub type WithInteger<F> = (F, i32);

/// Defines both widths of each function.
macro_rules! functions {
    ($($double:ident $single:ident($($x:ident),* $(; $n:ident)?) -> $result:ident = $body:expr;)*) => {$(
        #[library(libm)]
        pub fn $double($($x: f64,)* $($n: i32)?) -> $result<f64> { $body }
        #[library(libm)]
        pub fn $single($($x: f32,)* $($n: i32)?) -> $result<f32> { $body }
    )*};
}

/// Functions for which the host calls the crate, and a device computes what follows the `=`.
macro_rules! inexact {
    ($($double:ident $single:ident($($x:ident),*) = $on_device:expr;)*) => {
        functions! { $($double $single($($x),*) -> One = if is_host() { own::$double($($x),*) } else { $on_device };)* }
    };
}
pub(crate) use {functions, inexact};

inexact! {
    exp expf(x) = x.exp();
    exp2 exp2f(x) = x.exp2();
    exp10 exp10f(x) = ten_to_the(x);
    expm1 expm1f(x) = x.exp_m1();
    log logf(x) = x.ln();
    log2 log2f(x) = x.log2();
    log10 log10f(x) = x.log10();
    log1p log1pf(x) = x.ln_1p();
    cbrt cbrtf(x) = x.cbrt();
    pow powf(x, y) = x.powf(y);
    hypot hypotf(x, y) = x.hypot(y);
    sin sinf(x) = x.sin();
    cos cosf(x) = x.cos();
    tan tanf(x) = x.tan();
    asin asinf(x) = x.asin();
    acos acosf(x) = x.acos();
    atan atanf(x) = x.atan();
    atan2 atan2f(y, x) = y.atan2(x);
    sinh sinhf(x) = x.sinh();
    cosh coshf(x) = x.cosh();
    tanh tanhf(x) = x.tanh();
    asinh asinhf(x) = x.asinh();
    acosh acoshf(x) = x.acosh();
    atanh atanhf(x) = x.atanh();
}

functions! {
    sqrt sqrtf(x) -> One = x.sqrt();
    fabs fabsf(x) -> One = x.abs();
    floor floorf(x) -> One = x.floor();
    ceil ceilf(x) -> One = x.ceil();
    trunc truncf(x) -> One = x.trunc();
    round roundf(x) -> One = x.round();
    rint rintf(x) -> One = x.round_ties_even();
    roundeven roundevenf(x) -> One = x.round_ties_even();
    copysign copysignf(x, y) -> One = x.copysign(y);
    fma fmaf(x, y, z) -> One = x.mul_add(y, z);
    fmod fmodf(x, y) -> One = x % y;
    remainder remainderf(x, y) -> One = nearest_multiple(x, y).0;
    // Of two zeros, these choose as the crate does, which is not as std does.
    fmin fminf(x, y) -> One = if x < y || y.is_nan() { x } else { y };
    fmax fmaxf(x, y) -> One = if x < y || x.is_nan() { y } else { x };
    fdim fdimf(x, y) -> One = if x <= y { 0.0 } else { x - y };
    nextafter nextafterf(x, y) -> One = towards(x, y);
    ldexp ldexpf(x; n) -> One = times_power_of_two(x, n);
    scalbn scalbnf(x; n) -> One = times_power_of_two(x, n);
    sincos sincosf(x) -> Two = if is_host() { (own::sincos_sin(x), own::sincos_cos(x)) } else { x.sin_cos() };
    modf modff(x) -> Two = (if x.is_infinite() { x.recip() } else { x.fract().copysign(x) }, x.trunc());
    remquo remquof(x, y) -> WithInteger = nearest_multiple(x, y);
    frexp frexpf(x) -> WithInteger = normalised(x);
}

#[library(libm)]
pub fn ilogb(x: f64) -> i32 {
    exponent(x)
}

#[library(libm)]
pub fn ilogbf(x: f32) -> i32 {
    exponent(x)
}

#[library]
fn ten_to_the<F: Real>(x: F) -> F {
    cast::<u32, F>(10).powf(x)
}

#[library]
fn exponent<F: Real>(x: F) -> i32 {
    match () {
        () if x.is_infinite() => i32::MAX,
        () if x.is_nan() || magnitude(x) == F::Bits::ZERO => i32::MIN,
        () => normalised(x).1.wrapping_sub(1),
    }
}

#[library]
fn towards<F: Real>(x: F, y: F) -> F {
    match x.total_cmp(&y) {
        _ if x.is_nan() || y.is_nan() => F::NAN,
        order if order.is_eq() || magnitude(x) | magnitude(y) == F::Bits::ZERO => y,
        order if order.is_lt() => x.next_up(),
        _ => x.next_down(),
    }
}

/// (m, e) such that x is m * 2^e and |m| is from ½ up to 1. A zero, an infinity or a NaN gives (x, 0).
#[library]
fn normalised<F: Real>(x: F) -> (F, i32) {
    let size = magnitude(x);
    if !x.is_finite() || size == F::Bits::ZERO {
        return (x, 0);
    }
    // This brings the leading bit of a subnormal up to the exponent's lowest.
    let shift = size.leading_zeros().saturating_sub(F::Bits::BITS - F::FRACTION_BITS - 1);
    let size = size.wrapping_shl(shift);
    let biased = cast::<F::Bits, i32>(size >> F::FRACTION_BITS).wrapping_sub(shift as i32);
    (F::from_bits(size & F::FRACTION_MASK | F::HALF.to_bits()).copysign(x), biased.wrapping_sub(F::BIAS - 1))
}

/// Within these limits the first of `scale`'s two products is exact, so the result rounds once.
#[library]
fn times_power_of_two<F: Real>(x: F, n: i32) -> F {
    let (fraction, power) = normalised(x);
    scale(fraction, power.saturating_add(n).clamp(4 - 2 * F::BIAS, 2 * F::BIAS))
}

/// x - n * y for the whole n that is nearest to x / y, and n's sign with its low 31 bits. Every step is exact.
#[library]
fn nearest_multiple<F: Real>(x: F, y: F) -> (F, i32) {
    let multiple = |bit: u32| y.abs() * cast::<u32, F>(1u32.wrapping_shl(bit));
    let (mut rest, mut n) = (x.abs() % multiple(31), 0i32);
    for bit in (0..31).rev() {
        if rest >= multiple(bit) {
            rest -= multiple(bit);
            n |= 1i32.wrapping_shl(bit);
        }
    }
    if rest + rest > y.abs() || rest + rest == y.abs() && n & 1 == 1 {
        rest -= y.abs();
        n = n.wrapping_add(1) & i32::MAX;
    }
    let is_negative = x.is_sign_negative();
    (if is_negative { -rest } else { rest }, if is_negative == y.is_sign_negative() { n } else { n.wrapping_neg() })
}
