//! What the algorithms need of each type of number.

use crate::{Number, restrict};

/// Any integer of up to 64 bits: what a range, an index, an offset or a bin may be. No other type can implement it.
#[diagnostic::on_unimplemented(
    message = "AMP0004: `{Self}` is not an integer of up to 64 bits",
    note = "an index or a bin may be any integer; convert it with `.map(amp!(|x| x as usize))`"
)]
pub trait Integer: Number + Counting {}

#[diagnostic::do_not_recommend]
impl<T: Number + Counting> Integer for T {}

/// Part of every [`Number`].
#[restrict(cpu, amp)]
pub trait Key: Copy {
    /// Adding it changes nothing, which for floats is true only of -0.0.
    #[doc(hidden)]
    const AMP_NOTHING: Self;

    /// One byte, counted from the least, of an unsigned number that sorts as this does.
    #[doc(hidden)]
    fn amp_digit(self, byte: u32) -> usize;
}

#[restrict(cpu, amp)]
pub trait Counting: Copy {
    #[doc(hidden)]
    fn amp_index(self) -> usize;

    /// The caller knows that the sum fits.
    #[doc(hidden)]
    fn amp_forward(self, steps: usize) -> Self;

    #[doc(hidden)]
    #[restrict(cpu)]
    fn amp_widened(self) -> i128;
}

macro_rules! integers {
    ($($ty:ty: $bits:ty),*) => {$(
        #[restrict(cpu, amp)]
        impl Key for $ty {
            const AMP_NOTHING: Self = 0;

            #[inline(always)]
            fn amp_digit(self, byte: u32) -> usize {
                ((self as $bits).wrapping_sub(const { <$ty>::MIN as $bits }).wrapping_shr(byte.wrapping_mul(8)) & 255) as usize
            }
        }

        #[restrict(cpu, amp)]
        impl Counting for $ty {
            #[inline(always)]
            fn amp_index(self) -> usize {
                self as usize
            }

            #[inline(always)]
            fn amp_forward(self, steps: usize) -> Self {
                self.wrapping_add(steps as $ty)
            }

            #[restrict(cpu)]
            fn amp_widened(self) -> i128 {
                self as i128
            }
        }
    )*};
}

integers!(u8: u32, i8: u32, u16: u32, i16: u32, u32: u32, i32: u32, u64: u64, i64: u64, usize: u64, isize: u64);

macro_rules! floats {
    ($($ty:ty: $top:literal),*) => {$(
        #[restrict(cpu, amp)]
        impl Key for $ty {
            const AMP_NOTHING: Self = -0.0;

            #[inline(always)]
            fn amp_digit(self, byte: u32) -> usize {
                let bits = self.to_bits();
                (bits ^ ((bits >> $top).wrapping_neg() | 1 << $top)).amp_digit(byte)
            }
        }
    )*};
}

floats!(f32: 31, f64: 63);
