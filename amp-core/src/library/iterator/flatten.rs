//! `flatten` and `flat_map`. A fold is two nested loops, and `next` keeps the *part* that it has opened.

use std::iter;

use super::flags::{ODD_NTH, ONE_SHOT, TRUSTED_LEN, has, when};
use super::lengths::{Hint, endless, exactly, total};
use super::{IntoIteratorMirror, IteratorMirror};
use crate::library::intrinsics::{least, read, same};

/// A part that has at most one item is never kept.
#[library]
pub struct Flat<O, P> {
    pub outer: O,
    pub front: Option<P>,
    pub back: Option<P>,
}

type FlatOf<I, P> = Flat<iter::Fuse<I>, P>;

/// The next item of a part, which is dropped if it has none.
#[library]
fn draw<P, T, F: FnOnce(&mut P) -> Option<T>>(part: &mut Option<P>, next: F) -> Option<T> {
    let item = next(part.as_mut()?);
    if item.is_none() {
        *part = None;
    }
    item
}

/// The methods for one direction, which goes from the part `$near` to the part `$far`.
macro_rules! direction {
    (
        $trait:ident, $is_back:literal: $near:ident $far:ident, $next:ident $each:ident $advance:ident,
        $walk:ident $drain:ident; [$($more:tt)*] [$($more_mapped:tt)*]
    ) => {
        #[library]
        impl<O: $trait<Item: IntoIterator<IntoIter = P>>, P: $trait> Flat<O, P> {
            /// Visits parts until `visit` returns false, and keeps the one at which it did.
            fn $walk<V: FnMut(&mut P) -> bool>(&mut self, mut visit: V) -> bool {
                if const { has(P::FLAGS, ONE_SHOT) } {
                    return self.outer.$each(false, |items| visit(&mut items.into_iter()));
                }
                if let Some(near) = &mut self.$near
                    && !visit(near)
                {
                    return false;
                }
                self.$near = None;
                if !self.outer.$each(false, |items| visit(self.$near.insert(items.into_iter()))) {
                    return false;
                }
                self.$near = None;
                if let Some(far) = &mut self.$far
                    && !visit(far)
                {
                    return false;
                }
                self.$far = None;
                true
            }

            /// Gives away every part, as a fold does.
            fn $drain<V: FnMut(P)>(&mut self, mut visit: V) {
                if let Some(near) = self.$near.take() {
                    visit(near);
                }
                self.outer.$each(true, |items| {
                    visit(items.into_iter());
                    true
                });
                if const { !has(P::FLAGS, ONE_SHOT) } {
                    read(&mut self.outer).amp_release($is_back, ());
                }
                if let Some(far) = self.$far.take() {
                    visit(far);
                }
            }
        }

        #[library]
        impl<I: $trait<Item: IntoIterator<IntoIter = P, Item = P::Item>>, P: $trait> $trait for iter::Flatten<I> {
            fn $next(&mut self) -> Option<P::Item> {
                let this: &mut FlatOf<I, P> = same(self);
                loop {
                    if let Some(item) = draw(&mut this.$near, |near| near.$next()) {
                        return Some(item);
                    }
                    let Some(items) = this.outer.$next() else { return draw(&mut this.$far, |far| far.$next()) };
                    if const { !has(P::FLAGS, ONE_SHOT) } {
                        this.$near = Some(items.into_iter());
                    } else if let Some(item) = items.into_iter().next() {
                        return Some(item);
                    }
                }
            }

            fn $each<V: FnMut(Self::Item) -> bool>(&mut self, is_fold: bool, mut visit: V) -> bool {
                let this: &mut FlatOf<I, P> = same(self);
                if const { has(P::FLAGS, ONE_SHOT) } {
                    return this.outer.$each(is_fold, |items| items.into_iter().next().is_none_or(|item| visit(item)));
                }
                if !is_fold {
                    return this.$walk(|part| part.$each(false, |item| visit(item)));
                }
                this.$drain(|mut part| {
                    part.$each(true, |item| visit(item));
                    part.amp_release($is_back, ());
                });
                true
            }

            fn $advance(&mut self, mut count: usize) -> usize {
                if const { has(P::FLAGS, ONE_SHOT) } && count == 0 {
                    return 0;
                }
                same::<_, &mut FlatOf<I, P>>(self).$walk(|part| {
                    if const { has(P::FLAGS, ONE_SHOT) } {
                        count = count.saturating_sub(part.next().is_some() as usize);
                    } else {
                        count = part.$advance(count);
                    }
                    count > 0
                });
                count
            }

            $($more)*
        }

        #[library]
        impl<I: $trait, U: IntoIterator<IntoIter: $trait>, F: FnMut(I::Item) -> U> $trait for iter::FlatMap<I, U, F> {
            fn $next(&mut self) -> Option<U::Item> {
                same::<_, &mut Mapped<I, F>>(self).$next()
            }

            fn $each<V: FnMut(Self::Item) -> bool>(&mut self, is_fold: bool, visit: V) -> bool {
                same::<_, &mut Mapped<I, F>>(self).$each(is_fold, visit)
            }

            fn $advance(&mut self, count: usize) -> usize {
                same::<_, &mut Mapped<I, F>>(self).$advance(count)
            }

            $($more_mapped)*
        }
    };
}

