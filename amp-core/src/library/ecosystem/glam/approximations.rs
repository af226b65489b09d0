//! The polynomials that glam has in place of `acos` and `sin`.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::Vec4;

use super::floats::whole;
use super::host::{IS_SCALAR, multiply_add};

/// `acos(x) / sqrt(1 - x)` on `0..=1`, from the highest power down.
#[expect(clippy::approx_constant, reason = "the last is one step below `FRAC_PI_2`")]
const ARC_COSINE: [f32; 8] = [
    -0.001_262_491_1,
    0.006_670_09,
    -0.017_088_126,
    0.030_891_88,
    -0.050_174_303,
    0.088_978_99,
    -0.214_598_8,
    1.570_796_3,
];

/// `sin(x) / x` within a quarter turn of 0, in powers of `x * x`.
const SINE: [f32; 6] = [-2.388_985_9e-8, 2.752_556_2e-6, -0.000_198_408_74, 0.008_333_331, -0.166_666_67, 1.0];

const TURNS_PER_RADIAN: f32 = 0.159_154_94;

#[library]
pub fn arc_cosine(cosine: f32) -> f32 {
    let x = cosine.clamp(-1.0, 1.0).abs();
    let acute = (1..8).fold(ARC_COSINE[0], |sum, k| sum * x + ARC_COSINE[k]) * (1.0 - x).sqrt();
    if cosine < 0.0 { PI - acute } else { acute }
}

/// The sine that `slerp` uses.
#[library]
pub fn sine(angle: f32) -> f32 {
    if IS_SCALAR {
        return angle.sin();
    }
    let turns = whole::<Vec4>((angle * TURNS_PER_RADIAN).round_ties_even());
    let within_half = multiply_add(-TAU, turns, angle);
    let x = if within_half.abs() > FRAC_PI_2 { PI.copysign(within_half) - within_half } else { within_half };
    (1..6).fold(SINE[0], |sum, k| multiply_add(sum, x * x, SINE[k])) * x
}
