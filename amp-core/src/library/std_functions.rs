//! The free functions of std. `amp_check::spelling` lists their paths.

pub use super::iterator::functions as iter;

pub mod array {

    use crate::library::intrinsics::array_from;

    #[library]
    pub fn from_fn<T, const N: usize, F: FnMut(usize) -> T>(mut element: F) -> [T; N] {
        array_from(&mut element, N)
    }
}

pub mod char {

    #[library]
    pub fn from_digit(digit: u32, radix: u32) -> Option<char> {
        char::from_digit(digit, radix)
    }

    #[library]
    pub fn from_u32(code: u32) -> Option<char> {
        char::from_u32(code)
    }
}

pub mod cmp {

    #[library]
    pub fn min<T: Ord>(a: T, b: T) -> T {
        a.min(b)
    }

    #[library]
    pub fn max<T: Ord>(a: T, b: T) -> T {
        a.max(b)
    }
}

pub mod convert {

    #[library]
    pub fn identity<T>(value: T) -> T {
        value
    }
}

pub mod mem {

    use crate::library::intrinsics::{read, write};

    #[library]
    pub fn replace<T>(place: &mut T, value: T) -> T {
        let old = read(place);
        write(place, value);
        old
    }

    #[library]
    pub fn swap<T>(a: &mut T, b: &mut T) {
        let first = read(a);
        write(a, replace(b, first));
    }

    #[library]
    pub fn take<T: Default>(place: &mut T) -> T {
        replace(place, T::default())
    }
}
