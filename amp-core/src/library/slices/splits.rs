//! The iterators that divide a slice where a closure says, and the methods that take a part off one.

use std::slice;

use super::Part;
use crate::library::intrinsics::{element, least, minus, plus, same, subslice};
use crate::library::iterator::Hint;
use crate::twin::{Found, Leaf, any};

/// Stands in for each of these iterators.
#[library]
pub struct Cutting<'a, T, P> {
    rest: &'a [T],
    test: P,
    is_finished: bool,
    /// The most parts that it may still give, if it has such a limit.
    count: usize,
}

#[library]
fn cutting<T, P, I>(rest: &[T], test: P, count: usize) -> I {
    same(Cutting { rest: subslice(rest, 0, rest.len()), test, is_finished: false, count })
}

#[library]
impl<'a, T, P> Cutting<'a, T, P> {
    /// Takes `len` elements off either end, and then drops `gap` more.
    fn cut(&mut self, is_back: bool, len: usize, gap: usize) -> Option<&'a [T]> {
        let (all, gone) = (self.rest, plus(len, gap));
        self.rest = subslice(all, if is_back { 0 } else { gone }, minus(all.len(), gone));
        Some(subslice(all, if is_back { minus(all.len(), len) } else { 0 }, len))
    }

    /// How many elements lie before the first separator, counting from either end. The first `skipped` are not tested.
    fn distance(&mut self, is_back: bool, skipped: usize) -> usize
    where
        P: FnMut(&T) -> bool,
    {
        let all = self.rest;
        for k in skipped..all.len() {
            if (self.test)(element(all, if is_back { minus(all.len(), plus(k, 1)) } else { k })) {
                return k;
            }
        }
        all.len()
    }

    fn hint(&self, (has_gaps, is_counted): (bool, bool)) -> Hint {
        let is_finished = if has_gaps { self.is_finished } else { self.rest.is_empty() };
        let most = if is_finished { 0 } else { plus(self.rest.len(), has_gaps as usize) };
        let most = if is_counted { least(most, self.count) } else { most };
        (least(most, 1), Some(most))
    }

    fn between(&mut self, is_back: bool) -> Option<&'a [T]>
    where
        P: FnMut(&T) -> bool,
    {
        if self.is_finished {
            return None;
        }
        let len = self.distance(is_back, 0);
        self.is_finished = len == self.rest.len();
        self.cut(is_back, len, !self.is_finished as usize)
    }

    fn counted(&mut self, is_back: bool) -> Option<&'a [T]>
    where
        P: FnMut(&T) -> bool,
    {
        self.count = self.count.checked_sub(1)?;
        if self.count > 0 || self.is_finished { self.between(is_back) } else { Some(self.rest) }
    }

    /// Each part ends with its separator, so from the back the last element is none.
    fn inclusive(&mut self, is_back: bool) -> Option<&'a [T]>
    where
        P: FnMut(&T) -> bool,
    {
        if self.rest.is_empty() {
            return None;
        }
        let len = self.distance(is_back, is_back as usize);
        self.cut(is_back, plus(len, (!is_back && len < self.rest.len()) as usize), 0)
    }

    fn alike(&mut self, is_back: bool) -> Option<&'a [T]>
    where
        P: FnMut(&T, &T) -> bool,
    {
        let all = self.rest;
        if all.is_empty() {
            return None;
        }
        let mut len = 1;
        while len < all.len() {
            let second = if is_back { minus(all.len(), len) } else { len };
            if !(self.test)(element(all, minus(second, 1)), element(all, second)) {
                break;
            }
            len = plus(len, 1);
        }
        self.cut(is_back, len, 0)
    }
}

/// For each way to cut: whether it drops its separators, and whether it has a limit.
#[allow(non_upper_case_globals, reason = "each has the name of its method")]
mod hinted {
    pub const between: (bool, bool) = (true, false);
    pub const counted: (bool, bool) = (true, true);
    pub const inclusive: (bool, bool) = (false, false);
    pub const alike: (bool, bool) = (false, false);
}

/// Each row has one of std's iterators, and the method of [`Cutting`] that gives its items. Braces hold the
/// provided methods that std overrides.
macro_rules! iterators {
    ($($name:ident($($argument:ty),*): $next:ident($is_back:literal) $({ $($own:tt)* })?;)*) => {$(
        #[library]
        impl<'a, T: 'a, P: FnMut($($argument),*) -> bool> Iterator for slice::$name<'a, T, P> {
            fn next(&mut self) -> Option<Self::Item> {
                same(same::<_, &mut Cutting<'a, T, P>>(self).$next($is_back))
            }

            fn size_hint(&self) -> Hint {
                same::<_, &Cutting<'a, T, P>>(self).hint(const { hinted::$next })
            }

            $($($own)*)?
        }

        impl<T, P: FnMut($($argument),*) -> bool> Leaf for slice::$name<'_, T, P> {}
    )*};
}

macro_rules! double_ended {
    ($($name:ident($($argument:ty),*): $next:ident($is_back:literal) $({ $($own:tt)* })?;)*) => {$(
        iterators!($name($($argument),*): $next($is_back) $({ $($own)* })?;);

        #[library]
        impl<'a, T: 'a, P: FnMut($($argument),*) -> bool> DoubleEndedIterator for slice::$name<'a, T, P> {
            fn next_back(&mut self) -> Option<Self::Item> {
                same(same::<_, &mut Cutting<'a, T, P>>(self).$next(!$is_back))
            }
        }
    )*};
}

