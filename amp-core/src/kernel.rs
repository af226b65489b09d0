//! What `amp!` makes.

use std::marker::PhantomData;
use std::ops::Deref;

use crate::__private::{AmpClosure, FastMath, Position, Reflect, Repeatable, Slot, Takes};
use crate::data::Data;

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

/// An `amp!` closure whose parameters are the tuple `A`.
pub struct Lambda<A, F, C, D, G> {
    /// Runs on bitwise copies of the captures. It is `Fn` even if it writes to arrays, but not `Sync`.
    pub(crate) native: F,
    /// More copies, which a launch reads.
    pub(crate) captures: C,
    /// The closure as written. It never runs: it owns or borrows what the copies were made from.
    _guard: G,
    types: PhantomData<Slot<A, D>>,
}

impl<A, F, C, D, G> Lambda<A, F, C, D, G> {
    /// # Safety
    /// The parts are those of one `amp!` expansion.
    #[inline(always)]
    pub unsafe fn new(_: Slot<A>, native: F, captures: C, _describer: D, guard: G) -> Self {
        Self { native, captures, _guard: guard, types: PhantomData }
    }

    /// The same body, with other captures.
    ///
    /// # Safety
    /// The parts are those that its `amp!` expansion would have made from them.
    #[inline(always)]
    pub(crate) unsafe fn with_parts<N, K, H>(self, native: N, captures: K, guard: H) -> Lambda<A, N, K, D, H> {
        Lambda { native, captures, _guard: guard, types: PhantomData }
    }

    /// Waives Rust's rules for floats in this kernel, for speed. See [`Kernel`].
    #[inline(always)]
    pub fn fast_math(self) -> Lambda<A, F, C, FastMath<D>, G> {
        Lambda { native: self.native, captures: self.captures, _guard: self._guard, types: PhantomData }
    }
}

impl<A, F: Repeatable<A>, C: Data, D: Reflect, G> Lambda<A, F, C, D, G> {
    /// Shows the closure as the struct that it stands for, with exact types. See [`Kernel`].
    pub fn describe(&self) -> String {
        AmpClosure::describe(self)
    }
}

/// Call syntax follows `Deref`, so host code can call the closure.
impl<A, F, C, D, G> Deref for Lambda<A, F, C, D, G> {
    type Target = F;

    fn deref(&self) -> &F {
        &self.native
    }
}

/// A closure is `Copy` if it would be in plain Rust and holds no `Array`.
impl<A, F: Copy, C: Copy, D, G: Copy> Copy for Lambda<A, F, C, D, G> {}

/// One that borrows arrays is `Clone` too.
impl<A, F, C, D, G: Copy> Clone for Lambda<A, F, C, D, G> {
    fn clone(&self) -> Self {
        // SAFETY: the guard is `Copy`, so it owns nothing, and the other parts are only copies.
        unsafe { std::ptr::read(self) }
    }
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
