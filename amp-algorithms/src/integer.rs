//! The integers that a range, an index, an offset or a bin may be.

use amp::{Number, restrict};

/// Any integer of up to 64 bits: what a range, an index, an offset or a bin may be. No other type can implement it.
#[diagnostic::on_unimplemented(
    message = "AMP0004: `{Self}` is not an integer of up to 64 bits",
    note = "an index or a bin may be any integer; convert it with `.map(amp!(|x| x as usize))`"
)]
pub trait Integer: Number + Counting {}

#[diagnostic::do_not_recommend]
impl<T: Number + Counting> Integer for T {}

/// What the algorithms do with an [`Integer`]. No other crate can name it.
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
    ($($ty:ty),*) => {$(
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

integers!(u8, i8, u16, i16, u32, i32, u64, i64, usize, isize);
