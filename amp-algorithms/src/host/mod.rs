//! Host code that stands in for kernels on the CPU accelerator.
//!
//! An algorithm that calls none of the user's closures can work on slices, with std and other crates. It can't borrow
//! an array that is poisoned or on a device. It then launches its kernels, which pass the poison on or refuse.

mod matrix;
mod team;

use amp::{Accelerator, Element, ViewMut};

pub use self::matrix::{Matrix, MatrixMut};
pub use self::team::{for_each, parts_for};

/// Whether each argument is on the CPU accelerator, or is a view of host memory.
pub fn holds<const N: usize>(homes: [Option<Accelerator>; N]) -> bool {
    homes.iter().flatten().all(|home| home.info().is_cpu)
}

/// Borrows an output whose elements will all be written. As after a launch, a whole array loses its poison.
pub fn overwritten<'a, T: Element>(out: &'a mut ViewMut<T, 2>, filler: T) -> Option<MatrixMut<'a, T>> {
    if MatrixMut::of(out).is_none() {
        out.fill(filler).ok()?;
    }
    MatrixMut::of(out)
}

/// Calls `run`, compiled for wide vectors if the processor has them. That reaches only what is inlined into it.
#[inline(always)]
pub fn vectorised<R>(run: impl FnOnce() -> R) -> R {
    #[cfg(all(target_arch = "x86_64", not(target_feature = "avx2"), not(debug_assertions)))]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn wide<R>(run: impl FnOnce() -> R) -> R {
            run()
        }

        // SAFETY: the processor has AVX2.
        return unsafe { wide(run) };
    }
    run()
}
