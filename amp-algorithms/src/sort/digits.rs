//! The digits of a key, which a radix sort orders by.

use amp::plumbing::{ElementType, bit_cast};
use amp::{Number, restrict};

/// A digit is a byte.
pub const DIGITS: usize = 256;

/// One byte, counted from the least, of an unsigned number that sorts as `key` does.
///
/// That number is the key with its sign bit flipped. A negative float has all its other bits flipped too.
#[restrict(amp)]
#[inline(always)]
pub fn key_digit<K: Number>(key: K, byte: u32) -> usize {
    let is_float = const { ElementType::of::<K>().is_float() };
    if const { size_of::<K>() == 8 } {
        let bits = bit_cast::<K, u64>(key);
        let flipped = const { sign_bit::<K>() } | if is_float { (bits >> 63).wrapping_neg() } else { 0 };
        return ((bits ^ flipped).wrapping_shr(byte.wrapping_mul(8)) & 255) as usize;
    }
    // A device may have to emulate 64 bits.
    let bits = if const { size_of::<K>() == 4 } {
        bit_cast::<K, u32>(key)
    } else if const { size_of::<K>() == 2 } {
        bit_cast::<K, u16>(key) as u32
    } else {
        bit_cast::<K, u8>(key) as u32
    };
    let flipped = const { sign_bit::<K>() as u32 } | if is_float { (bits >> 31).wrapping_neg() } else { 0 };
    ((bits ^ flipped).wrapping_shr(byte.wrapping_mul(8)) & 255) as usize
}

/// It is 0 for an unsigned integer.
const fn sign_bit<K: Number>() -> u64 {
    (ElementType::of::<K>().is_signed() as u64) << (8 * size_of::<K>() - 1)
}
