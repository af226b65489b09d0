//! The digits of a key, which a radix sort orders by.

use std::mem::transmute_copy;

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
    let [bits, _] = to_words(key);
    let flipped = const { sign_bit::<K>() as u32 } | if is_float { (bits >> 31).wrapping_neg() } else { 0 };
    ((bits ^ flipped).wrapping_shr(byte.wrapping_mul(8)) & 255) as usize
}

/// A key's bits, with the low word first.
#[restrict(amp)]
#[inline(always)]
pub fn to_words<K: Number>(key: K) -> [u32; 2] {
    if const { size_of::<K>() == 8 } {
        [bit_cast::<K, u64>(key) as u32, (bit_cast::<K, u64>(key) >> 32) as u32]
    } else if const { size_of::<K>() == 4 } {
        [bit_cast::<K, u32>(key), 0]
    } else if const { size_of::<K>() == 2 } {
        [bit_cast::<K, u16>(key) as u32, 0]
    } else {
        [bit_cast::<K, u8>(key) as u32, 0]
    }
}

#[restrict(amp)]
pub fn from_words<K: Number>([low, high]: [u32; 2]) -> K {
    if const { size_of::<K>() == 8 } {
        bit_cast::<u64, K>((high as u64) << 32 | low as u64)
    } else if const { size_of::<K>() == 4 } {
        bit_cast::<u32, K>(low)
    } else if const { size_of::<K>() == 2 } {
        bit_cast::<u16, K>(low as u16)
    } else {
        bit_cast::<u8, K>(low as u8)
    }
}

/// All of the number that [`key_digit`] gives a byte of, for host code.
#[inline(always)]
pub fn ordered_bits<K: Number>(key: K) -> u64 {
    // SAFETY: the sizes agree, a number has no padding, and any bits are an integer.
    let bits = unsafe {
        match size_of::<K>() {
            1 => transmute_copy::<K, u8>(&key).into(),
            2 => transmute_copy::<K, u16>(&key).into(),
            4 => transmute_copy::<K, u32>(&key).into(),
            _ => transmute_copy::<K, u64>(&key),
        }
    };
    let sign = const { sign_bit::<K>() };
    if const { !ElementType::of::<K>().is_float() } {
        bits ^ sign
    } else if const { size_of::<K>() == 4 } {
        u64::from(bits as u32 ^ (sign as u32 | (bits as i32 >> 31) as u32))
    } else {
        bits ^ (sign | (bits as i64 >> 63) as u64)
    }
}

/// It is 0 for an unsigned integer.
const fn sign_bit<K: Number>() -> u64 {
    (ElementType::of::<K>().is_signed() as u64) << (8 * size_of::<K>() - 1)
}
