//! `ControlFlow`, and what it has in common with `Option` and `Result`.

use std::ops::ControlFlow;

use super::Failure;
use super::intrinsics::unreachable;

#[library(foreign)]
#[derive(Clone, Copy, PartialEq)]
enum ControlFlow<B, C> {
    Continue(C),
    Break(B),
}

#[library]
impl<B, C, D> Failure<ControlFlow<B, D>> for ControlFlow<B, C> {
    const SUCCESS: usize = 0;

    fn propagate(self) -> ControlFlow<B, D> {
        self.map_continue(|_| unreachable(()))
    }
}

#[library(ControlFlowMethods)]
impl<B, C> ControlFlow<B, C> {
    fn is_break(&self) -> bool {
        matches!(self, ControlFlow::Break(_))
    }

    fn is_continue(&self) -> bool {
        matches!(self, ControlFlow::Continue(_))
    }

    fn break_value(self) -> Option<B> {
        if let ControlFlow::Break(value) = self { Some(value) } else { None }
    }

    fn continue_value(self) -> Option<C> {
        if let ControlFlow::Continue(value) = self { Some(value) } else { None }
    }

    fn map_break<T>(self, change: impl FnOnce(B) -> T) -> ControlFlow<T, C> {
        match self {
            ControlFlow::Continue(value) => ControlFlow::Continue(value),
            ControlFlow::Break(value) => ControlFlow::Break(change(value)),
        }
    }

    fn map_continue<T>(self, change: impl FnOnce(C) -> T) -> ControlFlow<B, T> {
        match self {
            ControlFlow::Continue(value) => ControlFlow::Continue(change(value)),
            ControlFlow::Break(value) => ControlFlow::Break(value),
        }
    }
}

/// Stands for std's `Try`, which is unstable. `T` is what a success holds.
#[library]
pub trait Attempt<T>: Sized {
    fn amp_success(value: T) -> Self;
    fn amp_is_success(&self) -> bool;
    /// What it holds, which must be a success.
    fn amp_value(self) -> T;
}

macro_rules! attempts {
    ($([$($parameters:tt)*] $ty:ty, $($success:ident)::+;)*) => {$(
        #[library]
        impl<$($parameters)*> Attempt<T> for $ty {
            fn amp_success(value: T) -> Self {
                $($success)::+(value)
            }

            fn amp_is_success(&self) -> bool {
                matches!(self, $($success)::+(_))
            }

            fn amp_value(self) -> T {
                if let $($success)::+(value) = self { value } else { unreachable(()) }
            }
        }
    )*};
}

attempts! {
    [T] Option<T>, Some;
    [T, E] Result<T, E>, Ok;
    [T, B] ControlFlow<B, T>, ControlFlow::Continue;
}
