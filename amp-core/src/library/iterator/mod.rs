//! The mirrors of std's iterator traits.
//!
//! Beside `next`, an iterator may offer *steps*: `amp_steps` says how many it has, and `amp_step` gives the item at any
//! of them. `for x in a.iter().map(f)` then becomes `for k in 0..steps`, whose indices a launch can prove in range.
//!
//! Side effects must match std's too. Which items std evaluates depends on how it specialises `zip`, `take` and `fold`,
//! so [`flags`] tracks the private traits that it specialises on. The order of drops depends on which methods an adaptor
//! forwards: an array drops what `nth_back` skips from first to last, but `next_back` yields from last to first. So
//! each adaptor forwards just the methods that std's does. `amp_each`, `amp_advance`, `amp_each_back` and `amp_retreat`
//! stand for `try_fold`, `advance_by`, `try_rfold` and `advance_back_by`, which are unstable.
//!
//! A user's iterator may override provided methods too, so each of these calls just the methods that std's does.

/// Gives std's iterators a `clone`, which the compiler makes as it does a closure's.
macro_rules! cloned_by_fields {
    ($([$($parameters:tt)*] $ty:ty;)*) => {$(
        #[library]
        impl<$($parameters)*> Clone for $ty
        where
            Self: super::StdClone,
        {
            #[intrinsic(CloneClosure)]
            fn clone(&self) -> Self {}
        }
    )*};
}

mod backwards;
mod chain;
mod comparison;
mod counting;
mod cycle;
mod flatten;
pub mod functions;
mod fuse;
mod lengths;
mod mapping;
mod peekable;
mod ranges;
mod skip;
mod sources;
mod step_by;
mod take;
mod totals;
mod until;
mod zip;

// `#[library]` adds a mirror to a bound by its name, so these aliases mean std's traits alone.
use std::clone::Clone as StdClone;
use std::cmp::Ordering;
use std::iter::{self, Product, Sum};

pub use self::backwards::DoubleEndedIteratorMirror;
use self::flags::{COUNTED, DENSE, ODD_NTH, OWN_ORDER, PURE, RANDOM, has};
pub use self::lengths::Hint;
use self::lengths::exactly;
pub use self::peekable::PeekableMethods;
pub use self::sources::{ChunksExactMethods, Pieces, Positions, one_or_none};
pub use self::totals::{ProductMirror, SumMirror};
use super::OrdMirror;
use super::control_flow::Attempt;
use super::intrinsics::{greatest, least, minus, plus, read, same, unreachable, write};

/// The bits of [`IteratorMirror::FLAGS`].
pub mod flags {
    /// Taking every step in order is the same as calling `next` to the end. A step may yield nothing.
    pub const COUNTED: u32 = 1;
    /// Each step is one call of `next` that yields an item. Unless it is also counted, it may have more items than steps.
    pub const DENSE: u32 = 2;
    /// Taking the steps backwards is the same as calling `next_back`.
    pub const REVERSIBLE: u32 = 4;
    /// All of those, and a step has no effect, so it can be left out.
    pub const PURE: u32 = 8;
    /// std's `TrustedLen`. `amp_steps` is the length, or `endless()` if that is more.
    pub const TRUSTED_LEN: u32 = 16;
    /// std's `TrustedRandomAccessNoCoerce`. `amp_step` does what std's access by index does. It holds only if
    /// [`HAS_COPIES`](super::IteratorMirror::HAS_COPIES) does.
    pub const RANDOM_IN_FOLD: u32 = 32;
    /// std's `TrustedRandomAccess`.
    pub const RANDOM: u32 = 64;
    /// `nth(0)` may have other effects than `next`. Without this, one copy of the code serves for both.
    pub const ODD_NTH: u32 = 128;
    /// std's `OneShot`: it has at most one item, so `flatten` need not keep it.
    pub const ONE_SHOT: u32 = 256;
    /// It may be a user's iterator that overrides `min_by` or `max_by`, which `min` and `max` must then call.
    pub const OWN_ORDER: u32 = 512;

    /// The flags that say how a loop may take steps.
    pub const STEPS: u32 = COUNTED | DENSE | REVERSIBLE | PURE;
    /// The flags that std specialises on.
    pub const TRUST: u32 = TRUSTED_LEN | RANDOM_IN_FOLD | RANDOM;

