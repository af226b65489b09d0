//! Swizzles, such as `v.zyx()` and `v.with_xz(..)`. A macro names them, and two functions do the work.

use amp_syntax::Function;

use super::lanes::{Lanes, generate, lane};
use super::vector::{HasZ, Vector, Vector4};
use crate::facts::{ByValue, Earlier, ProxyMethod, WithoutDeref};
use crate::twin::{Mark, Reflect, Slot, any, reflector};

/// Each octal digit of `CODE`, from the lowest, says where a lane of the result comes from.
#[library]
trait Shuffle<W: Lanes<Lane = Self::Lane>, const CODE: usize>: Lanes {
    fn picked(vector: Self) -> W {
        generate(|k| lane(vector, CODE >> (3 * k) & 3))
    }

    /// The lanes of `part` count from 4.
    fn placed(vector: Self, part: W) -> Self {
        generate(|k| if CODE >> (3 * k) & 4 == 0 { lane(vector, k) } else { lane(part, CODE >> (3 * k) & 3) })
    }
}

impl<V: Lanes, W: Lanes<Lane = V::Lane>, const CODE: usize> Shuffle<W, CODE> for V {}

pub struct Picked<V, W, const CODE: usize>(Slot<V, W>);
pub struct Placed<V, W, const CODE: usize>(Slot<V, W>);

impl<V: Lanes, W: Lanes<Lane = V::Lane>, const CODE: usize> Reflect for Picked<V, W, CODE> {
    fn reflect() -> Function {
        reflector(|| <V as Shuffle<W, CODE>>::_amp_picked(any()))()
    }
}

impl<V: Lanes, W: Lanes<Lane = V::Lane>, const CODE: usize> Reflect for Placed<V, W, CODE> {
    fn reflect() -> Function {
        reflector(|| <V as Shuffle<W, CODE>>::_amp_placed(any(), any()))()
    }
}

/// The proxy that has the swizzles of a `V`.
pub struct Swizzled<V>(Slot<V>);
pub trait SwizzleName {}

#[diagnostic::do_not_recommend]
impl<V: Vector, Name: SwizzleName> ProxyMethod<Swizzled<V>, Name> for V {
    type Form = BySwizzle<V>;
    type Alone = Mark<true>;
    type Defaulted = V;
}

// A vector in a SIMD register derefs only to its fields.
#[diagnostic::do_not_recommend]
impl<V: Vector> WithoutDeref for V {}

/// As [`ByValue`], for a swizzle.
pub struct BySwizzle<V>(Slot<V>);

impl<'a, None, R, V> Earlier<None> for &'a Slot<R, BySwizzle<V>>
where
    &'a Slot<R, ByValue<V>>: Earlier<None>,
{
    type Forms = <&'a Slot<R, ByValue<V>> as Earlier<None>>::Forms;
}

/// The array of a vector's lanes, whose witness has the same trait of swizzles.
pub trait Witnessed {
    type Witness;
}

/// What a call on a witness gives, unless it falls through.
#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't call this method: it is not glam's swizzle, and is not restrict(amp)",
    label = "host code",
    note = "if it is yours, mark its trait and its impl `#[restrict(cpu, amp)]`; for glam's, write `use glam::swizzles::*;`"
)]
pub trait InScope {}

#[diagnostic::do_not_recommend]
impl InScope for () {}

macro_rules! witnesses {
    ($($count:literal $witness:ident)*) => {$(
        impl<T> Witnessed for [T; $count] {
            type Witness = glam::$witness;
        }

        #[diagnostic::do_not_recommend]
        impl InScope for glam::$witness {}
    )*};
}

witnesses!(2 ISizeVec2 3 ISizeVec3 4 ISizeVec4);

pub fn confirm(_: impl InScope) {}

pub trait OfVector<Witness> {
    fn witness<None>(&self, _: None) -> Witness {
        any()
    }
}

impl<R, V: Vector<Array: Witnessed>> OfVector<<V::Array as Witnessed>::Witness> for &Slot<R, BySwizzle<V>> {}

pub trait OfOther {
    fn witness<None>(&self, none: None) -> None {
        none
    }
}

impl<R: ?Sized, Form> OfOther for Slot<R, Form> {}

amp_macros::swizzles!();
