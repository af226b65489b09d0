//! The types of std that wrap one value: `Wrapping`, `Saturating`, `NonZero` and `Reverse`.

/// Mirrors of operators, each of which names a generic function as its fact. An impl with a body is slow to compile.
macro_rules! operators_by {
    ($([$($parameters:tt)*] $mirror:path, $operator:path, for $ty:ty = $call:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($parameters)*> $mirror for $ty
        where
            Self: $operator,
        {
            fn fact() -> amp_syntax::Fact {
                amp_syntax::Fact::Callee($crate::twin::reflector(|| $call))
            }
        }
    )*};
}

mod nonzero;
mod overflow;
mod reverse;

/// The traits that hold the siblings of these types' methods.
pub mod siblings {
    pub use super::nonzero::{
        NonZeroConstructors as _, NonZeroMethods as _, NonZeroSignedMethods as _, NonZeroUnsignedMethods as _,
    };
    pub use super::overflow::{SaturatingMethods as _, SaturatingSignedMethods as _};
    pub use super::overflow::{SaturatingUnsignedMethods as _, WrappingMethods as _};
}
