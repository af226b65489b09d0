//! The adaptors that look at each item by itself.

use std::iter;

use amp_macros::library;

use super::powers::{COUNTED, PURE};
use crate::library::intrinsics::same;

#[library]
pub struct Applying<I, F> {
    pub inner: I,
    pub function: F,
}

/// An adaptor that turns an `item` into `$outcome`, an `Option`. `$pull` is its `next`, given the inner one's name.
macro_rules! adaptor {
    (
        [$($parameters:tt)*] [$($bound:tt)*] $ty:ty, $function:ty, $powers:expr, $pull:ident,
        |$this:ident, $item:ident| $outcome:expr; $($more:tt)*
    ) => {
        adaptor! { @$pull [$($parameters)*] [$($bound)*] $ty, $function, |$this, $item| $outcome;
            const POWERS: u32 = $powers;

            fn amp_steps(&self) -> usize {
                same::<_, &Applying<I, $function>>(self).inner.amp_steps()
            }

            fn amp_step(&mut self, step: usize) -> Option<Self::Item> {
                let $this: &mut Applying<I, $function> = same(self);
                let $item = $this.inner.amp_step(step)?;
                $outcome
            }

            fn amp_each<V: FnMut(Self::Item) -> bool>(&mut self, is_fold: bool, mut visit: V) -> bool {
                let $this: &mut Applying<I, $function> = same(self);
                $this.inner.amp_each(is_fold, |$item| if let Some(item) = $outcome { visit(item) } else { true })
            }

            $($more)*
        }
    };
    (@dense [$($parameters:tt)*] [$($bound:tt)*] $ty:ty, $function:ty, |$this:ident, $item:ident| $outcome:expr; $($more:tt)*) => {
        #[library]
        impl<$($parameters)*, I: Iterator $($bound)*> Iterator for $ty {
            fn next(&mut self) -> Option<Self::Item> {
                let $this: &mut Applying<I, $function> = same(self);
                if let Some($item) = $this.inner.next() { $outcome } else { None }
            }

            $($more)*
        }

        #[library]
        impl<$($parameters)*, I: DoubleEndedIterator $($bound)*> DoubleEndedIterator for $ty {
            fn next_back(&mut self) -> Option<Self::Item> {
                let $this: &mut Applying<I, $function> = same(self);
                if let Some($item) = $this.inner.next_back() { $outcome } else { None }
            }
        }

        #[library]
        impl<$($parameters)*, I: ExactSizeIterator $($bound)*> ExactSizeIterator for $ty {
            fn len(&self) -> usize {
                same::<_, &Applying<I, $function>>(self).inner.len()
            }
        }
    };
    (@sparse [$($parameters:tt)*] [] $ty:ty, $function:ty, |$this:ident, $item:ident| $outcome:expr; $($more:tt)*) => {
        #[library]
        impl<$($parameters)*, I: Iterator> Iterator for $ty {
            fn next(&mut self) -> Option<Self::Item> {
                self.find_map(|item| Some(item))
            }

            $($more)*
        }

        #[library]
        impl<$($parameters)*, I: DoubleEndedIterator> DoubleEndedIterator for $ty {
            fn next_back(&mut self) -> Option<Self::Item> {
                let $this: &mut Applying<I, $function> = same(self);
                loop {
                    let $item = $this.inner.next_back()?;
                    if let Some(item) = $outcome {
                        return Some(item);
                    }
                }
            }
        }
    };
}

adaptor! {
    [B, F: FnMut(I::Item) -> B] [] iter::Map<I, F>, F, I::POWERS & !PURE, dense,
    |this, item| Some((this.function)(item));
}

adaptor! {
    ['a, T: Clone + 'a] [<Item = &'a T>] iter::Cloned<I>, (), I::POWERS & !PURE, dense,
    |this, item| Some(T::clone(item));
}

adaptor! {
    ['a, T: Copy + 'a] [<Item = &'a T>] iter::Copied<I>, (), I::POWERS, dense,
    |this, item| Some(*item);

    fn amp_advance(&mut self, count: usize) -> usize {
        same::<_, &mut Applying<I, ()>>(self).inner.amp_advance(count)
    }
}

adaptor! {
    [P: FnMut(&I::Item) -> bool] [] iter::Filter<I, P>, P, I::POWERS & COUNTED, sparse,
    |this, item| if (this.function)(&item) { Some(item) } else { None };
}

adaptor! {
    [B, F: FnMut(I::Item) -> Option<B>] [] iter::FilterMap<I, F>, F, I::POWERS & COUNTED, sparse,
    |this, item| (this.function)(item);
}

#[library]
pub struct While<I, P> {
    pub inner: I,
    pub predicate: P,
    pub has_failed: bool,
}

#[library]
impl<I: Iterator, P: FnMut(&I::Item) -> bool> Iterator for iter::TakeWhile<I, P> {
    fn next(&mut self) -> Option<I::Item> {
        let this: &mut While<I, P> = same(self);
        let item = if this.has_failed { None } else { this.inner.next() }?;
        this.has_failed = !(this.predicate)(&item);
        if this.has_failed { None } else { Some(item) }
    }
}

#[library]
impl<I: Iterator, P: FnMut(&I::Item) -> bool> Iterator for iter::SkipWhile<I, P> {
    fn next(&mut self) -> Option<I::Item> {
        let this: &mut While<I, P> = same(self);
        this.inner.find(|item| {
            this.has_failed = this.has_failed || !(this.predicate)(item);
            this.has_failed
        })
    }
}

cloned_by_fields! {
    [I: Clone, F] iter::Map<I, F>;
    [I: Clone] iter::Cloned<I>;
    [I: Clone] iter::Copied<I>;
    [I: Clone, P] iter::Filter<I, P>;
    [I: Clone, F] iter::FilterMap<I, F>;
    [I: Clone, P] iter::TakeWhile<I, P>;
    [I: Clone, P] iter::SkipWhile<I, P>;
}
