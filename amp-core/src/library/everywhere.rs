//! Macros for the methods of this crate's own types that host code and amp code both have.

/// Makes each impl twice: as it is, and for devices. Bodies may use [`plus`], [`minus`] and [`times`].
macro_rules! everywhere {
    ($($item:item)*) => {
        const _: () = {
            #[allow(unused_imports)]
            use $crate::library::on_host::{minus, plus, times};
            $($item)*
        };

        const _: () = {
            #[allow(unused_imports)]
            use $crate::library::intrinsics::{minus, plus, times};
            $(#[library] $item)*
        };
    };
}

pub(crate) use everywhere;

/// Arithmetic on positions that needs no check, since a result that overflows is never used.
pub(crate) mod on_host {
    #[inline(always)]
    pub fn plus(a: usize, b: usize) -> usize {
        a.wrapping_add(b)
    }

    #[inline(always)]
    pub fn minus(a: usize, b: usize) -> usize {
        a.wrapping_sub(b)
    }

    #[inline(always)]
    pub fn times(a: usize, b: usize) -> usize {
        a.wrapping_mul(b)
    }
}

/// Gives amp code the `clone` of a `Copy` type.
macro_rules! cloned_by_copy {
    ([$($parameters:tt)*] $ty:ty) => {
        #[library]
        impl<$($parameters)*> Clone for $ty {
            fn clone(&self) -> Self {
                *self
            }
        }
    };
}
pub(crate) use cloned_by_copy;