iterators! {
    SplitN(&T): counted(false);
    SplitNMut(&T): counted(false);
    RSplitN(&T): counted(true);
    RSplitNMut(&T): counted(true);
}

double_ended! {
    Split(&T): between(false);
    SplitMut(&T): between(false);
    RSplit(&T): between(true);
    RSplitMut(&T): between(true);
    SplitInclusive(&T): inclusive(false);
    SplitInclusiveMut(&T): inclusive(false);
    ChunkBy(&T, &T): alike(false) { fn last(mut self) -> Option<Self::Item> { self.next_back() } };
    ChunkByMut(&T, &T): alike(false) { fn last(mut self) -> Option<Self::Item> { self.next_back() } };
}

cloned_by_fields! {
    [T, P: Clone + FnMut(&T) -> bool] slice::Split<'_, T, P>;
    [T, P: Clone + FnMut(&T) -> bool] slice::RSplit<'_, T, P>;
    [T, P: Clone + FnMut(&T) -> bool] slice::SplitInclusive<'_, T, P>;
    [T, P: Clone] slice::ChunkBy<'_, T, P>;
}

#[library(SplitMethods)]
impl<T> [T] {
    fn split<F: FnMut(&T) -> bool>(&self, test: F) -> slice::Split<'_, T, F> {
        cutting(self, test, 0)
    }

    fn split_mut<F: FnMut(&T) -> bool>(&mut self, test: F) -> slice::SplitMut<'_, T, F> {
        cutting(self, test, 0)
    }

    fn rsplit<F: FnMut(&T) -> bool>(&self, test: F) -> slice::RSplit<'_, T, F> {
        cutting(self, test, 0)
    }

    fn rsplit_mut<F: FnMut(&T) -> bool>(&mut self, test: F) -> slice::RSplitMut<'_, T, F> {
        cutting(self, test, 0)
    }

    fn split_inclusive<F: FnMut(&T) -> bool>(&self, test: F) -> slice::SplitInclusive<'_, T, F> {
        cutting(self, test, 0)
    }

    fn split_inclusive_mut<F: FnMut(&T) -> bool>(&mut self, test: F) -> slice::SplitInclusiveMut<'_, T, F> {
        cutting(self, test, 0)
    }

    fn splitn<F: FnMut(&T) -> bool>(&self, count: usize, test: F) -> slice::SplitN<'_, T, F> {
        cutting(self, test, count)
    }

    fn splitn_mut<F: FnMut(&T) -> bool>(&mut self, count: usize, test: F) -> slice::SplitNMut<'_, T, F> {
        cutting(self, test, count)
    }

    fn rsplitn<F: FnMut(&T) -> bool>(&self, count: usize, test: F) -> slice::RSplitN<'_, T, F> {
        cutting(self, test, count)
    }

    fn rsplitn_mut<F: FnMut(&T) -> bool>(&mut self, count: usize, test: F) -> slice::RSplitNMut<'_, T, F> {
        cutting(self, test, count)
    }

    fn chunk_by<F: FnMut(&T, &T) -> bool>(&self, test: F) -> slice::ChunkBy<'_, T, F> {
        cutting(self, test, 0)
    }

    fn chunk_by_mut<F: FnMut(&T, &T) -> bool>(&mut self, test: F) -> slice::ChunkByMut<'_, T, F> {
        cutting(self, test, 0)
    }
}

/// These take `self: &mut &[T]`, which is `&mut self` of a reference.
macro_rules! taken_off {
    ($($group:ident, $part:ty, $item:ty: $range:ident $first:ident $last:ident;)*) => {$(
        #[library($group)]
        impl<'a, T> $part {
            fn $range<R: Part>(&mut self, range: R) -> Option<$part> {
                let all: &[T] = same(&**self);
                let (start, end, is_beyond) = range.amp_bounds(all.len());
                let (front, back) = all.split_at_checked(if R::IS_SUFFIX { start } else { end }).filter(|_| !is_beyond)?;
                *self = same(if R::IS_SUFFIX { front } else { back });
                Some(same(if R::IS_SUFFIX { back } else { front }))
            }

            fn $first(&mut self) -> Option<$item> {
                let (first, rest) = same::<_, &[T]>(&**self).split_first()?;
                *self = same(rest);
                Some(same(first))
            }

            fn $last(&mut self) -> Option<$item> {
                let (last, rest) = same::<_, &[T]>(&**self).split_last()?;
                *self = same(rest);
                Some(same(last))
            }
        }
    )*};
}

taken_off! {
    SharedSliceMethods, &'a [T], &'a T: split_off split_off_first split_off_last;
    UniqueSliceMethods, &'a mut [T], &'a mut T: split_off_mut split_off_first_mut split_off_last_mut;
}

/// The twin looks for a marker through shared references only, so it would miss those of a `&mut [T]`.
pub trait UniqueSliceMarkers {
    fn _mkr_split_off_mut(&self) -> Found<()> {
        any()
    }

    fn _mkr_split_off_first_mut(&self) -> Found<()> {
        any()
    }

    fn _mkr_split_off_last_mut(&self) -> Found<()> {
        any()
    }
}

impl<T> UniqueSliceMarkers for [T] {}
