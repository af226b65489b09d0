//! The mirrors of num-traits' traits, for every number that has them.
//!
//! Names such as `Zero` are common, so no twin imports these by itself. Amp code reaches one through a bound, through the
//! trait's own path, or where a marked module imports the trait. `amp-macros/src/num_traits.rs` arranges each.

/// Declares mirrors, with the error for a type that lacks one.
macro_rules! mirrors {
    ($($mirror:item)*) => {$(
        #[library]
        #[diagnostic::on_unimplemented(
            message = "AMP0002: amp code doesn't have this trait of num-traits for `{Self}`",
            note = "if the impl is yours, mark it `#[restrict(cpu, amp)]`; in generic host code, add the bound \
                    `amp::Number` or `amp::Float`"
        )]
        $mirror
    )*};
}

/// The traits, by a path to which `#[library]` adds no mirror in a bound.
mod unmirrored {
    pub use num_traits::float::FloatCore;
    pub use num_traits::ops::overflowing::*;
    pub use num_traits::real::Real;
    pub use num_traits::*;
}

mod arithmetic;
mod casts;
mod floats;
pub mod functions;
mod identities;
mod integers;
pub mod traits;

use amp_syntax::{Kind, Role, Scalar};

use crate::data::Primitive;

const fn is_float<T: Primitive>() -> bool {
    matches!(T::AMP_TYPE.kind, Kind::Scalar(Scalar::F32 | Scalar::F64))
}

const fn is_signed<T: Primitive>() -> bool {
    match (T::AMP_TYPE.kind, T::AMP_TYPE.role) {
        (Kind::Scalar(scalar), _) => {
            matches!(scalar, Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 | Scalar::Isize)
        }
        (_, role) => matches!(role, Role::Wide(wide) if wide.is_signed),
    }
}

/// An integer's bits other than the sign.
const fn digits<T: Primitive>() -> u32 {
    8 * size_of::<T>() as u32 - is_signed::<T>() as u32
}

const fn is_same<A: Primitive, B: Primitive>() -> bool {
    match (A::AMP_TYPE.kind, B::AMP_TYPE.kind) {
        (Kind::Scalar(a), Kind::Scalar(b)) => a as u8 == b as u8,
        _ => digits::<A>() == digits::<B>(),
    }
}
