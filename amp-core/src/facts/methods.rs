//! Checks that the twin's method lookup finds what rustc's does.
//!
//! An unmarked method has no sibling, so a search for the sibling could pass a method at which rustc stops. Before it
//! calls the sibling of `area`, the twin therefore calls the method's *marker*:
//!
//! ```text
//! disc._mkr_area().pass(&disc)._amp_area()
//! ```
//!
//! If `area` is marked, that returns a [`Found`]. If not, a last resort on the receiver's own
//! type takes over (`last_resort.rs`). [`Earlier`] lists the receiver types that rustc tries
//! before the marked method's, and the twin checks that none of them has another `area`.

use std::ops::{Deref, DerefMut};

use crate::library::DerefMirror;
use crate::twin::{Found, Slot, any, probe};

/// The method takes `self`. The next two are for `&self` and `&mut self`.
pub struct ByValue<T: ?Sized>(Slot<T>);
pub struct ByRef<T: ?Sized>(Slot<T>);
pub struct ByMut<T: ?Sized>(Slot<T>);
/// The method is found behind the `Deref` of a `T`.
pub struct Behind<T: ?Sized>(Slot<T>);

/// A receiver on which the siblings of a type's own methods are found before any trait's.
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

/// A marker that a blanket impl gave to the wrapper itself. The sibling must be that of the receiver's own type.
pub trait PastWrapper: Sized {
    fn pass<R: ?Sized>(self, _: &InherentFirst<R>) -> &R {
        any()
    }
}

impl<Taken, T: ?Sized> PastWrapper for Found<Taken, ByValue<InherentFirst<T>>> {}
impl<Taken, T: ?Sized> PastWrapper for Found<Taken, ByRef<InherentFirst<T>>> {}
impl<Taken, T: ?Sized> PastWrapper for Found<Taken, ByMut<InherentFirst<T>>> {}

/// A slice, or a reference to one.
pub trait SliceOf<T> {}

impl<T> SliceOf<T> for [T] {}
impl<T> SliceOf<T> for &[T] {}
impl<T> SliceOf<T> for &mut [T] {}

/// As [`Found`], for a method of a trait that has parameters. Its sibling is called through an
/// *instance* of the trait, so that the call's arguments settle the marker's parameters too.
pub struct FoundIn<Instance, Taken, Form>(Slot<Instance, (Taken, Form)>);

/// An instance, which is yet to learn the type of the call's receiver.
pub trait Receives<R: ?Sized> {
    type Instance;
}

impl<Instance, Taken, Form> FoundIn<Instance, Taken, Form> {
    pub fn taking(self, _: Slot<Taken>) -> Self {
        self
    }

    pub fn noting<R: ?Sized>(self, _: Slot<R, Form>, _: &R) -> Self {
        self
    }

    pub fn beyond<'a>(&self) -> &'a super::Nowhere {
        any()
    }

    pub fn pass<R: ?Sized>(self, _: &R) -> &Instance::Instance
    where
        Instance: Receives<R>,
    {
        any()
    }

    pub fn pass_by_name<R: ?Sized, S>(self, receiver: &R, _: S) -> &Instance::Instance
    where
        Instance: Receives<R>,
    {
        self.pass(receiver)
    }
}

/// A receiver for which a method is sure to be found in the impl for `T`, if its marker is. `UNIQUE` is for `&mut self`.
pub trait Lends<T: ?Sized, const UNIQUE: bool> {}

impl<T: ?Sized, const UNIQUE: bool> Lends<T, UNIQUE> for T {}
impl<T: ?Sized> Lends<T, false> for &T {}
impl<T: ?Sized> Lends<T, true> for &mut T {}
impl<T: ?Sized, const UNIQUE: bool> Lends<T, UNIQUE> for InherentFirst<T> {}
impl<T: ?Sized> Lends<T, false> for InherentFirst<&T> {}
impl<T: ?Sized> Lends<T, true> for InherentFirst<&mut T> {}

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
    pub use super::{AlreadyShared as _, Earlier as _, NothingEarlier as _, PastWrapper as _};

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
        [] [T], ByMut<[T]> => (&'a [T], None, None);
        [] &'r [T], ByMut<[T]> => (&'a [T], &'a &'a [T], None);
        [] &'r mut [T], ByRef<[T]> => (&'a mut [T], None, None);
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
