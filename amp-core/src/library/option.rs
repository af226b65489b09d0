//! `Option`, `Result` and `?`, and the methods of `Option`.

use std::ops::{Deref, DerefMut};
use std::option;

use super::intrinsics::{require, same, unreachable};
use super::iterator::one_or_none;
use super::slices::intrinsics::only;

#[library(foreign)]
#[derive(Clone, Copy, Default, PartialEq, PartialOrd, Ord)]
enum Option<T> {
    #[default]
    None,
    Some(T),
}

#[library(foreign)]
#[derive(Clone, Copy, PartialEq, PartialOrd, Ord)]
enum Result<T, E> {
    Ok(T),
    Err(E),
}

#[library]
#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't turn a failed `{Self}` into a `{R}`",
    note = "`?` works on `Option` and `Result`; mark the `From` impl between the errors `#[restrict(cpu, amp)]`"
)]
pub trait Failure<R>: Sized {
    /// The number of the variant that is a success.
    const SUCCESS: usize;

    /// What a function returns when `?` meets this failure.
    fn propagate(self) -> R;
}

#[library]
impl<T, U> Failure<Option<U>> for Option<T> {
    const SUCCESS: usize = 1;

    fn propagate(self) -> Option<U> {
        None
    }
}

#[library]
impl<T, E, U, F: From<E>> Failure<Result<U, F>> for Result<T, E> {
    const SUCCESS: usize = 0;

    fn propagate(self) -> Result<U, F> {
        let Err(error) = self else { return unreachable(()) };
        Err(<F as From<E>>::from(error))
    }
}

#[library(OptionMethods)]
impl<T> Option<T> {
    fn is_some(&self) -> bool {
        matches!(self, Some(_))
    }

    fn is_none(&self) -> bool {
        matches!(self, None)
    }

    fn is_some_and(self, holds: impl FnOnce(T) -> bool) -> bool {
        self.map_or(false, holds)
    }

    fn is_none_or(self, holds: impl FnOnce(T) -> bool) -> bool {
        self.map_or(true, holds)
    }

    fn as_ref(&self) -> Option<&T> {
        if let Some(value) = self { Some(value) } else { None }
    }

    fn as_mut(&mut self) -> Option<&mut T> {
        if let Some(value) = self { Some(value) } else { None }
    }

    fn as_slice(&self) -> &[T] {
        if let Some(value) = self { only(value) } else { &[] }
    }

    fn as_mut_slice(&mut self) -> &mut [T] {
        same(self.as_slice())
    }

    fn as_deref(&self) -> Option<&T::Target>
    where
        T: Deref,
    {
        Some(T::deref(self.as_ref()?))
    }

    fn as_deref_mut(&mut self) -> Option<&mut T::Target>
    where
        T: DerefMut,
    {
        Some(T::deref_mut(self.as_mut()?))
    }

    fn expect(self, message: &str) -> T {
        let Some(value) = self else { panic!("{message}") };
        value
    }

    fn unwrap(self) -> T {
        self.expect("called `Option::unwrap()` on a `None` value")
    }

    fn unwrap_unchecked(self) -> T {
        require(self.is_some(), "`unwrap_unchecked` found no value");
        if let Some(value) = self { value } else { unreachable(()) }
    }

    fn inspect<F: FnOnce(&T)>(self, look: F) -> Option<T> {
        if let Some(value) = &self {
            look(value);
        }
        self
    }

    fn unwrap_or(self, default: T) -> T {
        if let Some(value) = self { value } else { default }
    }

    fn unwrap_or_else<F: FnOnce() -> T>(self, default: F) -> T {
        if let Some(value) = self { value } else { default() }
    }

    fn unwrap_or_default(self) -> T
    where
        T: Default,
    {
        if let Some(value) = self { value } else { T::default() }
    }

    fn map<U, F: FnOnce(T) -> U>(self, change: F) -> Option<U> {
        if let Some(value) = self { Some(change(value)) } else { None }
    }

    fn map_or<U, F: FnOnce(T) -> U>(self, default: U, change: F) -> U {
        if let Some(value) = self { change(value) } else { default }
    }

    fn map_or_else<U, D: FnOnce() -> U, F: FnOnce(T) -> U>(self, default: D, change: F) -> U {
        if let Some(value) = self { change(value) } else { default() }
    }

    fn ok_or<E>(self, error: E) -> Result<T, E> {
        if let Some(value) = self { Ok(value) } else { Err(error) }
    }

    fn ok_or_else<E, F: FnOnce() -> E>(self, error: F) -> Result<T, E> {
        if let Some(value) = self { Ok(value) } else { Err(error()) }
    }

