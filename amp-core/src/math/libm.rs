//! The functions of the crate `libm`, with companions. `amp-macros` lists their names.

use crate::library::intrinsics::is_host;
pub use crate::library::intrinsics::libm::*;

inexact! {
    erf erff(x) = super::erf(x);
    erfc erfcf(x) = super::erfc(x);
    lgamma lgammaf(x) = super::lgamma(x);
    tgamma tgammaf(x) = super::tgamma(x);
}

functions! {
    lgamma_r lgammaf_r(x) -> WithInteger = {
        let is_negative = x.is_sign_negative() && (x > -1.0 || x.floor() != x && x.floor() % 2.0 == -1.0);
        (if is_host() { own::lgamma(x) } else { super::lgamma(x) }, if is_negative { -1 } else { 1 })
    };
}
