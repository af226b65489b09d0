//! The mirrors of `Deref`, `Index`, `From`, `Into`, `AsRef` and `AsMut`.

use std::ops::{Deref, DerefMut, Index, IndexMut};

use amp_syntax::Reflector;

use super::by_name::{AsMutMarker, AsRefMarker};
use super::intrinsics::cast;
use crate::twin::{Found, any};

#[library]
#[diagnostic::on_unimplemented(
    message = "AMP0002: the `Deref` of `{Self}` is not restrict(amp)",
    note = "mark the impl `#[restrict(cpu, amp)]`"
)]
pub trait DerefMirror: Deref {
    fn deref(&self) -> &Self::Target;
}

#[library]
#[diagnostic::on_unimplemented(
    message = "AMP0002: the `DerefMut` of `{Self}` is not restrict(amp)",
    note = "mark the impl `#[restrict(cpu, amp)]`"
)]
pub trait DerefMutMirror: DerefMut + DerefMirror {
    fn deref_mut(&mut self) -> &mut Self::Target;
}

#[library]
pub trait IndexMirror<I>: Index<I> + Indexes<I> {
    fn index(&self, index: I) -> &Self::Output;
}

#[library]
pub trait IndexMutMirror<I>: IndexMut<I> + IndexMirror<I> + IndexesMut<I> {
    fn index_mut(&mut self, index: I) -> &mut Self::Output;
}

#[library]
#[diagnostic::on_unimplemented(
    message = "AMP0002: the conversion from `{T}` to `{Self}` is not restrict(amp)",
    label = "not restrict(amp)",
    note = "mark the `From` impl `#[restrict(cpu, amp)]`"
)]
pub trait FromMirror<T>: From<T> {
    /// Every type but a scalar overrides this.
    fn from(value: T) -> Self {
        cast(value)
    }
}

#[library]
#[diagnostic::on_unimplemented(
    message = "AMP0002: the conversion from `{Self}` to `{T}` is not restrict(amp)",
    label = "not restrict(amp)",
    note = "mark the `From` impl `#[restrict(cpu, amp)]`"
)]
pub trait IntoMirror<T>: Into<T> {
    fn into(self) -> T;
}

#[library]
#[diagnostic::on_unimplemented(
    message = "AMP0002: the `AsRef` of `{Self}` is not restrict(amp)",
    note = "if the impl is yours, mark it `#[restrict(cpu, amp)]`"
)]
pub trait AsRefMirror<T: ?Sized>: AsRef<T> + AsRefMarker {
    fn as_ref(&self) -> &T;
}

#[library]
#[diagnostic::on_unimplemented(
    message = "AMP0002: the `AsMut` of `{Self}` is not restrict(amp)",
    note = "if the impl is yours, mark it `#[restrict(cpu, amp)]`"
)]
pub trait AsMutMirror<T: ?Sized>: AsMut<T> + AsMutMarker {
    fn as_mut(&mut self) -> &mut T;
}

macro_rules! borrows {
    ($name:ident $method:ident($($unique:ident)?) for $($reference:ty),*) => {
        #[library]
        impl<T> $name<[T]> for [T] {
            fn $method(&$($unique)? self) -> &$($unique)? [T] {
                self
            }
        }

        #[library]
        impl<T, const N: usize> $name<[T]> for [T; N] {
            fn $method(&$($unique)? self) -> &$($unique)? [T] {
                self
            }
        }

        borrows!($name $method [$($unique)?] $($reference),*);
    };
    ($name:ident $method:ident $unique:tt $first:ty, $second:ty) => {
        borrows!($name $method $unique $first);
        borrows!($name $method $unique $second);
    };
    ($name:ident $method:ident [$($unique:ident)?] $reference:ty) => {
        #[library]
        impl<'a, T: $name<U> + ?Sized, U: ?Sized> $name<U> for $reference {
            fn $method(&$($unique)? self) -> &$($unique)? U {
                <T as $name<U>>::$method(*self)
            }
        }
    };
}

borrows!(AsRef as_ref() for &'a T, &'a mut T);
borrows!(AsMut as_mut(mut) for &'a mut T);

/// Tells the twin that every type has an amp `into` and `try_into`. The mirror of the conversion decides the rest.
pub trait AnyInto: Sized {
    fn _mkr_try_into(self) -> Found<Self> {
        any()
    }

    fn _mkr_into(self) -> Found<Self> {
        any()
    }
}

impl<T> AnyInto for T {}

#[library]
impl<T> From<T> for T {
    fn from(value: T) -> T {
        value
    }
}

#[library]
impl<T, U: From<T>> Into<U> for T {
    fn into(self) -> U {
        <U as From<T>>::from(self)
    }
}

macro_rules! lossless {
    ($($to:ty: $($from:ty)*;)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl FromMirror<$from> for $to {}
    )*)*};
}

lossless! {
    u8: bool;
    u16: bool u8;
    u32: bool u8 u16 char;
    u64: bool u8 u16 u32 char;
    u128: bool u8 u16 u32 u64 char;
    usize: bool u8 u16;
    i8: bool;
    i16: bool i8 u8;
    i32: bool i8 i16 u8 u16;
    i64: bool i8 i16 i32 u8 u16 u32;
    i128: bool i8 i16 i32 i64 u8 u16 u32 u64;
    isize: bool i8 i16 u8;
    f32: bool i8 i16 u8 u16;
    f64: bool i8 i16 i32 u8 u16 u32 f32;
    char: u8;
}

/// A type with an amp `Index<I>`, behind any references.
pub trait Indexes<I> {
    fn shared() -> Reflector;
}

/// A type with an amp `IndexMut<I>`, behind any references.
pub trait IndexesMut<I> {
    fn unique() -> Reflector;
}

macro_rules! behind_references {
    ($($reference:ty),*) => {$(
        impl<I, T: Indexes<I> + ?Sized> Indexes<I> for $reference {
            fn shared() -> Reflector {
                T::shared()
            }
        }

        impl<I, T: IndexesMut<I> + ?Sized> IndexesMut<I> for $reference {
            fn unique() -> Reflector {
                T::unique()
            }
        }
    )*};
}

behind_references!(&T, &mut T);
