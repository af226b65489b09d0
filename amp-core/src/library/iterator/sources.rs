//! The iterators over slices, fixed arrays and `Option`. Each is a [`Span`](super::Span) of positions.

use std::mem::needs_drop;
use std::{array, iter, option, result, slice};

use super::flags::{ONE_SHOT, PURE, RANDOM_IN_FOLD, STEPS, TRUST, TRUSTED_LEN, has, when};
use super::zip::is_copy;
use crate::library::intrinsics::{element, element_mut, least, minus, plus, read, same, subslice, times};

#[library]
pub struct Positions<S> {
    pub items: S,
    pub front: usize,
    pub back: usize,
}

/// Parts of a slice, each of at most `size` elements.
#[library]
pub struct Pieces<S> {
    pub items: S,
    pub size: usize,
    pub front: usize,
    pub back: usize,
}

macro_rules! spans {
    ($(
        [$($parameters:tt)*] $ty:ty, $flags:expr, |$this:ident: $stand_in:ty, $at:pat_param| $item:expr
        $(, { $($forwards:tt)* } { $($backwards:tt)* })?;
    )*) => {$(
        #[library]
        impl<$($parameters)*> Iterator for $ty {
            const FLAGS: u32 = $flags;
            const IS_PURE_SPAN: bool = has($flags, PURE);
            $($($forwards)*)?

            fn amp_step(&mut self, step: usize) -> Option<Self::Item> {
                let $this: &mut $stand_in = same(self);
                let $at = plus($this.front, step);
                $item
            }
        }

        #[library]
        impl<$($parameters)*> DoubleEndedIterator for $ty {
            $($($backwards)*)?
        }

        #[library]
        impl<$($parameters)*> ExactSizeIterator for $ty {}
    )*};
}

const BORROWED: u32 = STEPS | TRUST;
const OWNED: u32 = STEPS & !PURE | TRUSTED_LEN;

spans! {
    ['a, T] slice::Iter<'a, T>, BORROWED, |this: Positions<&'a [T]>, at| Some(element(this.items, at));
    ['a, T] slice::IterMut<'a, T>, BORROWED, |this: Positions<&'a mut [T]>, at| Some(element_mut(this.items, at));
    ['a, T] slice::Windows<'a, T>, BORROWED, |this: Pieces<&'a [T]>, at| Some(subslice(this.items, at, this.size));
    ['a, T] slice::Chunks<'a, T>, BORROWED, |this: Pieces<&'a [T]>, at| Some(same(this.chunk(at, false)));
    ['a, T] slice::ChunksMut<'a, T>, BORROWED, |this: Pieces<&'a [T]>, at| Some(same(this.chunk(at, false)));
    ['a, T] slice::ChunksExact<'a, T>, BORROWED, |this: Pieces<&'a [T]>, at| Some(same(this.chunk(at, true)));
    ['a, T] slice::ChunksExactMut<'a, T>, BORROWED, |this: Pieces<&'a [T]>, at| Some(same(this.chunk(at, true)));

    [T] option::IntoIter<T>, OWNED | ONE_SHOT, |this: Positions<Option<T>>, _| this.items.take();
    ['a, T] option::Iter<'a, T>, OWNED | ONE_SHOT, |this: Positions<Option<&'a T>>, _| this.items.take();
    ['a, T] option::IterMut<'a, T>, OWNED | ONE_SHOT, |this: Positions<Option<&'a mut T>>, _| this.items.take();
    [T] result::IntoIter<T>, OWNED | ONE_SHOT, |this: Positions<Option<T>>, _| this.items.take();
    ['a, T] result::Iter<'a, T>, OWNED | ONE_SHOT, |this: Positions<Option<&'a T>>, _| this.items.take();
    ['a, T] result::IterMut<'a, T>, OWNED | ONE_SHOT, |this: Positions<Option<&'a mut T>>, _| this.items.take();
    [T] iter::Once<T>, OWNED | ONE_SHOT, |this: Positions<Option<T>>, _| this.items.take();
    [T] iter::Empty<T>, OWNED | ONE_SHOT, |this: Positions<Option<T>>, _| None;

    // An element that is read leaves nothing to drop, so dropping the array drops just the rest.
    [T, const N: usize] array::IntoIter<T, N>, OWNED | when(!needs_drop::<T>(), PURE | RANDOM_IN_FOLD) | when(N <= 1, ONE_SHOT),
    |this: Positions<[T; N]>, at| Some(read(element_mut(&mut this.items, at))), {
        const HAS_COPIES: fn() -> bool = is_copy::<T>;
    } {
        // std drops these from first to last.
        fn amp_retreat(&mut self, count: usize) -> usize {
            let this: &mut Positions<[T; N]> = same(self);
            let taken = least(count, self.amp_steps());
            this.back = minus(this.back, taken);
            if !Self::IS_PURE {
                for at in this.back..plus(this.back, taken) {
                    read(element_mut(&mut this.items, at));
                }
            }
            minus(count, taken)
        }
    };
}

#[library]
impl<'a, T> Pieces<&'a [T]> {
    fn chunk(&self, at: usize, is_exact: bool) -> &'a [T] {
        let start = times(at, self.size);
        subslice(self.items, start, if is_exact { self.size } else { least(self.size, minus(self.items.len(), start)) })
    }
}

#[library(ChunksExactMethods)]
impl<'a, T> slice::ChunksExact<'a, T> {
    fn remainder(&self) -> &'a [T] {
        let this: &Pieces<&'a [T]> = same(self);
        this.chunk(this.items.len() / this.size, false)
    }
}

/// Any of the iterators that have at most one item.
#[library]
pub fn one_or_none<T, I>(item: Option<T>) -> I {
    same(Positions { back: item.is_some() as usize, items: item, front: 0 })
}

macro_rules! iterable {
    ($([$($parameters:tt)*] $ty:ty, |$this:ident| $iterator:expr $(, $size:ident)?;)*) => {$(
        #[library]
        impl<$($parameters)*> IntoIterator for $ty {
            $(const SIZE: Option<usize> = Some($size);)?

            fn into_iter(self) -> Self::IntoIter {
                let $this = self;
                $iterator
            }
        }
    )*};
}

iterable! {
    [T, const N: usize] [T; N], |items| same(Positions { items, front: 0, back: N }), N;
    [T, const N: usize] &[T; N], |items| items.iter(), N;
    [T, const N: usize] &mut [T; N], |items| items.iter_mut(), N;
    [T] &[T], |items| items.iter();
    [T] &mut [T], |items| items.iter_mut();
    [T] Option<T>, |item| one_or_none(item);
    [T] &Option<T>, |item| item.iter();
    [T] &mut Option<T>, |item| item.iter_mut();
    [T, E] Result<T, E>, |item| one_or_none(item.ok());
    [T, E] &Result<T, E>, |item| item.iter();
    [T, E] &mut Result<T, E>, |item| item.iter_mut();
}

cloned_by_fields! {
    [T] slice::Iter<'_, T>;
    [T] slice::Windows<'_, T>;
    [T] slice::Chunks<'_, T>;
    [T] slice::ChunksExact<'_, T>;
    [T: Copy, const N: usize] array::IntoIter<T, N>;
    [T: Clone] option::IntoIter<T>;
    [T] option::Iter<'_, T>;
    [T: Clone] result::IntoIter<T>;
    [T] result::Iter<'_, T>;
    [T: Clone] iter::Once<T>;
    [T] iter::Empty<T>;
}
