//! The bound for code that is generic over numbers.

use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Sub, SubAssign};

use crate::data::{DeviceScalar, Element, Primitive};
use crate::library as mirror;

macro_rules! number {
    ($($bounds:tt)*) => {
        /// Any integer or float of up to 64 bits: the bound that lets generic host code do arithmetic in a kernel.
        ///
        /// It has `+ - * /`, their assignments, comparisons, and `default()` for zero.
        ///
        /// ```
        /// use amp::prelude::*;
        ///
        /// fn scale<T: amp::Number>(values: &mut Array<T>, by: T) -> amp::Result<()> {
        ///     parallel_for_each(values.extent(), amp!(|i| values[i] *= by))
        /// }
        ///
        /// let mut values = Array::from_slice(&[1u32, 2])?;
        /// scale(&mut values, 3)?;
        /// assert_eq!(values.to_vec()?, [3, 6]);
        /// # Ok::<(), amp::Error>(())
        /// ```
        #[diagnostic::on_unimplemented(
            message = "AMP0004: `{Self}` is not a `Number`",
            label = "not an integer or a float of up to 64 bits",
            note = "for a generic type, add the bound `amp::Number`",
            note = "to total other values, `map` them to numbers, or use `reduce(identity, amp!(|a, b| ..))`"
        )]
        pub trait Number: $($bounds)* + DeviceScalar {}

        #[diagnostic::do_not_recommend]
        impl<T: $($bounds)* + DeviceScalar> Number for T {}

        /// A [`Number`], a `u128` or an `i128`.
        #[diagnostic::on_unimplemented(message = "AMP0004: `{Self}` is not a `Number`", label = "not an integer or a float")]
        pub trait AnyNumber: $($bounds)* {}

        #[diagnostic::do_not_recommend]
        impl<T: $($bounds)*> AnyNumber for T {}
    };
}

number! {
    Element + Primitive<Itself = Self> + std::fmt::Debug + Default + PartialOrd
        + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
        + AddAssign + SubAssign + MulAssign + DivAssign
        + mirror::DefaultMirror + mirror::CloneMirror + mirror::PartialOrdMirror
        + mirror::AddMirror + mirror::SubMirror + mirror::MulMirror + mirror::DivMirror
        + mirror::AddAssignMirror + mirror::SubAssignMirror + mirror::MulAssignMirror + mirror::DivAssignMirror
}

/// An [`Element`] that amp code can compare with `<`, as a chain's `min` and `max` do.
///
/// These are numbers, `bool` and `char`; tuples, fixed arrays and `Option`s of them; and marked types whose `PartialOrd`
/// is derived or marked.
#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't compare a `{Self}` with `<`",
    label = "not `Ordered`",
    note = "for a type of yours, put `#[restrict(amp)]` above `#[derive(Clone, Copy, PartialEq, PartialOrd)]`",
    note = "for a generic type, add the bound `amp::Ordered`"
)]
pub trait Ordered: Element + mirror::PartialOrdMirror {}

#[diagnostic::do_not_recommend]
impl<T: Element + mirror::PartialOrdMirror> Ordered for T {}
