//! The types that can live on a device.

use std::marker::PhantomData;

use amp_runtime::Shift;
use amp_syntax::{Kind, Scalar, Type};

/// A type that an [`Array`](crate::Array) can hold: a `Copy` device type.
///
/// These are numbers, `bool` and `char`; tuples, fixed arrays, `Option`s and `Result`s
/// of them; and structs and enums marked `#[restrict(amp)]` that derive `Copy`.
#[diagnostic::on_unimplemented(
    message = "AMP0004: an `Array` can't hold `{Self}`",
    label = "not a `Copy` device type",
    note = "use numbers, `bool`, `char`, tuples or fixed arrays of them, \
            or a struct or an enum with `#[restrict(amp)]` above `#[derive(Clone, Copy)]`",
    note = "for a generic type, add the bound `amp::Element`; `amp::Number` and `amp::Float` imply it"
)]
pub trait Element: Data + Copy + Send + Sync + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Data + Copy + Send + Sync + 'static> Element for T {}

/// A device type that holds no references.
///
/// # Safety
/// `TYPE` describes the type's layout, and a bitwise copy is usable while the original lives.
#[diagnostic::on_unimplemented(
    message = "AMP0004: amp code can't use `{Self}`: it is not a device type",
    label = "not a device type",
    note = "device types are numbers, `bool`, `char`, `Array`, tuples, fixed arrays, `Option`s and `Result`s of them, \
            and structs and enums marked `#[restrict(amp)]`",
    note = "for a generic type, add the bound `amp::Element`",
    note = "for a `Vec` or a slice, capture a `View::new(data.len(), &data)?` of it, a `ViewMut` to write, or a copy by `Array::from_slice`",
    note = "write a captured closure as `amp!(..)`; mark a function that is passed on `#[restrict(cpu, amp)]`",
    note = "in a marked module, put `#[restrict(cpu)]` on a type or a function that only the host uses"
)]
pub unsafe trait Data: Sized {
    /// Its layout.
    #[doc(hidden)]
    const TYPE: &'static Type;

    /// Marks the arrays in a bitwise copy as lent to a kernel's thread on the CPU, which adds `shift` to its indices.
    #[doc(hidden)]
    #[inline(always)]
    fn lend_arrays(&mut self, _shift: Shift) {}
}

/// Any of Rust's numbers, `bool` or `char`.
///
/// If only one type meets the bounds on a literal with no suffix, rustc gives it that type, so a bound of ours could
/// change what `1` means. A bound on `Itself` is checked only after rustc has chosen.
///
/// # Safety
/// `AMP_TYPE` describes the type's layout.
pub unsafe trait Primitive: Copy {
    /// `Self`.
    type Itself;
    /// Its layout.
    const AMP_TYPE: &'static Type;
}

/// A [`Primitive`] of at most 64 bits.
#[diagnostic::on_unimplemented(
    message = "AMP0009: `{Self}` is not an `amp::Number`, which has at most 64 bits",
    note = "use a narrower integer, or write the operation as a closure, as in `reduce`"
)]
pub trait DeviceScalar {}

macro_rules! primitives {
    ($($ty:ty: $scalar:ident),*) => {$(
        // SAFETY: the scalar is the type itself.
        unsafe impl Primitive for $ty {
            type Itself = Self;
            const AMP_TYPE: &'static Type = &Type::of::<Self>(Kind::Scalar(Scalar::$scalar));
        }

        #[diagnostic::do_not_recommend]
        impl DeviceScalar for $ty {}
    )*};
}

// `u128` and `i128` are in `library/wide.rs`.
primitives!(bool: Bool, char: Char, f32: F32, f64: F64, i8: I8, i16: I16, i32: I32, i64: I64, isize: Isize);
primitives!(u8: U8, u16: U16, u32: U32, u64: U64, usize: Usize);

#[diagnostic::do_not_recommend]
// SAFETY: `Primitive` vouches for the layout.
unsafe impl<T: Primitive> Data for T {
    const TYPE: &'static Type = T::AMP_TYPE;
}

// SAFETY: an array is its elements.
unsafe impl<T: Data, const N: usize> Data for [T; N] {
    const TYPE: &'static Type = &Type::of::<Self>(Kind::Array(T::TYPE, N));

    #[inline(always)]
    fn lend_arrays(&mut self, shift: Shift) {
        if const { T::TYPE.holds_buffer() } {
            self.iter_mut().for_each(|element| element.lend_arrays(shift));
        }
    }
}

// SAFETY: it has no parts.
unsafe impl<T: ?Sized> Data for PhantomData<T> {
    const TYPE: &'static Type = <()>::TYPE;
}

/// The [`Type`] of `Self` as a record, from the name and the `Type` of each field that a device sees.
macro_rules! record {
    ($($field:tt: $ty:expr),*) => {
        amp_syntax::Type::of::<Self>(amp_syntax::Kind::Record(const {
            &[$(amp_syntax::Field { name: stringify!($field), offset: std::mem::offset_of!(Self, $field), ty: $ty }),*]
        }))
    };
}
pub(crate) use record;

macro_rules! tuples {
    ($(($($position:tt $part:ident)*))*) => {$(
        // SAFETY: the offsets are rustc's.
        unsafe impl<$($part: Data),*> Data for ($($part,)*) {
            const TYPE: &'static Type = &record!($($position: $part::TYPE),*);

            #[inline(always)]
            #[allow(unused_variables, reason = "`()` has no parts")]
            fn lend_arrays(&mut self, shift: Shift) {
                $(self.$position.lend_arrays(shift);)*
            }
        }
    )*};
}

/// Calls a macro with the positions and some names for the parts of each tuple that kernels have.
macro_rules! each_tuple {
    ($callback:ident) => {
        $callback! {
            () (0 A) (0 A 1 B) (0 A 1 B 2 C) (0 A 1 B 2 C 3 D) (0 A 1 B 2 C 3 D 4 E) (0 A 1 B 2 C 3 D 4 E 5 F)
            (0 A 1 B 2 C 3 D 4 E 5 F 6 G) (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H) (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I)
            (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J) (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K)
            (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K 11 L)
        }
    };
}
pub(crate) use each_tuple;

each_tuple!(tuples);

/// The value of a field of an enum that is being built from a device's bytes.
///
/// # Safety
/// `fill` writes a valid `T` when it is given this index.
pub unsafe fn built<T>(index: usize, fill: amp_syntax::Builder<'_>) -> T {
    let mut room = std::mem::MaybeUninit::<T>::uninit();
    fill(index, room.as_mut_ptr().cast());
    // SAFETY: the caller vouches for `fill`.
    unsafe { room.assume_init() }
}
