//! `mem::transmute`, between numbers and fixed arrays of them.
//!
//! A device has no bytes to reinterpret. So a value is seen as a row of *words*, the bits of each of its numbers, and
//! these are split or joined with the lowest bits first: `[[0x01u8, 0x02], [0x03, 0x04]]` is `[0x0201u16, 0x0403]`.

use amp_syntax::Fact;

use crate::library::integer::Integer;
use crate::library::intrinsics::{array_from, cast};
use crate::twin::{Slot, any, reflector};

#[diagnostic::on_unimplemented(
    message = "AMP0009: amp code does not support transmuting `{A}` to `{Self}`",
    label = "not between numbers or fixed arrays of them",
    note = "build the value from its parts: `match` on a number for an enum, and name the fields of a struct"
)]
pub trait Transmuted<A> {
    fn fact() -> Fact;
}

#[diagnostic::do_not_recommend]
impl<A: Words, B: Words> Transmuted<A> for B {
    fn fact() -> Fact {
        Fact::Callee(reflector(|| A::_amp_regroup::<B>(any())))
    }
}

/// The fact for a call of `transmute`.
pub fn transmuted<A, B: Transmuted<A>>(_: Slot<A, B>) -> Fact {
    B::fact()
}

/// The word at `k`, if the value were made of `W`s.
#[library]
fn regrouped<A: Words, W: Integer>(value: &A, k: usize) -> W {
    if const { A::Word::BITS == W::BITS } {
        return cast(A::word(value, k));
    }
    if const { A::Word::BITS > W::BITS } {
        let pieces = const { (A::Word::BITS / W::BITS) as usize };
        return cast(A::word(value, k / pieces) >> ((k % pieces) as u32 * W::BITS));
    }
    let pieces = const { (W::BITS / A::Word::BITS) as usize };
    let mut joined = W::ZERO;
    for piece in 0..pieces {
        let word: W = cast(A::word(value, k * pieces + piece));
        joined = joined | word << (piece as u32 * A::Word::BITS);
    }
    joined
}

pub trait Row: Sized {
    /// An unsigned integer of a fixed width.
    type Word: Integer;
    const LEN: usize = size_of::<Self>() / size_of::<Self::Word>();
}

#[library]
pub trait Words: Row {
    fn word(value: &Self, k: usize) -> Self::Word;

    /// The value whose words are `word(first)`, `word(first + 1)` and so on.
    fn from_words<F: Fn(usize) -> Self::Word>(word: &F, first: usize) -> Self;

    fn regroup<B: Words>(value: Self) -> B {
        B::from_words(&|k: usize| regrouped::<Self, B::Word>(&value, k), 0)
    }
}

impl<T: Integer> Row for T {
    type Word = T::Word;
}

#[library]
impl<T: Integer> Words for T {
    fn word(value: &Self, _k: usize) -> <Self as Row>::Word {
        cast(*value)
    }

    fn from_words<F: Fn(usize) -> <Self as Row>::Word>(word: &F, first: usize) -> Self {
        cast(cast::<_, T::Fixed>(word(first)))
    }
}

macro_rules! floats {
    ($($float:ident $word:ident),*) => {$(
        impl Row for $float {
            type Word = $word;
        }

        #[library]
        impl Words for $float {
            fn word(value: &Self, _k: usize) -> $word {
                value.to_bits()
            }

            fn from_words<F: Fn(usize) -> $word>(word: &F, first: usize) -> Self {
                $float::from_bits(word(first))
            }
        }
    )*};
}

floats!(f32 u32, f64 u64);

impl<T: Row, const N: usize> Row for [T; N] {
    type Word = T::Word;
}

#[library]
impl<T: Words, const N: usize> Words for [T; N] {
    fn word(value: &Self, k: usize) -> T::Word {
        T::word(&value[k / T::LEN], k % T::LEN)
    }

    fn from_words<F: Fn(usize) -> T::Word>(word: &F, first: usize) -> Self {
        array_from(&mut |k: usize| T::from_words(word, first + k * T::LEN), N)
    }
}

#[diagnostic::on_unimplemented(
    message = "AMP0009: amp code takes `transmute` to be std's, but this is another function",
    label = "not `std::mem::transmute`",
    note = "rename it, or call it by a longer path, such as `self::transmute`"
)]
pub trait IsTransmute<Std> {}

impl<Std> IsTransmute<Std> for Std {}

/// Compiles only if the two are one function.
pub fn std_transmute<Written: IsTransmute<Std>, Std>(function: Std, _: Written) -> Std {
    function
}
