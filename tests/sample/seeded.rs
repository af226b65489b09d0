// Inputs for a piece's driver. Each is a function of the seed, and `k` chooses among the seed's values.

pub fn word(seed: u32, k: u32) -> u32 {
    let mut x = seed ^ k.wrapping_add(1).wrapping_mul(0x9e37_79b9);
    x = (x ^ x >> 16).wrapping_mul(0x2c1b_3c6d);
    x = (x ^ x >> 15).wrapping_mul(0x297a_2d39);
    x ^ x >> 16
}

pub fn long(seed: u32, k: u32) -> u64 {
    (word(seed, k) as u64) << 32 | word(!seed, k) as u64
}

pub fn float(seed: u32, k: u32, low: f32, high: f32) -> f32 {
    low + (high - low) * ((word(seed, k) >> 8) as f32 / 16_777_216.0)
}

pub fn double(seed: u32, k: u32, low: f64, high: f64) -> f64 {
    low + (high - low) * (word(seed, k) as f64 / 4_294_967_296.0)
}

pub fn bytes<const N: usize>(seed: u32) -> [u8; N] {
    core::array::from_fn(|k| word(seed, k as u32) as u8)
}

pub fn floats<const N: usize>(seed: u32, low: f32, high: f32) -> [f32; N] {
    core::array::from_fn(|k| float(seed, k as u32, low, high))
}
