//! The methods on an integer's bits and bytes.

use super::{Integer, Unsigned};
use crate::library::intrinsics::{array_from, cast, element, same};

#[library]
fn to_word<T: Integer>(value: T) -> T::Word {
    cast(value)
}

#[library]
fn from_word<T: Integer>(word: T::Word) -> T {
    let fixed: T::Fixed = cast(word);
    cast(fixed)
}

/// Exchanges neighbouring groups of this many bits.
#[library]
fn swap_groups<W: Unsigned>(word: W, size: u32) -> W {
    if size >= W::BITS {
        return word;
    }
    let low_groups = W::MAX / (W::ONE << size | W::ONE);
    (word & low_groups) << size | word >> size & low_groups
}

#[library]
fn swap_word<W: Unsigned>(word: W) -> W {
    swap_groups(swap_groups(swap_groups(swap_groups(word, 8), 16), 32), 64)
}

#[library]
fn split_bytes<T: Integer>(word: T::Word) -> T::Bytes {
    // The compiler takes the length from the last argument, and not from the type.
    let bytes: [u8; 0] = array_from(&mut |k: usize| -> u8 { cast(word >> (8 * k as u32)) }, size_of::<T>());
    same(bytes)
}

#[library]
fn join_bytes<T: Integer>(bytes: T::Bytes) -> T::Word {
    let bytes: &[u8] = same(&bytes);
    let mut word = T::Word::ZERO;
    let mut add = |k: usize| word = word | cast::<u8, T::Word>(*element(bytes, k)) << (8 * k as u32);
    let _: [(); 0] = array_from(&mut add, size_of::<T>());
    word
}

// Hosts are little-endian, as devices are.
#[library(BitMethods)]
impl<T: Integer> T {
    #[intrinsic(CountOnes)]
    fn count_ones(self) -> u32 {}
    #[intrinsic(LeadingZeros)]
    fn leading_zeros(self) -> u32 {}
    #[intrinsic(TrailingZeros)]
    fn trailing_zeros(self) -> u32 {}
    #[intrinsic(ReverseBits)]
    fn reverse_bits(self) -> T {}

    fn count_zeros(self) -> u32 {
        T::BITS.wrapping_sub(self.count_ones())
    }

    fn leading_ones(self) -> u32 {
        (!to_word(self)).leading_zeros()
    }

    fn trailing_ones(self) -> u32 {
        (!to_word(self)).trailing_zeros()
    }

    fn wrapping_shl(self, count: u32) -> T {
        self << (count & (T::BITS - 1))
    }

    fn wrapping_shr(self, count: u32) -> T {
        self >> (count & (T::BITS - 1))
    }

    fn overflowing_shl(self, count: u32) -> (T, bool) {
        (self.wrapping_shl(count), count >= T::BITS)
    }

    fn overflowing_shr(self, count: u32) -> (T, bool) {
        (self.wrapping_shr(count), count >= T::BITS)
    }

    fn checked_shl(self, count: u32) -> Option<T> {
        if count < T::BITS { Some(self.wrapping_shl(count)) } else { None }
    }

    fn checked_shr(self, count: u32) -> Option<T> {
        if count < T::BITS { Some(self.wrapping_shr(count)) } else { None }
    }

    fn unbounded_shl(self, count: u32) -> T {
        if count < T::BITS { self.wrapping_shl(count) } else { T::ZERO }
    }

    fn unbounded_shr(self, count: u32) -> T {
        if count < T::BITS { self.wrapping_shr(count) } else { self >> (T::BITS - 1) >> 1 }
    }

    fn rotate_left(self, count: u32) -> T {
        let word = to_word(self);
        from_word(word.wrapping_shl(count) | word.wrapping_shr(count.wrapping_neg()))
    }

    fn rotate_right(self, count: u32) -> T {
        self.rotate_left(count.wrapping_neg())
    }

    fn swap_bytes(self) -> T {
        from_word(swap_word(to_word(self)))
    }

    fn to_be(self) -> T {
        self.swap_bytes()
    }

    fn to_le(self) -> T {
        self
    }

    fn from_be(value: T) -> T {
        value.swap_bytes()
    }

    fn from_le(value: T) -> T {
        value
    }

    fn to_le_bytes(self) -> T::Bytes {
        split_bytes::<T>(to_word(self))
    }

    fn to_be_bytes(self) -> T::Bytes {
        split_bytes::<T>(swap_word(to_word(self)))
    }

    fn to_ne_bytes(self) -> T::Bytes {
        self.to_le_bytes()
    }

    fn from_le_bytes(bytes: T::Bytes) -> T {
        from_word(join_bytes::<T>(bytes))
    }

    fn from_be_bytes(bytes: T::Bytes) -> T {
        from_word(swap_word(join_bytes::<T>(bytes)))
    }

    fn from_ne_bytes(bytes: T::Bytes) -> T {
        T::from_le_bytes(bytes)
    }
}
