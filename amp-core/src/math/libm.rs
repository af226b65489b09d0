//! The functions of the crate `libm`, with companions. `amp-macros` lists their names.

use crate::library::intrinsics::is_host;
pub use crate::library::intrinsics::libm::*;

inexact! {
    erf erff(x) = super::erf(x);
    erfc erfcf(x) = super::erfc(x);
    lgamma lgammaf(x) = super::lgamma(x);
    tgamma tgammaf(x) = super::tgamma(x);
}
