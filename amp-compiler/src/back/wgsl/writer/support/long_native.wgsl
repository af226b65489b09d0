fn long_join(low: u32, high: u32) -> Long { return u64(low) | (u64(high) << 32u); }

fn long_low(a: Long) -> u32 { return u32(a); }

fn long_high(a: Long) -> u32 { return u32(a >> 32u); }

fn long_eq(a: Long, b: Long) -> bool { return a == b; }

fn long_lt(a: Long, b: Long) -> bool { return a < b; }

fn long_add(a: Long, b: Long) -> Long { return a + b; }

fn long_sub(a: Long, b: Long) -> Long { return a - b; }

fn long_mul(a: Long, b: Long) -> Long { return a * b; }

fn long_div(a: Long, b: Long) -> Long { return a / b; }

fn long_shl(a: Long, count: u32) -> Long { return a << count; }

fn long_shr(a: Long, count: u32) -> Long { return a >> count; }
