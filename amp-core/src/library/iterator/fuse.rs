//! `fuse`.

use std::iter::{self, FusedIterator, Iterator as StdIterator};
use std::marker::PhantomData;

use amp_syntax::tree::BinaryOp;

use super::flags::{ODD_NTH, STEPS, TRUST};
use super::lengths::{Hint, exactly};
use crate::library::intrinsics::same;

#[library]
pub struct Fused<I> {
    pub inner: Option<I>,
}

#[library]
impl<I: Iterator> Fused<I> {
    /// Runs a method of the inner iterator. If that finds the end, std drops it, unless it is a `FusedIterator`.
    fn ask<T, F: FnOnce(&mut I) -> Option<T>>(&mut self, method: F) -> Option<T> {
        let found = method(self.inner.as_mut()?);
        if !is_fused::<I>(0, 0) && found.is_none() {
            self.inner = None;
        }
        found
    }
}

macro_rules! direction {
    ($trait:ident: $next:ident $nth:ident $find:ident $each:ident; $($more:tt)*) => {
        #[library]
        impl<I: $trait> $trait for iter::Fuse<I> {
            fn $next(&mut self) -> Option<I::Item> {
                same::<_, &mut Fused<I>>(self).ask(|inner| inner.$next())
            }

            fn $nth(&mut self, n: usize) -> Option<I::Item> {
                same::<_, &mut Fused<I>>(self).ask(|inner| inner.$nth(n))
            }

            fn $find<P: FnMut(&Self::Item) -> bool>(&mut self, holds: P) -> Option<I::Item> {
                same::<_, &mut Fused<I>>(self).ask(|inner| inner.$find(holds))
            }

            fn $each<F: FnMut(Self::Item) -> bool>(&mut self, is_fold: bool, visit: F) -> bool {
                let this: &mut Fused<I> = same(self);
                if is_fold {
                    return if let Some(inner) = &mut this.inner { inner.$each(true, visit) } else { true };
                }
                this.ask(|inner| (!inner.$each(false, visit)).then_some(())).is_none()
            }

            $($more)*
        }
    };
}

direction! {
    Iterator: next nth find amp_each;

    const FLAGS: u32 = I::FLAGS & (STEPS | TRUST | ODD_NTH);
    const HAS_COPIES: fn() -> bool = I::HAS_COPIES;

    fn size_hint(&self) -> Hint {
        if let Some(inner) = &same::<_, &Fused<I>>(self).inner { inner.size_hint() } else { exactly(0) }
    }

    fn count(self) -> usize {
        if let Some(inner) = same::<_, Fused<I>>(self).inner { inner.count() } else { 0 }
    }

    fn last(self) -> Option<I::Item> {
        same::<_, Fused<I>>(self).inner?.last()
    }

    fn amp_steps(&self) -> usize {
        if let Some(inner) = &same::<_, &Fused<I>>(self).inner { inner.amp_steps() } else { 0 }
    }

    fn amp_step(&mut self, step: usize) -> Option<I::Item> {
        same::<_, &mut Fused<I>>(self).inner.as_mut()?.amp_step(step)
    }

    fn amp_advance(&mut self, count: usize) -> usize {
        match &mut same::<_, &mut Fused<I>>(self).inner {
            Some(inner) if I::IS_PURE => inner.amp_advance(count),
            _ => self.amp_discard(count),
        }
    }

    fn amp_release<C>(self, is_back: bool, closure: C) {
        super::chain::release(same::<_, Fused<I>>(self).inner, is_back, closure)
    }
}

direction!(DoubleEndedIterator: next_back nth_back rfind amp_each_back; const HAS_OWN_RFOLD: bool = I::HAS_OWN_RFOLD;);

#[library]
impl<I: ExactSizeIterator> ExactSizeIterator for iter::Fuse<I> {
    fn len(&self) -> usize {
        if let Some(inner) = &same::<_, &Fused<I>>(self).inner { inner.len() } else { 0 }
    }
}

/// Whether `I` is a `FusedIterator`, as a constant. The host chooses between `0 == 0` and `0 != 0`.
#[library]
#[intrinsic(Compare(if Revives::<I>::is_asked_again() { BinaryOp::Eq } else { BinaryOp::Ne }))]
fn is_fused<I>(_: u32, _: u32) -> bool {
    unreachable!()
}

/// Has an item after its end, and claims to be fused if `I` does. std's `fuse` takes it at its word.
struct Revives<I>(bool, PhantomData<I>);

impl<I> Revives<I> {
    fn is_asked_again() -> bool {
        let mut fused = Self(false, PhantomData).fuse();
        fused.next().or_else(|| fused.next()).is_some()
    }
}

impl<I> StdIterator for Revives<I> {
    type Item = ();

    fn next(&mut self) -> Option<()> {
        std::mem::replace(&mut self.0, true).then_some(())
    }
}

impl<I: FusedIterator> FusedIterator for Revives<I> {}

cloned_by_fields!([I: Clone] iter::Fuse<I>;);
