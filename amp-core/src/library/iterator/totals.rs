//! `Sum` and `Product`.

// `#[library]` adds a mirror to a bound by its name, so these aliases mean std's traits alone.
use std::iter::{Product as StdProduct, Sum as StdSum};
use std::ops::{Add, Mul};

use crate::library::intrinsics::cast;
use crate::library::operators::Operand;

#[library]
#[diagnostic::on_unimplemented(
    message = "AMP0002: the sum of `{A}`s as a `{Self}` is not restrict(amp)",
    label = "not restrict(amp)",
    note = "if the `Sum` impl is yours, mark it `#[restrict(cpu, amp)]`; otherwise use `fold`"
)]
pub trait SumMirror<A = Self>: StdSum<A> {
    fn sum<I: Iterator<Item = A>>(items: I) -> Self;
}

#[library]
#[diagnostic::on_unimplemented(
    message = "AMP0002: the product of `{A}`s as a `{Self}` is not restrict(amp)",
    label = "not restrict(amp)",
    note = "if the `Product` impl is yours, mark it `#[restrict(cpu, amp)]`; otherwise use `fold`"
)]
pub trait ProductMirror<A = Self>: StdProduct<A> {
    fn product<I: Iterator<Item = A>>(items: I) -> Self;
}

#[library]
impl<T: Operand<Number = T> + StdSum<A> + Add<A, Output = T>, A: Operand> Sum<A> for T {
    fn sum<I: Iterator<Item = A>>(items: I) -> T {
        // Adding anything to -0.0 leaves it as it is, which is not so for 0.0.
        items.fold(cast(-0.0f32), |sum: T, item| sum + item)
    }
}

#[library]
impl<T: Operand<Number = T> + StdProduct<A> + Mul<A, Output = T>, A: Operand> Product<A> for T {
    fn product<I: Iterator<Item = A>>(items: I) -> T {
        items.fold(cast(1u32), |product: T, item| product * item)
    }
}