    pub const fn has(flags: u32, wanted: u32) -> bool {
        flags & wanted == wanted
    }

    pub const fn when(condition: bool, flags: u32) -> u32 {
        if condition { flags } else { 0 }
    }
}

/// The positions that are left. Any stand-in with these two fields can be seen as one.
#[library]
pub struct Span {
    front: usize,
    back: usize,
}

#[library]
#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't use `{Self}` as an iterator",
    note = "if the `Iterator` impl is yours, mark it `#[restrict(cpu, amp)]`; docs/language.md lists those of std that amp code has"
)]
pub trait IteratorMirror: Iterator + Sized {
    const FLAGS: u32 = 0;
    const IS_COUNTED: bool = has(Self::FLAGS, COUNTED);
    const IS_PURE: bool = has(Self::FLAGS, PURE);
    const HAS_ODD_NTH: bool = has(Self::FLAGS, ODD_NTH);
    /// Whether it is a pure [`Span`], so that skipping items only moves `front` or `back`.
    const IS_PURE_SPAN: bool = false;
    /// Whether each array that it iterates by value has `Copy` elements. It is a function, since no constant can ask
    /// that.
    const HAS_COPIES: fn() -> bool = || true;

    /// Every iterator but a [`Span`] overrides this.
    fn next(&mut self) -> Option<Self::Item> {
        let span: &mut Span = same(self);
        if span.front < span.back {
            let item = self.amp_step(0);
            span.front = plus(span.front, 1);
            item
        } else {
            None
        }
    }

    fn amp_steps(&self) -> usize {
        let span: &Span = same(self);
        minus(span.back, span.front)
    }

    /// The item at a step, which is taken at most once. It does not move the iterator on.
    fn amp_step(&mut self, _step: usize) -> Option<Self::Item> {
        unreachable(())
    }

    /// Visits items until `visit` returns false, and says whether it never did. This is std's `try_fold`. With
    /// `is_fold` it is std's `fold`, and only `amp_release` may follow.
    fn amp_each<F: FnMut(Self::Item) -> bool>(&mut self, is_fold: bool, visit: F) -> bool {
        if Self::IS_PURE || Self::IS_COUNTED && is_fold {
            self.amp_by_steps(is_fold, visit)
        } else {
            self.amp_by_next(visit)
        }
    }

    /// Discards items, and says how many were missing. A pure iterator does it with no loop.
    fn amp_advance(&mut self, count: usize) -> usize {
        if Self::IS_PURE_SPAN {
            let span: &mut Span = same(self);
            let taken = least(count, self.amp_steps());
            span.front = plus(span.front, taken);
            return minus(count, taken);
        }
        self.amp_discard(count)
    }

    /// Ends a fold: drops its closure and the iterator, in std's order. For `map`, that is the closure, then the
    /// mapping function, then the items that are left.
    fn amp_release<C>(self, _is_back: bool, closure: C) {
        drop(closure)
    }

    /// `amp_each` as a counted loop. Unless it is a fold, the iterator must be pure.
    fn amp_by_steps<F: FnMut(Self::Item) -> bool>(&mut self, is_fold: bool, mut visit: F) -> bool {
        let mut taken = self.amp_steps();
        let mut is_finished = true;
        for step in 0..taken {
            if let Some(item) = self.amp_step(step)
                && !visit(item)
            {
                taken = plus(step, 1);
                is_finished = false;
                break;
            }
        }
        if Self::IS_PURE && !is_fold {
            self.amp_advance(taken);
        }
        is_finished
    }

    /// `amp_each` for a user's iterator that overrides `fold`.
    fn amp_by_fold<F: FnMut(Self::Item) -> bool>(&mut self, is_fold: bool, mut visit: F) -> bool {
        if !is_fold {
            return self.amp_by_next(visit);
        }
        read(self).fold((), |(), item| _ = visit(item));
        true
    }

    /// `amp_release` for such an iterator.
    fn amp_after_fold<C>(self, is_back: bool, closure: C) {
        check_own_fold(!is_back && const { std::mem::needs_drop::<C>() });
        drop(closure)
    }

