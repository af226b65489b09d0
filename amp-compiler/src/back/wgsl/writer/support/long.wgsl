fn long_from_i32(a: i32) -> Long { return long_join(bitcast<u32>(a), bitcast<u32>(a >> 31u)); }

fn long_is_negative(a: Long) -> bool { return long_high(a) >= 0x80000000u; }

fn long_neg(a: Long) -> Long { return long_sub(Long(), a); }

fn long_negate_if(a: Long, negate: bool) -> Long { return select(a, long_neg(a), negate); }

fn long_abs(a: Long) -> Long { return long_negate_if(a, long_is_negative(a)); }

fn long_rem(a: Long, b: Long) -> Long { return long_sub(a, long_mul(long_div(a, b), b)); }

fn long_min(a: Long, b: Long) -> Long { return select(a, b, long_lt(b, a)); }

fn long_max(a: Long, b: Long) -> Long { return select(b, a, long_lt(b, a)); }

fn long_saturating_sub(a: Long, b: Long) -> Long { return long_sub(long_max(a, b), b); }

fn long_add_fits(a: Long, b: Long) -> bool { return !long_lt(~b, a); }

fn long_sub_fits(a: Long, b: Long) -> bool { return !long_lt(a, b); }

fn long_mul_fits(a: Long, b: Long) -> bool {
    let big = long_max(a, b);
    let small = long_min(a, b);
    let carry = long_high(long_mul(long_join(long_low(big), 0u), small));
    let upper = long_add(long_mul(long_join(long_high(big), 0u), small), long_join(carry, 0u));
    return (long_high(small) | long_high(upper)) == 0u;
}

fn signed_long_lt(a: Long, b: Long) -> bool { return long_lt(a, b) != long_is_negative(a ^ b); }

fn signed_long_min(a: Long, b: Long) -> Long { return select(a, b, signed_long_lt(b, a)); }

fn signed_long_max(a: Long, b: Long) -> Long { return select(b, a, signed_long_lt(b, a)); }

fn signed_long_div(a: Long, b: Long) -> Long {
    return long_negate_if(long_div(long_abs(a), long_abs(b)), long_is_negative(a ^ b));
}

fn signed_long_rem(a: Long, b: Long) -> Long {
    return long_negate_if(long_rem(long_abs(a), long_abs(b)), long_is_negative(a));
}

fn signed_long_shr(a: Long, count: u32) -> Long {
    let sign = long_from_i32(bitcast<i32>(long_high(a)) >> 31u);
    return long_shr(a ^ sign, count) ^ sign;
}

fn signed_long_add_fits(a: Long, b: Long) -> bool {
    return !long_is_negative((long_add(a, b) ^ a) & (long_add(a, b) ^ b));
}

fn signed_long_sub_fits(a: Long, b: Long) -> bool { return !long_is_negative((a ^ b) & (a ^ long_sub(a, b))); }

fn signed_long_mul_fits(a: Long, b: Long) -> bool {
    let most = long_add(long_join(0xffffffffu, 0x7fffffffu), long_join(u32(long_is_negative(a ^ b)), 0u));
    return long_mul_fits(long_abs(a), long_abs(b)) & !long_lt(most, long_mul(long_abs(a), long_abs(b)));
}

// The top 32 bits are enough to round by, with one of them to say whether any more were set.
fn long_to_f32(a: Long) -> f32 {
    let dropped = 32u - countLeadingZeros(long_high(a));
    let top = long_shr(a, dropped);
    let rounded = u32_to_f32(long_low(top) | u32(!long_eq(long_shl(top, dropped), a)));
    return bitcast<f32>(bitcast<u32>(rounded) + (dropped << 23u));
}

fn signed_long_to_f32(a: Long) -> f32 {
    return bitcast<f32>(bitcast<u32>(long_to_f32(long_abs(a))) | (long_high(a) & 0x80000000u));
}

// Rust's `as` saturates exactly, and takes NaN to 0.
fn to_u64(x: f32, zero: u32) -> Long {
    let bits = bits_of(x, zero);
    let top = long_join(0u, (bits << 8u) | 0x80000000u);
    let whole = select(long_shr(top, (190u - (bits >> 23u)) & 63u), ~Long(), bits >= 0x5f800000u);
    return select(whole, Long(), (bits < 0x3f800000u) | (bits > 0x7f800000u));
}

fn to_i64(x: f32, zero: u32) -> Long {
    let is_negative = bitcast<u32>(x) >= 0x80000000u;
    let most = long_add(long_join(0xffffffffu, 0x7fffffffu), long_join(u32(is_negative), 0u));
    return long_negate_if(long_min(to_u64(bitcast<f32>(bitcast<u32>(x) & 0x7fffffffu), zero), most), is_negative);
}
