fn double_pin(x: f64, zero: u32) -> f64 { return bitcast<f64>(bitcast<u64>(x) ^ long_join(zero, zero)); }

fn double_pin_apart(x: f64, zero: u32) -> f64 { return bitcast<f64>(bitcast<u64>(x) + long_join(zero, zero)); }

// Rust's `as` saturates exactly, and takes NaN to 0.
fn double_to_u64(x: f64) -> Long {
    let bits = bitcast<u64>(x);
    let top = (bits << 11u) | 0x8000000000000000lu;
    let whole = select(top >> ((1086u - u32(bits >> 52u)) & 63u), ~Long(), bits >= 0x43f0000000000000lu);
    return select(whole, Long(), (bits < 0x3ff0000000000000lu) | (bits > 0x7ff0000000000000lu));
}

fn double_to_i64(x: f64) -> Long {
    let sign = bitcast<u64>(x) >> 63u;
    let size = double_to_u64(bitcast<f64>(bitcast<u64>(x) & 0x7ffffffffffffffflu));
    return long_negate_if(min(size, 0x7ffffffffffffffflu + sign), sign == 1lu);
}

fn double_to_u32(x: f64) -> u32 { return u32(min(double_to_u64(x), 0xfffffffflu)); }

fn double_to_i32(x: f64) -> i32 { return i32(clamp(bitcast<i64>(double_to_i64(x)), -2147483648li, 2147483647li)); }

fn long_to_f64(a: Long) -> f64 { return f64(a); }

fn signed_long_to_f64(a: Long) -> f64 { return f64(bitcast<i64>(a)); }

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
