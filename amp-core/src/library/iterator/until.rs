//! The adaptors that test items until one fails: `take_while`, `skip_while`, `map_while` and `scan`.

use std::iter;

use super::lengths::{Hint, exactly};
use crate::library::intrinsics::same;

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

    fn size_hint(&self) -> Hint {
        let this: &While<I, P> = same(self);
        if this.has_failed { exactly(0) } else { (0, this.inner.size_hint().1) }
    }

    fn amp_each<F: FnMut(Self::Item) -> bool>(&mut self, _is_fold: bool, mut visit: F) -> bool {
        let this: &mut While<I, P> = same(self);
        let is_finished = this.has_failed
            || this.inner.amp_each(false, |item| {
                this.has_failed = !(this.predicate)(&item);
                !this.has_failed && visit(item)
            });
        is_finished || this.has_failed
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

    fn size_hint(&self) -> Hint {
        (0, same::<_, &While<I, P>>(self).inner.size_hint().1)
    }

    fn amp_each<F: FnMut(Self::Item) -> bool>(&mut self, is_fold: bool, mut visit: F) -> bool {
        let this: &mut While<I, P> = same(self);
        if !this.has_failed {
            let Some(first) = self.next() else { return true };
            if !visit(first) {
                return false;
            }
        }
        this.inner.amp_each(is_fold, visit)
    }

    fn amp_release<C>(self, is_back: bool, closure: C) {
        let this: While<I, P> = same(self);
        if this.has_failed { this.inner.amp_release(is_back, closure) } else { drop(closure) }
    }
}

#[library]
pub struct Scanning<I, F, S> {
    pub inner: I,
    pub function: F,
    pub state: S,
}

/// An adaptor that turns an `item` into `$outcome`, and ends a loop where that is `None`.
macro_rules! scanning {
    ([$($parameters:tt)*] $ty:ty, $state:ty, |$this:ident, $item:ident| $outcome:expr) => {
        #[library]
        impl<I: Iterator, B, $($parameters)*> Iterator for $ty {
            fn next(&mut self) -> Option<B> {
                let $this: &mut Scanning<I, F, $state> = same(self);
                let $item = $this.inner.next()?;
                $outcome
            }

            fn size_hint(&self) -> Hint {
                (0, same::<_, &Scanning<I, F, $state>>(self).inner.size_hint().1)
            }

            fn amp_each<V: FnMut(Self::Item) -> bool>(&mut self, _is_fold: bool, mut visit: V) -> bool {
                let $this: &mut Scanning<I, F, $state> = same(self);
                let mut goes_on = true;
                $this.inner.amp_each(false, |$item| {
                    let Some(item) = $outcome else { return false };
                    goes_on = visit(item);
                    goes_on
                });
                goes_on
            }
        }
    };
}

scanning!([F: FnMut(I::Item) -> Option<B>] iter::MapWhile<I, F>, (), |this, item| (this.function)(item));
scanning! {
    [S, F: FnMut(&mut S, I::Item) -> Option<B>] iter::Scan<I, S, F>, S,
    |this, item| (this.function)(&mut this.state, item)
}

cloned_by_fields! {
    [I: Clone, F] iter::MapWhile<I, F>;
    [I: Clone, S: Clone, F] iter::Scan<I, S, F>;
    [I: Clone, P] iter::TakeWhile<I, P>;
    [I: Clone, P] iter::SkipWhile<I, P>;
}
