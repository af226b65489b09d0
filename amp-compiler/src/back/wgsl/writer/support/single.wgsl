fn near_inverse(x: f32) -> f32 { return 1f / x; }

fn near_inverse_sqrt(x: f32) -> f32 { return inverseSqrt(x); }

// Whether a magnitude is finite, and so far from subnormal that a remainder of it is normal too.
fn is_ordinary(size: u32) -> bool { return size - 0x19800000u < 0x7f800000u - 0x19800000u; }

// Corrects the driver's guess by a little too little and by a little too much. Where both round alike, so does the truth.
fn fused_divide(a: f32, b: f32, zero: u32) -> f32 {
    let inverse = 1f / b;
    let guess = pin(a * inverse, zero);
    let rest = fma(-guess, b, a);
    let low = bits_of(fma(rest, 0.99999f * inverse, guess), zero);
    let high = bitcast<u32>(fma(rest, 1.00001f * inverse, guess));
    if (low == high) & is_ordinary(low & 0x7fffffffu) & (abs(a) >= 0x1p-76f) {
        return bitcast<f32>(low);
    }
    return exact_divide(a, b, zero);
}

// Corrects the driver's guess by a little too little and by a little too much. Where both round alike, so does the truth.
fn fused_sqrt(a: f32, zero: u32) -> f32 {
    let inverse = inverseSqrt(a);
    let guess = pin(a * inverse, zero);
    let rest = fma(-guess, guess, a);
    let low = bitcast<u32>(fma(rest, 0.499995f * inverse, guess));
    let high = bitcast<u32>(fma(rest, 0.500005f * inverse, guess));
    if (low == high) & is_ordinary(bits_of(a, zero)) {
        return bitcast<f32>(low);
    }
    return exact_sqrt(a, zero);
}

// Shifts right, and sets the lowest bit if any that is lost was set.
fn sticky_shr(a: Long, count: i32) -> Long {
    let kept = long_shr(a, u32(min(count, 63)));
    return kept | long_join(u32(!long_eq(long_shl(kept, u32(min(count, 63))), a)), 0u);
}

// `a * b + c` in integers, with each term's point below bit 60.
fn exact_fma(a: f32, b: f32, c: f32, zero: u32) -> f32 {
    let sizes = vec3(bits_of(a, zero), bits_of(b, zero), bits_of(c, zero)) & vec3(0x7fffffffu);
    if is_special(sizes.x) | is_special(sizes.y) {
        return pin(a * b, zero) + c;
    }
    if sizes.z >= 0x7f800000u {
        return c;
    }
    let normal = vec3(normalised(sizes.x), normalised(sizes.y), normalised(sizes.z));
    let product = long_mul(long_join(digits_of(normal.x) << 7u, 0u), long_join(digits_of(normal.y) << 7u, 0u));
    let addend = long_join(0u, select(digits_of(normal.z) << 5u, 0u, sizes.z == 0u));
    let exponents = vec2(exponent_of(normal.x) + exponent_of(normal.y) - 127, exponent_of(normal.z));
    let exponent = max(exponents.x, exponents.y);
    let sum = long_add(
        long_negate_if(sticky_shr(product, exponent - exponents.x), (bitcast<i32>(a) ^ bitcast<i32>(b)) < 0),
        long_negate_if(sticky_shr(addend, exponent - exponents.y), bitcast<i32>(c) < 0),
    );
    let size = long_abs(sum);
    let zeros = countLeadingZeros(long_high(size)) + select(0u, countLeadingZeros(long_low(size)), long_high(size) == 0u);
    let top = long_shl(size, zeros & 63u);
    let rounded = nearest(exponent + 3 - i32(zeros), long_high(top) >> 7u, ((long_high(top) & 127u) | long_low(top)) != 0u);
    return bitcast<f32>(select((long_high(sum) & 0x80000000u) | rounded, 0u, zeros == 64u));
}
