//! Reads facts back from slots. Each bound here is a rule, and its message is the error.

use std::any::type_name;
use std::ops::{Range, RangeInclusive};

use amp_syntax::{Constant, Definition, Fact, Function, Receiver};

use super::{Bits, Marked, Slot};
use crate::data::{Data, DeviceScalar, Primitive};
use crate::{Array, Extent};

/// A type that stands for one instance of a function.
pub trait Reflect {
    fn reflect() -> Function;

    fn fact() -> Fact {
        Fact::Callee(Self::reflect)
    }
}

impl<F: Fn() -> Function + Copy> Reflect for F {
    fn reflect() -> Function {
        const { assert!(size_of::<F>() == 0) };
        // SAFETY: `F` is a closure that holds only slots, so it has exactly one value.
        (unsafe { std::mem::zeroed::<F>() })()
    }
}

pub fn written<SelfType: ?Sized, const N: usize>(definition: &'static Definition, facts: [Fact; N]) -> Function {
    Function::Written { definition, facts: facts.into(), receiver: references(type_name::<SelfType>()) }
}

/// Counts the references that a type's name starts with. No bound could ask this of a generic type.
pub(super) fn references(mut name: &str) -> Receiver {
    let mut found = Receiver::default();
    while let Some(rest) = name.strip_prefix('&') {
        let rest = if rest.starts_with('\'') { rest.split_once(' ').map_or(rest, |(_, after)| after) } else { rest };
        found.mutable |= found.depth == 0 && rest.starts_with("mut ");
        found.depth += 1;
        name = rest.strip_prefix("mut ").unwrap_or(rest);
    }
    found
}

pub fn depth<T: ?Sized>(_: Slot<T>) -> Fact {
    Fact::Depth(references(type_name::<T>()).depth)
}

pub fn number<T: Primitive<Itself: DeviceScalar>>(_: Slot<T>) -> Fact {
    Fact::Scalar(T::Itself::SCALAR)
}

pub fn length<T, const N: usize>(_: Slot<[T; N]>) -> Fact {
    Fact::Length(N)
}

pub fn shape<T: Marked>(_: Slot<T>) -> Fact {
    Fact::Struct(T::shape())
}

pub fn function<D: Reflect>(_: Slot<D, (super::Vouched, super::Anywhere)>) -> Fact {
    D::fact()
}

pub fn constant_value<T: Data, F: Fn() -> Bits<T>>(_: Slot<F, T>) -> Fact {
    if size_of::<F>() > 0 {
        return Fact::Plain;
    }
    let _reading = super::ReadingConstant::begin();
    // SAFETY: a closure with no size captures nothing, so it has exactly one value.
    let value = (unsafe { std::mem::zeroed::<F>() })();
    let (start, mut scalars) = ((&raw const *value.0).cast::<u8>(), Vec::new());
    // SAFETY: `Data` vouches for the layout.
    T::TYPE.for_each_scalar(0, &mut |offset, scalar| scalars.push(unsafe { scalar.read(start.add(offset)) }));
    Fact::Constant(Constant { ty: T::TYPE, scalars })
}

pub(super) mod rungs {
    use super::*;
    use crate::__private::{rung, slot};

    rung!(DataName::constant_if_item[T: Data, F: Fn() -> Bits<T>] for &Slot<F, T> => Fact = constant_value(slot::<F, T>()));
    rung!(OtherName::constant_if_item[T, F] for Slot<F, T> => Fact = Fact::Plain);
}

#[diagnostic::on_unimplemented(
    message = "AMP0009: amp code does not support indexing a `{Self}` yet",
    note = "index an `Array` or a fixed array, or call a marked method"
)]
pub trait Indexable {}

impl<T, const N: usize> Indexable for [T; N] {}
impl<T> Indexable for [T] {}
impl<T, const N: usize> Indexable for Array<T, N> {}
impl<const N: usize> Indexable for Extent<N> {}
impl<T: Indexable + ?Sized> Indexable for &T {}
impl<T: Indexable + ?Sized> Indexable for &mut T {}
// A `Vec` is refused where it comes from, and needs no second error.
impl<T> Indexable for Vec<T> {}

#[diagnostic::on_unimplemented(
    message = "AMP0009: amp code can't index by a `{Self}`",
    note = "index one element by a `usize`, or by `[row, column]`; slicing is not supported yet"
)]
pub trait Position {}

impl Position for usize {}
impl<const N: usize> Position for [usize; N] {}

pub fn indexing<L: Indexable + ?Sized, R: Position>(_: Slot<L, R>) -> Fact {
    Fact::Plain
}

#[diagnostic::on_unimplemented(
    message = "AMP0009: amp code does not support `for` over a `{Self}` yet",
    note = "loop over a range, as in `for k in 0..items.len()`"
)]
pub trait Counted {}

impl<T> Counted for Range<T> {}
impl<T> Counted for RangeInclusive<T> {}

pub fn counted<T: Counted>(_: Slot<T>) -> Fact {
    Fact::Plain
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of<T: ?Sized>() -> (usize, bool) {
        let Receiver { depth, mutable } = references(type_name::<T>());
        (depth, mutable)
    }

    #[test]
    fn references_are_counted_from_the_name() {
        assert_eq!([of::<f32>(), of::<(&f32,)>(), of::<[&f32]>()], [(0, false); 3]);
        assert_eq!([of::<&f32>(), of::<&mut [f32]>()], [(1, false), (1, true)]);
        assert_eq!([of::<&&mut f32>(), of::<&mut &'static mut &u32>()], [(2, false), (3, true)]);
    }
}
