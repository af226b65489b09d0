//! The free functions of `std::iter`.

use std::iter;

use super::flags::{DENSE, TRUSTED_LEN};
use super::lengths::endless;
use super::one_or_none;
use crate::library::intrinsics::{least, minus, same};

#[library]
pub fn empty<T>() -> iter::Empty<T> {
    one_or_none(None::<T>)
}

#[library]
pub fn once<T>(item: T) -> iter::Once<T> {
    one_or_none(Some(item))
}

#[library]
pub fn zip<A: IntoIterator, B: IntoIterator>(left: A, right: B) -> iter::Zip<A::IntoIter, B::IntoIter> {
    left.into_iter().zip(right)
}

#[library]
pub struct Generator<T, F> {
    state: T,
    function: F,
}

#[library]
pub fn from_fn<T, F: FnMut() -> Option<T>>(next: F) -> iter::FromFn<F> {
    same(Generator { state: (), function: next })
}

#[library]
impl<T, F: FnMut() -> Option<T>> Iterator for iter::FromFn<F> {
    fn next(&mut self) -> Option<T> {
        (same::<_, &mut Generator<(), F>>(self).function)()
    }
}

#[library]
pub fn successors<T, F: FnMut(&T) -> Option<T>>(first: Option<T>, after: F) -> iter::Successors<T, F> {
    same(Generator { state: first, function: after })
}

#[library]
impl<T, F: FnMut(&T) -> Option<T>> Iterator for iter::Successors<T, F> {
    fn next(&mut self) -> Option<T> {
        let this: &mut Generator<Option<T>, F> = same(self);
        let current = this.state.take();
        this.state = (this.function)(current.as_ref()?);
        current
    }
}

#[library]
pub fn repeat<T: Clone>(item: T) -> iter::Repeat<T> {
    same(Generator { state: item, function: () })
}

#[library]
impl<T: Clone> Iterator for iter::Repeat<T> {
    const FLAGS: u32 = DENSE | TRUSTED_LEN;

    fn next(&mut self) -> Option<T> {
        self.amp_step(0)
    }

    fn count(self) -> usize {
        panic!("iterator is infinite")
    }

    fn last(self) -> Option<T> {
        panic!("iterator is infinite")
    }

    fn amp_steps(&self) -> usize {
        endless()
    }

    fn amp_step(&mut self, _step: usize) -> Option<T> {
        Some(T::clone(&same::<_, &mut Generator<T, ()>>(self).state))
    }

    fn amp_advance(&mut self, _count: usize) -> usize {
        0
    }
}

/// It holds the item for as long as the count is not 0.
#[library]
pub struct Repeated<T> {
    item: Option<T>,
    count: usize,
}

#[library]
pub fn repeat_n<T: Clone>(item: T, count: usize) -> iter::RepeatN<T> {
    same(Repeated { item: (count > 0).then_some(item), count })
}

#[library]
impl<T: Clone> Iterator for iter::RepeatN<T> {
    const FLAGS: u32 = TRUSTED_LEN;

    fn next(&mut self) -> Option<T> {
        let this: &mut Repeated<T> = same(self);
        this.count = this.count.saturating_sub(1);
        if this.count > 0 { this.item.clone() } else { this.item.take() }
    }

    fn count(self) -> usize {
        self.amp_steps()
    }

    fn last(self) -> Option<T> {
        same::<_, Repeated<T>>(self).item
    }

    fn amp_steps(&self) -> usize {
        same::<_, &Repeated<T>>(self).count
    }

    fn amp_advance(&mut self, count: usize) -> usize {
        let this: &mut Repeated<T> = same(self);
        let taken = least(count, self.amp_steps());
        this.count = minus(this.count, taken);
        if this.count == 0 {
            this.item = None;
        }
        minus(count, taken)
    }
}

#[library]
impl<T: Clone> ExactSizeIterator for iter::RepeatN<T> {}

cloned_by_fields! {
    [F] iter::FromFn<F>;
    [T: Clone, F] iter::Successors<T, F>;
    [T: Clone] iter::Repeat<T>;
    [T: Clone] iter::RepeatN<T>;
}
