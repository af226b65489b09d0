fn long_join(low: u32, high: u32) -> Long { return Long(low, high); }

fn long_low(a: Long) -> u32 { return a.x; }

fn long_high(a: Long) -> u32 { return a.y; }

fn long_eq(a: Long, b: Long) -> bool { return all(a == b); }

fn long_lt(a: Long, b: Long) -> bool { return select(a.y < b.y, a.x < b.x, a.y == b.y); }

fn long_add(a: Long, b: Long) -> Long { return Long(a.x + b.x, a.y + b.y + u32(a.x > ~b.x)); }

fn long_sub(a: Long, b: Long) -> Long { return Long(a.x - b.x, a.y - b.y - u32(a.x < b.x)); }

fn long_mul(a: Long, b: Long) -> Long {
    let low = vec2(a.x, b.x) & vec2(0xffffu);
    let high = vec2(a.x, b.x) >> vec2(16u);
    let first = high.x * low.y + ((low.x * low.y) >> 16u);
    let second = low.x * high.y + (first & 0xffffu);
    return Long(a.x * b.x, high.x * high.y + (first >> 16u) + (second >> 16u) + a.x * b.y + a.y * b.x);
}

// Long division, one bit at a time from the first that the quotient can have.
fn long_div(a: Long, b: Long) -> Long {
    if (a.y | b.y) == 0u { return Long(a.x / b.x, 0u); }
    if long_lt(a, b) { return Long(); }
    let zeros = select(countLeadingZeros(b.y), 32u + countLeadingZeros(b.x), b.y == 0u);
    var rest = a;
    var quotient = Long();
    for (var bit = min(zeros - countLeadingZeros(a.y), 63u); bit < 64u; bit--) {
        let part = long_shl(b, bit);
        let goes = !long_lt(rest, part);
        rest = select(rest, long_sub(rest, part), goes);
        quotient = long_shl(quotient, 1u) | Long(u32(goes), 0u);
    }
    return quotient;
}

fn long_shl(a: Long, count: u32) -> Long {
    let by = count & 31u;
    return select(Long(0u, a.x << by), Long(a.x << by, (a.y << by) | ((a.x >> 1u) >> (31u - by))), count < 32u);
}

fn long_shr(a: Long, count: u32) -> Long {
    let by = count & 31u;
    return select(Long(a.y >> by, 0u), Long((a.x >> by) | ((a.y << 1u) << (31u - by)), a.y >> by), count < 32u);
}
