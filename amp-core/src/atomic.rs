//! Numbers that many threads change at once.

use std::marker::PhantomData;
use std::ops::{self, Index};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use amp_runtime::Shift;
use amp_syntax::{Cloning, Role, Shape, Type};

use crate::array::Array;
use crate::closure::has_elements;
use crate::data::{Data, Element, record};
use crate::extent::{Extent, Within};
use crate::facts::sequences;
use crate::library::{cloned_by_copy, everywhere};
use crate::twin::{copy_impls, marked};
use crate::view::{ViewMut, Window, sizes};

/// A `u32`, an `i32` or an `f32` that threads change together, in [an array](Array::atomic) or in tile memory.
///
/// Its methods are std's without an ordering: each is relaxed, and returns the number that was there. Integers wrap.
/// The order of additions is the device's own, so the last bits of a sum of floats vary from run to run.
///
/// ```
/// use amp::prelude::*;
///
/// let (x, mut odd) = (Array::from_slice(&[1u32, 2, 3, 5, 8, 13, 21, 34])?, Array::<u32>::zeros(2)?);
/// parallel_for_each(x.extent().tile::<4>(), amp!(|t| {
///     let count = t.tile_static::<Atomic<u32>>();
///     count.fetch_add(x[t] % 2);
///     t.barrier();
///     if t.local == 0 {
///         odd[t.tile] = count.load();
///     }
/// }))?;
/// assert_eq!(odd.to_vec()?, [3, 2]);
/// # Ok::<(), amp::Error>(())
/// ```
#[repr(transparent)]
pub struct Atomic<T>(AtomicU32, PhantomData<T>);

/// An element whose numbers can be [`Atomic`]: `u32`, `i32`, `f32`, or a fixed array of them. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "AMP0004: `{Self}` has no atomic operations",
    note = "they exist for `u32`, `i32`, `f32` and fixed arrays of them; `cast` makes such a view of other elements"
)]
pub trait AtomicElement: Element + Sealed {
    /// `Atomic<Self>`, or an array of them.
    type Atomic;
}

/// No other crate can name it.
pub trait Sealed {}

impl<T: AtomicElement, const N: usize> Sealed for [T; N] {}

impl<T: AtomicElement, const N: usize> AtomicElement for [T; N] {
    type Atomic = [T::Atomic; N];
}

/// An array or a view whose elements a kernel changes atomically. Only a kernel can index it.
pub struct AtomicView<'a, T, const N: usize = 1> {
    /// Its raw pointers keep the view on one host thread, so launches that use it run one after another.
    pub(crate) window: Window<T, N>,
    borrow: PhantomData<&'a mut [T]>,
}

copy_impls! { [T, const N: usize] AtomicView<'_, T, N>; }
cloned_by_copy!([T, const N: usize] AtomicView<'_, T, N>);
sizes!(AtomicView<'_, T, N> => window.layout);

impl<T: AtomicElement, const N: usize> Array<T, N> {
    /// Lends its elements to kernels as [`Atomic`]s. Call it in host code, and capture the result.
    ///
    /// ```
    /// use amp::prelude::*;
    ///
    /// let (rolls, mut counts) = (Array::from_slice(&[0usize, 2, 2, 1, 2])?, Array::<u32>::zeros(3)?);
    /// let bins = counts.atomic();
    /// parallel_for_each(rolls.extent(), amp!(|i| bins[rolls[i]].fetch_add(1)))?;
    /// assert_eq!(counts.to_vec()?, [1, 1, 3]);
    /// # Ok::<(), amp::Error>(())
    /// ```
    pub fn atomic(&mut self) -> AtomicView<'_, T, N> {
        AtomicView { window: self.window(), borrow: PhantomData }
    }
}

impl<T: AtomicElement, const N: usize> ViewMut<'_, T, N> {
    /// As [`Array::atomic`].
    pub fn atomic(&mut self) -> AtomicView<'_, T, N> {
        AtomicView { window: self.window, borrow: PhantomData }
    }
}

