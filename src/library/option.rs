//! `Option`, `Result` and `?`.

use amp_macros::library;

use super::intrinsics::unreachable;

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
    /// What a function returns when `?` meets this failure.
    fn propagate(self) -> R;
}

#[library]
impl<T, U> Failure<Option<U>> for Option<T> {
    fn propagate(self) -> Option<U> {
        None
    }
}

#[library]
impl<T, E, U, F: From<E>> Failure<Result<U, F>> for Result<T, E> {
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

    fn expect(self, message: &str) -> T {
        let Some(value) = self else { panic!("{message}") };
        value
    }

    fn unwrap(self) -> T {
        self.expect("called `Option::unwrap()` on a `None` value")
    }

    fn map<U, F: FnOnce(T) -> U>(self, change: F) -> Option<U> {
        Some(change(self?))
    }
}
