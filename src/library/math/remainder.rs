//! Rust's `%` on floats. WGSL's is `x - y * trunc(x / y)`, which rounds; this one works on the bits and is exact,
//! subnormals included.

use amp_macros::library;

const INFINITY_BITS: u32 = 0x7f80_0000;

/// (m, e) such that the positive float with these bits is m * 2^(e - 149).
#[library]
fn unpack(bits: u32) -> (u32, u32) {
    let exponent = (bits >> 23).max(1).wrapping_sub(1);
    (bits.wrapping_sub(exponent << 23), exponent)
}

#[library]
pub(crate) fn rem(x: f32, y: f32) -> f32 {
    let (x_bits, y_bits) = (x.to_bits() & 0x7fff_ffff, y.to_bits() & 0x7fff_ffff);
    if x_bits >= INFINITY_BITS || y_bits > INFINITY_BITS || y_bits == 0 {
        return f32::NAN;
    }
    if x_bits < y_bits {
        return x;
    }
    let (dividend, x_exponent) = unpack(x_bits);
    let (divisor, y_exponent) = unpack(y_bits);
    // Never zero, but this lets the compiler see it.
    let divisor = divisor.max(1);
    // Long division, 8 bits at a time: all that a word has to spare beside a mantissa.
    let gap = x_exponent.wrapping_sub(y_exponent);
    let mut rest = (dividend << (gap & 7)) % divisor;
    for _ in 0..gap >> 3 {
        rest = (rest << 8) % divisor;
    }
    // Normalise as far as the exponent allows. A leading bit that reaches its place adds the missing 1 to the exponent.
    let shift = rest.leading_zeros().wrapping_sub(8).min(y_exponent);
    let bits = if rest == 0 { 0 } else { (rest << (shift & 31)).wrapping_add(y_exponent.wrapping_sub(shift) << 23) };
    f32::from_bits(bits | (x.to_bits() & 0x8000_0000))
}