    fn and<U>(self, other: Option<U>) -> Option<U> {
        if self.is_some() { other } else { None }
    }

    fn and_then<U, F: FnOnce(T) -> Option<U>>(self, change: F) -> Option<U> {
        if let Some(value) = self { change(value) } else { None }
    }

    fn filter<P: FnOnce(&T) -> bool>(self, holds: P) -> Option<T> {
        let value = self?;
        if holds(&value) { Some(value) } else { None }
    }

    fn or(self, other: Option<T>) -> Option<T> {
        if self.is_some() { self } else { other }
    }

    fn or_else<F: FnOnce() -> Option<T>>(self, other: F) -> Option<T> {
        if self.is_some() { self } else { other() }
    }

    fn xor(self, other: Option<T>) -> Option<T> {
        let both = (self, other);
        if both.0.is_some() && both.1.is_some() { None } else { both.0.or(both.1) }
    }

    fn zip<U>(self, other: Option<U>) -> Option<(T, U)> {
        Some((self?, other?))
    }

    fn insert(&mut self, value: T) -> &mut T {
        *self = Some(value);
        if let Some(value) = self { value } else { unreachable(()) }
    }

    fn get_or_insert(&mut self, value: T) -> &mut T {
        self.get_or_insert_with(|| value)
    }

    fn get_or_insert_with<F: FnOnce() -> T>(&mut self, value: F) -> &mut T {
        if self.is_none() {
            *self = Some(value());
        }
        if let Some(value) = self { value } else { unreachable(()) }
    }

    fn get_or_insert_default(&mut self) -> &mut T
    where
        T: Default,
    {
        self.get_or_insert_with(|| T::default())
    }

    fn take_if<P: FnOnce(&mut T) -> bool>(&mut self, holds: P) -> Option<T> {
        if self.as_mut().is_some_and(holds) { self.take() } else { None }
    }

    fn take(&mut self) -> Option<T> {
        mem::replace(self, None)
    }

    fn replace(&mut self, value: T) -> Option<T> {
        mem::replace(self, Some(value))
    }

    fn iter(&self) -> option::Iter<'_, T> {
        one_or_none(self.as_ref())
    }

    fn iter_mut(&mut self) -> option::IterMut<'_, T> {
        one_or_none(self.as_mut())
    }
}

macro_rules! borrowed {
    ($($name:ident $outer:ident<$reference:ty $(, $error:ident)?>;)*) => {$(
        #[library($name)]
        impl<'a, T $(, $error)?> $outer<$reference $(, $error)?> {
            fn copied(self) -> $outer<T $(, $error)?>
            where
                T: Copy,
            {
                self.map(|value| *value)
            }

            fn cloned(self) -> $outer<T $(, $error)?>
            where
                T: Clone,
            {
                self.map(|value| T::clone(value))
            }
        }
    )*};
}

borrowed! {
    BorrowedOptionMethods Option<&'a T>;
    UniqueOptionMethods Option<&'a mut T>;
    BorrowedResultMethods Result<&'a T, E>;
    UniqueResultMethods Result<&'a mut T, E>;
}

#[library(NestedOptionMethods)]
impl<T> Option<Option<T>> {
    fn flatten(self) -> Option<T> {
        self?
    }
}

#[library(FallibleOptionMethods)]
impl<T, E> Option<Result<T, E>> {
    fn transpose(self) -> Result<Option<T>, E> {
        if let Some(result) = self { result.map(|value| Some(value)) } else { Ok(None) }
    }
}

#[library(PairOptionMethods)]
impl<A, B> Option<(A, B)> {
    fn unzip(self) -> (Option<A>, Option<B>) {
        if let Some((first, second)) = self { (Some(first), Some(second)) } else { (None, None) }
    }
}

#[library]
impl<T> From<T> for Option<T> {
    fn from(value: T) -> Option<T> {
        Some(value)
    }
}

#[library(BoolMethods)]
impl bool {
    fn then<T, F: FnOnce() -> T>(self, value: F) -> Option<T> {
        if self { Some(value()) } else { None }
    }

    fn then_some<T>(self, value: T) -> Option<T> {
        if self { Some(value) } else { None }
    }
}

// These are for `as_deref`.
#[library]
impl<T: ?Sized> super::DerefMirror for &T {
    fn deref(&self) -> &T {
        *self
    }
}

#[library]
impl<T: ?Sized> super::DerefMirror for &mut T {
    fn deref(&self) -> &T {
        &**self
    }
}

#[library]
impl<T: ?Sized> super::DerefMutMirror for &mut T {
    fn deref_mut(&mut self) -> &mut T {
        &mut **self
    }
}
