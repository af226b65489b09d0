//! The loops that call a native closure, written for LLVM to vectorise.

use super::thread_state::{assume_unshifted, for_each_shift};
use crate::backend::Span;

/// Calls `run`, compiled for the widest vectors that the processor has. Rust never fuses floats, so results are the same.
///
/// `native` is known not to change only while it is a parameter of a function that is not inlined. That lets its
/// captures stay in registers and the inner loop vectorise.
#[inline(always)]
fn optimised<N>(native: &N, run: impl FnOnce(&N)) {
    #[inline(never)]
    fn portable<N>(native: &N, run: impl FnOnce(&N)) {
        run(native);
    }

    // A debug build has no vectors, so a second copy would only slow it down.
    #[cfg(all(target_arch = "x86_64", not(target_feature = "avx2"), any(test, not(debug_assertions))))]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
        #[inline(never)]
        #[target_feature(enable = "avx2,fma")]
        fn wide<N>(native: &N, run: impl FnOnce(&N)) {
            run(native);
        }

        // SAFETY: the processor has both.
        return unsafe { wide(native, run) };
    }
    portable(native, run);
}

/// Calls `native` for each thread of `span`. `index` is given the last axis first.
pub fn run_span<I, R>(native: &impl Fn(I) -> R, index: impl Fn([usize; 3]) -> I, span: &Span) {
    optimised(
        native,
        #[inline(always)]
        |native| run_rows(native, index, span),
    );
}

#[inline(always)]
fn run_rows<I, R>(native: &impl Fn(I) -> R, index: impl Fn([usize; 3]) -> I, span: &Span) {
    let [width, height, _] = span.domain;
    let interior = span.interior.clone();
    let [mut start, mut y, mut z] = unfold(span.threads.start, span.domain);
    let mut left = span.threads.len();
    while left > 0 {
        let boundary = if start < interior.start {
            interior.start
        } else if start < interior.end {
            interior.end
        } else {
            width
        };
        let end = start + left.min(boundary - start).min(u32::MAX as usize);
        if interior.contains(&start) {
            // Copies, since a counter whose address is taken keeps the other loop from vectorising.
            let index = &index;
            let first = [start, y, z];
            let len = (end - start) as u32;
            optimised(
                native,
                #[inline(always)]
                move |native| slide(native, index, first, len, span),
            );
        } else {
            for x in start..end {
                // SAFETY: this is not within `slide`.
                unsafe { assume_unshifted() };
                let cursor = Cursor([x, y, z], span);
                native(index([x, y, z]));
                std::mem::forget(cursor);
            }
        }
        left -= end - start;
        start = end;
        if start == width {
            start = 0;
            y += 1;
            if y == height {
                y = 0;
                z += 1;
            }
        }
    }
}

/// As [`run_span`], for threads that have loops of their own. It makes one copy of `native`, and never slides.
pub fn run_heavy<I, R>(native: &impl Fn(I) -> R, index: impl Fn([usize; 3]) -> I, span: &Span) {
    optimised(
        native,
        #[inline(always)]
        |native| run_each(native, index, span),
    );
}

#[inline(always)]
fn run_each<I, R>(native: &impl Fn(I) -> R, index: impl Fn([usize; 3]) -> I, span: &Span) {
    let [width, height, _] = span.domain;
    let mut x = span.threads.start % width;
    let mut row = span.threads.start / width;
    for _ in span.threads.clone() {
        // SAFETY: nothing here slides.
        unsafe { assume_unshifted() };
        let cursor = Cursor(if row < height { [x, row, 0] } else { [x, row % height, row / height] }, span);
        native(index(cursor.0));
        std::mem::forget(cursor);
        (x, row) = if x + 1 == width { (0, row + 1) } else { (x + 1, row) };
    }
}

/// Runs `len` threads of a row, all under the first one's index, while arrays add each thread's distance from it.
///
/// In a stencil such as `b[x] = a[x.saturating_sub(1)]`, the edge tests are then constant, and leave the loop.
///
/// An array checks the index that the last of them will reach. So if the proof that allows this were wrong, results would be
/// too, but no thread would leave an array.
#[inline(always)]
fn slide<I, R>(
    native: &impl Fn(I) -> R,
    index: &impl Fn([usize; 3]) -> I,
    [x, y, z]: [usize; 3],
    len: u32,
    span: &Span,
) {
    for_each_shift(
        len,
        #[inline(always)]
        |shift| {
            let cursor = Cursor([x + shift, y, z], span);
            native(index([x, y, z]));
            std::mem::forget(cursor);
        },
    );
}

/// The `x`, `y` and `z` of the position that is `number`th in row-major order.
#[inline(always)]
pub(crate) fn unfold(number: usize, [width, height, _]: [usize; 3]) -> [usize; 3] {
    [number % width, number / width % height, number / width / height]
}

/// Records which thread panicked. It stays in registers, and is dropped only when a panic unwinds through it.
struct Cursor<'a>([usize; 3], &'a Span);

impl Drop for Cursor<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.1.stopped_at.set(self.0);
    }
}
