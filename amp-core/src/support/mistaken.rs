//! The errors for methods and operators that are often used on the wrong type.

use std::ops;

use super::{AmpMethod, Behind, Slot, any};
use crate::Atomic;

/// An [`UnmarkedMethod`](super::UnmarkedMethod) with other advice.
pub struct Mistaken<T: ?Sized, const IS_ATOMIC: bool>(Slot<T>);
pub type NoAtomic<T> = Mistaken<T, true>;
pub type NoTiledIndex<T> = Mistaken<T, false>;

impl<T: ?Sized, const IS_ATOMIC: bool> Mistaken<T, IS_ATOMIC> {
    pub fn taking(self, _: Slot<()>) -> Self {
        self
    }

    pub fn noting<R: ?Sized>(self, _: Slot<R, Behind<T>>, _: &R) -> Self {
        self
    }
}

#[diagnostic::on_unimplemented(
    message = "AMP0002: this is a method of `Atomic`, and not of `{Self}`",
    label = "no such method in amp code",
    note = "write `let counts = array.atomic();` before the kernel, and index that; in tile memory, declare an `Atomic<u32>`",
    note = "if the method is yours, mark its impl `#[restrict(cpu, amp)]`"
)]
pub trait AtomicMethod<R: ?Sized, Passed: ?Sized> {}

impl<T: ?Sized> NoAtomic<T> {
    pub fn pass<R: ?Sized, Passed: ?Sized>(self, _: &R) -> &Passed
    where
        T: AtomicMethod<R, Passed>,
    {
        any()
    }
}

#[diagnostic::on_unimplemented(
    message = "AMP0002: this is a method of `TiledIndex`, and not of `{Self}`",
    label = "no such method in amp code",
    note = "only the threads of a tile have it: launch over a tiled domain, such as `extent.tile::<64>()`",
    note = "if the method is yours, mark its impl `#[restrict(cpu, amp)]`"
)]
pub trait TileMethod<R: ?Sized, Passed: ?Sized> {}

impl<T: ?Sized> NoTiledIndex<T> {
    pub fn pass<R: ?Sized, Passed: ?Sized>(self, _: &R) -> &Passed
    where
        T: TileMethod<R, Passed>,
    {
        any()
    }
}

#[diagnostic::do_not_recommend]
impl<T: AmpMethod<R, Passed> + ?Sized, R: ?Sized, Passed: ?Sized> AtomicMethod<R, Passed> for T {}
#[diagnostic::do_not_recommend]
impl<T: AmpMethod<R, Passed> + ?Sized, R: ?Sized, Passed: ?Sized> TileMethod<R, Passed> for T {}

/// A bound that nothing meets.
#[diagnostic::on_unimplemented(
    message = "AMP0002: an `Atomic` has no operators",
    label = "not atomic",
    note = "write `.fetch_add(n)` for `+= n`; there are also `fetch_sub`, `fetch_and`, `fetch_or`, `fetch_xor` and `fetch_update`"
)]
pub trait AtomicOperand {}

/// These never apply. They are there for their error.
macro_rules! atomic_operators {
    ($($name:ident $mirror:ident $method:ident,)*) => {$(
        #[doc(hidden)]
        impl<T, R: AtomicOperand> ops::$name<R> for Atomic<T> {
            fn $method(&mut self, _: R) {}
        }

        #[diagnostic::do_not_recommend]
        impl<T, R: AtomicOperand> super::$mirror<R> for Atomic<T> {}
    )*};
}

atomic_operators! {
    AddAssign AddAssignMirror add_assign,
    SubAssign SubAssignMirror sub_assign,
    BitAndAssign BitAndAssignMirror bitand_assign,
    BitOrAssign BitOrAssignMirror bitor_assign,
    BitXorAssign BitXorAssignMirror bitxor_assign,
}
