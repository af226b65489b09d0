//! `u128` and `i128`, as pairs of `u64`s. The compiler calls these functions for their operators and intrinsics.
//!
//! So `plus(a, b)` on two `u128`s is a call of `sum`, even here. No function has a `mut` variable, so that the front end
//! folds constants through them: a half that is known to be 0 costs nothing.

use std::any::TypeId;

use amp_syntax::tree::BinaryOp::{Add, Div, Eq, Lt, Mul, Rem, Shl, Shr, Sub};
use amp_syntax::{Field, Intrinsic, Kind, Reflector, Role, Scalar, Type, Wide, WideOp, id_of};

use super::intrinsics::{add_overflows, cast, greatest, minus, plus, same, times};
use super::math::Real;
use crate::data::{Data, Primitive};
use crate::twin::{any, reflector};

const fn wide_type<T>(is_signed: bool) -> Type {
    const HALVES: &[Field] =
        &[Field { name: "low", offset: 0, ty: u64::TYPE }, Field { name: "high", offset: 8, ty: u64::TYPE }];
    Type::of::<T>(Kind::Record(HALVES)).with_role(Role::Wide(Wide { is_signed, library }))
}

// SAFETY: hosts are little-endian, so the low half is first.
unsafe impl Primitive for u128 {
    type Itself = Self;
    const AMP_TYPE: &'static Type = &wide_type::<Self>(false);
}

// SAFETY: likewise.
unsafe impl Primitive for i128 {
    type Itself = Self;
    const AMP_TYPE: &'static Type = &wide_type::<Self>(true);
}

/// The layout of a generic type that has turned out to be a number, a `bool` or a `char`.
pub fn primitive_type<T: ?Sized>() -> Option<&'static Type> {
    Scalar::of::<T>().map(Scalar::as_type).or(wide_with_id(id_of::<T>()))
}

fn wide_with_id(id: TypeId) -> Option<&'static Type> {
    [(id_of::<u128>(), u128::TYPE), (id_of::<i128>(), i128::TYPE)].into_iter().find(|it| it.0 == id).map(|it| it.1)
}

fn library(op: WideOp) -> Option<Reflector> {
    use Intrinsic::*;
    use WideOp::{FromFloat, Like};

    macro_rules! table {
        ($($op:pat => $function:ident$(<$float:ty>)?($($type:ty),*),)*) => {
            match op {
                $($op => Some(reflector(|| <u128 as Operations>::$function$(::<$float>)?($(any::<$type>()),*))),)*
                _ => None,
            }
        };
    }

    table! {
        Like(Compare(Eq)) => _amp_equal(u128, u128),
        Like(Compare(Lt)) => _amp_less(u128, u128, bool),
        Like(Min) => _amp_lesser(u128, u128, bool),
        Like(Max) => _amp_greater(u128, u128, bool),
        Like(Unchecked(Add) | WrappingAdd) => _amp_sum(u128, u128),
        Like(Unchecked(Sub) | WrappingSub) => _amp_difference(u128, u128),
        Like(Unchecked(Mul) | WrappingMul) => _amp_product(u128, u128),
        Like(Unchecked(Shl)) => _amp_shifted_left(u128, u32),
        Like(Unchecked(Shr)) => _amp_shifted_right(u128, u32, bool),
        Like(Unchecked(Div)) => _amp_quotient(u128, u128, bool),
        Like(Unchecked(Rem)) => _amp_remainder(u128, u128, bool),
        Like(SaturatingSub) => _amp_excess(u128, u128),
        Like(Overflows(Add)) => _amp_sum_overflows(u128, u128, bool),
        Like(Overflows(Sub)) => _amp_difference_overflows(u128, u128, bool),
        Like(Overflows(Mul)) => _amp_product_overflows(u128, u128, bool),
        Like(CountOnes) => _amp_ones(u128),
        Like(LeadingZeros) => _amp_zeros_above(u128),
        Like(TrailingZeros) => _amp_zeros_below(u128),
        Like(ReverseBits) => _amp_reversed(u128),
        Like(Cast(Scalar::F32)) => _amp_to_float<f32>(u128, bool),
        Like(Cast(Scalar::F64)) => _amp_to_float<f64>(u128, bool),
        FromFloat(Scalar::F32) => _amp_from_float(f32, bool),
        FromFloat(Scalar::F64) => _amp_from_float(f64, bool),
    }
}

#[library]
fn high(value: u128) -> u64 {
    same::<_, (u64, u64)>(value).1
}

#[library]
fn join(low: u64, high: u64) -> u128 {
    cast((low, high))
}

/// The whole product, from four of 32 bits by 32.
#[library]
fn widening(a: u64, b: u64) -> u128 {
    let (a_low, b_low) = (a as u32 as u64, b as u32 as u64);
    let lowest = times(a_low, b_low);
    let first = plus(times(a >> 32, b_low), lowest >> 32);
    let second = plus(times(a_low, b >> 32), first as u32 as u64);
    join(second << 32 | lowest as u32 as u64, plus(times(a >> 32, b >> 32), plus(first >> 32, second >> 32)))
}

