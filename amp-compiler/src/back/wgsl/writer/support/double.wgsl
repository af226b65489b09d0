fn double_pin(x: f64, zero: u32) -> f64 { return bitcast<f64>(bitcast<u64>(x) ^ long_join(zero, zero)); }

fn double_pin_apart(x: f64, zero: u32) -> f64 { return bitcast<f64>(bitcast<u64>(x) + long_join(zero, zero)); }

fn double_bits_of(x: f64, zero: u32) -> u64 { return bitcast<u64>(x) | long_join(zero, zero); }

// Rust's `as` saturates exactly, and takes NaN to 0.
fn double_to_u64(x: f64, zero: u32) -> Long {
    let bits = double_bits_of(x, zero);
    let top = (bits << 11u) | 0x8000000000000000lu;
    let whole = select(top >> ((1086u - u32(bits >> 52u)) & 63u), ~Long(), bits >= 0x43f0000000000000lu);
    return select(whole, Long(), (bits < 0x3ff0000000000000lu) | (bits > 0x7ff0000000000000lu));
}

fn double_to_i64(x: f64, zero: u32) -> Long {
    let sign = bitcast<u64>(x) >> 63u;
    let size = double_to_u64(bitcast<f64>(bitcast<u64>(x) & 0x7ffffffffffffffflu), zero);
    return long_negate_if(min(size, 0x7ffffffffffffffflu + sign), sign == 1lu);
}

fn double_to_u32(x: f64, zero: u32) -> u32 { return u32(min(double_to_u64(x, zero), 0xfffffffflu)); }

fn double_to_i32(x: f64, zero: u32) -> i32 {
    return i32(clamp(bitcast<i64>(double_to_i64(x, zero)), -2147483648li, 2147483647li));
}

// Each half converts exactly, so only the sum rounds.
fn long_to_f64(a: Long) -> f64 { return f64(long_high(a)) * 4294967296lf + f64(long_low(a)); }

fn signed_long_to_f64(a: Long) -> f64 { return f64(bitcast<i32>(long_high(a))) * 4294967296lf + f64(long_low(a)); }

// For `x` from 1 to 4. A driver's own is only promised an `f32`'s precision, so two of Newton's steps follow that.
fn double_near_inverse(x: f64) -> f64 {
    var y = f64(1f / f32(x));
    y += y * (1lf - x * y);
    return y + y * (1lf - x * y);
}

fn double_near_inverse_sqrt(x: f64) -> f64 {
    var y = f64(inverseSqrt(f32(x)));
    y += y * (0.5lf - 0.5lf * x * y * y);
    return y + y * (0.5lf - 0.5lf * x * y * y);
}

// Roundings are done on the bits. Without AVX-512, lavapipe's own leave a double above 2^24 as it is, and lose a sign.
fn double_fraction_mask(bits: u64) -> u64 {
    let exponent = u32(bits >> 52u) & 0x7ffu;
    return select(0xffffffffffffflu >> min(exponent - 1023u, 52u), 0x7ffffffffffffffflu, exponent < 1023u);
}

// The whole number next to `x`: towards zero, or if `is_away` away from it.
fn double_whole(x: f64, is_away: bool) -> f64 {
    let bits = bitcast<u64>(x);
    let mask = double_fraction_mask(bits);
    let step = select(mask + 1lu, 0x3ff0000000000000lu, mask == 0x7ffffffffffffffflu);
    return bitcast<f64>((bits & ~mask) + select(0lu, step, is_away & ((bits & mask) != 0lu)));
}

fn double_trunc(x: f64) -> f64 { return double_whole(x, false); }

fn double_floor(x: f64) -> f64 { return double_whole(x, bitcast<i64>(x) < 0li); }

fn double_ceil(x: f64) -> f64 { return double_whole(x, bitcast<i64>(x) >= 0li); }

fn double_round(x: f64) -> f64 {
    let bits = bitcast<u64>(x);
    let mask = double_fraction_mask(bits);
    let tie = (mask >> 1u) + u64((bits & (mask + 1lu)) == 0lu);
    return double_whole(x, (bits & mask) > select(tie, 0x3fe0000000000000lu, mask == 0x7ffffffffffffffflu));
}
