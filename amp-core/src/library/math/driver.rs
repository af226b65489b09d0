//! The driver's own functions, which a `fast_math` kernel takes in place of ours.

#![allow(clippy::empty_loop, reason = "the compiler never reads these bodies")]

use amp_macros::library;

#[library]
#[intrinsic(MayApproximate)]
pub(super) fn suffices<F>(_: F) -> bool {
    loop {}
}

macro_rules! approximations {
    ($($name:ident($($ty:ty),*);)*) => {$(
        #[library]
        #[intrinsic(Approximate(stringify!($name)))]
        pub(super) fn $name<F>($(_: $ty),*) -> F {
            loop {}
        }
    )*};
}

approximations! { exp(F); exp2(F); ln(F); log2(F); sin(F); cos(F); tan(F); powf(F, F); }
