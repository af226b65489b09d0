//! Runs rayon's loops with the target features that amp's CPU accelerator picks at run time.

use rayon::prelude::*;

/// Calls `work` in parallel with the number of each chunk of `out`, and the chunk.
///
/// Only code that is inlined here gets the features. So `work` is `#[inline(always)]`, as is each function with a loop
/// that it calls.
pub fn for_each<T: Send>(out: &mut [T], len: usize, work: impl Fn(usize, &mut [T]) + Sync) {
    out.par_chunks_mut(len).enumerate().for_each(|(index, chunk)| optimised(&work, index, chunk));
}

/// The chunk of an input that has that number. The last may be short.
#[inline(always)]
pub fn nth<T>(values: &[T], len: usize, index: usize) -> &[T] {
    &values[index * len..values.len().min((index + 1) * len)]
}

/// As a parameter of a function that is not inlined, `chunk` is known to overlap nothing that `work` reads.
fn optimised<T>(work: &impl Fn(usize, &mut [T]), index: usize, chunk: &mut [T]) {
    #[inline(never)]
    fn portable<T>(work: &impl Fn(usize, &mut [T]), index: usize, chunk: &mut [T]) {
        work(index, chunk);
    }

    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
        #[inline(never)]
        #[target_feature(enable = "avx2,fma")]
        fn wide<T>(work: &impl Fn(usize, &mut [T]), index: usize, chunk: &mut [T]) {
            work(index, chunk);
        }

        // SAFETY: the processor has both.
        return unsafe { wide(work, index, chunk) };
    }
    portable(work, index, chunk);
}
