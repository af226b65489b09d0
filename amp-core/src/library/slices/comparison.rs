//! Comparing slices, element by element.

use std::cmp::Ordering;

use amp_syntax::Fact;

use crate::library::intrinsics::{element, least, same};
use crate::library::{Applies, PartialOrdMirror, operator};
use crate::twin::{any, reflector};

#[library]
impl<T: PartialEq> PartialEq for [T] {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && (0..self.len()).all(|k| *element(self, k) == *element(other, k))
    }
}

// The mirrors of these traits take only sized types, so a slice has their methods as its own.
#[library(SliceOrderMethods)]
impl<T> [T] {
    fn partial_cmp(&self, other: &[T]) -> Option<Ordering>
    where
        T: PartialOrd,
    {
        for k in 0..least(self.len(), other.len()) {
            match <T as PartialOrd>::partial_cmp(element(self, k), element(other, k)) {
                Some(Ordering::Equal) => {}
                order => return order,
            }
        }
        Some(self.len().cmp(&other.len()))
    }

    fn cmp(&self, other: &[T]) -> Ordering
    where
        T: Ord,
    {
        for k in 0..least(self.len(), other.len()) {
            match <T as Ord>::cmp(element(self, k), element(other, k)) {
                Ordering::Equal => {}
                order => return order,
            }
        }
        self.len().cmp(&other.len())
    }
}

macro_rules! references {
    ($($ty:ty),*) => {$(
        #[library]
        impl<T: PartialOrd> PartialOrd for $ty {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                same::<_, &[T]>(self).partial_cmp(same(other))
            }
        }

        #[library]
        impl<T: Ord> Ord for $ty {
            fn cmp(&self, other: &Self) -> Ordering {
                same::<_, &[T]>(self).cmp(same(other))
            }
        }
    )*};
}

references!(&[T], &mut [T]);

// The compiler follows any number of references, so `a[..] < b[..]` can run the code for `&a[..] < &b[..]`.
macro_rules! operators {
    ($($operator:ident $sibling:ident),*) => {$(
        impl<T: PartialOrdMirror> Applies<[T], [T]> for operator::$operator {
            fn fact() -> Fact {
                Fact::Callee(reflector(|| <&[T] as PartialOrdMirror>::$sibling(any(), any())))
            }
        }
    )*};
}

operators!(Lt _amp_lt, Le _amp_le, Gt _amp_gt, Ge _amp_ge);