    fn amp_by_next<F: FnMut(Self::Item) -> bool>(&mut self, mut visit: F) -> bool {
        while let Some(item) = self.next() {
            if !visit(item) {
                return false;
            }
        }
        true
    }

    /// `amp_advance`, by evaluating and dropping each item.
    fn amp_discard(&mut self, mut count: usize) -> usize {
        if count > 0 {
            self.amp_each(false, |_| {
                count = minus(count, 1);
                count > 0
            });
        }
        count
    }

    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        if self.amp_advance(n) == 0 { self.next() } else { None }
    }

    /// Every adaptor overrides this, and so does any other iterator of std's that has no exact steps.
    fn size_hint(&self) -> Hint {
        if const { has(Self::FLAGS, COUNTED | DENSE) } { exactly(self.amp_steps()) } else { (0, None) }
    }

    fn by_ref(&mut self) -> &mut Self {
        self
    }

    fn map<B, F: FnMut(Self::Item) -> B>(self, change: F) -> iter::Map<Self, F> {
        same(mapping::Applying { inner: self, function: change })
    }

    fn filter<P: FnMut(&Self::Item) -> bool>(self, predicate: P) -> iter::Filter<Self, P> {
        same(mapping::Applying { inner: self, function: predicate })
    }

    fn filter_map<B, F: FnMut(Self::Item) -> Option<B>>(self, change: F) -> iter::FilterMap<Self, F> {
        same(mapping::Applying { inner: self, function: change })
    }

    fn copied<'a, T: Copy + 'a>(self) -> iter::Copied<Self>
    where
        Self: Iterator<Item = &'a T>,
    {
        same(mapping::Applying { inner: self, function: () })
    }

    fn cloned<'a, T: Clone + 'a>(self) -> iter::Cloned<Self>
    where
        Self: Iterator<Item = &'a T>,
    {
        same(mapping::Applying { inner: self, function: () })
    }

    fn take_while<P: FnMut(&Self::Item) -> bool>(self, predicate: P) -> iter::TakeWhile<Self, P> {
        same(until::While { inner: self, predicate, has_failed: false })
    }

    fn skip_while<P: FnMut(&Self::Item) -> bool>(self, predicate: P) -> iter::SkipWhile<Self, P> {
        same(until::While { inner: self, predicate, has_failed: false })
    }

    fn map_while<B, P: FnMut(Self::Item) -> Option<B>>(self, change: P) -> iter::MapWhile<Self, P> {
        same(until::Scanning { inner: self, function: change, state: () })
    }

    fn scan<S, B, F: FnMut(&mut S, Self::Item) -> Option<B>>(self, state: S, step: F) -> iter::Scan<Self, S, F> {
        same(until::Scanning { inner: self, function: step, state })
    }

    fn inspect<F: FnMut(&Self::Item)>(self, look: F) -> iter::Inspect<Self, F> {
        same(mapping::Applying { inner: self, function: look })
    }

    fn fuse(self) -> iter::Fuse<Self> {
        same(fuse::Fused { inner: Some(self) })
    }

    fn peekable(self) -> iter::Peekable<Self> {
        same(peekable::Peeking { inner: self, peeked: None::<Option<Self::Item>> })
    }

    fn cycle(self) -> iter::Cycle<Self>
    where
        Self: Clone,
    {
        same(cycle::Cycling { original: <Self as Clone>::clone(&self), inner: self })
    }

    fn flatten(self) -> iter::Flatten<Self>
    where
        Self::Item: IntoIterator,
    {
        same(flatten::Flat { outer: self.fuse(), front: None::<<Self::Item as IntoIterator>::IntoIter>, back: None })
    }

    fn flat_map<U: IntoIterator, F: FnMut(Self::Item) -> U>(self, change: F) -> iter::FlatMap<Self, U, F> {
        same(self.map(change).flatten())
    }

    fn enumerate(self) -> iter::Enumerate<Self> {
        same(counting::Counting { inner: self, count: 0 })
    }

    fn rev(self) -> iter::Rev<Self>
    where
        Self: DoubleEndedIterator,
    {
        same(backwards::Reversed { inner: self })
    }

    fn take(self, count: usize) -> iter::Take<Self> {
        same(counting::Counting { inner: self, count })
    }

    fn skip(self, count: usize) -> iter::Skip<Self> {
        same(counting::Counting { inner: self, count })
    }

    fn step_by(self, step: usize) -> iter::StepBy<Self> {
        assert!(step != 0);
        same(step_by::Striding { inner: self, stride: step, gap: 0, is_first: true })
    }

    fn chain<U: IntoIterator<Item = Self::Item>>(self, other: U) -> iter::Chain<Self, U::IntoIter> {
        same(chain::Chain { first: Some(self), second: Some(other.into_iter()) })
    }

    fn zip<U: IntoIterator>(self, other: U) -> iter::Zip<Self, U::IntoIter> {
        let right = other.into_iter();
        let is_random = const { has(Self::FLAGS & <U::IntoIter as IteratorMirror>::FLAGS, RANDOM) };
        let back = if is_random { least(self.amp_steps(), right.amp_steps()) } else { 0 };
        same(zip::Zip { left: self, right, front: 0, back })
    }

    fn fold<B, F: FnMut(B, Self::Item) -> B>(mut self, mut folded: B, mut combine: F) -> B {
        self.amp_each(true, |item| {
            let next = combine(read(&mut folded), item);
            write(&mut folded, next);
            true
        });
        self.amp_release(false, combine);
        folded
    }

    fn try_fold<B, F: FnMut(B, Self::Item) -> R, R: Attempt<B>>(&mut self, folded: B, mut combine: F) -> R {
        let mut outcome = R::amp_success(folded);
        self.amp_each(false, |item| {
            let next = combine(R::amp_value(read(&mut outcome)), item);
            write(&mut outcome, next);
            R::amp_is_success(&outcome)
        });
        outcome
    }

    fn try_for_each<F: FnMut(Self::Item) -> R, R: Attempt<()>>(&mut self, mut visit: F) -> R {
        self.try_fold((), move |(), item| visit(item))
    }

    fn for_each<F: FnMut(Self::Item)>(self, mut visit: F) {
        self.fold((), move |(), item| visit(item))
    }

    fn reduce<F: FnMut(Self::Item, Self::Item) -> Self::Item>(mut self, combine: F) -> Option<Self::Item> {
        let first = self.next()?;
        Some(self.fold(first, combine))
    }

    fn sum<S: Sum<Self::Item>>(self) -> S {
        S::sum(self)
    }

    fn product<P: Product<Self::Item>>(self) -> P {
        P::product(self)
    }

    fn count(self) -> usize {
        if Self::IS_PURE { self.amp_steps() } else { self.fold(0usize, |count, _| count + 1) }
    }

    fn last(mut self) -> Option<Self::Item> {
        if Self::IS_PURE {
            let steps = self.amp_steps();
            if steps > 0 { self.amp_step(minus(steps, 1)) } else { None }
        } else {
            self.fold(None, |_, item| Some(item))
        }
    }

    fn min_by<F: FnMut(&Self::Item, &Self::Item) -> Ordering>(self, mut compare: F) -> Option<Self::Item> {
        self.reduce(move |best, item| if compare(&best, &item).is_gt() { item } else { best })
    }

    fn max_by<F: FnMut(&Self::Item, &Self::Item) -> Ordering>(self, mut compare: F) -> Option<Self::Item> {
        self.reduce(move |best, item| if compare(&best, &item).is_gt() { best } else { item })
    }

    fn min_by_key<B: Ord, F: FnMut(&Self::Item) -> B>(self, mut key: F) -> Option<Self::Item> {
        let keyed = self.map(move |item| (key(&item), item));
        keyed.min_by(|a, b| <B as Ord>::cmp(&a.0, &b.0)).map(|best| best.1)
    }

    fn max_by_key<B: Ord, F: FnMut(&Self::Item) -> B>(self, mut key: F) -> Option<Self::Item> {
        let keyed = self.map(move |item| (key(&item), item));
        keyed.max_by(|a, b| <B as Ord>::cmp(&a.0, &b.0)).map(|best| best.1)
    }

    fn min(self) -> Option<Self::Item>
    where
        Self::Item: Ord,
    {
        if const { <Self::Item as OrdMirror>::IS_INTEGER && !has(Self::FLAGS, OWN_ORDER) } {
            self.reduce(least)
        } else {
            self.min_by(<Self::Item as Ord>::cmp)
        }
    }

    fn max(self) -> Option<Self::Item>
    where
        Self::Item: Ord,
    {
        if const { <Self::Item as OrdMirror>::IS_INTEGER && !has(Self::FLAGS, OWN_ORDER) } {
            self.reduce(greatest)
        } else {
            self.max_by(<Self::Item as Ord>::cmp)
        }
    }

    fn all<F: FnMut(Self::Item) -> bool>(&mut self, holds: F) -> bool {
        self.amp_each(false, holds)
    }

    fn any<F: FnMut(Self::Item) -> bool>(&mut self, mut holds: F) -> bool {
        !self.amp_each(false, |item| !holds(item))
    }

    fn find_map<B, F: FnMut(Self::Item) -> Option<B>>(&mut self, change: F) -> Option<B> {
        self.amp_search(change)
    }

    /// `find_map`, for the methods that must not call an override of that.
    fn amp_search<B, F: FnMut(Self::Item) -> Option<B>>(&mut self, mut change: F) -> Option<B> {
        let mut found = None;
        self.amp_each(false, |item| {
            let Some(changed) = change(item) else { return true };
            found = Some(changed);
            false
        });
        found
    }

    fn find<P: FnMut(&Self::Item) -> bool>(&mut self, mut holds: P) -> Option<Self::Item> {
        self.amp_search(|item| if holds(&item) { Some(item) } else { None })
    }

    fn position<P: FnMut(Self::Item) -> bool>(&mut self, mut holds: P) -> Option<usize> {
        let mut passed = 0usize;
        self.amp_search(|item| {
            if holds(item) {
                return Some(passed);
            }
            passed = if Self::IS_COUNTED { plus(passed, 1) } else { passed + 1 };
            None
        })
    }

    fn rposition<P: FnMut(Self::Item) -> bool>(&mut self, mut holds: P) -> Option<usize>
    where
        Self: ExactSizeIterator + DoubleEndedIterator,
    {
        let mut position = <Self as ExactSizeIterator>::len(self);
        self.rev().amp_search(|item| {
            position = minus(position, 1);
            holds(item).then_some(position)
        })
    }

    fn is_sorted(self) -> bool
    where
        Self::Item: PartialOrd,
    {
        self.is_sorted_by(|a, b| *a <= *b)
    }

    fn is_sorted_by<F: FnMut(&Self::Item, &Self::Item) -> bool>(mut self, mut are_in_order: F) -> bool {
        let Some(mut last) = self.next() else { return true };
        let last = &mut last;
        self.all(move |item| {
            let goes_on = are_in_order(last, &item);
            if goes_on {
                *last = item;
            }
            goes_on
        })
    }

    fn is_sorted_by_key<F: FnMut(Self::Item) -> K, K: PartialOrd>(self, key: F) -> bool {
        self.map(key).is_sorted()
    }

    fn cmp<I: IntoIterator<Item = Self::Item>>(self, other: I) -> Ordering
    where
        Self::Item: Ord,
    {
        let order = comparison::lexically(self, other.into_iter(), |a, b| Some(<Self::Item as Ord>::cmp(&a, &b)));
        order.unwrap_or(Ordering::Equal)
    }

    fn partial_cmp<I: IntoIterator>(self, other: I) -> Option<Ordering>
    where
        Self::Item: PartialOrd<I::Item>,
    {
        comparison::lexically(self, other.into_iter(), |a, b| <Self::Item as PartialOrd<I::Item>>::partial_cmp(&a, &b))
    }

    fn eq<I: IntoIterator>(self, other: I) -> bool
    where
        Self::Item: PartialEq<I::Item>,
    {
        comparison::are_equal(self, other.into_iter())
    }

    fn ne<I: IntoIterator>(self, other: I) -> bool
    where
        Self::Item: PartialEq<I::Item>,
    {
        !comparison::are_equal(self, other.into_iter())
    }

    fn lt<I: IntoIterator>(self, other: I) -> bool
    where
        Self::Item: PartialOrd<I::Item>,
    {
        <Self as Iterator>::partial_cmp(self, other).is_some_and(Ordering::is_lt)
    }

    fn le<I: IntoIterator>(self, other: I) -> bool
    where
        Self::Item: PartialOrd<I::Item>,
    {
        <Self as Iterator>::partial_cmp(self, other).is_some_and(Ordering::is_le)
    }

    fn gt<I: IntoIterator>(self, other: I) -> bool
    where
        Self::Item: PartialOrd<I::Item>,
    {
        <Self as Iterator>::partial_cmp(self, other).is_some_and(Ordering::is_gt)
    }

    fn ge<I: IntoIterator>(self, other: I) -> bool
    where
        Self::Item: PartialOrd<I::Item>,
    {
        <Self as Iterator>::partial_cmp(self, other).is_some_and(Ordering::is_ge)
    }
}