/// `value << count`, for a count below 64.
#[library]
fn raised(value: u128, count: u32) -> u128 {
    let carried = (value as u64 >> 1).wrapping_shr(!count);
    join((value as u64).wrapping_shl(count), high(value).wrapping_shl(count) | carried)
}

/// All ones if the value is negative, and otherwise 0.
#[library]
fn sign(value: u128, is_signed: bool) -> u128 {
    if is_signed { (high(value) as i64 >> 63) as u128 } else { 0 }
}

/// The value, negated if the [`sign`] is negative.
#[library]
fn with_sign(value: u128, sign: u128, is_signed: bool) -> u128 {
    if is_signed { minus(value ^ sign, sign) } else { value }
}

#[library]
fn magnitude(value: u128, is_signed: bool) -> u128 {
    with_sign(value, sign(value, is_signed), is_signed)
}

/// `u128::MAX / divisor`, without its bit 64, for a divisor whose top bit is set.
///
/// GPUs have no division of 64 bits, so this is Newton's method, with the constants of Möller and Granlund's "Improved
/// division by invariant integers". It folds if the divisor is a constant, and leaves a loop in which that stays the same.
#[library]
fn reciprocal(divisor: u64) -> u64 {
    let (top, odd) = (plus(divisor >> 24, 1), divisor & 1);
    let rough = (0x7_fd00 / greatest((divisor >> 55) as u32, 256)) as u64;
    let better = minus(rough << 11, plus(times(times(rough, rough), top) >> 40, 1));
    let close = plus(better << 13, times(better, minus(1 << 60, times(better, top))) >> 47);
    let error = minus(times(close >> 1, odd), times(close, plus(divisor >> 1, odd)));
    let almost = plus(close << 31, high(widening(close, error)) >> 1);
    minus(almost, plus(high(plus(widening(almost, divisor), divisor as u128)), divisor))
}

/// The quotient and the remainder, given the divisor's [`reciprocal`]. The dividend's high half is below the divisor.
#[library]
fn divide_once(dividend: u128, divisor: u64, inverse: u64) -> (u64, u64) {
    let estimate = plus(widening(high(dividend), inverse), dividend);
    let guess = plus(high(estimate), 1);
    let rest = minus(dividend as u64, times(guess, divisor));
    // The guess is at most one out, either way.
    let (guess, rest) = if rest > estimate as u64 { (minus(guess, 1), plus(rest, divisor)) } else { (guess, rest) };
    if rest >= divisor { (plus(guess, 1), minus(rest, divisor)) } else { (guess, rest) }
}

/// The quotient and the remainder of unsigned numbers.
#[library]
fn divide(dividend: u128, divisor: u128) -> (u128, u128) {
    let is_short = high(divisor) == 0;
    let leading = if is_short { divisor << 64 } else { divisor };
    let shift = high(leading).leading_zeros();
    let top = high(raised(leading, shift));
    let inverse = reciprocal(top);
    if is_short {
        // A product of two residues needs only the second step.
        let (upper, rest) = if high(dividend) < divisor as u64 {
            (0, high(dividend).wrapping_shl(shift))
        } else {
            divide_once(raised(high(dividend) as u128, shift), top, inverse)
        };
        let (lower, rest) = divide_once(raised(dividend as u64 as u128, shift) | join(0, rest), top, inverse);
        (join(lower, upper), rest.wrapping_shr(shift) as u128)
    } else {
        // By the divisor's top 64 bits alone, the quotient is right or one too large.
        let guess = divide_once(dividend >> 1, top, inverse).0.wrapping_shr(!shift).saturating_sub(1) as u128;
        let rest = minus(dividend, times(guess, divisor));
        if rest >= divisor { (plus(guess, 1), minus(rest, divisor)) } else { (guess, rest) }
    }
}

#[library]
trait Operations {
    fn equal(a: u128, b: u128) -> bool {
        (a ^ b) as u64 | high(a ^ b) == 0
    }

    fn less(a: u128, b: u128, is_signed: bool) -> bool {
        let by_high = if is_signed { (high(a) as i64) < high(b) as i64 } else { high(a) < high(b) };
        by_high | (high(a) == high(b)) & ((a as u64) < b as u64)
    }

    fn lesser(a: u128, b: u128, is_signed: bool) -> u128 {
        if Self::less(b, a, is_signed) { b } else { a }
    }

    fn greater(a: u128, b: u128, is_signed: bool) -> u128 {
        if Self::less(b, a, is_signed) { a } else { b }
    }

    fn sum(a: u128, b: u128) -> u128 {
        let low = plus(a as u64, b as u64);
        join(low, plus(plus(high(a), high(b)), (low < a as u64) as u64))
    }

    fn difference(a: u128, b: u128) -> u128 {
        join(minus(a as u64, b as u64), minus(minus(high(a), high(b)), ((a as u64) < b as u64) as u64))
    }

