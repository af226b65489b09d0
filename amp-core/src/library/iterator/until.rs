//! The adaptors that test items until one fails: `take_while` and `skip_while`.

use std::iter;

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

cloned_by_fields! {
    [I: Clone, P] iter::TakeWhile<I, P>;
    [I: Clone, P] iter::SkipWhile<I, P>;
}
