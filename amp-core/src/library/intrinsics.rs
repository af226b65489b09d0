//! The compiler's own functions, for the rest of the library. `amp_syntax::Intrinsic` says what each does.

use amp_syntax::tree::BinaryOp;
use amp_syntax::{AtomicOp, TileUse, Type, TypeId};

#[cfg(feature = "libm")]
pub(crate) use super::math::libm;
use crate::data::Data;

macro_rules! intrinsics {
    ($($intrinsic:ident $(($($argument:expr),*))? fn $name:ident[$($generics:tt)*]($($ty:ty),*) -> $result:ty;)*) => {$(
        #[library]
        #[intrinsic($intrinsic $(($($argument),*))?)]
        #[allow(clippy::empty_loop, clippy::extra_unused_type_parameters, reason = "the compiler never reads these bodies")]
        pub fn $name<$($generics)*>($(_: $ty),*) -> $result {
            loop {}
        }
    )*};
}
pub(super) use intrinsics;

intrinsics! {
    Same fn same[A, B](A) -> B;
    // `value as B`, where both are numbers. To make a vector, it casts each lane of a record, or repeats a number.
    cast_to(cast_target::<B>()) fn cast[A, B](A) -> B;
    IsHost fn is_host[]() -> bool;
    IsFolded fn is_folded[T](T) -> bool;
    Unpredictable fn note_unpredictable[]() -> ();
    Unreachable fn unreachable[T](()) -> T;
    Read fn read[T](&mut T) -> T;
    Write fn write[T](&mut T, T) -> ();
    Rank fn variant_rank[T](&T) -> u32;
    Element fn element[T](&[T], usize) -> &T;
    Element fn element_mut[T](&mut [T], usize) -> &mut T;
    Subslice fn subslice[T](&[T], usize, usize) -> &[T];
    FromFn fn array_from[T, const N: usize, F](&mut F, usize) -> [T; N];
    CloneElements fn clone_elements[T, const N: usize, F](&[T; N], F) -> [T; N];
    Compare(BinaryOp::Lt) fn is_less[A: ?Sized, B: ?Sized](&A, &B) -> bool;
    Compare(BinaryOp::Eq) fn is_equal[A: ?Sized, B: ?Sized](&A, &B) -> bool;
    Unchecked(BinaryOp::Add) fn plus[T](T, T) -> T;
    Unchecked(BinaryOp::Sub) fn minus[T](T, T) -> T;
    Unchecked(BinaryOp::Mul) fn times[T](T, T) -> T;
    Min fn least[T](T, T) -> T;
    Max fn greatest[T](T, T) -> T;
    HasSubgroups fn has_subgroups[](usize) -> bool;
    Shuffle fn shuffle[T](T, usize, usize) -> T;
    Ballot fn ballot[](bool, usize) -> u32;
    Loose(BinaryOp::Div) fn loose_div[T](T, T) -> T;
    Contracted fn contracted[T](T, T, T) -> T;
    Overflows(BinaryOp::Add) fn add_overflows[T](T, T) -> bool;
    Overflows(BinaryOp::Sub) fn sub_overflows[T](T, T) -> bool;
    Overflows(BinaryOp::Mul) fn mul_overflows[T](T, T) -> bool;
    TileMemory(TypeId(T::TYPE), TileUse::Any) fn tile_memory[T: Data](usize) -> &'static ();
    TileMemory(TypeId(T::TYPE), TileUse::Scratch) fn scratch_memory[T: Data](usize) -> &'static ();
    TileMemory(TypeId(T::TYPE), TileUse::Collective) fn collective_memory[T: Data](usize) -> &'static ();
    Atomic(AtomicOp::Store) fn atomic_store[A, T](&A, T) -> T;
}

/// Checks what the caller of an `unsafe` function has promised. rustc's closure would not, so the CPU avoids that.
#[library]
pub fn require(holds: bool, otherwise: &str) {
    note_unpredictable();
    assert!(holds, "unsafe precondition violated: {otherwise}");
}

/// What a call of `hint::unreachable_unchecked` runs.
#[library]
pub fn broken_promise() {
    require(false, "`unreachable_unchecked` was reached");
}

/// The number or the vector that a generic type has turned out to be.
fn cast_target<T>() -> &'static Type {
    let vector = || super::ecosystem::vector_with_id(amp_syntax::id_of::<T>());
    super::primitive_type::<T>().or_else(vector).expect("the library casts only to numbers and vectors")
}
