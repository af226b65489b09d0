//! `Float`, `FloatCore`, `Real` and `FloatConst`. The first three share their siblings, most of which are std's.

use std::f64::consts;

use super::casts::NumCastMirror;
use super::identities::NumMirror;
use crate::library::intrinsics::{cast, same};
use crate::library::{ExponentialMethods, FloatMethods, LogarithmMethods, PowerMethods, TrigonometricMethods};
use crate::library::{NegMirror, Number};

macro_rules! constants {
    ($($mirror:ident[$($bounds:tt)*] { $($function:ident = $value:expr;)* $(+ $method:item)* })*) => {$(
        mirrors! {
            pub trait $mirror: $($bounds)* {
                $(#[allow(non_snake_case, reason = "it is num-traits' name")]
                fn $function() -> Self {
                    cast(const { $value })
                })*

                $($method)*
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: $($bounds)*> $mirror for T {}
    )*};
}

constants! {
    LimitsMirror[Number + NumMirror + NumCastMirror + NegMirror + FloatMethods<Self>] {
        epsilon = if size_of::<Self>() == 4 { f32::EPSILON as f64 } else { f64::EPSILON };
        min_value = if size_of::<Self>() == 4 { f32::MIN as f64 } else { f64::MIN };
        max_value = if size_of::<Self>() == 4 { f32::MAX as f64 } else { f64::MAX };
        min_positive_value = if size_of::<Self>() == 4 { f32::MIN_POSITIVE as f64 } else { f64::MIN_POSITIVE };
    }

    SpecialValuesMirror[LimitsMirror] {
        nan = f32::NAN;
        infinity = f32::INFINITY;
        neg_infinity = f32::NEG_INFINITY;
        neg_zero = -0.0f32;

        + fn integer_decode(self) -> (u64, i16, i8) {
            let (fraction_bits, bias) = const { if size_of::<Self>() == 4 { (23, 127) } else { (52, 1023) } };
            // The compiler goes by the value, so these are a `u64` if it is an `f64`.
            let bits: u64 = cast(same::<Self, f32>(self).to_bits());
            let (fraction, above) = (bits & ((1 << fraction_bits) - 1), (bits >> fraction_bits) as i16);
            let exponent = above & (2 * bias + 1);
            let significand = if exponent == 0 { fraction << 1 } else { fraction | 1 << fraction_bits };
            (significand, exponent - bias - fraction_bits, if above == exponent { 1 } else { -1 })
        }
    }

    ElementaryMirror[
        LimitsMirror + ExponentialMethods<Self> + LogarithmMethods<Self> + PowerMethods<Self> + TrigonometricMethods<Self>
    ] {}

    FloatConstMirror[num_traits::FloatConst + Number] {
        E = consts::E;
        FRAC_1_PI = consts::FRAC_1_PI;
        FRAC_1_SQRT_2 = consts::FRAC_1_SQRT_2;
        FRAC_2_PI = consts::FRAC_2_PI;
        FRAC_2_SQRT_PI = consts::FRAC_2_SQRT_PI;
        FRAC_PI_2 = consts::FRAC_PI_2;
        FRAC_PI_3 = consts::FRAC_PI_3;
        FRAC_PI_4 = consts::FRAC_PI_4;
        FRAC_PI_6 = consts::FRAC_PI_6;
        FRAC_PI_8 = consts::FRAC_PI_8;
        LN_10 = consts::LN_10;
        LN_2 = consts::LN_2;
        LOG10_2 = consts::LOG10_2;
        LOG10_E = consts::LOG10_E;
        LOG2_10 = consts::LOG2_10;
        LOG2_E = consts::LOG2_E;
        PI = consts::PI;
        SQRT_2 = consts::SQRT_2;
        TAU = consts::TAU;
    }

    // `amp::Float` is no supertrait, since its methods would clash with those of num-traits.
    NumFloatMirror[num_traits::Float + SpecialValuesMirror + ElementaryMirror] {}
    FloatCoreMirror[num_traits::float::FloatCore + SpecialValuesMirror] {}
    RealMirror[num_traits::real::Real + ElementaryMirror] {}
}
