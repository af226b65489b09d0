//! `half::f16` and `bf16`.

use std::cmp::Ordering;

use amp::prelude::*;
use half::{bf16, f16};

use crate::harness::{on_each, pairs, random};

fn operands() -> Vec<(f16, f16)> {
    let edges = [0, 1, 2, 3, 0x3ff, 0x400, 0x3c00, 0x3c01, 0x4000, 0x4600, 0x7bff, 0x7c00, 0x7e00];
    let edges: Vec<_> = edges.iter().flat_map(|bits| [*bits, bits | 0x8000]).map(f16::from_bits).collect();
    let others = random(3).take(20_000).map(|word| (f16::from_bits(word as u16), f16::from_bits((word >> 16) as u16)));
    pairs(&edges, &edges).into_iter().chain(others).collect()
}

same!(every_value_widens_exactly(bits: u16) -> (u32, u16, [bool; 5]) {
    let x = f16::from_bits(bits);
    let tests = [x.is_nan(), x.is_finite(), x.is_infinite(), x.is_normal(), x.is_sign_negative()];
    (f32::from(x).to_bits(), (-x).to_bits(), tests)
} for (0..=u16::MAX).collect::<Vec<_>>());

// Every sign, exponent and kept bit, with the rest on and beside a tie.
same!(narrowing_rounds_to_even(bits: u32) -> u16 {
    f16::from_f32(f32::from_bits(bits)).to_bits()
} for (0..1u32 << 20).flat_map(|high| [high << 12, high << 12 | 1, high << 12 | 0xfff]).step_by(7).collect::<Vec<_>>());

same!(arithmetic_is_exact((a, b): (f16, f16)) -> [f16; 6] {
    let mut c = a;
    c *= &b;
    c -= f16::from(3u8);
    [a + b, a - b, &a * b, a / b, a % b, c]
} for operands());

same!(comparisons_follow_the_crate((a, b): (f16, f16)) -> ([bool; 3], Option<Ordering>, Ordering, [f16; 5]) {
    let chosen = [a.min(b), a.max(b), a.signum(), a.copysign(b), a.clamp(f16::default(), f16::ONE)];
    ([a == b, a < b, a >= b], a.partial_cmp(&b), a.total_cmp(&b), chosen)
} for operands());

#[test]
fn neighbours_are_written_by_different_threads() {
    assert_eq!(<f16 as amp::support::Data>::TYPE.device_size, 2);
    let step = f16::from_f32(0.25);
    on_each(|| {
        let mut values = Array::filled(1001, f16::ONE)?;
        parallel_for_each(1001, amp!(|i| values[i] += step * f16::from_f32(i as f32)))?;
        assert_eq!(values.to_vec()?, (0..1001).map(|i| f16::from_f32(1.0 + i as f32 / 4.0)).collect::<Vec<_>>());
        Ok(())
    });
}

/// No result of these is subnormal, which a device need not keep.
fn brain_operands() -> Vec<(bf16, bf16)> {
    let edges = [0, 0x3f80, 0x3f81, 0x4040, 0x7f80, 0x7fc0, 0x7f81];
    let edges: Vec<_> = edges.iter().flat_map(|bits| [*bits, bits | 0x8000]).map(bf16::from_bits).collect();
    let ordinary = |word: u32| bf16::from_bits((word as u16 & 0x8fff) + 0x3800);
    pairs(&edges, &edges)
        .into_iter()
        .chain(random(5).take(20_000).map(|it| (ordinary(it), ordinary(it >> 16))))
        .collect()
}

same!(bf16_converts_and_compares(word: u32) -> (u16, u32, [bool; 6], Option<Ordering>, [u16; 3]) {
    let (a, b) = (bf16::from_bits((word >> 16) as u16), bf16::from_bits(word as u16));
    let tests = [a.is_nan(), a.is_finite(), a.is_normal(), a == b, a == -a, a <= b];
    let chosen = [a.min(b).to_bits(), a.max(b).to_bits(), a.signum().to_bits()];
    (bf16::from_f32(f32::from_bits(word)).to_bits(), f32::from(a).to_bits(), tests, a.partial_cmp(&b), chosen)
} for (0..1u32 << 16).flat_map(|high| [1, 0x7fff, 0x8000, 0x8001].map(|low| high << 16 | low)).step_by(3).collect::<Vec<_>>());

same!(bf16_arithmetic_is_exact((a, b): (bf16, bf16)) -> [bf16; 6] {
    let mut c = a;
    c -= bf16::from(3u8);
    [a + b, a - b, &a * b, a / b, a % b, c]
} for brain_operands());
