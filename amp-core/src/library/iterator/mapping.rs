//! The adaptors that look at each item by itself.

use std::iter;

use super::check_own_fold;
use super::flags::{COUNTED, DENSE, ONE_SHOT, PURE, REVERSIBLE, has};
use super::lengths::Hint;
use crate::library::intrinsics::same;

#[library]
pub struct Applying<I, F> {
    pub inner: I,
    pub function: F,
}

/// An adaptor that turns an `item` into `$outcome`, an `Option`, which is always `Some` if it is `dense`.
/// If it is `sparse`, it says how to search from the back.
///
/// `$released` has a fold's closure and the adaptor's function in the order that std drops them.
macro_rules! adaptor {
    (
        [$($parameters:tt)*] [$($bound:tt)*] $ty:ty, $function:ty, $flags:expr, $density:ident $(($last:expr))?,
        |$this:ident, $item:ident| $outcome:expr, |$closure:ident| $released:expr;
        $({ $($forwards:tt)* } { $($backwards:tt)* })?
    ) => {
        adaptor! { @$density $(($last))? [$($parameters)*] [$($bound)*] $ty, $function, |$this, $item| $outcome; {
            const FLAGS: u32 = $flags;
            const HAS_COPIES: fn() -> bool = I::HAS_COPIES;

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

            fn amp_release<C>(self, is_back: bool, $closure: C) {
                let $this: Applying<I, $function> = same(self);
                $this.inner.amp_release(is_back, $released)
            }

            $($($forwards)*)?
        } {
            const HAS_OWN_RFOLD: bool = I::HAS_OWN_RFOLD;

            fn amp_each_back<V: FnMut(Self::Item) -> bool>(&mut self, is_fold: bool, mut visit: V) -> bool {
                check_own_fold(is_fold && const { I::HAS_OWN_RFOLD && std::mem::needs_drop::<$function>() });
                let $this: &mut Applying<I, $function> = same(self);
                $this.inner.amp_each_back(is_fold, |$item| if let Some(item) = $outcome { visit(item) } else { true })
            }

            $($($backwards)*)?
        } }
    };
    (
        @dense [$($parameters:tt)*] [$($bound:tt)*] $ty:ty, $function:ty, |$this:ident, $item:ident| $outcome:expr;
        { $($forwards:tt)* } { $($backwards:tt)* }
    ) => {
        #[library]
        impl<$($parameters)*, I: Iterator $($bound)*> Iterator for $ty {
            fn next(&mut self) -> Option<Self::Item> {
                let $this: &mut Applying<I, $function> = same(self);
                if let Some($item) = $this.inner.next() { $outcome } else { None }
            }

            fn size_hint(&self) -> Hint {
                same::<_, &Applying<I, $function>>(self).inner.size_hint()
            }

            $($forwards)*
        }

        #[library]
        impl<$($parameters)*, I: DoubleEndedIterator $($bound)*> DoubleEndedIterator for $ty {
            fn next_back(&mut self) -> Option<Self::Item> {
                let $this: &mut Applying<I, $function> = same(self);
                if let Some($item) = $this.inner.next_back() { $outcome } else { None }
            }

            $($backwards)*
        }

        #[library]
        impl<$($parameters)*, I: ExactSizeIterator $($bound)*> ExactSizeIterator for $ty {
            fn len(&self) -> usize {
                same::<_, &Applying<I, $function>>(self).inner.len()
            }
        }
    };
    (
        @sparse($last:expr) [$($parameters:tt)*] [] $ty:ty, $function:ty, |$this:ident, $item:ident| $outcome:expr;
        { $($forwards:tt)* } { $($backwards:tt)* }
    ) => {
        #[library]
        impl<$($parameters)*, I: Iterator> Iterator for $ty {
            fn size_hint(&self) -> Hint {
                (0, same::<_, &Applying<I, $function>>(self).inner.size_hint().1)
            }

            $($forwards)*
        }

        #[library]
        impl<$($parameters)*, I: DoubleEndedIterator> DoubleEndedIterator for $ty {
            fn next_back(&mut self) -> Option<Self::Item> {
                if const { !has(I::FLAGS, REVERSIBLE) } {
                    let $this: &mut Applying<I, $function> = same(self);
                    return $last;
                }
                // For such an iterator a search would do the same, in more code.
                let $this: &mut Applying<I, $function> = same(self);
                loop {
                    let $item = $this.inner.next_back()?;
                    if let Some(item) = $outcome {
                        return Some(item);
                    }
                }
            }

            $($backwards)*
        }
    };
}

adaptor! {
    [B, F: FnMut(I::Item) -> B] [] iter::Map<I, F>, F, I::FLAGS & !PURE, dense,
    |this, item| Some((this.function)(item)), |closure| (closure, this.function);
}

adaptor! {
    ['a, T: Clone + 'a] [<Item = &'a T>] iter::Cloned<I>, (), I::FLAGS & !PURE, dense,
    |this, item| Some(T::clone(item)), |closure| closure;
}

adaptor! {
    ['a, T: Copy + 'a] [<Item = &'a T>] iter::Copied<I>, (), I::FLAGS, dense,
    |this, item| Some(*item), |closure| closure;
    {
        fn nth(&mut self, n: usize) -> Option<T> {
            Some(*same::<_, &mut Applying<I, ()>>(self).inner.nth(n)?)
        }

        fn count(self) -> usize {
            same::<_, Applying<I, ()>>(self).inner.count()
        }

        fn last(self) -> Option<T> {
            Some(*same::<_, Applying<I, ()>>(self).inner.last()?)
        }

        fn amp_advance(&mut self, count: usize) -> usize {
            same::<_, &mut Applying<I, ()>>(self).inner.amp_advance(count)
        }
    } {
        fn amp_retreat(&mut self, count: usize) -> usize {
            same::<_, &mut Applying<I, ()>>(self).inner.amp_retreat(count)
        }
    }
}

adaptor! {
    [P: FnMut(&I::Item) -> bool] [] iter::Filter<I, P>, P, I::FLAGS & (COUNTED | ONE_SHOT),
    sparse(this.inner.rfind(|item| (this.function)(item))),
    |this, item| if (this.function)(&item) { Some(item) } else { None }, |closure| (this.function, closure);
    {
        fn next(&mut self) -> Option<I::Item> {
            let this: &mut Applying<I, P> = same(self);
            this.inner.find(|item| (this.function)(item))
        }
    } {}
}

adaptor! {
    [B, F: FnMut(I::Item) -> Option<B>] [] iter::FilterMap<I, F>, F, I::FLAGS & (COUNTED | ONE_SHOT),
    sparse((&mut this.inner).rev().amp_search(|item| (this.function)(item))),
    |this, item| (this.function)(item), |closure| (this.function, closure);
    {
        fn next(&mut self) -> Option<B> {
            let this: &mut Applying<I, F> = same(self);
            this.inner.find_map(|item| (this.function)(item))
        }
    } {}
}

adaptor! {
    [F: FnMut(&I::Item)] [] iter::Inspect<I, F>, F, I::FLAGS & (COUNTED | DENSE | REVERSIBLE), dense,
    |this, item| { (this.function)(&item); Some(item) }, |closure| (this.function, closure);
}

cloned_by_fields! {
    [I: Clone, F] iter::Inspect<I, F>;
    [I: Clone, F] iter::Map<I, F>;
    [I: Clone] iter::Cloned<I>;
    [I: Clone] iter::Copied<I>;
    [I: Clone, P] iter::Filter<I, P>;
    [I: Clone, F] iter::FilterMap<I, F>;
}
