//! The facts for `base[index]`.

use amp_syntax::{Fact, Reflector};

use super::{IndexMirror, IndexMutMirror, Slot, any, reflector, slot};
use crate::{Array, Extent, View, ViewMut};

/// A type that the compiler indexes by itself, or one whose `Deref` may lead to such a type.
#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't index a `{Self}`",
    note = "if the `Index` impl is yours, mark it `#[restrict(cpu, amp)]`; an `Array` of rank 2 is indexed as `a[[row, column]]`"
)]
pub trait Indexable {}

/// A type that the compiler indexes by itself.
pub trait Sequence {}

macro_rules! both {
    ($($bound:ident)*) => {$(
        impl<T, const N: usize> $bound for [T; N] {}
        impl<T> $bound for [T] {}
        impl<T, const N: usize> $bound for Array<T, N> {}
        impl<T, const N: usize> $bound for View<'_, T, N> {}
        impl<T, const N: usize> $bound for ViewMut<'_, T, N> {}
        impl<const N: usize> $bound for Extent<N> {}
        impl<T: $bound + ?Sized> $bound for &T {}
        impl<T: $bound + ?Sized> $bound for &mut T {}
    )*};
}

both!(Sequence Indexable);
// A `Vec` is refused where it comes from, and needs no second error.
impl<T> Indexable for Vec<T> {}

#[diagnostic::on_unimplemented(
    message = "AMP0009: amp code can't index this by a `{Self}`",
    note = "index by a `usize` or by `[row, column]`; a fixed array or a slice also takes a range, once any `Deref` is written as `*`"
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

/// A type with an amp `Index<I>`, behind any references.
pub trait Indexes<I> {
    fn shared() -> Reflector;
}

/// A type with an amp `IndexMut<I>`, behind any references.
pub trait IndexesMut<I> {
    fn unique() -> Reflector;
}

macro_rules! behind_references {
    ($($reference:ty),*) => {$(
        impl<I, T: Indexes<I> + ?Sized> Indexes<I> for $reference {
            fn shared() -> Reflector {
                T::shared()
            }
        }

        impl<I, T: IndexesMut<I> + ?Sized> IndexesMut<I> for $reference {
            fn unique() -> Reflector {
                T::unique()
            }
        }
    )*};
}

behind_references!(&T, &mut T);

pub fn index_reflector<T: IndexMirror<I> + ?Sized, I>() -> Reflector {
    reflector(|| T::restrict_amp_index(any(), any()))
}

pub fn index_mut_reflector<T: IndexMutMirror<I> + ?Sized, I>() -> Reflector {
    reflector(|| T::restrict_amp_index_mut(any(), any()))
}

pub struct Overloaded(Reflector, Option<Reflector>);
pub struct BuiltIn<L: ?Sized, R>(Slot<L, R>);

impl Overloaded {
    pub fn fact(self) -> Fact {
        Fact::Index(self.0, self.1)
    }
}

impl<L: ?Sized, R> BuiltIn<L, R> {
    pub fn fact(self) -> Fact
    where
        L: Indexable,
        R: Position,
    {
        super::base_type(self.0)
    }
}

pub(super) mod rungs {
    use super::*;
    use crate::__private::rung;

    // First, for a kernel's index whose type is not known yet.
    rung!(OneElement::indexing[L: Sequence + ?Sized, R: Position] for &&&Slot<L, R> => BuiltIn<L, R> = BuiltIn(slot()));
    rung!(BothIndices::indexing[L: Indexes<R> + IndexesMut<R> + ?Sized, R] for &&Slot<L, R> => Overloaded
        = Overloaded(L::shared(), Some(L::unique())));
    rung!(SharedIndex::indexing[L: Indexes<R> + ?Sized, R] for &Slot<L, R> => Overloaded = Overloaded(L::shared(), None));
    rung!(BuiltInIndex::indexing[L: ?Sized, R] for Slot<L, R> => BuiltIn<L, R> = BuiltIn(slot()));
}
