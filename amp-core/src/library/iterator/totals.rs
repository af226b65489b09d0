//! `Sum` and `Product`.

// `#[library]` adds a mirror to a bound by its name, so these aliases mean std's traits alone.
use std::iter::{Product, Product as StdProduct, Sum, Sum as StdSum};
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
        // Adding anything to -0.0 leaves it as it is, which is not so for 0.0. But glam starts from that.
        items.fold(cast(const { if T::LANEWISE.is_some() { 0.0 } else { -0.0f32 } }), |sum: T, item| sum + item)
    }
}

#[library]
impl<T: Operand<Number = T> + StdProduct<A> + Mul<A, Output = T>, A: Operand> Product<A> for T {
    fn product<I: Iterator<Item = A>>(items: I) -> T {
        items.fold(cast(1u32), |product: T, item| product * item)
    }
}

/// A total of `Option`s or of `Result`s, which stops at the first failure.
macro_rules! fallible {
    ($($trait:ident $method:ident),*) => {$(
        #[library]
        impl<T: $trait<A>, A> $trait<Option<A>> for Option<T> {
            fn $method<I: Iterator<Item = Option<A>>>(items: I) -> Option<T> {
                items.map(|item| item.ok_or(())).$method::<Result<T, ()>>().ok()
            }
        }

        #[library]
        impl<T: $trait<A>, A, E> $trait<Result<A, E>> for Result<T, E> {
            fn $method<I: Iterator<Item = Result<A, E>>>(items: I) -> Result<T, E> {
                let mut failure = None;
                let total = T::$method(items.map_while(|item| item.map_err(|error| failure = Some(error)).ok()));
                if let Some(error) = failure { Err(error) } else { Ok(total) }
            }
        }
    )*};
}

fallible!(Sum sum, Product product);
