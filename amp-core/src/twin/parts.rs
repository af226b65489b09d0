//! Types that a kernel can use although they are not [`Data`], such as a struct with a `&'static [u8]` in it.
//!
//! No capture or element can have one. A constant can, and is then described part by part.

use std::marker::PhantomData;

use amp_syntax::{Composite, Constant, Kind, Type};

use super::{Has, Marked};
use crate::data::{Data, each_tuple, record};

/// A type whose constants can be described part by part.
///
/// # Safety
/// `TABLE` describes the type's layout.
pub unsafe trait InParts {
    /// Its layout, if it is known to be plain data. An array of it can then be sent as a table.
    const TABLE: Option<&'static Type> = None;

    fn parts(&self) -> Composite;
}

/// [`InParts`], as a `dyn`.
pub trait Part {
    fn described(&self) -> Composite;
}

impl<T: InParts> Part for T {
    fn described(&self) -> Composite {
        self.parts()
    }
}

/// The parts of a struct or an enum that has these fields.
pub fn record_of<T: Marked>(value: &T, fields: &[&dyn Part]) -> Composite {
    Composite::Record(T::shape(), value.restrict_amp_variant(), fields.iter().map(|field| field.described()).collect())
}

impl<T: InParts> Has<T> {
    pub const PARTS: bool = true;
}

impl<T: Data> Has<T> {
    pub const DATA: bool = true;
    pub const LAYOUT: Option<&'static Type> = Some(T::TYPE);
    pub const ARRAYS: bool = T::TYPE.holds_buffer();
}

/// # Safety
/// `ty` describes the value.
pub(crate) unsafe fn read_constant<T: ?Sized>(ty: &'static Type, value: &T) -> Constant {
    let mut scalars = Vec::new();
    let mut visit = |offset, scalar, bits| scalars.push((offset, scalar, bits));
    // SAFETY: the caller vouches for the type.
    unsafe { ty.read(std::ptr::from_ref(value).cast(), 0, &mut visit) };
    Constant { ty, scalars: scalars.leak() }
}

/// The type of the fixed array that is laid out as a slice is. It is leaked, since a kernel lives as long as the process.
pub(crate) fn array_type<T>(element: &'static Type, slice: &[T]) -> &'static Type {
    Box::leak(Box::new(Type { size: size_of_val(slice), ..Type::of::<()>(Kind::Array(element, slice.len())) }))
}

/// Implements [`InParts`] for a type that is always [`Data`].
macro_rules! in_one_part {
    ($([$($parameters:tt)*] $ty:ty),*) => {$(
        // SAFETY: `Data` vouches for the layout.
        unsafe impl<$($parameters)*> $crate::twin::InParts for $ty {
            const TABLE: Option<&'static amp_syntax::Type> = Some(<Self as $crate::data::Data>::TYPE);

            fn parts(&self) -> amp_syntax::Composite {
                // SAFETY: likewise.
                amp_syntax::Composite::Data(unsafe { $crate::twin::read_constant(<Self as $crate::data::Data>::TYPE, self) })
            }
        }
    )*};
}
pub(crate) use in_one_part;

in_one_part!([] bool, [] char, [] f32, [] f64, [T: ?Sized] PhantomData<T>);
in_one_part!([] i8, [] i16, [] i32, [] i64, [] i128, [] isize, [] u8, [] u16, [] u32, [] u64, [] u128, [] usize);

// SAFETY: there is no layout.
unsafe impl InParts for str {
    fn parts(&self) -> Composite {
        Composite::Text(self.to_owned().leak())
    }
}

// SAFETY: likewise.
unsafe impl<T: InParts + ?Sized> InParts for &T {
    fn parts(&self) -> Composite {
        Composite::Reference(Box::new(T::parts(self)))
    }
}

// SAFETY: likewise.
unsafe impl<T: InParts> InParts for [T] {
    fn parts(&self) -> Composite {
        match T::TABLE {
            // SAFETY: a slice is laid out as an array is.
            Some(element) => Composite::Data(unsafe { read_constant(array_type(element, self), self) }),
            None => Composite::Array(self.iter().map(T::parts).collect()),
        }
    }
}

// SAFETY: an array is its elements.
unsafe impl<T: InParts, const N: usize> InParts for [T; N] {
    const TABLE: Option<&'static Type> = const {
        &match T::TABLE {
            Some(element) => Some(Type::of::<Self>(Kind::Array(element, N))),
            None => None,
        }
    }
    .as_ref();

    fn parts(&self) -> Composite {
        <[T]>::parts(self)
    }
}

/// The layout of a part that [`InParts::TABLE`] is known to have, or else any.
const fn table_of<T: InParts>() -> &'static Type {
    if let Some(ty) = T::TABLE { ty } else { <()>::TYPE }
}

macro_rules! tuples {
    ($(($($position:tt $part:ident)*))*) => {$(
        // SAFETY: the offsets are rustc's.
        unsafe impl<$($part: InParts),*> InParts for ($($part,)*) {
            const TABLE: Option<&'static Type> = match true $(&& $part::TABLE.is_some())* {
                true => Some(&record!($($position: table_of::<$part>()),*)),
                false => None,
            };

            fn parts(&self) -> Composite {
                Composite::Tuple(vec![$(self.$position.parts()),*])
            }
        }
    )*};
}

each_tuple!(tuples);
