//! `PartialOrd`, `Ord` and `Ordering`.

use std::cmp::Ordering;

use super::PartialEqMirror;
use super::by_name::OrderMarker;
use super::intrinsics::{greatest, is_equal, is_less, least};

#[library(foreign)]
#[derive(Clone, Copy, PartialEq, PartialOrd, Ord)]
enum Ordering {
    Less = -1,
    Equal = 0,
    Greater = 1,
}

#[library]
#[diagnostic::on_unimplemented(
    message = "AMP0002: the `PartialOrd` of `{Self}` is not restrict(amp)",
    label = "not restrict(amp)",
    note = "mark the impl `#[restrict(cpu, amp)]`; a derive needs `#[restrict(amp)]` above it"
)]
pub trait PartialOrdMirror<Rhs = Self>: Sized + PartialOrd<Rhs> + PartialEqMirror<Rhs> + OrderMarker {
    /// Whether the compiler has the operators by itself.
    const IS_SCALAR: bool = false;

    /// The default is for scalars. Every other type overrides it.
    fn partial_cmp(&self, other: &Rhs) -> Option<Ordering> {
        match () {
            () if is_less(self, other) => Some(Ordering::Less),
            () if is_less(other, self) => Some(Ordering::Greater),
            () if is_equal(self, other) => Some(Ordering::Equal),
            () => None,
        }
    }

    fn lt(&self, other: &Rhs) -> bool {
        matches!(<Self as PartialOrd<Rhs>>::partial_cmp(self, other), Some(Ordering::Less))
    }

    fn le(&self, other: &Rhs) -> bool {
        matches!(<Self as PartialOrd<Rhs>>::partial_cmp(self, other), Some(Ordering::Less | Ordering::Equal))
    }

    fn gt(&self, other: &Rhs) -> bool {
        matches!(<Self as PartialOrd<Rhs>>::partial_cmp(self, other), Some(Ordering::Greater))
    }

    fn ge(&self, other: &Rhs) -> bool {
        matches!(<Self as PartialOrd<Rhs>>::partial_cmp(self, other), Some(Ordering::Greater | Ordering::Equal))
    }
}

#[library]
#[diagnostic::on_unimplemented(
    message = "AMP0002: the `Ord` of `{Self}` is not restrict(amp)",
    label = "not restrict(amp)",
    note = "mark the impl `#[restrict(cpu, amp)]`; a derive needs `#[restrict(amp)]` above it",
    note = "floats have no `Ord` on the host either: pass `total_cmp` to `max_by`, `min_by` or `sort_unstable_by`"
)]
pub trait OrdMirror: Ord + PartialOrdMirror {
    /// Whether the compiler has `min` and `max` by itself.
    const IS_INTEGER: bool = false;

    /// Every type but a scalar overrides this.
    fn cmp(&self, other: &Self) -> Ordering {
        match () {
            () if is_less(self, other) => Ordering::Less,
            () if is_less(other, self) => Ordering::Greater,
            () => Ordering::Equal,
        }
    }

    fn min(self, other: Self) -> Self {
        match () {
            () if Self::IS_INTEGER => least(self, other),
            () if other < self => other,
            () => self,
        }
    }

    fn max(self, other: Self) -> Self {
        match () {
            () if Self::IS_INTEGER => greatest(self, other),
            () if other < self => self,
            () => other,
        }
    }

    fn clamp(self, min: Self, max: Self) -> Self {
        assert!(min <= max);
        match () {
            () if self < min => min,
            () if self > max => max,
            () => self,
        }
    }
}

#[diagnostic::do_not_recommend]
impl OrdMirror for bool {}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        #[library]
        impl Ord for $ty {
            const IS_INTEGER: bool = true;

            fn clamp(self, min: Self, max: Self) -> Self {
                assert!(min <= max, "min > max. min = {min:?}, max = {max:?}");
                least(greatest(self, min), max)
            }
        }
    )*};
}

