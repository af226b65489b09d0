//! Markers for the methods of slices and iterators that allocate. They come before the last resort, so that each error
//! can say what to write instead.

use super::UnmarkedMethod;
use crate::twin::any;

/// For each repair: the name that chooses it, and a bound that nothing meets.
macro_rules! repairs {
    ($($name:ident $bound:ident: $message:literal, $repair:literal;)*) => {$(
        pub enum $name {}

        #[diagnostic::on_unimplemented(
            message = $message,
            label = "needs the heap",
            note = $repair,
            note = "in a marked module, put `#[restrict(cpu)]` on a function that only the host calls"
        )]
        pub trait $bound<Passed: ?Sized> {}

        impl<T: ?Sized> UnmarkedMethod<T, $name> {
            pub fn pass<'a, R: ?Sized, Passed: ?Sized>(&self, _: &R) -> &'a Passed
            where
                T: $bound<Passed>,
            {
                any()
            }
        }
    )*};
}

repairs! {
    OfStableSort SortsInPlace: "AMP0002: amp code has no stable sort of a `{Self}`, since that allocates",
        "call `sort_unstable`, `sort_unstable_by` or `sort_unstable_by_key`; if the order of ties matters, break them by an index";
    OfVec FillsInPlace: "AMP0002: amp code can't make a `Vec` from a `{Self}`",
        "fill a fixed array, by `array::from_fn` or `copy_from_slice`, or write to an `Array` that the host has made";
    OfCollection CollectsInPlace: "AMP0002: amp code can't make a collection from an iterator",
        "go on with the iterator itself, or fill a fixed array or an `Array` by `for (place, item) in out.iter_mut().zip(items)`";
}

macro_rules! markers {
    ($($receiver:ty => $name:ident: $($marker:ident)*;)*) => {$($(
        fn $marker(self: $receiver) -> UnmarkedMethod<Self, $name> {
            any()
        }
    )*)*};
}

pub trait SliceAllocates {
    markers! {
        &Self => OfStableSort: _mkr_sort _mkr_sort_by _mkr_sort_by_key _mkr_sort_by_cached_key;
        &Self => OfVec: _mkr_to_vec _mkr_concat _mkr_join _mkr_repeat;
    }
}

impl<T> SliceAllocates for [T] {}

pub trait IteratorAllocates: Sized {
    markers!(Self => OfCollection: _mkr_collect _mkr_partition _mkr_unzip;);
}

impl<I: Iterator> IteratorAllocates for I {}

pub(crate) mod probes {
    pub use super::{IteratorAllocates as _, SliceAllocates as _};
}