/// A user's `fold` would drop the closures of the adaptors around it, but it is only lent them.
#[library]
fn check_own_fold(drops_closure: bool) {
    assert!(
        !drops_closure,
        "a closure that owns a value with `Drop` can't reach your own `fold` or `rfold` through an adaptor: borrow the value"
    );
}

#[library]
#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't ask a `{Self}` for its length",
    note = "if the `ExactSizeIterator` impl is yours, mark it `#[restrict(cpu, amp)]`"
)]
pub trait ExactSizeIteratorMirror: ExactSizeIterator + IteratorMirror {
    /// Every adaptor overrides this. Only a user's iterator has none of the other flags.
    fn len(&self) -> usize {
        if const { Self::FLAGS & !(ODD_NTH | OWN_ORDER) != 0 } {
            return self.amp_steps();
        }
        let (lower, upper) = self.size_hint();
        assert_eq!(upper, Some(lower));
        lower
    }
}

#[library]
#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't iterate over a `{Self}`",
    note = "if the `Iterator` or `IntoIterator` impl is yours, mark it `#[restrict(cpu, amp)]`; \
            over an array or a view, write `for item in items.iter()`"
)]
pub trait IntoIteratorMirror: IntoIterator<IntoIter: IteratorMirror> + Sized {
    /// The length of a fixed array, which `flatten` knows.
    const SIZE: Option<usize> = None;

