//! The driver's own functions, which a `fast_math` kernel takes in place of ours.

use crate::library::intrinsics::intrinsics;

intrinsics! {
    MayApproximate fn suffices[F](F) -> bool;
    Approximate("exp") fn exp[F](F) -> F;
    Approximate("exp2") fn exp2[F](F) -> F;
    Approximate("ln") fn ln[F](F) -> F;
    Approximate("log2") fn log2[F](F) -> F;
    Approximate("sin") fn sin[F](F) -> F;
    Approximate("cos") fn cos[F](F) -> F;
    Approximate("tan") fn tan[F](F) -> F;
    Approximate("powf") fn powf[F](F, F) -> F;
}