impl<T: AtomicElement, I: Within<Extent<N>>, const N: usize> Index<I> for AtomicView<'_, T, N> {
    type Output = T::Atomic;

    #[inline(always)]
    #[track_caller]
    fn index(&self, index: I) -> &T::Atomic {
        let window = self.window.in_kernel().expect("only a kernel can index an atomic view; read the array itself");
        // SAFETY: the index was checked, the two types have one layout, and while the view lives every access to
        // its elements is atomic.
        unsafe { &*window.lent_element(index.coordinates().0).cast() }
    }
}

/// The methods that one instruction does. `$native` is std's for the same.
macro_rules! instructions {
    ($ty:ty: $($(#[$doc:meta])* $name:ident $op:ident |$word:ident, $value:ident| $native:expr;)*) => {
        impl Atomic<$ty> {$(
            $(#[$doc])*
            #[inline]
            pub fn $name(&self, $value: $ty) -> $ty {
                let $word = &self.0;
                <$ty>::from_ne_bytes($native.to_ne_bytes())
            }
        )*}

        #[library]
        impl Atomic<$ty> {$(
            #[intrinsic(Atomic(__amp::AtomicOp::$op))]
            pub fn $name(&self, _: $ty) -> $ty {}
        )*}
    };
}

macro_rules! numbers {
    ($($ty:ty: |$number:ident| $bits:expr;)*) => {$(
        impl Sealed for $ty {}

        impl AtomicElement for $ty {
            type Atomic = Atomic<$ty>;
        }

        // SAFETY: it has the layout of its number.
        unsafe impl Data for Atomic<$ty> {
            const TYPE: &'static Type = &Type::of::<Self>(<$ty>::TYPE.kind);
        }

        instructions! { $ty:
            /// Stores `value`.
            swap Swap |word, value| word.swap(Self::bits(value), Relaxed);
        }

        impl Atomic<$ty> {
            /// Reads the number.
            #[inline]
            pub fn load(&self) -> $ty {
                <$ty>::from_ne_bytes(self.0.load(Relaxed).to_ne_bytes())
            }

            /// Stores `value`, and returns nothing.
            #[inline]
            pub fn store(&self, value: $ty) {
                self.0.store(Self::bits(value), Relaxed);
            }

            #[inline]
            fn swap_if(&self, current: $ty, new: $ty) -> $ty {
                let (Ok(old) | Err(old)) = self.0.compare_exchange(Self::bits(current), Self::bits(new), Relaxed, Relaxed);
                <$ty>::from_ne_bytes(old.to_ne_bytes())
            }
        }

        #[library]
        impl Atomic<$ty> {
            #[intrinsic(Atomic(__amp::AtomicOp::Load))]
            pub fn load(&self) -> $ty {}

            pub fn store(&self, value: $ty) {
                crate::library::intrinsics::atomic_store(self, value);
            }

            #[intrinsic(Atomic(__amp::AtomicOp::CompareExchange))]
            fn swap_if(&self, _: $ty, _: $ty) -> $ty {}
        }

        everywhere! {
            impl Atomic<$ty> {
                /// Stores `new` if the number has the bits of `current`. `Ok` and `Err` hold what was there.
                #[inline]
                pub fn compare_exchange(&self, current: $ty, new: $ty) -> Result<$ty, $ty> {
                    let old = self.swap_if(current, new);
                    if Self::bits(old) == Self::bits(current) { Ok(old) } else { Err(old) }
                }

                /// As [`compare_exchange`](Self::compare_exchange), but allowed to fail for no reason.
                #[inline]
                pub fn compare_exchange_weak(&self, current: $ty, new: $ty) -> Result<$ty, $ty> {
                    self.compare_exchange(current, new)
                }

                /// Stores what `change` makes of the number, unless that is `None`. It tries again if another thread
                /// comes between.
                #[inline]
                pub fn fetch_update(&self, mut change: impl FnMut($ty) -> Option<$ty>) -> Result<$ty, $ty> {
                    let mut old = self.load();
                    while let Some(new) = change(old) {
                        match self.compare_exchange(old, new) {
                            Ok(_) => return Ok(old),
                            Err(found) => old = found,
                        }
                    }
                    Err(old)
                }

                #[inline(always)]
                fn bits($number: $ty) -> u32 {
                    $bits
                }
            }
        }
    )*};
}

numbers! {
    u32: |number| number;
    i32: |number| number as u32;
    f32: |number| number.to_bits();
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        instructions! { $ty:
            /// Adds `value`.
            fetch_add Add |word, value| word.fetch_add(Self::bits(value), Relaxed);
            /// Subtracts `value`.
            fetch_sub Sub |word, value| word.fetch_sub(Self::bits(value), Relaxed);
            /// Keeps only the bits that `value` has.
            fetch_and And |word, value| word.fetch_and(Self::bits(value), Relaxed);
            /// Sets the bits that `value` has.
            fetch_or Or |word, value| word.fetch_or(Self::bits(value), Relaxed);
            /// Flips the bits that `value` has.
            fetch_xor Xor |word, value| word.fetch_xor(Self::bits(value), Relaxed);
            /// Keeps the lesser of it and `value`.
            fetch_min Min |word, value| Self::update(word, |old| old.min(value));
            /// Keeps the greater of it and `value`.
            fetch_max Max |word, value| Self::update(word, |old| old.max(value));
        }
    )*};
}

integers!(u32, i32);

instructions! { f32:
    /// Adds `value`.
    fetch_add Add |word, value| Self::update(word, |old| old + value);
    /// Subtracts `value`.
    fetch_sub Sub |word, value| Self::update(word, |old| old - value);
}

everywhere! {
    impl Atomic<f32> {
        /// Keeps the lesser of it and `value`. As with [`f32::min`], a number wins over a NaN.
        pub fn fetch_min(&self, value: f32) -> f32 {
            let (Ok(old) | Err(old)) = self.fetch_update(|old| (value < old || old.is_nan()).then_some(value));
            old
        }

        /// Keeps the greater of it and `value`. As with [`f32::max`], a number wins over a NaN.
        pub fn fetch_max(&self, value: f32) -> f32 {
            let (Ok(old) | Err(old)) = self.fetch_update(|old| (value > old || old.is_nan()).then_some(value));
            old
        }
    }
}

impl<T: bytemuck::Pod> Atomic<T> {
    /// A compare-and-swap loop, for operations that the host has no instruction for. Returns the old bits.
    #[inline]
    fn update(word: &AtomicU32, change: impl Fn(T) -> T) -> u32 {
        let changed = |old| Some(bytemuck::cast(change(bytemuck::cast(old)))).filter(|new| *new != old);
        let (Ok(old) | Err(old)) = word.fetch_update(Relaxed, Relaxed, changed);
        old
    }
}

has_elements!(AtomicView<'_, T, N>);

// SAFETY: the offset is rustc's, and the view never changes.
unsafe impl<T: Data, const N: usize> Data for AtomicView<'_, T, N> {
    const TYPE: &'static Type = &record!(window: Window::<T, N>::TYPE).with_role(Role::Wrapper);

    #[inline(always)]
    fn lend_arrays(&mut self, shift: Shift) {
        self.window.lend_arrays(shift);
    }
}

marked!([T] Atomic<T> = Shape::plain(&[], Cloning::Written));
marked!([T, const N: usize] AtomicView<'_, T, N> = Shape::plain(&["window"], Cloning::Bitwise));
sequences!([T, const N: usize] AtomicView<'_, T, N>;);

/// A bound that nothing meets.
#[diagnostic::on_unimplemented(
    message = "AMP0002: an `Atomic` has no operators",
    label = "not atomic",
    note = "write `.fetch_add(n)` for `+= n`; there are also `fetch_sub`, `fetch_and`, `fetch_or`, `fetch_xor` and `fetch_update`"
)]
pub trait AtomicOperand {}

/// These impls never apply. They give `counts[i] += 1` an error that names `fetch_add`.
macro_rules! atomic_operators {
    ($($name:ident $mirror:ident $method:ident,)*) => {$(
        #[doc(hidden)]
        impl<T, R: AtomicOperand> ops::$name<R> for Atomic<T> {
            fn $method(&mut self, _: R) {}
        }

        #[diagnostic::do_not_recommend]
        impl<T, R: AtomicOperand> crate::library::$mirror<R> for Atomic<T> {}
    )*};
}

atomic_operators! {
    AddAssign AddAssignMirror add_assign,
    SubAssign SubAssignMirror sub_assign,
    BitAndAssign BitAndAssignMirror bitand_assign,
    BitOrAssign BitOrAssignMirror bitor_assign,
    BitXorAssign BitXorAssignMirror bitxor_assign,
}
