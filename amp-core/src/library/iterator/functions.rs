//! The free functions of `std::iter`.

use std::iter;

use super::flags::{DENSE, ONE_SHOT, TRUSTED_LEN};
use super::lengths::{Hint, UNENDING, endless, exactly};
use super::one_or_none;
use crate::library::intrinsics::{least, minus, same};

#[library(iter)]
pub fn empty<T>() -> iter::Empty<T> {
    one_or_none(None::<T>)
}

#[library(iter)]
pub fn once<T>(item: T) -> iter::Once<T> {
    one_or_none(Some(item))
}

#[library(iter)]
pub fn zip<A: IntoIterator, B: IntoIterator>(left: A, right: B) -> iter::Zip<A::IntoIter, B::IntoIter> {
    left.into_iter().zip(right)
}

#[library(iter)]
pub fn chain<A: IntoIterator, B: IntoIterator<Item = A::Item>>(
    first: A,
    second: B,
) -> iter::Chain<A::IntoIter, B::IntoIter> {
    first.into_iter().chain(second)
}

#[library]
pub struct Generator<T, F> {
    state: T,
    function: F,
}

#[library(iter)]
pub fn from_fn<T, F: FnMut() -> Option<T>>(next: F) -> iter::FromFn<F> {
    same(Generator { state: (), function: next })
}

#[library]
impl<T, F: FnMut() -> Option<T>> Iterator for iter::FromFn<F> {
    fn next(&mut self) -> Option<T> {
        (same::<_, &mut Generator<(), F>>(self).function)()
    }
}

#[library(iter)]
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

    fn size_hint(&self) -> Hint {
        if same::<_, &Generator<Option<T>, F>>(self).state.is_some() { (1, None) } else { exactly(0) }
    }
}

#[library(iter)]
pub fn repeat<T: Clone>(item: T) -> iter::Repeat<T> {
    same(Generator { state: item, function: () })
}

#[library]
impl<T: Clone> Iterator for iter::Repeat<T> {
    const FLAGS: u32 = DENSE | TRUSTED_LEN;

    fn next(&mut self) -> Option<T> {
        self.amp_step(0)
    }

    fn size_hint(&self) -> Hint {
        UNENDING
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

#[library]
impl<T: Clone> DoubleEndedIterator for iter::Repeat<T> {
    fn next_back(&mut self) -> Option<T> {
        self.next()
    }

    fn amp_retreat(&mut self, _count: usize) -> usize {
        0
    }
}

#[library(iter)]
pub fn repeat_with<T, F: FnMut() -> T>(make: F) -> iter::RepeatWith<F> {
    same(Generator { state: (), function: make })
}

#[library]
impl<T, F: FnMut() -> T> Iterator for iter::RepeatWith<F> {
    const FLAGS: u32 = DENSE | TRUSTED_LEN;

    fn next(&mut self) -> Option<T> {
        self.amp_step(0)
    }

    fn size_hint(&self) -> Hint {
        UNENDING
    }

    fn amp_steps(&self) -> usize {
        endless()
    }

    fn amp_step(&mut self, _step: usize) -> Option<T> {
        Some((same::<_, &mut Generator<(), F>>(self).function)())
    }
}

#[library(iter)]
pub fn once_with<T, F: FnOnce() -> T>(make: F) -> iter::OnceWith<F> {
    same(Generator { state: (), function: Some(make) })
}

#[library]
impl<T, F: FnOnce() -> T> Iterator for iter::OnceWith<F> {
    const FLAGS: u32 = TRUSTED_LEN | ONE_SHOT;

    fn next(&mut self) -> Option<T> {
        Some(same::<_, &mut Generator<(), Option<F>>>(self).function.take()?())
    }

    fn size_hint(&self) -> Hint {
        exactly(self.amp_steps())
    }

    fn amp_steps(&self) -> usize {
        same::<_, &Generator<(), Option<F>>>(self).function.is_some() as usize
    }
}

#[library]
impl<T, F: FnOnce() -> T> DoubleEndedIterator for iter::OnceWith<F> {
    fn next_back(&mut self) -> Option<T> {
        self.next()
    }
}

#[library]
impl<T, F: FnOnce() -> T> ExactSizeIterator for iter::OnceWith<F> {}

/// It holds the item for as long as the count is not 0.
#[library]
pub struct Repeated<T> {
    item: Option<T>,
    count: usize,
}

#[library(iter)]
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

    fn size_hint(&self) -> Hint {
        exactly(self.amp_steps())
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
impl<T: Clone> DoubleEndedIterator for iter::RepeatN<T> {
    fn next_back(&mut self) -> Option<T> {
        self.next()
    }

    fn amp_retreat(&mut self, count: usize) -> usize {
        self.amp_advance(count)
    }
}

#[library]
impl<T: Clone> ExactSizeIterator for iter::RepeatN<T> {}

cloned_by_fields! {
    [F] iter::FromFn<F>;
    [F] iter::RepeatWith<F>;
    [F] iter::OnceWith<F>;
    [T: Clone, F] iter::Successors<T, F>;
    [T: Clone] iter::Repeat<T>;
    [T: Clone] iter::RepeatN<T>;
}
