//! Iterating from the back: the mirror of `DoubleEndedIterator`, and `rev`.

use std::iter;

use super::flags::{ODD_NTH, REVERSIBLE, STEPS, TRUSTED_LEN, has};
use super::lengths::Hint;
use super::{IteratorMirror, Span, check_own_fold};
use crate::library::control_flow::Attempt;
use crate::library::intrinsics::{least, minus, plus, read, same};

#[library]
#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't iterate over a `{Self}` from the back",
    note = "if the `DoubleEndedIterator` impl is yours, mark it `#[restrict(cpu, amp)]`"
)]
pub trait DoubleEndedIteratorMirror: DoubleEndedIterator + IteratorMirror {
    /// Whether a fold from the back hands its closure to a user's `rfold`.
    const HAS_OWN_RFOLD: bool = false;

    /// Every iterator but a [`Span`] overrides this.
    fn next_back(&mut self) -> Option<Self::Item> {
        let span: &mut Span = same(self);
        if span.front < span.back {
            span.back = minus(span.back, 1);
            self.amp_step(minus(span.back, span.front))
        } else {
            None
        }
    }

    /// `amp_each`, from the back.
    fn amp_each_back<F: FnMut(Self::Item) -> bool>(&mut self, _is_fold: bool, mut visit: F) -> bool {
        while let Some(item) = self.next_back() {
            if !visit(item) {
                return false;
            }
        }
        true
    }

    /// `amp_each_back` for a user's iterator that overrides `rfold`.
    fn amp_by_rfold<F: FnMut(Self::Item) -> bool>(&mut self, is_fold: bool, mut visit: F) -> bool {
        if !is_fold {
            return iter::from_fn(|| self.next_back()).amp_by_next(visit);
        }
        read(self).rfold((), |(), item| _ = visit(item));
        true
    }

    /// `amp_advance`, from the back.
    fn amp_retreat(&mut self, count: usize) -> usize {
        if Self::IS_PURE_SPAN {
            let span: &mut Span = same(self);
            let taken = least(count, self.amp_steps());
            span.back = minus(span.back, taken);
            return minus(count, taken);
        }
        for taken in 0..count {
            if self.next_back().is_none() {
                return minus(count, taken);
            }
        }
        0
    }

    fn nth_back(&mut self, n: usize) -> Option<Self::Item> {
        if self.amp_retreat(n) == 0 { self.next_back() } else { None }
    }

    fn rfold<B, F: FnMut(B, Self::Item) -> B>(self, folded: B, combine: F) -> B {
        self.rev().fold(folded, combine)
    }

    fn try_rfold<B, F: FnMut(B, Self::Item) -> R, R: Attempt<B>>(&mut self, folded: B, combine: F) -> R {
        self.rev().try_fold(folded, combine)
    }

    fn rfind<P: FnMut(&Self::Item) -> bool>(&mut self, mut holds: P) -> Option<Self::Item> {
        self.rev().amp_search(|item| if holds(&item) { Some(item) } else { None })
    }
}

#[library]
pub struct Reversed<I> {
    pub inner: I,
}

#[library]
impl<I: DoubleEndedIterator> Iterator for iter::Rev<I> {
    const FLAGS: u32 = I::FLAGS & TRUSTED_LEN | if has(I::FLAGS, REVERSIBLE) { I::FLAGS & STEPS } else { ODD_NTH };

    fn next(&mut self) -> Option<I::Item> {
        same::<_, &mut Reversed<I>>(self).inner.next_back()
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        same::<_, &mut Reversed<I>>(self).inner.nth_back(n)
    }

    fn find<P: FnMut(&Self::Item) -> bool>(&mut self, mut holds: P) -> Option<I::Item> {
        if Self::IS_PURE {
            return self.amp_search(|item| if holds(&item) { Some(item) } else { None });
        }
        same::<_, &mut Reversed<I>>(self).inner.rfind(holds)
    }

    fn size_hint(&self) -> Hint {
        same::<_, &Reversed<I>>(self).inner.size_hint()
    }

    fn amp_steps(&self) -> usize {
        same::<_, &Reversed<I>>(self).inner.amp_steps()
    }

    fn amp_step(&mut self, step: usize) -> Option<I::Item> {
        // This never saturates, but it shows the proofs that the result is not negative.
        let step = self.amp_steps().saturating_sub(plus(step, 1));
        same::<_, &mut Reversed<I>>(self).inner.amp_step(step)
    }

    fn amp_each<F: FnMut(Self::Item) -> bool>(&mut self, is_fold: bool, visit: F) -> bool {
        if Self::IS_PURE || Self::IS_COUNTED && is_fold {
            return self.amp_by_steps(is_fold, visit);
        }
        same::<_, &mut Reversed<I>>(self).inner.amp_each_back(is_fold, visit)
    }

    fn amp_advance(&mut self, count: usize) -> usize {
        same::<_, &mut Reversed<I>>(self).inner.amp_retreat(count)
    }

    fn amp_release<C>(self, is_back: bool, closure: C) {
        check_own_fold(!is_back && const { I::HAS_OWN_RFOLD && std::mem::needs_drop::<C>() });
        same::<_, Reversed<I>>(self).inner.amp_release(!is_back, closure)
    }
}

#[library]
impl<I: DoubleEndedIterator> DoubleEndedIterator for iter::Rev<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        same::<_, &mut Reversed<I>>(self).inner.next()
    }

    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        same::<_, &mut Reversed<I>>(self).inner.nth(n)
    }

    fn rfind<P: FnMut(&Self::Item) -> bool>(&mut self, holds: P) -> Option<I::Item> {
        same::<_, &mut Reversed<I>>(self).inner.find(holds)
    }

    fn amp_each_back<F: FnMut(Self::Item) -> bool>(&mut self, is_fold: bool, visit: F) -> bool {
        same::<_, &mut Reversed<I>>(self).inner.amp_each(is_fold, visit)
    }

    fn amp_retreat(&mut self, count: usize) -> usize {
        same::<_, &mut Reversed<I>>(self).inner.amp_advance(count)
    }
}

#[library]
impl<I: DoubleEndedIterator + ExactSizeIterator> ExactSizeIterator for iter::Rev<I> {
    fn len(&self) -> usize {
        same::<_, &Reversed<I>>(self).inner.len()
    }
}

cloned_by_fields!([I: Clone] iter::Rev<I>;);
