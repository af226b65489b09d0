//! The mirrors of `TryFrom` and `TryInto`.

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
