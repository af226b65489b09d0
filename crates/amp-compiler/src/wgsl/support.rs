//! Small WGSL functions that a shader gets if it uses them.
//!
//! As parameters their operands are never constants, which WGSL would evaluate and may reject.

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Support {
    Pin,
    PinApart,
    ToI32,
    ToU32,
    AddFitsU32,
    MulFitsU32,
    AddFitsI32,
    SubFitsI32,
    MulFitsI32,
    ShlFitsUsize,
    ShlUsize,
    ShrUsize,
    SaturatingSub,
    TrailingZerosUsize,
}

impl Support {
    pub fn name(self) -> &'static str {
        let (_, signature) = self.definition().split_once("fn ").expect("each definition is a function");
        signature.split_once('(').expect("a function has parameters").0
    }

    pub fn definition(self) -> &'static str {
        match self {
            Self::Pin => {
                "// Hides where a float came from, so that the driver can't reorder or fuse arithmetic across it.
fn pin(x: f32, zero: u32) -> f32 { return bitcast<f32>(bitcast<u32>(x) ^ zero); }"
            }
            Self::PinApart => {
                "// Hides that two operands are the same float: `x - x` is not 0 for an infinity.
fn pin_apart(x: f32, zero: u32) -> f32 { return bitcast<f32>(bitcast<u32>(x) + zero); }"
            }
            Self::ToI32 => {
                "// Rust's `as` saturates exactly, and takes NaN to 0.
fn to_i32(x: f32) -> i32 {
    let is_nan = (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
    return select(select(i32(x), 2147483647i, x >= 2147483648f), 0i, is_nan);
}"
            }
            Self::ToU32 => {
                "// Rust's `as` saturates exactly, and takes NaN to 0.
fn to_u32(x: f32) -> u32 {
    let is_nan_or_negative = bitcast<u32>(x) > 0x7f800000u;
    return select(select(u32(x), 4294967295u, x >= 4294967296f), 0u, is_nan_or_negative);
}"
            }
            Self::AddFitsU32 => "fn add_fits(a: u32, b: u32) -> bool { return a <= ~b; }",
            Self::MulFitsU32 => {
                "fn mul_fits(a: u32, b: u32) -> bool {
    let big = max(a, b);
    let small = min(a, b);
    return (small <= 0xffffu) & ((big >> 16u) * small + (((big & 0xffffu) * small) >> 16u) <= 0xffffu);
}"
            }
            Self::AddFitsI32 => {
                "fn signed_add_fits(a: i32, b: i32) -> bool { return (((a + b) ^ a) & ((a + b) ^ b)) >= 0i; }"
            }
            Self::SubFitsI32 => {
                "fn signed_sub_fits(a: i32, b: i32) -> bool { return ((a ^ b) & (a ^ (a - b))) >= 0i; }"
            }
            Self::MulFitsI32 => {
                "fn signed_mul_fits(a: i32, b: i32) -> bool {
    let x = select(bitcast<u32>(a), 0u - bitcast<u32>(a), a < 0i);
    let y = select(bitcast<u32>(b), 0u - bitcast<u32>(b), b < 0i);
    return mul_fits(x, y) & (x * y <= 0x7fffffffu + u32((a < 0i) != (b < 0i)));
}"
            }
            Self::ShlFitsUsize => {
                "fn shl_fits(a: u32, count: u32) -> bool { return (a == 0u) | (count <= countLeadingZeros(a)); }"
            }
            Self::ShlUsize => "fn shl_usize(a: u32, count: u32) -> u32 { return a << (count & 31u); }",
            Self::ShrUsize => {
                "fn shr_usize(a: u32, count: u32) -> u32 { return select(0u, a >> (count & 31u), count < 32u); }"
            }
            Self::SaturatingSub => "fn saturating_sub(a: u32, b: u32) -> u32 { return max(a, b) - b; }",
            Self::TrailingZerosUsize => {
                "fn trailing_zeros(a: u32, width: u32) -> u32 { return select(countTrailingZeros(a), width, a == 0u); }"
            }
        }
    }
}
