//! The mirrors of std's iterator traits.

use std::ops::Range;

use amp_macros::library;

use super::intrinsics::{element, same, unreachable};

#[library]
#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't use `{Self}` as an iterator",
    note = "if the `Iterator` impl is yours, mark it `#[restrict(cpu, amp)]`; docs/language.md lists those of std that amp code has"
)]
pub trait IteratorMirror: Iterator + Sized {
    /// Whether a loop that consumes it can count to `amp_steps` and call `amp_step`, in place of `next`.
    /// A counted loop needs no test for its end, and lets the launch prove its indices.
    const IS_COUNTED: bool = false;

    fn next(&mut self) -> Option<Self::Item>;

    fn amp_steps(&self) -> usize {
        unreachable(())
    }

    /// The item at a step, or `None` if that step yields nothing. Steps are taken in order, each once.
    fn amp_step(&mut self, _step: usize) -> Option<Self::Item> {
        unreachable(())
    }

    fn map<B, F: FnMut(Self::Item) -> B>(self, change: F) -> std::iter::Map<Self, F> {
        same(Map { inner: self, change })
    }

    fn fold<B, F: FnMut(B, Self::Item) -> B>(self, start: B, mut combine: F) -> B {
        let mut folded = start;
        for item in self {
            folded = combine(folded, item);
        }
        folded
    }
}

#[library]
#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't iterate over a `{Self}`",
    note = "if the `Iterator` or `IntoIterator` impl is yours, mark it `#[restrict(cpu, amp)]`; \
            over an `Array`, write `for k in 0..items.len()`"
)]
pub trait IntoIteratorMirror: IntoIterator<IntoIter: IteratorMirror> + Sized {
    fn into_iter(self) -> Self::IntoIter;
}

#[library]
impl<I: Iterator> IntoIterator for I {
    fn into_iter(self) -> I {
        self
    }
}

#[library]
pub struct Map<I, F> {
    inner: I,
    change: F,
}

#[library]
impl<B, I: Iterator, F: FnMut(I::Item) -> B> Iterator for std::iter::Map<I, F> {
    const IS_COUNTED: bool = I::IS_COUNTED;

    fn next(&mut self) -> Option<B> {
        let this: &mut Map<I, F> = same(self);
        Some((this.change)(this.inner.next()?))
    }

    fn amp_steps(&self) -> usize {
        same::<_, &Map<I, F>>(self).inner.amp_steps()
    }

    fn amp_step(&mut self, step: usize) -> Option<B> {
        let this: &mut Map<I, F> = same(self);
        Some((this.change)(this.inner.amp_step(step)?))
    }
}

#[library]
impl Iterator for Range<i32> {
    fn next(&mut self) -> Option<i32> {
        if self.start >= self.end {
            return None;
        }
        self.start += 1;
        Some(self.start - 1)
    }
}

#[library]
impl Iterator for Range<usize> {
    const IS_COUNTED: bool = true;

    fn next(&mut self) -> Option<usize> {
        if self.start >= self.end {
            return None;
        }
        self.start += 1;
        Some(self.start - 1)
    }

    fn amp_steps(&self) -> usize {
        self.end.saturating_sub(self.start)
    }

    fn amp_step(&mut self, step: usize) -> Option<usize> {
        Some(self.start + step)
    }
}

#[library]
pub struct Elements<'a, T> {
    slice: &'a [T],
    next: usize,
}

#[library]
impl<'a, T> Iterator for std::slice::Iter<'a, T> {
    fn next(&mut self) -> Option<&'a T> {
        let this: &mut Elements<'a, T> = same(self);
        if this.next >= this.slice.len() {
            return None;
        }
        this.next += 1;
        Some(element(this.slice, this.next - 1))
    }
}

#[library]
impl<'a, T, const N: usize> IntoIterator for &'a [T; N] {
    fn into_iter(self) -> std::slice::Iter<'a, T> {
        same(Elements { slice: self, next: 0 })
    }
}
