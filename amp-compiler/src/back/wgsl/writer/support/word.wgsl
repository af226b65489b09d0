// Hides where a float came from, so that the driver can't reorder or fuse arithmetic across it.
fn pin(x: f32, zero: u32) -> f32 { return bitcast<f32>(bitcast<u32>(x) ^ zero); }

// Hides that two operands are the same float: `x - x` is not 0 for an infinity.
fn pin_apart(x: f32, zero: u32) -> f32 { return bitcast<f32>(bitcast<u32>(x) + zero); }

// Hides that these are a float's bits. An `^` would cancel with `pin`.
fn bits_of(x: f32, zero: u32) -> u32 { return bitcast<u32>(x) | zero; }

// Rust's `as` saturates exactly, and takes NaN to 0.
fn to_i32(x: f32, zero: u32) -> i32 {
    return select(0i, select(i32(x), 2147483647i, x >= 2147483648f), is_number(x, zero));
}

// Rust's `as` saturates exactly, and takes NaN to 0.
fn to_u32(x: f32, zero: u32) -> u32 {
    let is_nan_or_negative = bits_of(x, zero) > 0x7f800000u;
    return select(select(u32(x), 4294967295u, x >= 4294967296f), 0u, is_nan_or_negative);
}

// Each half converts exactly, so only the sum rounds.
fn u32_to_f32(a: u32) -> f32 { return f32(a >> 16u) * 65536f + f32(a & 0xffffu); }

fn i32_to_f32(a: i32) -> f32 { return f32(a >> 16u) * 65536f + f32(a & 0xffffi); }

fn add_fits(a: u32, b: u32) -> bool { return a <= ~b; }

fn mul_fits(a: u32, b: u32) -> bool {
    let big = max(a, b);
    let small = min(a, b);
    return (small <= 0xffffu) & ((big >> 16u) * small + (((big & 0xffffu) * small) >> 16u) <= 0xffffu);
}

fn signed_add_fits(a: i32, b: i32) -> bool { return (((a + b) ^ a) & ((a + b) ^ b)) >= 0i; }

fn signed_sub_fits(a: i32, b: i32) -> bool { return ((a ^ b) & (a ^ (a - b))) >= 0i; }

fn signed_mul_fits(a: i32, b: i32) -> bool {
    let x = select(bitcast<u32>(a), 0u - bitcast<u32>(a), a < 0i);
    let y = select(bitcast<u32>(b), 0u - bitcast<u32>(b), b < 0i);
    return mul_fits(x, y) & (x * y <= 0x7fffffffu + u32((a < 0i) != (b < 0i)));
}

fn shl_fits(a: u32, count: u32) -> bool { return (a == 0u) | (count <= countLeadingZeros(a)); }

fn signed_shl_fits(a: i32, count: u32) -> bool {
    return (a == 0i) | (count < countLeadingZeros(bitcast<u32>(a ^ (a >> 31u))));
}

fn shl_usize(a: u32, count: u32) -> u32 { return a << (count & 31u); }

fn shr_usize(a: u32, count: u32) -> u32 { return select(0u, a >> (count & 31u), count < 32u); }

fn shl_isize(a: i32, count: u32) -> i32 { return a << (count & 31u); }

fn shr_isize(a: i32, count: u32) -> i32 { return a >> min(count, 31u); }

fn saturating_sub(a: u32, b: u32) -> u32 { return max(a, b) - b; }