/// What a `FlatMap` is.
type Mapped<I, F> = iter::Flatten<iter::Map<I, F>>;

direction! {
    Iterator, false: front back, next amp_each amp_advance, walk drain;
    [
        const FLAGS: u32 = when(<I::Item as IntoIteratorMirror>::SIZE.is_some(), I::FLAGS & TRUSTED_LEN)
            | when(!has(P::FLAGS, ONE_SHOT), ODD_NTH);

        fn size_hint(&self) -> Hint {
            let this: &FlatOf<I, P> = same(self);
            let hint = |part: &Option<P>| if let Some(part) = part { part.size_hint() } else { exactly(0) };
            let opened = total(hint(&this.front), hint(&this.back));
            let (low, high) = this.outer.size_hint();
            let closed = match const { <I::Item as IntoIteratorMirror>::SIZE } {
                Some(0) if const { has(P::FLAGS, ONE_SHOT) } => exactly(0),
                Some(size) => (low.saturating_mul(size), high.and_then(|high| high.checked_mul(size))),
                None if const { has(P::FLAGS, ONE_SHOT) } => (0, high),
                None => (0, high.filter(|high| low == 0 && *high == 0)),
            };
            total(opened, closed)
        }

        fn count(self) -> usize {
            let mut this: FlatOf<I, P> = same(self);
            if const { has(P::FLAGS, ONE_SHOT) } {
                return this.outer.filter_map(|items| items.into_iter().next()).count();
            }
            let mut count = 0usize;
            this.drain(|part| count += part.count());
            count
        }

        fn last(self) -> Option<P::Item> {
            let mut this: FlatOf<I, P> = same(self);
            if const { has(P::FLAGS, ONE_SHOT) } {
                return this.outer.filter_map(|items| items.into_iter().next()).last();
            }
            let mut last = None;
            this.drain(|part| last = part.last().or(last.take()));
            last
        }

        fn amp_steps(&self) -> usize {
            least(self.size_hint().0, endless())
        }

        fn amp_release<C>(self, is_back: bool, closure: C) {
            if const { has(P::FLAGS, ONE_SHOT) } {
                same::<_, FlatOf<I, P>>(self).outer.amp_release(is_back, closure)
            }
        }
    ] [
        const FLAGS: u32 = <Mapped<I, F> as IteratorMirror>::FLAGS;

        fn size_hint(&self) -> Hint {
            same::<_, &Mapped<I, F>>(self).size_hint()
        }

        fn count(self) -> usize {
            same::<_, Mapped<I, F>>(self).count()
        }

        fn last(self) -> Option<U::Item> {
            same::<_, Mapped<I, F>>(self).last()
        }

        fn amp_steps(&self) -> usize {
            same::<_, &Mapped<I, F>>(self).amp_steps()
        }

        fn amp_release<C>(self, is_back: bool, closure: C) {
            same::<_, Mapped<I, F>>(self).amp_release(is_back, closure)
        }
    ]
}

direction! {
    DoubleEndedIterator, true: back front, next_back amp_each_back amp_retreat, walk_back drain_back;
    [const HAS_OWN_RFOLD: bool = I::HAS_OWN_RFOLD;] [const HAS_OWN_RFOLD: bool = I::HAS_OWN_RFOLD;]
}

cloned_by_fields! {
    [I: Clone + Iterator<Item: IntoIterator<IntoIter: Clone>>] iter::Flatten<I>;
    [I: Clone, U: IntoIterator<IntoIter: Clone>, F] iter::FlatMap<I, U, F>;
}
