//! What a method call finds in the twin: a marked method, or host code. See `lower/method.rs` in the macros.

use super::{DerefMirror, Marked, Slot, any};

/// What a marker method returns: the method has a sibling, takes a `Taken` by value, and has `Form` as its `self`.
pub struct Found<Taken, Form = OfStdTrait>(Slot<Taken, Form>);
/// What the twin's last resort returns: it has none.
pub struct UnmarkedMethod<T: ?Sized>(Slot<T>);

pub struct ByValue<T: ?Sized>(Slot<T>);
pub struct ByRef<T: ?Sized>(Slot<T>);
pub struct ByMut<T: ?Sized>(Slot<T>);
/// The method is found behind the `Deref` of a `T`.
pub struct Behind<T: ?Sized>(Slot<T>);
/// The method is that of one of std's traits.
pub struct OfStdTrait;

#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't call this function of `{Self}`: it is not restrict(amp)",
    label = "host code",
    note = "if it is yours, mark its impl `#[restrict(cpu, amp)]`; if it is std's, docs/language.md lists what amp code has, and what to write instead"
)]
pub trait AmpMethod<R: ?Sized, Passed: ?Sized> {}

/// The method may be that of the target.
#[diagnostic::do_not_recommend]
impl<T: Marked + DerefMirror, R: ?Sized> AmpMethod<R, R> for T {}

/// Never applies. With two impls to choose from, `Passed` stays unknown where neither does, and the call that follows adds no error.
#[diagnostic::do_not_recommend]
impl<T: AmpImpl + ?Sized, R: ?Sized> AmpMethod<R, Slot<R>> for T {}

/// A bound that nothing meets.
#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't call this function of `{Self}`: it is not restrict(amp)",
    label = "host code",
    note = "if it is yours, mark its impl `#[restrict(cpu, amp)]`; if it is std's, docs/language.md lists what amp code has, and what to write instead"
)]
pub trait AmpImpl {}

impl<Taken, Form> Found<Taken, Form> {
    pub fn taking(self, _: Slot<Taken>) -> Self {
        self
    }

    pub fn noting<R: ?Sized>(self, _: Slot<R, Form>, _: &R) -> Self {
        self
    }

    pub fn pass<R: ?Sized>(self, receiver: &R) -> &R {
        receiver
    }
}

impl<T: ?Sized> UnmarkedMethod<T> {
    pub fn taking(self, _: Slot<()>) -> Self {
        self
    }

    pub fn noting<R: ?Sized>(self, _: Slot<R, Behind<T>>, _: &R) -> Self {
        self
    }

    pub fn pass<R: ?Sized, Passed: ?Sized>(self, _: &R) -> &Passed
    where
        T: AmpMethod<R, Passed>,
    {
        any()
    }
}

/// A type at which method lookup ends, so that a last resort on it hides no sibling.
pub trait Leaf {}

impl<T: Marked> Leaf for T {}
impl<T> Leaf for [T] {}

pub trait AlreadyShared<T: ?Sized> {
    fn shared(&self) -> &T {
        any()
    }
}

/// The types of `self` that rustc tries for a receiver before it comes to the method's own. `None` fills up the three.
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

pub(super) mod rungs {
    use super::*;
    pub use super::{AlreadyShared as _, Earlier as _, NothingEarlier as _};
    use crate::__private::rung;

    // A receiver with `&` for `&mut`, which the last resort's `&mut self` would match too early.
    rung!(TwiceUnique::shared['a, T: ?Sized + 'a] for &&&Slot<&'a mut &'a mut T> => &'a &'a T = any());
    rung!(SharedUnique::shared['a, T: ?Sized + 'a] for &&Slot<&'a &'a mut T> => &'a &'a T = any());
    rung!(Unique::shared['a, T: ?Sized + 'a] for &Slot<&'a mut T> => &'a &'a T = any());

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
