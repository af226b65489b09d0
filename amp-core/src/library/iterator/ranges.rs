//! Ranges of integers, as iterators.

// `#[library]` adds a mirror to a bound by its name, so these aliases mean std's traits alone.
use std::iter::{DoubleEndedIterator as StdDoubleEnded, ExactSizeIterator as StdExactSize, Iterator as StdIterator};
use std::ops::{Add, Range, RangeFrom, RangeInclusive};

use super::flags::{DENSE, STEPS, TRUST, TRUSTED_LEN};
use super::lengths::{Hint, UNENDING, endless, exactly, total};
use crate::library::intrinsics::{add_overflows, cast, greatest, is_less, least, minus, plus, same};
use crate::library::ranges::Inclusive;

pub trait Integer: Copy {
    /// Holds the distance between any two.
    type Distance: Copy;
    const MAX: Self;
    /// Whether it has just the values of a `usize`.
    const IS_USIZE: bool;
    /// Whether a range can be too long for a `usize` to count.
    const IS_WIDE: bool;
    /// How a loop may take a range's steps.
    const STEPS: u32 = if Self::IS_WIDE { DENSE } else { STEPS };
}

macro_rules! integers {
    ($($ty:ty: $distance:ty, $is_wide:literal;)*) => {$(
        impl Integer for $ty {
            type Distance = $distance;
            const MAX: Self = <$ty>::MAX;
            const IS_USIZE: bool = <$ty>::MIN == 0 && <$ty>::BITS == usize::BITS;
            const IS_WIDE: bool = $is_wide;
        }
    )*};
}

integers! {
    i8: u8, false; i16: u16, false; i32: u32, false; i64: u64, true; i128: u128, true; isize: usize, false;
    u8: u8, false; u16: u16, false; u32: u32, false; u64: u64, true; u128: u128, true; usize: usize, false;
}

/// The length of `start..end`, or `usize::MAX` if that is less.
#[library]
fn distance<T: Integer>(start: T, end: T) -> usize {
    let distance: T::Distance = cast(minus(greatest(start, end), start));
    if size_of::<T>() > size_of::<usize>() { cast(least(distance, cast(usize::MAX))) } else { cast(distance) }
}

/// The `size_hint` of `start..end`.
#[library]
fn hint<T: Integer>(start: T, end: T) -> Hint {
    let distance: T::Distance = cast(minus(greatest(start, end), start));
    if size_of::<T>() > size_of::<usize>() && is_less(&cast::<_, T::Distance>(usize::MAX), &distance) {
        return UNENDING;
    }
    exactly(cast(distance))
}

#[library]
impl<T: Integer> Iterator for Range<T>
where
    Self: StdIterator<Item = T>,
{
    const FLAGS: u32 = T::STEPS | TRUST;

    fn next(&mut self) -> Option<T> {
        let item = self.start;
        if is_less(&item, &self.end) {
            self.start = plus(item, cast(1u32));
            Some(item)
        } else {
            None
        }
    }

    fn size_hint(&self) -> Hint {
        hint(self.start, self.end)
    }

    fn amp_steps(&self) -> usize {
        distance(self.start, self.end)
    }

    fn amp_step(&mut self, step: usize) -> Option<T> {
        Some(plus(self.start, cast(step)))
    }

    // A loop over the integers themselves tells the proofs more than one over steps.
    fn amp_each<F: FnMut(T) -> bool>(&mut self, _is_fold: bool, mut visit: F) -> bool {
        for item in self.start..self.end {
            if !visit(item) {
                self.start = plus(item, cast(1u32));
                return false;
            }
        }
        self.start = greatest(self.start, self.end);
        true
    }

    fn amp_advance(&mut self, count: usize) -> usize {
        let taken = least(count, self.amp_steps());
        self.start = plus(self.start, cast(taken));
        minus(count, taken)
    }
}

#[library]
impl<T: Integer> DoubleEndedIterator for Range<T>
where
    Self: StdDoubleEnded<Item = T>,
{
    fn next_back(&mut self) -> Option<T> {
        if self.amp_retreat(1) == 0 { Some(self.end) } else { None }
    }

    fn amp_retreat(&mut self, count: usize) -> usize {
        let taken = least(count, self.amp_steps());
        self.end = minus(self.end, cast(taken));
        minus(count, taken)
    }
}

