//! `num_traits::Float` as a bound. No twin imports these mirrors, so they are found only through such a bound.

use crate::data::Primitive;
use crate::library as mirror;
use crate::library::intrinsics::cast;
use crate::twin::{Has, Mark};

#[library]
#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't compute with `{Self}` as a number",
    note = "use an integer or a float; for a generic type, add the bound `amp::Number`"
)]
pub trait NumMirror: num_traits::Num + crate::library::Number {
    fn zero() -> Self {
        cast(0u8)
    }

    fn one() -> Self {
        cast(1u8)
    }

    fn is_zero(&self) -> bool {
        *self == cast(0u8)
    }
}

#[diagnostic::do_not_recommend]
impl<T: num_traits::Num + crate::library::Number> NumMirror for T {}

macro_rules! float_mirror {
    ($($function:ident $constant:ident),*) => {
        // `amp::Float` is no supertrait, since its methods would clash with those of `num_traits::Float`.
        #[library]
        #[diagnostic::on_unimplemented(
            message = "AMP0002: amp code can't use `{Self}` as a `num_traits::Float`",
            note = "amp code has it for `f32` and `f64`; in generic host code, add the bound `amp::Float`"
        )]
        pub trait NumFloatMirror:
            num_traits::Float + NumMirror + mirror::NegMirror + mirror::RemMirror
            + mirror::FloatMethods<Self> + mirror::ExponentialMethods<Self> + mirror::LogarithmMethods<Self>
            + mirror::PowerMethods<Self> + mirror::TrigonometricMethods<Self>
        {
            $(fn $function() -> Self {
                if size_of::<Self>() == 4 { cast(f32::$constant) } else { cast(f64::$constant) }
            })*

            fn neg_zero() -> Self {
                cast(-0.0f32)
            }

            fn from<N: Primitive>(number: N) -> Option<Self> {
                Some(cast(number))
            }

            fn to_f32(&self) -> Option<f32> {
                Some(cast(*self))
            }

            fn to_f64(&self) -> Option<f64> {
                Some(cast(*self))
            }
        }
    };
}

float_mirror! {
    nan NAN, infinity INFINITY, neg_infinity NEG_INFINITY, epsilon EPSILON,
    min_value MIN, max_value MAX, min_positive_value MIN_POSITIVE
}

impl<T: num_traits::Float> Has<T> {
    /// Tells num-traits' `Float` from another trait of that name.
    pub const IS_FLOAT: bool = true;
}

/// What a bound that is spelt `Float` gains: [`NumFloatMirror`] if it is num-traits' own, and nothing if it is another
/// trait.
///
/// A `where` clause on a trait is not implied by it, but a bound on a supertrait's associated type is. Hence `Names`.
#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't use `{Self}` as a `num_traits::Float`",
    note = "amp code has it for `f32` and `f64`; in generic host code, add the bound `amp::Float`"
)]
pub trait FloatIf<M: Subject<Self>>: Names<M::Type, Type = M::Type> + Names<M::Type, Type: NumFloatMirror> {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized, M: Subject<T, Type: NumFloatMirror>> FloatIf<M> for T {}

/// `T` if the mark is set, or else a type that is known to have the mirror.
pub trait Subject<T: ?Sized> {
    type Type;
}

impl<T> Subject<T> for Mark<true> {
    type Type = T;
}

impl<T: ?Sized> Subject<T> for Mark<false> {
    type Type = f32;
}

/// Makes `U` an associated type of any type.
pub trait Names<U> {
    type Type;
}

impl<T: ?Sized, U> Names<U> for T {
    type Type = U;
}