    fn excess(a: u128, b: u128) -> u128 {
        minus(greatest(a, b), b)
    }

    fn product(a: u128, b: u128) -> u128 {
        let lower = widening(a as u64, b as u64);
        join(lower as u64, plus(high(lower), plus(times(high(a), b as u64), times(a as u64, high(b)))))
    }

    fn shifted_left(value: u128, count: u32) -> u128 {
        if count < 64 { raised(value, count) } else { join(0, (value as u64).wrapping_shl(count)) }
    }

    fn shifted_right(value: u128, count: u32, is_signed: bool) -> u128 {
        let upper = high(value);
        let moved = if is_signed { (upper as i64).wrapping_shr(count) as u64 } else { upper.wrapping_shr(count) };
        if count < 64 {
            join((value as u64).wrapping_shr(count) | (upper << 1).wrapping_shl(!count), moved)
        } else {
            join(moved, sign(value, is_signed) as u64)
        }
    }

    fn sum_overflows(a: u128, b: u128, is_signed: bool) -> bool {
        let sum = plus(a, b);
        if is_signed { sign((sum ^ a) & (sum ^ b), true) != 0 } else { sum < a }
    }

    fn difference_overflows(a: u128, b: u128, is_signed: bool) -> bool {
        if is_signed { sign((a ^ b) & (a ^ minus(a, b)), true) != 0 } else { a < b }
    }

    fn product_overflows(a: u128, b: u128, is_signed: bool) -> bool {
        let (first, second) = (magnitude(a, is_signed), magnitude(b, is_signed));
        let is_beyond = is_signed && times(first, second) > minus(i128::MAX as u128, sign(a ^ b, true));
        if high(first | second) == 0 {
            return is_beyond;
        }
        let (large, small) = if high(first) == 0 { (second, first) } else { (first, second) };
        let carried = high(widening(large as u64, small as u64));
        let upper = widening(high(large), small as u64);
        is_beyond | (high(small) | high(upper) != 0) | add_overflows(upper as u64, carried)
    }

    fn quotient(a: u128, b: u128, is_signed: bool) -> u128 {
        assert!(b != 0, "attempt to divide by zero");
        assert!(!(is_signed && (a == 1 << 127) & (b == !0)), "attempt to divide with overflow");
        with_sign(divide(magnitude(a, is_signed), magnitude(b, is_signed)).0, sign(a ^ b, is_signed), is_signed)
    }

    fn remainder(a: u128, b: u128, is_signed: bool) -> u128 {
        assert!(b != 0, "attempt to calculate the remainder with a divisor of zero");
        assert!(!(is_signed && (a == 1 << 127) & (b == !0)), "attempt to calculate the remainder with overflow");
        with_sign(divide(magnitude(a, is_signed), magnitude(b, is_signed)).1, sign(a, is_signed), is_signed)
    }

    fn ones(value: u128) -> u32 {
        plus((value as u64).count_ones(), high(value).count_ones())
    }

    // The second half counts only if the first has 64 zeros.
    fn zeros_above(value: u128) -> u32 {
        let first = high(value).leading_zeros();
        plus(first, times(first >> 6, (value as u64).leading_zeros()))
    }

    fn zeros_below(value: u128) -> u32 {
        let first = (value as u64).trailing_zeros();
        plus(first, times(first >> 6, high(value).trailing_zeros()))
    }

    fn reversed(value: u128) -> u128 {
        join(high(value).reverse_bits(), (value as u64).reverse_bits())
    }

    // The top 64 bits are enough to round by, with one of them to say whether any more were set.
    fn to_float<F: Real>(value: u128, is_signed: bool) -> F {
        let size = magnitude(value, is_signed);
        let dropped = minus(64, high(size).leading_zeros());
        let top = size.wrapping_shr(dropped);
        let rounded: F = cast(top as u64 | (top.wrapping_shl(dropped) != size) as u64);
        let scale = cast::<_, F::Bits>(dropped).wrapping_shl(F::FRACTION_BITS);
        F::from_bits(plus(rounded.to_bits(), scale) | cast::<_, F::Bits>(sign(value, is_signed)) & F::SIGN_BIT)
    }

    // Each step is exact. The casts to `u64` saturate, and take NaN and negative numbers to 0.
    fn from_float<F: Real>(value: F, is_signed: bool) -> u128 {
        let unit = cast::<_, F>(1u64 << 63) * F::TWO;
        let size = if is_signed { value.abs() } else { value };
        let upper: u64 = cast(size * (F::ONE / unit));
        let whole = join(if upper == !0 { !0 } else { cast(size - cast::<_, F>(upper) * unit) }, upper);
        let sign = if is_signed { minus(0, (value < F::ZERO) as u128) } else { 0 };
        if is_signed { with_sign(whole.min(minus(i128::MAX as u128, sign)), sign, true) } else { whole }
    }
}

impl Operations for u128 {}
