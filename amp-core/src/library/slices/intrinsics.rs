//! The compiler's functions for slices. `amp_syntax::SliceOp` says what each does.

use amp_syntax::SliceOp;

use crate::library::intrinsics::intrinsics;

intrinsics! {
    Slice(SliceOp::Lend) fn lend[C, Slice](&C, usize, usize) -> Slice;
    Slice(SliceOp::Coordinates) fn coordinates[I, const N: usize](I) -> [usize; N];
    Slice(SliceOp::Array) fn first_array[T, const N: usize](&[T], usize) -> &[T; N];
    Slice(SliceOp::Chunks) fn arrays_in[T, const N: usize](&[T], usize, usize) -> &[[T; N]];
    Slice(SliceOp::Flattened) fn flattened[T, const N: usize](&[[T; N]], usize, usize) -> &[T];
    Slice(SliceOp::Only) fn only[T](&T) -> &[T];
    Slice(SliceOp::Identical) fn are_identical[T](&T, &T) -> bool;
    Slice(SliceOp::HasState) fn has_state[F](&F) -> bool;
}
