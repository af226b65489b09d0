//! The compiler's own functions, for the rest of the library. `amp_syntax::Intrinsic` says what each does.

#![allow(clippy::empty_loop, reason = "the compiler never reads these bodies")]

use amp_macros::library;

use crate::data::Data;

macro_rules! intrinsics {
    ($($intrinsic:ident $(($operator:ident))? fn $name:ident[$($generics:tt)*]($($ty:ty),*) -> $result:ty;)*) => {$(
        #[library]
        #[intrinsic($intrinsic $((__amp::tree::BinaryOp::$operator))?)]
        pub fn $name<$($generics)*>($(_: $ty),*) -> $result {
            loop {}
        }
    )*};
}

intrinsics! {
    Same fn same[A, B](A) -> B;
    Unreachable fn unreachable[T](()) -> T;
    Read fn read[T](&mut T) -> T;
    Write fn write[T](&mut T, T) -> ();
    Rank fn variant_rank[T](&T) -> u32;
    Element fn element[T](&[T], usize) -> &T;
    Element fn element_mut[T](&mut [T], usize) -> &mut T;
    Subslice fn subslice[T](&[T], usize, usize) -> &[T];
    FromFn fn array_from[T, const N: usize, F](&mut F, usize) -> [T; N];
    CloneElements fn clone_elements[T, const N: usize, F](&[T; N], F) -> [T; N];
    Compare(Lt) fn is_less[A: ?Sized, B: ?Sized](&A, &B) -> bool;
    Compare(Eq) fn is_equal[A: ?Sized, B: ?Sized](&A, &B) -> bool;
    Unchecked(Add) fn plus[T](T, T) -> T;
    Unchecked(Sub) fn minus[T](T, T) -> T;
    Unchecked(Mul) fn times[T](T, T) -> T;
    Min fn least[T](T, T) -> T;
    Max fn greatest[T](T, T) -> T;
    HasSubgroups fn has_subgroups[](usize) -> bool;
    Shuffle fn shuffle[T](T, usize, usize) -> T;
    Overflows(Add) fn add_overflows[T](T, T) -> bool;
    Overflows(Sub) fn sub_overflows[T](T, T) -> bool;
    Overflows(Mul) fn mul_overflows[T](T, T) -> bool;
}

/// `value as B`, where both are scalars.
#[library]
#[intrinsic(Cast(__amp::scalar_of::<B>()))]
pub fn cast<A, B>(_: A) -> B {
    loop {}
}

#[library]
#[intrinsic(TileMemory(__amp::TypeId(T::TYPE), true))]
pub fn tile_memory<T: Data>(_: usize) -> &'static () {
    loop {}
}

#[library]
#[intrinsic(TileMemory(__amp::TypeId(T::TYPE), false))]
pub fn scratch_memory<T: Data>(_: usize) -> &'static () {
    loop {}
}

#[library]
#[intrinsic(Atomic(__amp::AtomicOp::Store))]
pub fn atomic_store<A, T>(_: &A, _: T) -> T {
    loop {}
}