#[library]
impl<T: Integer> ExactSizeIterator for Range<T> where Self: StdExactSize<Item = T> {}

#[library]
impl<T: Integer> Inclusive<T> {
    fn has_items(&self) -> bool {
        !self.exhausted && !is_less(&self.end, &self.start)
    }

    /// Discards items at one end, and says how many were missing.
    fn shrink(&mut self, count: usize, is_back: bool) -> usize {
        if !self.has_items() {
            return count;
        }
        let room = distance(self.start, self.end);
        let moved = cast(least(count, room));
        if is_back {
            self.end = minus(self.end, moved)
        } else {
            self.start = plus(self.start, moved)
        }
        self.exhausted = count > room;
        count.saturating_sub(room).saturating_sub(1)
    }
}

#[library]
impl<T: Integer> Iterator for RangeInclusive<T>
where
    Self: StdIterator<Item = T>,
{
    const FLAGS: u32 = T::STEPS | TRUSTED_LEN;

    fn next(&mut self) -> Option<T> {
        let item = *self.start();
        if self.amp_advance(1) == 0 { Some(item) } else { None }
    }

    fn size_hint(&self) -> Hint {
        let this: &Inclusive<T> = same(self);
        if this.has_items() { total(hint(this.start, this.end), exactly(1)) } else { exactly(0) }
    }

    fn amp_steps(&self) -> usize {
        let this: &Inclusive<T> = same(self);
        let room = distance(this.start, this.end);
        let last = this.has_items();
        if T::IS_WIDE {
            return room.saturating_add(last as usize);
        }
        // A range that is not wide promises its exact length.
        if size_of::<T>() >= size_of::<usize>() {
            assert!(!add_overflows(room, 1), "a kernel can't count a range of 2^64 items; write `start..`");
        }
        room + last as usize
    }

    fn amp_step(&mut self, step: usize) -> Option<T> {
        Some(plus(*self.start(), cast(step)))
    }

    fn amp_each<F: FnMut(T) -> bool>(&mut self, _is_fold: bool, mut visit: F) -> bool {
        let this: &mut Inclusive<T> = same(self);
        if this.has_items() {
            for item in this.start..=this.end {
                if !visit(item) {
                    this.start = item;
                    this.shrink(1, false);
                    return false;
                }
            }
            this.start = this.end;
            this.exhausted = true;
        }
        true
    }

    fn amp_advance(&mut self, count: usize) -> usize {
        same::<_, &mut Inclusive<T>>(self).shrink(count, false)
    }
}

#[library]
impl<T: Integer> DoubleEndedIterator for RangeInclusive<T>
where
    Self: StdDoubleEnded<Item = T>,
{
    fn next_back(&mut self) -> Option<T> {
        let item = *self.end();
        if self.amp_retreat(1) == 0 { Some(item) } else { None }
    }

    fn amp_retreat(&mut self, count: usize) -> usize {
        same::<_, &mut Inclusive<T>>(self).shrink(count, true)
    }
}

#[library]
impl<T: Integer> ExactSizeIterator for RangeInclusive<T> where Self: StdExactSize<Item = T> {}

/// `start + count`, which overflows as `+` does, even if the count is not a `T`.
#[library]
fn forward<T: Integer + Add<Output = T>>(start: T, count: usize) -> T {
    if T::IS_USIZE {
        return start + cast::<_, T>(count);
    }
    if distance(start, T::MAX) < count {
        let _ = T::MAX + cast::<_, T>(1u32);
    }
    plus(start, cast(count))
}

#[library]
impl<T: Integer + Add<Output = T>> Iterator for RangeFrom<T>
where
    Self: StdIterator<Item = T>,
{
    const FLAGS: u32 = DENSE | TRUSTED_LEN;

    fn next(&mut self) -> Option<T> {
        let item = self.start;
        self.start = item + cast::<_, T>(1u32);
        Some(item)
    }

    fn size_hint(&self) -> Hint {
        UNENDING
    }

    fn amp_steps(&self) -> usize {
        endless()
    }

    // As in `next`, it is the successor that overflows.
    fn amp_step(&mut self, step: usize) -> Option<T> {
        Some(minus(forward(self.start, plus(step, 1)), cast(1u32)))
    }

    fn amp_advance(&mut self, count: usize) -> usize {
        self.start = forward(self.start, count);
        0
    }
}

cloned_by_fields!([T: Clone] RangeInclusive<T>;);
