//! Leads a method call to the proxy that has glam's swizzles, and checks that rustc would find them too.

use super::{ByValue, Earlier, ProxyMethod, WithoutDeref};
use crate::library::{SwizzleName, Swizzled, Vector};
use crate::twin::{Mark, Slot, any};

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