    fn into_iter(self) -> Self::IntoIter;
}

#[library]
impl<I: Iterator> IntoIterator for I {
    fn into_iter(self) -> I {
        self
    }
}

macro_rules! leaves {
    ($($module:ident::$name:ident<$($parameter:tt),*>),*) => {$(
        impl<$($parameter),*> crate::twin::Leaf for std::$module::$name<$($parameter),*> {}
    )*};
}

// So that a method which amp code lacks gets our error, and not rustc's.
leaves!(iter::Chain<A, B>, iter::Cloned<I>, iter::Copied<I>, iter::Enumerate<I>, iter::Filter<I, F>);
leaves!(iter::FilterMap<I, F>, iter::Map<I, F>, iter::Rev<I>, iter::Skip<I>, iter::SkipWhile<I, F>, iter::StepBy<I>);
leaves!(iter::Take<I>, iter::TakeWhile<I, F>, iter::Zip<A, B>, iter::FromFn<F>, iter::Successors<T, F>);
leaves!(iter::Empty<T>, iter::Once<T>, iter::Repeat<T>, iter::RepeatN<T>, option::IntoIter<T>, option::Iter<'a, T>);
leaves!(option::IterMut<'a, T>, slice::Iter<'a, T>, slice::IterMut<'a, T>, slice::Windows<'a, T>, slice::Chunks<'a, T>);
leaves!(slice::ChunksMut<'a, T>, slice::ChunksExact<'a, T>, slice::ChunksExactMut<'a, T>);
leaves!(iter::Cycle<I>, iter::Fuse<I>, iter::Inspect<I, F>, iter::MapWhile<I, F>, iter::Scan<I, S, F>);
leaves!(iter::OnceWith<F>, iter::RepeatWith<F>, result::IntoIter<T>, result::Iter<'a, T>, result::IterMut<'a, T>);
impl<I: Iterator> crate::twin::Leaf for iter::Peekable<I> {}
impl<I: Iterator<Item: IntoIterator>> crate::twin::Leaf for iter::Flatten<I> {}
impl<I, U: IntoIterator, F> crate::twin::Leaf for iter::FlatMap<I, U, F> {}
impl<T, const N: usize> crate::twin::Leaf for std::array::IntoIter<T, N> {}
