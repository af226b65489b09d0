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
//! type returns an [`UnmarkedMethod`], whose `pass` is the error. [`Earlier`] lists the receiver types that rustc tries
//! before the marked method's, and the twin checks that none of them has another `area`.

use std::ops::{Deref, DerefMut};

use crate::library::DerefMirror;
use crate::twin::{Marked, Slot, any, probe};

/// The method takes `self`. The next two are for `&self` and `&mut self`.
pub struct ByValue<T: ?Sized>(Slot<T>);
pub struct ByRef<T: ?Sized>(Slot<T>);
pub struct ByMut<T: ?Sized>(Slot<T>);
/// The method is found behind the `Deref` of a `T`.
pub struct Behind<T: ?Sized>(Slot<T>);

#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't call this function of `{Self}`: it is not restrict(amp)",
    label = "host code",
    note = "if it is yours, mark its impl `#[restrict(cpu, amp)]`; if it is std's, docs/language.md lists what amp code has, and what to write instead"
)]
pub trait AmpMethod<R: ?Sized, Passed: ?Sized> {}

/// Lookup goes on through a `Deref` that is amp.
#[diagnostic::do_not_recommend]
impl<T: Marked + DerefMirror, R: ?Sized> AmpMethod<R, R> for T {}

/// This never applies. It makes `Passed` ambiguous when the bound fails, so that the call which follows adds no second
/// error.
#[diagnostic::do_not_recommend]
impl<T: AmpImpl + ?Sized, R: ?Sized> AmpMethod<R, Slot<R>> for T {}

/// A bound that nothing meets.
#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't call this function of `{Self}`: it is not restrict(amp)",
    label = "host code",
    note = "if it is yours, mark its impl `#[restrict(cpu, amp)]`; if it is std's, docs/language.md lists what amp code has, and what to write instead"
)]
pub trait AmpImpl {}

/// What the twin's last resort returns for a method with no sibling. `Advice` chooses the error.
pub struct UnmarkedMethod<T: ?Sized, Advice = ()>(Slot<T, Advice>);
pub type NoAtomic<T> = UnmarkedMethod<T, OfAtomic>;
pub type NoTiledIndex<T> = UnmarkedMethod<T, OfTiledIndex>;
pub enum OfAtomic {}
pub enum OfTiledIndex {}

impl<T: ?Sized, Advice> UnmarkedMethod<T, Advice> {
    pub fn taking(self, _: Slot<()>) -> Self {
        self
    }

    pub fn noting<R: ?Sized>(self, _: Slot<R, Behind<T>>, _: &R) -> Self {
        self
    }
}

impl<T: ?Sized> UnmarkedMethod<T> {
    pub fn pass<R: ?Sized, Passed: ?Sized>(self, _: &R) -> &Passed
    where
        T: AmpMethod<R, Passed>,
    {
        any()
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
