//! The methods of numbers that the library provides.
//!
//! A trait's method may share a name with one of these, which then wins, as std's does. The macros
//! need the names to arrange that; the library's build fails if it and this list disagree.

/// One of the library's traits of siblings.
pub struct Methods {
    /// The trait's name.
    pub name: &'static str,
    types: &'static str,
    methods: &'static str,
}

const INTEGERS: &str = "i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";
const SIGNED: &str = "i8 i16 i32 i64 i128 isize";
const UNSIGNED: &str = "u8 u16 u32 u64 u128 usize";
const FLOATS: &str = "f32 f64";

const TRAITS: &[Methods] = &[
    Methods {
        name: "IntegerMethods",
        types: INTEGERS,
        methods: "checked_add checked_div checked_div_euclid checked_ilog checked_ilog10 checked_ilog2 checked_mul \
                  checked_neg checked_pow checked_rem checked_rem_euclid checked_sub div_euclid ilog ilog10 ilog2 \
                  isqrt max_value midpoint min_value overflowing_add overflowing_div overflowing_div_euclid \
                  overflowing_mul overflowing_neg overflowing_pow overflowing_rem overflowing_rem_euclid \
                  overflowing_sub pow rem_euclid saturating_add saturating_div saturating_mul saturating_pow \
                  wrapping_add wrapping_div wrapping_div_euclid wrapping_mul wrapping_neg wrapping_pow wrapping_rem \
                  wrapping_rem_euclid wrapping_sub",
    },
    Methods {
        name: "StrictMethods",
        types: INTEGERS,
        methods: "strict_add strict_div strict_div_euclid strict_mul strict_neg strict_pow strict_rem \
                  strict_rem_euclid strict_shl strict_shr strict_sub unchecked_add unchecked_mul unchecked_shl \
                  unchecked_shr unchecked_sub",
    },
    Methods {
        name: "BitMethods",
        types: INTEGERS,
        methods: "checked_shl checked_shr count_ones count_zeros from_be from_be_bytes from_le from_le_bytes \
                  from_ne_bytes leading_ones leading_zeros overflowing_shl overflowing_shr reverse_bits rotate_left \
                  rotate_right swap_bytes to_be to_be_bytes to_le to_le_bytes to_ne_bytes trailing_ones \
                  trailing_zeros unbounded_shl unbounded_shr wrapping_shl wrapping_shr",
    },
    Methods {
        name: "SignedMethods",
        types: SIGNED,
        methods: "abs abs_diff cast_unsigned checked_abs checked_add_unsigned checked_isqrt checked_sub_unsigned \
                  is_negative is_positive overflowing_abs overflowing_add_unsigned overflowing_sub_unsigned \
                  saturating_abs saturating_add_unsigned saturating_neg saturating_sub saturating_sub_unsigned signum \
                  strict_abs strict_add_unsigned strict_sub_unsigned unchecked_neg unsigned_abs wrapping_abs \
                  wrapping_add_unsigned wrapping_sub_unsigned",
    },
    Methods {
        name: "UnsignedMethods",
        types: UNSIGNED,
        methods: "abs_diff borrowing_sub carrying_add carrying_mul carrying_mul_add cast_signed checked_add_signed \
                  checked_next_multiple_of checked_next_power_of_two checked_signed_diff checked_sub_signed div_ceil \
                  is_multiple_of is_power_of_two next_multiple_of next_power_of_two overflowing_add_signed \
                  overflowing_sub_signed saturating_add_signed saturating_sub saturating_sub_signed strict_add_signed \
                  strict_sub_signed wrapping_add_signed wrapping_sub_signed",
    },
    Methods {
        name: "AsciiMethods",
        types: "char u8",
        methods: "eq_ignore_ascii_case is_ascii is_ascii_alphabetic is_ascii_alphanumeric is_ascii_control \
                  is_ascii_digit is_ascii_graphic is_ascii_hexdigit is_ascii_lowercase is_ascii_punctuation \
                  is_ascii_uppercase is_ascii_whitespace make_ascii_lowercase make_ascii_uppercase to_ascii_lowercase \
                  to_ascii_uppercase",
    },
    Methods {
        name: "CharMethods",
        types: "char",
        methods: "from_digit from_u32 from_u32_unchecked is_control is_digit is_whitespace len_utf16 len_utf8 \
                  to_digit",
    },
    Methods {
        name: "FloatBitMethods",
        types: FLOATS,
        methods: "from_be_bytes from_bits from_le_bytes from_ne_bytes to_be_bytes to_bits to_le_bytes to_ne_bytes",
    },
    Methods {
        name: "FloatMethods",
        types: FLOATS,
        methods: "abs abs_sub ceil clamp classify copysign div_euclid floor fract is_finite is_infinite is_nan \
                  is_normal is_sign_negative is_sign_positive is_subnormal max midpoint min mul_add next_down next_up \
                  powi recip rem_euclid round round_ties_even signum sqrt to_degrees to_int_unchecked to_radians \
                  total_cmp trunc",
    },
    Methods { name: "ExponentialMethods", types: FLOATS, methods: "cosh exp exp2 exp_m1 sinh tanh" },
    Methods { name: "LogarithmMethods", types: FLOATS, methods: "acosh asinh atanh ln ln_1p log log10 log2" },
    Methods { name: "PowerMethods", types: FLOATS, methods: "cbrt hypot powf" },
    Methods { name: "TrigonometricMethods", types: FLOATS, methods: "acos asin atan atan2 cos sin sin_cos tan" },
];

impl Methods {
    /// Whether the trait has the type as its parameter.
    pub fn is_generic(&self) -> bool {
        self.types.contains(' ')
    }
}

fn has(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// The methods of one of the library's traits, if it is a trait of numbers.
pub fn of_trait(name: &str) -> Option<Vec<&'static str>> {
    TRAITS.iter().find(|known| known.name == name).map(|known| known.methods.split(' ').collect())
}

/// The library's trait that has this method of this type.
pub fn trait_with(ty: &str, method: &str) -> Option<&'static Methods> {
    TRAITS.iter().find(|known| has(known.types, ty) && has(known.methods, method))
}

/// Whether any number has this method.
pub fn exists(method: &str) -> bool {
    TRAITS.iter().any(|known| has(known.methods, method))
}

/// Whether std's methods of this name need the heap, text or a pointer.
pub fn is_host_code(method: &str) -> bool {
    const NAMES: &str = "as_mut_ptr as_ptr char_indices chars collect into_boxed_slice sort sort_by sort_by_cached_key \
                         sort_by_key to_owned to_string to_vec write_fmt write_str";
    has(NAMES, method)
}

/// The methods that a marked impl of `Iterator` may have.
pub const ITERATOR_OVERRIDES: &str = "\
    next all any count find find_map fold for_each is_sorted is_sorted_by is_sorted_by_key last max max_by max_by_key \
    min min_by min_by_key nth position product reduce rposition size_hint sum";

/// Those of `DoubleEndedIterator`.
pub const BACKWARD_OVERRIDES: &str = "next_back nth_back rfind rfold";
