//! The free functions of std. `amp_check::spelling` lists their paths.
//!
//! Each name here is std's own function, with a companion that holds our body.

pub(crate) mod transmute;

pub use super::iterator::functions as iter;

pub mod array {
    use crate::library::intrinsics::array_from;

    #[library(array)]
    pub fn from_fn<T, const N: usize, F: FnMut(usize) -> T>(mut element: F) -> [T; N] {
        array_from(&mut element, N)
    }

    #[library(array)]
    pub fn repeat<T: Clone, const N: usize>(value: T) -> [T; N] {
        let mut copies = iter::repeat_n(value, N);
        array_from(&mut |_: usize| copies.next().unwrap(), N)
    }
}

pub mod char {
    #[library(char)]
    pub fn from_digit(digit: u32, radix: u32) -> Option<char> {
        char::from_digit(digit, radix)
    }

    #[library(char)]
    pub fn from_u32(code: u32) -> Option<char> {
        char::from_u32(code)
    }

    #[library(char)]
    pub unsafe fn from_u32_unchecked(code: u32) -> char {
        char::from_u32_unchecked(code)
    }
}

pub mod cmp {
    use std::cmp::Ordering;

    #[library(cmp)]
    pub fn min<T: Ord>(a: T, b: T) -> T {
        a.min(b)
    }

    #[library(cmp)]
    pub fn max<T: Ord>(a: T, b: T) -> T {
        a.max(b)
    }

    #[library(cmp)]
    pub fn min_by<T, F: FnOnce(&T, &T) -> Ordering>(a: T, b: T, compare: F) -> T {
        if compare(&a, &b).is_gt() { b } else { a }
    }

    #[library(cmp)]
    pub fn max_by<T, F: FnOnce(&T, &T) -> Ordering>(a: T, b: T, compare: F) -> T {
        if compare(&a, &b).is_gt() { a } else { b }
    }

    #[library(cmp)]
    pub fn min_by_key<T, F: FnMut(&T) -> K, K: Ord>(a: T, b: T, mut key: F) -> T {
        if key(&b) < key(&a) { b } else { a }
    }

    #[library(cmp)]
    pub fn max_by_key<T, F: FnMut(&T) -> K, K: Ord>(a: T, b: T, mut key: F) -> T {
        if key(&b) < key(&a) { a } else { b }
    }
}

pub mod convert {
    #[library(convert)]
    pub fn identity<T>(value: T) -> T {
        value
    }
}

pub mod hint {
    use crate::library::intrinsics::require;

    #[library(hint)]
    pub fn black_box<T>(value: T) -> T {
        value
    }

    #[library(hint)]
    pub fn cold_path() {}

    #[library(hint)]
    pub fn spin_loop() {}

    #[library(hint)]
    pub fn select_unpredictable<T>(condition: bool, first: T, second: T) -> T {
        if condition { first } else { second }
    }

    #[library(hint)]
    pub unsafe fn assert_unchecked(condition: bool) {
        require(condition, "the condition of `assert_unchecked` is false");
    }
}

pub mod mem {
    use crate::library::intrinsics::{read, write};

    #[library(mem)]
    pub fn replace<T>(place: &mut T, value: T) -> T {
        let old = read(place);
        write(place, value);
        old
    }

    #[library(mem)]
    pub fn swap<T>(a: &mut T, b: &mut T) {
        let first = read(a);
        write(a, replace(b, first));
    }

    #[library(mem)]
    pub fn take<T: Default>(place: &mut T) -> T {
        replace(place, T::default())
    }

    #[library(mem)]
    pub fn drop<T>(_value: T) {}

    #[library(mem)]
    pub fn forget<T>(value: T) {
        std::mem::forget(value)
    }

    #[library(mem)]
    pub fn size_of<T>() -> usize {
        const { size_of::<T>() }
    }

    #[library(mem)]
    pub fn size_of_val<T>(_value: &T) -> usize {
        const { size_of::<T>() }
    }

    #[library(mem)]
    pub fn align_of<T>() -> usize {
        const { align_of::<T>() }
    }

    #[library(mem)]
    pub fn needs_drop<T>() -> bool {
        const { needs_drop::<T>() }
    }
}

pub mod slice {
    use crate::library::intrinsics::same;
    use crate::library::slices::intrinsics::only;

    #[library(slice)]
    pub fn from_ref<T>(value: &T) -> &[T] {
        only(value)
    }

    #[library(slice)]
    pub fn from_mut<T>(value: &mut T) -> &mut [T] {
        same(only(&*value))
    }
}
