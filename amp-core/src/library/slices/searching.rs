//! Looking for elements of a slice, and at their order.

use std::cmp::Ordering;

use crate::library::intrinsics::{element, minus, plus, same, subslice, times};

#[library(SearchMethods)]
impl<T> [T] {
    fn starts_with(&self, prefix: &[T]) -> bool
    where
        T: PartialEq,
    {
        prefix.len() <= self.len() && *prefix == *subslice(self, 0, prefix.len())
    }

    fn ends_with(&self, suffix: &[T]) -> bool
    where
        T: PartialEq,
    {
        suffix.len() <= self.len() && *suffix == *subslice(self, minus(self.len(), suffix.len()), suffix.len())
    }

    fn contains(&self, wanted: &T) -> bool
    where
        T: PartialEq,
    {
        self.iter().any(|item| *item == *wanted)
    }

    fn strip_prefix<P: Pattern<T> + crate::Unsized + ?Sized>(&self, prefix: &P) -> Option<&[T]>
    where
        T: PartialEq,
    {
        let prefix: &[T] = same(prefix);
        let len = prefix.len();
        if self.starts_with(prefix) { Some(subslice(self, len, minus(self.len(), len))) } else { None }
    }

    fn strip_suffix<P: Pattern<T> + crate::Unsized + ?Sized>(&self, suffix: &P) -> Option<&[T]>
    where
        T: PartialEq,
    {
        let suffix: &[T] = same(suffix);
        if self.ends_with(suffix) { Some(subslice(self, 0, minus(self.len(), suffix.len()))) } else { None }
    }

    fn binary_search(&self, wanted: &T) -> Result<usize, usize>
    where
        T: Ord,
    {
        self.binary_search_by(|item| <T as Ord>::cmp(item, wanted))
    }

    /// Looks at the elements that std does, so that it finds the same one of several, even in an unsorted slice. The
    /// number of trips depends only on the length.
    fn binary_search_by<F: FnMut(&T) -> Ordering>(&self, mut order: F) -> Result<usize, usize> {
        if self.is_empty() {
            return Err(0);
        }
        let (mut first, mut left) = (0, self.len());
        while left > 1 {
            let step = left / 2;
            first = plus(first, times(step, order(element(self, plus(first, step))).is_le() as usize));
            left = minus(left, step);
        }
        match order(element(self, first)) {
            Ordering::Equal => Ok(first),
            last => Err(plus(first, last.is_lt() as usize)),
        }
    }

    fn partition_point<P: FnMut(&T) -> bool>(&self, mut holds: P) -> usize {
        let (Ok(point) | Err(point)) =
            self.binary_search_by(|item| if holds(item) { Ordering::Less } else { Ordering::Greater });
        point
    }

    fn is_sorted(&self) -> bool
    where
        T: PartialOrd,
    {
        self.is_sorted_by(|a, b| *a <= *b)
    }

    fn is_sorted_by<F: FnMut(&T, &T) -> bool>(&self, mut is_in_order: F) -> bool {
        (1..self.len()).all(|k| is_in_order(element(self, minus(k, 1)), element(self, k)))
    }
}

// A key may borrow from its element. With a lifetime parameter for that, generic callers would need `T: 'static`.
#[library(KeySearchMethods)]
impl<S: SharedSlice> S {
    fn binary_search_by_key<B: Ord, F: FnMut(S::Borrowed) -> B>(self, wanted: &B, mut key: F) -> Result<usize, usize> {
        same::<_, &[S::Element]>(self).binary_search_by(|item| <B as Ord>::cmp(&key(same(item)), wanted))
    }

    fn is_sorted_by_key<F: FnMut(S::Borrowed) -> K, K: PartialOrd>(self, mut key: F) -> bool {
        let [first, rest @ ..] = same::<_, &[S::Element]>(self) else { return true };
        let mut previous = key(same(first));
        for item in rest {
            let next = key(same(item));
            if !(previous <= next) {
                return false;
            }
            previous = next;
        }
        true
    }
}

/// A `&[T]`.
pub trait SharedSlice {
    type Element;
    /// A `&T` that lives as long.
    type Borrowed;
}

impl<'a, T> SharedSlice for &'a [T] {
    type Element = T;
    type Borrowed = &'a T;
}

/// What a slice can start or end with. std's trait for this is unstable.
pub trait Pattern<T> {}

impl<T> Pattern<T> for [T] {}
impl<T, const N: usize> Pattern<T> for [T; N] {}
