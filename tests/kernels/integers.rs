use crate::harness::pairs;

const SIGNED: [i32; 12] = [i32::MIN, i32::MIN + 1, -65_536, -46_341, -7, -1, 0, 1, 3, 32_768, 46_341, i32::MAX];
const UNSIGNED: [u32; 10] = [0, 1, 2, 7, 65_535, 65_536, 65_537, 16_777_217, 1 << 31, u32::MAX];
const SIZES: [usize; 6] = [0, 1, 2, 7, 1000, 65_535];
const COUNTS: [u32; 7] = [0, 1, 2, 5, 31, 32, 33];

/// One test for each operator, so that one's fault does not hide another's result.
macro_rules! operators {
    ($module:ident: $ty:ty, $values:expr) => {
        mod $module {
            use super::*;

            same! { add((a, b): ($ty, $ty)) -> $ty { a + b } for pairs(&$values, &$values) }
            same! { multiply((a, b): ($ty, $ty)) -> $ty { a * b } for pairs(&$values, &$values) }
            same! { divide((a, b): ($ty, $ty)) -> ($ty, $ty) { (a / b, a.div_euclid(b)) } for pairs(&$values, &$values) }
            same! { remainder((a, b): ($ty, $ty)) -> ($ty, $ty) { (a % b, a.rem_euclid(b)) } for pairs(&$values, &$values) }
            same! { shift_right((a, count): ($ty, u32)) -> $ty { a >> count } for pairs(&$values, &COUNTS) }

            same! { bits_and_order((a, b): ($ty, $ty)) -> ([$ty; 8], [bool; 6], [u32; 4], f32) {
                (
                    [a & b, a | b, a ^ b, a & !b, a.min(b), a.max(b), a.saturating_sub(b), a.saturating_add(b)],
                    [a < b, a <= b, a > b, a >= b, a == b, a != b],
                    [a.count_ones(), a.count_zeros(), a.leading_zeros(), a.trailing_zeros()],
                    a as f32,
                )
            } for pairs(&$values, &$values) }

            same! { clamp((a, b): ($ty, $ty)) -> $ty { a.clamp(2, b) } for pairs(&$values, &$values) }
        }
    };
}

operators!(of_i32: i32, SIGNED);
operators!(of_u32: u32, UNSIGNED);
operators!(of_usize: usize, SIZES);

macro_rules! words {
    ($module:ident: $ty:ty, $values:expr) => {
        mod $module {
            use super::*;

            same! { subtract((a, b): ($ty, $ty)) -> $ty { a - b } for pairs(&$values, &$values) }
            same! { shift_left((a, count): ($ty, i32)) -> $ty { a << count } for pairs(&$values, &[-1, 0, 4, 31, 32]) }

            same! { wrapping((a, b): ($ty, $ty)) -> ([$ty; 12], u32) {
                let count = b.abs_diff(0);
                ([
                    a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), a.wrapping_neg(), a.saturating_mul(b), !a,
                    a.wrapping_shl(count), a.wrapping_shr(count), a.rotate_left(count), a.rotate_right(count),
                    a.swap_bytes(), a.reverse_bits(),
                ], a.abs_diff(b))
            } for pairs(&$values, &$values) }

            #[test]
            fn power() {
                crate::harness::agree(
                    &pairs(&$values, &COUNTS),
                    |(a, b)| a.pow(b),
                    |inputs, outputs| {
                        amp::parallel_for_each(inputs.len(), amp::amp!(|i| outputs[i] = inputs[i].0.pow(inputs[i].1)))
                    },
                );
            }
        }
    };
}

words!(word_i32: i32, SIGNED);
words!(word_u32: u32, UNSIGNED);

same! { signs(a: i32) -> (i32, i32, u32, bool, bool, u32) {
    (a.signum(), a.wrapping_abs(), a.unsigned_abs(), a.is_negative(), a.is_positive(), a.cast_unsigned())
} for SIGNED }

same! { negation(a: i32) -> (i32, i32) { (-a, a.abs()) } for SIGNED }

same! { rounding_up((a, b): (u32, u32)) -> (u32, u32, bool) {
    (a.div_ceil(b), a.next_multiple_of(b), a.is_multiple_of(b))
} for pairs(&UNSIGNED, &UNSIGNED) }

same! { powers_of_two(a: u32) -> (bool, u32, u32) { (a.is_power_of_two(), a.next_power_of_two(), a.ilog2()) } for UNSIGNED }

same! { sizes((a, b): (usize, u32)) -> (usize, usize, u32, usize, usize) {
    (a << b, (a + 1).next_power_of_two(), (a + 1).ilog2(), a.abs_diff(7), a.pow(b.min(2)))
} for pairs(&SIZES, &[0, 1, 16]) }

same! { casts((a, b): (i32, u32)) -> (u32, i32, usize, i32, u32, i32) {
    (a as u32, b as i32, b as usize, b as usize as i32, (a < 0) as u32, (b > 1) as i32)
} for pairs(&SIGNED, &UNSIGNED) }

#[allow(clippy::bool_comparison, reason = "that is the subject")]
mod booleans {
    same! { operators((a, b): (bool, bool)) -> [bool; 8] {
        [a & b, a | b, a ^ b, !a, a == b, a != b, a < b, a >= b]
    } for super::pairs(&[false, true], &[false, true]) }
}

#[allow(clippy::precedence, unconditional_panic, clippy::out_of_bounds_indexing, reason = "those are the subjects")]
mod constants {
    same! { precedence(x: u32) -> (bool, u32, bool) {
        (x & 6 == 2, x | 1 ^ x & 12 << 1 + 1, x > 9 || x > 2 && x < 5)
    } for [2, 3, 6, 58] }

    // WGSL refuses each of these as a constant expression, even where it never runs.
    same! { that_wgsl_would_refuse(x: u32) -> (i32, u32, u32, f32) {
        let (zero, table) = (0, [1, 2]);
        let chosen = if x == 1 { x / zero } else if x == 2 { table[2] } else if x == 3 { (i32::MIN / -1) as u32 } else { 0 };
        (3i32 << 30, 0xF000_000Fu32 << 4, chosen, (3e38f32 * 10.0).min(1.0 / 0.0) + (-1.0f32).sqrt().max(0.0))
    } for [0, 1, 2, 3] }
}

// A driver's optimiser may take such a variable for the constant that it starts as.
same! { a_constant_changes_through_functions_in_a_loop(trips: u32) -> ([u32; 4], u64, [f32; 3]) {
    let ([mut counted, mut leading, mut trailing, mut least], mut long) = ([9u32, 1, 64, 50], 1u64 << 40);
    let [mut floored, mut root, mut fused] = [7.5f32, 256.0, 1.5];
    for _ in 0..trips {
        [counted, leading, trailing] = [counted.saturating_sub(1), leading.leading_zeros(), trailing.trailing_zeros()];
        (least, long) = (least.min(40) / 2, long / 3);
        [floored, root, fused] = [floored.floor() * 0.75, root.sqrt() / 3.0, fused.mul_add(fused, 0.1)];
    }
    ([counted, leading, trailing, least], long, [floored, root, fused])
} for [0, 1, 2, 5] }
