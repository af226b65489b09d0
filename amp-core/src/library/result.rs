//! The methods of `Result`.

use std::fmt::Debug;
use std::ops::{Deref, DerefMut};
use std::result;

use super::iterator::one_or_none;

#[library(ResultMethods)]
impl<T, E> Result<T, E> {
    fn is_ok(&self) -> bool {
        matches!(self, Ok(_))
    }

    fn is_err(&self) -> bool {
        matches!(self, Err(_))
    }

    fn is_ok_and(self, holds: impl FnOnce(T) -> bool) -> bool {
        if let Ok(value) = self { holds(value) } else { false }
    }

    fn is_err_and(self, holds: impl FnOnce(E) -> bool) -> bool {
        if let Err(error) = self { holds(error) } else { false }
    }

    fn ok(self) -> Option<T> {
        if let Ok(value) = self { Some(value) } else { None }
    }

    fn err(self) -> Option<E> {
        if let Err(error) = self { Some(error) } else { None }
    }

    fn as_ref(&self) -> Result<&T, &E> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => Err(error),
        }
    }

    fn as_mut(&mut self) -> Result<&mut T, &mut E> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => Err(error),
        }
    }

    fn map<U, F: FnOnce(T) -> U>(self, change: F) -> Result<U, E> {
        match self {
            Ok(value) => Ok(change(value)),
            Err(error) => Err(error),
        }
    }

    fn map_err<F, O: FnOnce(E) -> F>(self, change: O) -> Result<T, F> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => Err(change(error)),
        }
    }

    fn map_or<U, F: FnOnce(T) -> U>(self, default: U, change: F) -> U {
        if let Ok(value) = self { change(value) } else { default }
    }

    fn map_or_else<U, D: FnOnce(E) -> U, F: FnOnce(T) -> U>(self, default: D, change: F) -> U {
        match self {
            Ok(value) => change(value),
            Err(error) => default(error),
        }
    }

    fn and<U>(self, other: Result<U, E>) -> Result<U, E> {
        if let Err(error) = self { Err(error) } else { other }
    }

    fn and_then<U, F: FnOnce(T) -> Result<U, E>>(self, change: F) -> Result<U, E> {
        match self {
            Ok(value) => change(value),
            Err(error) => Err(error),
        }
    }

    fn or<F>(self, other: Result<T, F>) -> Result<T, F> {
        if let Ok(value) = self { Ok(value) } else { other }
    }

    fn or_else<F, O: FnOnce(E) -> Result<T, F>>(self, recover: O) -> Result<T, F> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => recover(error),
        }
    }

    fn expect(self, message: &str) -> T
    where
        E: Debug,
    {
        match self {
            Ok(value) => value,
            Err(error) => panic!("{message}: {error:?}"),
        }
    }

    fn unwrap(self) -> T
    where
        E: Debug,
    {
        self.expect("called `Result::unwrap()` on an `Err` value")
    }

    fn expect_err(self, message: &str) -> E
    where
        T: Debug,
    {
        match self {
            Ok(value) => panic!("{message}: {value:?}"),
            Err(error) => error,
        }
    }

    fn unwrap_err(self) -> E
    where
        T: Debug,
    {
        self.expect_err("called `Result::unwrap_err()` on an `Ok` value")
    }

    fn unwrap_or(self, default: T) -> T {
        if let Ok(value) = self { value } else { default }
    }

    fn unwrap_or_else<F: FnOnce(E) -> T>(self, default: F) -> T {
        match self {
            Ok(value) => value,
            Err(error) => default(error),
        }
    }

    fn unwrap_or_default(self) -> T
    where
        T: Default,
    {
        if let Ok(value) = self { value } else { T::default() }
    }

    fn unwrap_unchecked(self) -> T {
        self.ok().unwrap_unchecked()
    }

    fn unwrap_err_unchecked(self) -> E {
        self.err().unwrap_unchecked()
    }

    fn inspect<F: FnOnce(&T)>(self, look: F) -> Result<T, E> {
        self.as_ref().ok().map(look);
        self
    }

    fn inspect_err<F: FnOnce(&E)>(self, look: F) -> Result<T, E> {
        self.as_ref().err().map(look);
        self
    }

    fn as_deref(&self) -> Result<&T::Target, &E>
    where
        T: Deref,
    {
        self.as_ref().map(|value| T::deref(value))
    }

    fn as_deref_mut(&mut self) -> Result<&mut T::Target, &mut E>
    where
        T: DerefMut,
    {
        self.as_mut().map(|value| T::deref_mut(value))
    }

    fn iter(&self) -> result::Iter<'_, T> {
        one_or_none(self.as_ref().ok())
    }

    fn iter_mut(&mut self) -> result::IterMut<'_, T> {
        one_or_none(self.as_mut().ok())
    }
}

#[library(NestedResultMethods)]
impl<T, E> Result<Result<T, E>, E> {
    fn flatten(self) -> Result<T, E> {
        self.and_then(|inner| inner)
    }
}

#[library(OptionalResultMethods)]
impl<T, E> Result<Option<T>, E> {
    fn transpose(self) -> Option<Result<T, E>> {
        match self {
            Ok(value) => Some(Ok(value?)),
            Err(error) => Some(Err(error)),
        }
    }
}
