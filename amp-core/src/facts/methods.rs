//! Checks that the twin's method lookup finds what rustc's does.
//!
//! An unmarked method has no sibling, so a search for the sibling could pass a method at which rustc stops. Before it
//! calls the sibling of `area`, the twin therefore calls the method's *marker*:
//!
//! ```text
//! disc.has_restrict_amp_area().pass(&disc).restrict_amp_area()
//! ```
//!
//! If `area` is marked, that returns a [`Found`](crate::twin::Found). If not, a last resort on the receiver's own
//! type takes over (`last_resort.rs`). [`Earlier`] lists the receiver types that rustc tries
//! before the marked method's, and the twin checks that none of them has another `area`.

use std::ops::{Deref, DerefMut};

use crate::library::DerefMirror;
use crate::twin::{Slot, any, probe};

/// The method takes `self`. The next two are for `&self` and `&mut self`.
pub struct ByValue<T: ?Sized>(Slot<T>);
pub struct ByRef<T: ?Sized>(Slot<T>);
pub struct ByMut<T: ?Sized>(Slot<T>);
/// The method is found behind the `Deref` of a `T`.
pub struct Behind<T: ?Sized>(Slot<T>);

/// A receiver on which the siblings of a number's own methods are found before any trait's.
pub struct InherentFirst<T: ?Sized>(Slot<T>);

pub fn inherent_first<T: ?Sized>(_: &T) -> InherentFirst<T> {
    any()
}

impl<T: ?Sized> Deref for InherentFirst<T> {
    type Target = T;

    fn deref(&self) -> &T {
        any()
    }
}

impl<T: ?Sized> DerefMut for InherentFirst<T> {
    fn deref_mut(&mut self) -> &mut T {
        any()
    }
}

pub trait AlreadyShared<T: ?Sized> {
    fn shared(&self) -> &T {
        any()
    }
}

/// The receiver types that rustc tries before the method's own, padded to three with `None`.
pub trait Earlier<None> {
    type Forms;

    fn earlier_receivers(&self, _: None) -> Self::Forms {
        any()
    }
}

pub trait NothingEarlier {
    fn earlier_receivers<None>(&self, _: None) -> (None, None, None) {
        any()
    }
}

pub(crate) mod probes {
    use super::*;
    pub use super::{AlreadyShared as _, Earlier as _, NothingEarlier as _};

    // Turns `&mut` in a receiver's type into `&`, or the last resort's `&mut self` would match before the real method.
    probe!(TwiceUnique::shared['a, T: ?Sized + 'a] for &&&Slot<&'a mut &'a mut T> => &'a &'a T = any());
    probe!(SharedUnique::shared['a, T: ?Sized + 'a] for &&Slot<&'a &'a mut T> => &'a &'a T = any());
    probe!(Unique::shared['a, T: ?Sized + 'a] for &Slot<&'a mut T> => &'a &'a T = any());

    impl<T: ?Sized> AlreadyShared<T> for Slot<T> {}

    macro_rules! earlier {
        ($([$($parameters:tt)*] $receiver:ty, $form:ty => $forms:ty;)*) => {$(
            impl<'a, 'r, None, T: 'a, $($parameters)*> Earlier<None> for &'a Slot<$receiver, $form> {
                type Forms = $forms;
            }
        )*};
    }

    earlier! {
        [] T, ByRef<T> => (T, None, None);
        [] T, ByMut<T> => (T, &'a T, None);
        [] &'r T, ByValue<T> => (&'a T, &'a &'a T, None);
        [] &'r mut T, ByValue<T> => (&'a mut T, &'a &'a mut T, None);
        [] &'r &'r T, ByRef<T> => (&'a &'a T, &'a &'a &'a T, None);
        [] &'r &'r T, ByValue<T> => (&'a &'a T, &'a &'a &'a T, &'a T);
        [] &'r &'r mut T, ByRef<T> => (&'a &'a mut T, &'a mut T, T);
        [] &'r mut T, ByRef<T> => (&'a mut T, T, None);
        [const N: usize] [T; N], ByRef<[T]> => ([T; N], &'a [T; N], &'a mut [T; N]);
        [const N: usize] [T; N], ByMut<[T]> => ([T; N], &'a [T; N], &'a mut [T; N]);
        [const N: usize] &'r [T; N], ByRef<[T]> => ([T; N], &'a [T; N], &'a mut [T; N]);
        [const N: usize] &'r mut [T; N], ByRef<[T]> => ([T; N], &'a [T; N], &'a mut [T; N]);
        [const N: usize] &'r mut [T; N], ByMut<[T]> => ([T; N], &'a [T; N], &'a mut [T; N]);
    }

    impl<'a, None, T: DerefMirror + 'a, R: ?Sized> Earlier<None> for &'a Slot<R, Behind<T>> {
        type Forms = (T, &'a T, &'a mut T);
    }

    impl<R: ?Sized, Form> NothingEarlier for Slot<R, Form> {}
}
