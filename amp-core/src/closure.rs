//! The bounds for generic code that takes an `amp!` closure, and a way to run one once.

use amp_runtime::Result;

use crate::__private::Takes;
use crate::{Array, Element, amp, parallel_for_each};

macro_rules! closure_bounds {
    ($($(#[$doc:meta])* $name:ident($($parameter:ident),*);)*) => {$(
        $(#[$doc])*
        #[diagnostic::on_unimplemented(
            message = "AMP0001: this is not an `amp!` closure with the parameters and the result that are needed here",
            label = "not such a closure",
            note = "wrap the closure, as in `amp!(|x| ..)`"
        )]
        pub trait $name<$($parameter,)* R>: Takes<($($parameter,)*), Function: Fn($($parameter),*) -> R> {}

        #[diagnostic::do_not_recommend]
        impl<$($parameter,)* R, L: Takes<($($parameter,)*), Function: Fn($($parameter),*) -> R>> $name<$($parameter,)* R> for L {}
    )*};
}

closure_bounds! {
    /// An [`amp!`] closure that takes nothing and returns an `R`. See [`Fn1`].
    Fn0();
    /// An [`amp!`] closure that takes an `A` and returns an `R`, or a reference to one.
    ///
    /// A kernel can capture it, call it, and pass it on as an `impl Fn(A) -> R`.
    ///
    /// ```
    /// use amp::prelude::*;
    ///
    /// fn map<T: amp::Element>(values: &mut Array<T>, f: impl amp::Fn1<T, T>) -> amp::Result<()> {
    ///     parallel_for_each(values.extent(), amp!(|i| values[i] = f(values[i])))
    /// }
    ///
    /// let (mut values, step) = (Array::from_slice(&[1, 2])?, 10);
    /// map(&mut values, amp!(|x| x + step))?;
    /// assert_eq!(values.to_vec()?, [11, 12]);
    /// # Ok::<(), amp::Error>(())
    /// ```
    Fn1(A);
    /// An [`amp!`] closure that takes an `A` and a `B` and returns an `R`. See [`Fn1`].
    Fn2(A, B);
    /// An [`amp!`] closure that takes three arguments and returns an `R`. See [`Fn1`].
    Fn3(A, B, C);
    /// An [`amp!`] closure that takes four arguments and returns an `R`. See [`Fn1`].
    Fn4(A, B, C, D);
}

/// Runs a closure once on the default accelerator, and returns its value. It is made for unit tests.
///
/// # Errors
/// As [`parallel_for_each`], and any fault of the closure.
///
/// ```
/// use amp::prelude::*;
///
/// #[restrict(amp)]
/// fn multiply(a: i32) -> impl Fn(i32) -> i32 {
///     move |b| a * b
/// }
///
/// assert_eq!(amp::eval(amp!(|| multiply(3)(18)))?, 54);
/// # Ok::<(), amp::Error>(())
/// ```
pub fn eval<R: Element>(closure: impl Fn0<R>) -> Result<R> {
    // A fault reaches the reader through what the kernel writes, and an `R` may have no size.
    let mut result = Array::<(R, bool)>::zeros(1)?;
    parallel_for_each(1, amp!(|only| result[only] = (closure(), true)))?;
    Ok(result.get(0)?.0)
}
