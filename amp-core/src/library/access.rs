//! The mirrors of `Deref`, `Index`, `From` and `Into`.

use std::ops::{Deref, DerefMut, Index, IndexMut};

use amp_macros::library;

use super::intrinsics::cast;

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
pub trait IndexMirror<I>: Index<I> + crate::__private::Indexes<I> {
    fn index(&self, index: I) -> &Self::Output;
}

#[library]
pub trait IndexMutMirror<I>: IndexMut<I> + IndexMirror<I> + crate::__private::IndexesMut<I> {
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
pub trait IntoMirror<T>: Into<T> {
    fn into(self) -> T;
}

/// Every type has some `into` and some `try_into`.
pub trait IntoMarker: Sized {
    fn has_restrict_amp_try_into(self) -> crate::__private::Found<Self> {
        crate::__private::any()
    }

    fn has_restrict_amp_into(self) -> crate::__private::Found<Self> {
        crate::__private::any()
    }
}

impl<T> IntoMarker for T {}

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
    usize: bool u8 u16;
    i8: bool;
    i16: bool i8 u8;
    i32: bool i8 i16 u8 u16;
    i64: bool i8 i16 i32 u8 u16 u32;
    isize: bool i8 i16 u8;
    f32: bool i8 i16 u8 u16;
    f64: bool i8 i16 i32 u8 u16 u32 f32;
    char: u8;
}
