//! Macros that describe a type of another crate: its hidden fields, and its conversions.

/// Makes each type a device type with the fields of a `#[repr(C)]` stand-in, which must have the type's layout.
macro_rules! stands_for {
    ($stand_in:ty => $($ty:ty),*) => {$(
        const _: () = {
            use amp_syntax::Type;
            use $crate::data::Data;
            use $crate::twin::{Marked, marked};

            assert!(size_of::<$ty>() >= size_of::<$stand_in>());

            // SAFETY: the type's crate promises this layout, and casts to it itself.
            unsafe impl Data for $ty {
                const TYPE: &'static Type = &Type::marked::<Self>(<$stand_in>::TYPE.kind, <Self as Marked>::shape);
            }

            marked!([] $ty = <$stand_in>::shape());
        };
    )*};
}

/// Mirrors of `From`.
macro_rules! conversions {
    ($($value:ident: $from:ty => $to:ty = $result:expr;)*) => {$(
        #[library]
        impl From<$from> for $to {
            fn from($value: $from) -> $to {
                $result
            }
        }
    )*};
}
