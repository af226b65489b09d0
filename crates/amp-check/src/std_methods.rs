//! The methods of numbers that the library provides.
//!
//! A trait's method may share a name with one of these, which then wins, as std's does. The macros
//! need the names to arrange that; the library's build fails if it and this list disagree.

const FLOAT: &str = "abs acos acosh asin asinh atan atan2 atanh cbrt ceil clamp copysign cos cosh div_euclid exp exp2 \
                     exp_m1 floor fract from_bits hypot is_finite is_infinite is_nan is_sign_negative \
                     is_sign_positive ln ln_1p log log10 log2 max min mul_add powf powi recip rem_euclid round \
                     round_ties_even signum sin sin_cos sinh sqrt tan tanh to_bits to_degrees to_radians trunc";
const INTEGER: &str = "abs_diff count_ones count_zeros div_euclid leading_zeros pow rem_euclid saturating_add \
                       saturating_mul saturating_sub trailing_zeros wrapping_add wrapping_mul wrapping_sub";
const WORD: &str = "reverse_bits rotate_left rotate_right swap_bytes wrapping_neg wrapping_shl wrapping_shr";
const SIGNED: &str = "abs cast_unsigned is_negative is_positive signum unsigned_abs wrapping_abs";
const UNSIGNED: &str = "div_ceil ilog2 is_multiple_of is_power_of_two next_multiple_of next_power_of_two";

/// Each trait of siblings, the types that have it, and its methods.
const TRAITS: [(&str, &[&str], &[&str]); 4] = [
    ("F32Methods", &["f32"], &[FLOAT]),
    ("I32Methods", &["i32"], &[INTEGER, WORD, SIGNED]),
    ("U32Methods", &["u32"], &[INTEGER, WORD, UNSIGNED, "cast_signed"]),
    ("UsizeMethods", &["usize"], &[INTEGER, UNSIGNED]),
];

fn words(lists: &'static [&str]) -> impl Iterator<Item = &'static str> {
    lists.iter().flat_map(|list| list.split_whitespace())
}

/// The methods of one of the library's traits, if it is a trait of numbers.
pub fn of_trait(name: &str) -> Option<Vec<&'static str>> {
    TRAITS.iter().find(|(candidate, ..)| *candidate == name).map(|(_, _, methods)| words(methods).collect())
}

/// The library's trait that has this method of this type.
pub fn trait_with(ty: &str, method: &str) -> Option<&'static str> {
    let found =
        TRAITS.iter().find(|(_, types, methods)| types.contains(&ty) && words(methods).any(|name| name == method));
    found.map(|(name, ..)| *name)
}

/// Whether any number has this method.
pub fn exists(method: &str) -> bool {
    TRAITS.iter().any(|(_, _, methods)| words(methods).any(|name| name == method))
}
