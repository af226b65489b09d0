//! The mirrors of `TryFrom` and `TryInto`.

use std::char::{CharTryFromError, TryFromCharError};
// `#[library]` adds a mirror to a bound by its name, so these aliases mean std's traits alone.
use std::convert::TryFrom as StdTryFrom;

use super::Integer;
use super::arithmetic::is_below_zero;
use crate::library::errors::UnitError;
use crate::library::intrinsics::{cast, same};

#[library]
#[diagnostic::on_unimplemented(
    message = "AMP0002: the fallible conversion from `{T}` to `{Self}` is not restrict(amp)",
    label = "not restrict(amp)",
    note = "mark the `TryFrom` impl `#[restrict(cpu, amp)]`"
)]
pub trait TryFromMirror<T>: TryFrom<T> {
    fn try_from(value: T) -> Result<Self, Self::Error>;
}

#[library]
#[diagnostic::on_unimplemented(
    message = "AMP0002: the fallible conversion from `{Self}` to `{T}` is not restrict(amp)",
    label = "not restrict(amp)",
    note = "mark the `TryFrom` impl `#[restrict(cpu, amp)]`"
)]
pub trait TryIntoMirror<T>: TryInto<T> {
    fn try_into(self) -> Result<T, Self::Error>;
}

#[library]
impl<T, U: TryFrom<T>> TryInto<U> for T {
    fn try_into(self) -> Result<U, <U as TryFrom<T>>::Error> {
        <U as TryFrom<T>>::try_from(self)
    }
}

#[library]
impl<A: Integer, B: Integer + StdTryFrom<A>> TryFrom<A> for B {
    fn try_from(value: A) -> Result<B, <B as StdTryFrom<A>>::Error> {
        // Shifts, since an `A` may not hold the limits of a `B`.
        let beyond = if B::DIGITS < A::DIGITS { value >> B::DIGITS } else { value >> (A::DIGITS - 1) >> 1 };
        let fits = if is_below_zero(value) { B::IS_SIGNED && beyond == !A::ZERO } else { beyond == A::ZERO };
        if fits { Ok(cast(value)) } else { Err(same(UnitError(()))) }
    }
}

#[library]
impl TryFrom<u32> for char {
    fn try_from(code: u32) -> Result<char, CharTryFromError> {
        char::from_u32(code).ok_or(same(UnitError(())))
    }
}

macro_rules! from_characters {
    ($($ty:ty),*) => {$(
        #[library]
        impl TryFrom<char> for $ty {
            fn try_from(character: char) -> Result<$ty, TryFromCharError> {
                if character as u32 <= <$ty>::MAX as u32 { Ok(character as $ty) } else { Err(same(UnitError(()))) }
            }
        }
    )*};
}

from_characters!(u8, u16);

/// Keeps the impl for integers from being the only one that a host type could have. rustc would blame its bound, and
/// then not use the words of our error.
pub enum Unconvertible {}

#[library]
#[diagnostic::do_not_recommend]
impl<T: NeverMet + StdTryFrom<Unconvertible>> TryFrom<Unconvertible> for T {
    fn try_from(value: Unconvertible) -> Result<T, <T as StdTryFrom<Unconvertible>>::Error> {
        same(value)
    }
}

pub trait NeverMet {}