integers!(char, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

macro_rules! references {
    ($left:ty, $right:ty: $($method:ident $operator:tt),*) => {
        #[library]
        impl<'l, 'r, L: PartialOrd<R>, R> PartialOrd<$right> for $left {
            const IS_SCALAR: bool = L::IS_SCALAR;

            fn partial_cmp(&self, other: &$right) -> Option<Ordering> {
                <L as PartialOrd<R>>::partial_cmp(*self, *other)
            }

            $(fn $method(&self, other: &$right) -> bool {
                **self $operator **other
            })*
        }
    };
}

references!(&'l L, &'r R: lt <, le <=, gt >, ge >=);
references!(&'l mut L, &'r mut R: lt <, le <=, gt >, ge >=);

#[library]
impl<T: Ord> Ord for &T {
    fn cmp(&self, other: &Self) -> Ordering {
        <T as Ord>::cmp(*self, *other)
    }
}

#[library]
impl<T: PartialOrd, const N: usize> PartialOrd for [T; N] {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        for k in 0..N {
            match <T as PartialOrd>::partial_cmp(&self[k], &other[k]) {
                Some(Ordering::Equal) => {}
                order => return order,
            }
        }
        Some(Ordering::Equal)
    }
}

#[library]
impl<T: Ord, const N: usize> Ord for [T; N] {
    fn cmp(&self, other: &Self) -> Ordering {
        for k in 0..N {
            match <T as Ord>::cmp(&self[k], &other[k]) {
                Ordering::Equal => {}
                order => return order,
            }
        }
        Ordering::Equal
    }
}

macro_rules! tuples {
    ($($leading:tt $last:tt;)*) => {$(
        // Each operator gets its own copy of the leading fields, since a macro can't nest one list in another.
        tuples!($leading $last: lt < Less $leading, le <= Less $leading, gt > Greater $leading, ge >= Greater $leading);
    )*};
    (($($part:ident $position:tt)*) $last:tt: $($method:ident $operator:tt $order:ident ($($ty:ident $field:tt)*)),*) => {
        // As in std, `<` uses `partial_cmp` on each field but the last, and `<` on that.
        #[library]
        impl<$($part: PartialOrd,)* Z: PartialOrd> PartialOrd for ($($part,)* Z,) {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                $(match <$part as PartialOrd>::partial_cmp(&self.$position, &other.$position) {
                    Some(Ordering::Equal) => {}
                    order => return order,
                })*
                <Z as PartialOrd>::partial_cmp(&self.$last, &other.$last)
            }

            $(fn $method(&self, other: &Self) -> bool {
                $(match <$ty as PartialOrd>::partial_cmp(&self.$field, &other.$field) {
                    Some(Ordering::Equal) => {}
                    order => return matches!(order, Some(Ordering::$order)),
                })*
                self.$last $operator other.$last
            })*
        }

        #[library]
        impl<$($part: Ord,)* Z: Ord> Ord for ($($part,)* Z,) {
            fn cmp(&self, other: &Self) -> Ordering {
                $(match <$part as Ord>::cmp(&self.$position, &other.$position) {
                    Ordering::Equal => {}
                    order => return order,
                })*
                <Z as Ord>::cmp(&self.$last, &other.$last)
            }
        }
    };
}

tuples!(() 0; (A 0) 1; (A 0 B 1) 2; (A 0 B 1 C 2) 3;);

#[library(OrderingMethods)]
impl Ordering {
    fn is_eq(self) -> bool {
        self as i32 == 0
    }

    fn is_ne(self) -> bool {
        self as i32 != 0
    }

    fn is_lt(self) -> bool {
        (self as i32) < 0
    }

    fn is_le(self) -> bool {
        self as i32 <= 0
    }

    fn is_gt(self) -> bool {
        self as i32 > 0
    }

    fn is_ge(self) -> bool {
        self as i32 >= 0
    }

    fn reverse(self) -> Ordering {
        0.cmp(&(self as i32))
    }

    fn then(self, other: Ordering) -> Ordering {
        if self.is_eq() { other } else { self }
    }

    fn then_with<F: FnOnce() -> Ordering>(self, other: F) -> Ordering {
        if self.is_eq() { other() } else { self }
    }
}
