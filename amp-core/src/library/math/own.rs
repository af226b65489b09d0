//! The target's own functions. The host takes std's, so that its results are rustc's. A `fast_math` kernel on `f32` takes
//! the driver's on a device, and on the host takes ours where they run in lanes.

use crate::library::intrinsics::intrinsics;

intrinsics! {
    PrefersOwn fn is_preferred[F](F) -> bool;
    Approximate("exp") fn exp[F](F) -> F;
    Approximate("exp2") fn exp2[F](F) -> F;
    Approximate("exp_m1") fn exp_m1[F](F) -> F;
    Approximate("sinh") fn sinh[F](F) -> F;
    Approximate("cosh") fn cosh[F](F) -> F;
    Approximate("tanh") fn tanh[F](F) -> F;
    Approximate("ln") fn ln[F](F) -> F;
    Approximate("log2") fn log2[F](F) -> F;
    Approximate("log10") fn log10[F](F) -> F;
    Approximate("ln_1p") fn ln_1p[F](F) -> F;
    Approximate("asinh") fn asinh[F](F) -> F;
    Approximate("acosh") fn acosh[F](F) -> F;
    Approximate("atanh") fn atanh[F](F) -> F;
    Approximate("sin") fn sin[F](F) -> F;
    Approximate("cos") fn cos[F](F) -> F;
    Approximate("tan") fn tan[F](F) -> F;
    Approximate("asin") fn asin[F](F) -> F;
    Approximate("acos") fn acos[F](F) -> F;
    Approximate("atan") fn atan[F](F) -> F;
    Approximate("cbrt") fn cbrt[F](F) -> F;
    Approximate("log") fn log[F](F, F) -> F;
    Approximate("atan2") fn atan2[F](F, F) -> F;
    Approximate("powf") fn powf[F](F, F) -> F;
    Approximate("hypot") fn hypot[F](F, F) -> F;
    Approximate("rem") fn rem[F](F, F) -> F;
}
