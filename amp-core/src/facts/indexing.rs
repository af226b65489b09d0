//! The facts for `base[index]`.

use amp_syntax::{Fact, Reflector};

use super::Untyped;
use crate::library::{IndexMirror, IndexMutMirror, Indexes, IndexesMut};
use crate::twin::{Slot, any, probe, reflector, slot};

/// A type that the compiler indexes by itself, or one whose `Deref` may lead to such a type.
#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't index a `{Self}`",
    note = "if the `Index` impl is yours, mark it `#[restrict(cpu, amp)]`; an `Array` of rank 2 is indexed as `a[[row, column]]`"
)]
pub trait Indexable {}

/// A type that the compiler indexes by itself.
pub trait Sequence {}

/// An array or a view of one axis, behind any references. It takes both numbers and ranges.
pub trait Line {}

impl<T: Line> Line for &T {}
impl<T: Line> Line for &mut T {}

/// Implements [`Sequence`] and [`Indexable`].
macro_rules! sequences {
    ($([$($parameters:tt)*] $ty:ty;)*) => {$(
        impl<$($parameters)*> $crate::facts::Sequence for $ty {}
        impl<$($parameters)*> $crate::facts::Indexable for $ty {}
    )*};
}
pub(crate) use sequences;

sequences!([T, const N: usize] [T; N]; [T] [T];);
impl<T: Sequence + ?Sized> Sequence for &T {}
impl<T: Sequence + ?Sized> Sequence for &mut T {}
impl<T: Indexable + ?Sized> Indexable for &T {}
impl<T: Indexable + ?Sized> Indexable for &mut T {}
// A `Vec` is refused where it comes from, and needs no second error.
impl<T> Indexable for Vec<T> {}

/// What indexes a [`Sequence`], and what a kernel takes.
#[diagnostic::on_unimplemented(
    message = "AMP0009: amp code can't index this by a `{Self}`",
    note = "index by a `usize` or by `[row, column]`; a slice, a fixed array, or an array or a view of one axis also takes a range, once any `Deref` is written as `*`"
)]
pub trait Position {
    const RANK: usize;
    /// The sides of its tile, the last axis first.
    const TILE: Option<[usize; 3]> = None;
}

impl Position for usize {
    const RANK: usize = 1;
}

impl<const N: usize> Position for [usize; N] {
    const RANK: usize = N;
}

pub fn index_reflector<T: IndexMirror<I> + ?Sized, I>() -> Reflector {
    reflector(|| T::_amp_index(any(), any()))
}

pub fn index_mut_reflector<T: IndexMutMirror<I> + ?Sized, I>() -> Reflector {
    reflector(|| T::_amp_index_mut(any(), any()))
}

pub struct Overloaded(Reflector, Option<Reflector>);
pub struct BuiltIn<L: ?Sized, R>(Slot<L, R>);
/// Through a `Deref`, or else a mistake.
pub struct Doubtful<L: ?Sized, R>(Slot<L, R>);

impl Overloaded {
    pub fn fact<Zero>(self, _: Zero) -> Fact {
        Fact::Index(self.0, self.1)
    }
}

impl<L: ?Sized, R> BuiltIn<L, R> {
    pub fn fact<Zero>(self, _: Zero) -> Fact {
        super::base_type(self.0)
    }
}

impl<L: ?Sized, R> Doubtful<L, R> {
    pub fn fact<Zero: Untyped>(self, _: Zero) -> Fact
    where
        Zero::Then<L>: Indexable,
        Zero::Then<R>: Position,
    {
        super::base_type(self.0)
    }
}

/// The levels of a probe that takes any position in a [`Line`] for a `usize`, and leaves its own type open.
pub trait InLine {
    fn as_number<R>(&self, _: R) -> usize {
        any()
    }
}

pub trait Elsewhere {
    fn as_number<R>(&self, index: R) -> R {
        index
    }
}

impl<L: Line, R: Position> InLine for &Slot<L, R> {}
impl<L: ?Sized, R> Elsewhere for Slot<L, R> {}

pub(crate) mod probes {
    use super::*;
    pub use super::{Elsewhere as _, InLine as _};

    // Choosing the first level makes a parameter a `usize`, if it has no type yet.
    probe!(ByNumber::indexed_by[L: Line] for &Slot<L, usize> => () = ());
    probe!(ByOther::indexed_by[L: ?Sized, R] for Slot<L, R> => () = ());

    // An index whose type is not inferred yet, such as a kernel's, takes the first level. So that is the common case.
    probe!(OneElement::indexing[L: Sequence + ?Sized, R: Position] for &&&Slot<L, R> => BuiltIn<L, R> = BuiltIn(slot()));
    probe!(BothIndices::indexing[L: Indexes<R> + IndexesMut<R> + ?Sized, R] for &&Slot<L, R> => Overloaded
        = Overloaded(L::shared(), Some(L::unique())));
    probe!(SharedIndex::indexing[L: Indexes<R> + ?Sized, R] for &Slot<L, R> => Overloaded = Overloaded(L::shared(), None));
    probe!(BuiltInIndex::indexing[L: ?Sized, R] for Slot<L, R> => Doubtful<L, R> = Doubtful(slot()));
}
