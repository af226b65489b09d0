//! The bounds for generic code that takes an `amp!` closure.

use super::Takes;
use crate::data::Data;
use crate::facts::Position;
use crate::twin::Reflect;

/// An [`amp!`](crate::amp!) closure that takes the index `I`, or a reference to one.
///
/// `I` is `usize`, `[usize; N]` or a [`TiledIndex`](crate::TiledIndex). This trait is sealed.
///
/// ```
/// use amp::prelude::*;
///
/// fn adder(values: &mut Array<u32>, step: u32) -> impl amp::Kernel<usize> {
///     amp!(move |i| values[i] += step)
/// }
///
/// let mut values = Array::from_slice(&[1, 2])?;
/// parallel_for_each(2, adder(&mut values, 10))?;
/// assert_eq!(values.to_vec()?, [11, 12]);
/// # Ok::<(), amp::Error>(())
/// ```
///
/// Every `amp!` closure has `describe()`, which shows it as the struct that it stands for. The text
/// is for people, and its form may change.
///
/// ```
/// use amp::prelude::*;
///
/// let (mut values, step) = (Array::from_slice(&[1u32, 2])?, 10);
/// let kernel = amp!(|i: usize| values[i] += step);
/// assert!(kernel.describe().contains("step: &u32, // by reference"));
/// # Ok::<(), amp::Error>(())
/// ```
///
/// `fast_math()` lets a driver reorder and fuse the float arithmetic of a launched kernel and of all that it calls,
/// assume that no value is NaN or infinite, and use its own `/`, `sqrt`, `exp`, `sin` and the like. Integers and
/// faults stay as they are, and so does the CPU accelerator.
///
/// ```
/// use amp::prelude::*;
///
/// let mut values = Array::from_slice(&[1.0f32])?;
/// parallel_for_each(1, amp!(|i| values[i] = (2.0 * values[i] - 1.0).exp()).fast_math())?;
/// assert!((values.get(0)? - std::f32::consts::E).abs() < 1e-4);
/// # Ok::<(), amp::Error>(())
/// ```
///
/// `allow_races()` waives the check for data races, for speed or for an algorithm that tolerates them. A scalar that
/// threads race for then has an unspecified value, but memory stays safe. It combines with `fast_math()`. On a closure
/// that a kernel or an algorithm calls, it covers the arrays that this closure captures.
///
/// ```
/// use amp::prelude::*;
///
/// let mut winner = Array::<usize>::zeros(1)?;
/// assert!(parallel_for_each(100, amp!(|i| winner[0] = i)).and_then(|()| winner.get(0)).is_err());
/// winner.fill(0)?;
/// parallel_for_each(100, amp!(|i| winner[0] = i).allow_races())?;
/// assert!(winner.get(0)? < 100);
/// # Ok::<(), amp::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "AMP0001: this is not a kernel whose index is `{I}`",
    label = "not a kernel for this domain",
    note = "wrap the closure, as in `amp!(|i| ..)`; it takes one index: `i` at rank 1, `[row, column]` at rank 2"
)]
pub trait Kernel<I>: Takes<(I,), Function: Fn(I) -> <Self as Kernel<I>>::Output> {
    /// What it returns.
    #[doc(hidden)]
    type Output;

    /// What a launch needs. No other crate can make one, which seals the trait.
    #[doc(hidden)]
    fn parts(&mut self) -> Parts<'_, Self::Native>
    where
        I: Position;
}

/// What a launch needs of a kernel.
pub struct Parts<'a, F> {
    pub(crate) native: &'a F,
    pub(crate) captures: *const u8,
    pub(crate) describe: fn() -> amp_syntax::Kernel,
}

#[diagnostic::do_not_recommend]
impl<I, R, K: Takes<(I,), Function: Fn(I) -> R>> Kernel<I> for K {
    type Output = R;

    #[inline]
    fn parts(&mut self) -> Parts<'_, K::Native>
    where
        I: Position,
    {
        let (native, captures) = K::pieces(self);
        Parts {
            native,
            captures: std::ptr::from_ref(captures).cast(),
            describe: describe::<I, K::Captures, K::Describer>,
        }
    }
}

fn describe<I: Position, C: Data, D: Reflect>() -> amp_syntax::Kernel {
    amp_syntax::Kernel {
        function: D::reflect,
        captures: C::TYPE,
        rank: I::RANK,
        tile: I::TILE,
        fast_math: D::FAST_MATH,
    }
}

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
    /// An [`amp!`](crate::amp!) closure that takes nothing and returns an `R`. See [`Fn1`].
    Fn0();
    /// An [`amp!`](crate::amp!) closure that takes an `A` and returns an `R`, or a reference to one.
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
    /// An [`amp!`](crate::amp!) closure that takes an `A` and a `B` and returns an `R`. See [`Fn1`].
    Fn2(A, B);
    /// An [`amp!`](crate::amp!) closure that takes three arguments and returns an `R`. See [`Fn1`].
    Fn3(A, B, C);
    /// An [`amp!`](crate::amp!) closure that takes four arguments and returns an `R`. See [`Fn1`].
    Fn4(A, B, C, D);
}
