//! What the name in `name(..)` is: a marked function, a captured closure, or host code.
//!
//! A marked `fn halve` has a *companion*, an `enum halve` that holds its sibling. Types and values have separate
//! namespaces, so every `use` of the function brings the companion too. Where a path has none, the generated code finds
//! a stand-in such as [`HostFunction1`], which is not an [`AmpFunction`].

#![allow(clippy::too_many_arguments, reason = "these take what the user's function does")]

use amp_syntax::{Fact, Function};

use super::{AmpClosure, KeptClosure, Sent, Unmarked, copies};
use crate::twin::{Bits, Call, Reflect, Slot, any, copy_impls, probe, slot};

/// A marked function's companion, or what stands for a captured closure.
#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't call this: it is not restrict(amp)",
    label = "host code",
    note = "mark the function `#[restrict(cpu, amp)]`; a captured closure must be written as `amp!(..)`",
    note = "amp code has no function pointers or `dyn Fn`; in a marked module, put `#[restrict(cpu)]` on a function that only the host calls"
)]
pub trait AmpFunction: Copy {}

#[inline(always)]
pub fn callee<C: AmpFunction>(companion: C) -> C {
    companion
}

/// On the host, an amp-only function is a stub whose argument has this bound. No value of the user's meets it.
#[diagnostic::on_unimplemented(
    message = "AMP0003: `{Function}` is restrict(amp), so code that can run on the host can't call it",
    label = "called from host code",
    note = "mark `{Function}` `#[restrict(cpu, amp)]`"
)]
pub trait CalledFromAmpCode<Function, Generics = ()> {}

/// What generated code passes to such a stub. `Generics` holds the function's generic arguments, so that they can be
/// inferred.
pub struct Witness<Generics = ()>(Slot<Generics>);
/// A second impl, so that inference can't pick [`Witness`] by itself. rustc then lists both, and this name is the
/// message.
#[allow(non_camel_case_types)]
pub struct AMP0003_HostCodeCannotCallThis<Generics = ()>(Slot<Generics>);

#[diagnostic::do_not_recommend]
impl<F, G> CalledFromAmpCode<F, G> for Witness<G> {}
#[diagnostic::do_not_recommend]
impl<F, G> CalledFromAmpCode<F, G> for AMP0003_HostCodeCannotCallThis<G> {}

/// The description of a call whose callee is a captured closure: the compiler knows which.
pub enum Captured {}

impl Reflect for Captured {
    fn reflect() -> Function {
        unreachable!("a captured closure is described by its capture")
    }

    fn fact() -> Fact {
        Fact::Plain
    }
}

/// A name that an `amp!` closure calls: its type, its companion if any, and the number of arguments.
pub struct Called<T, C, Arity>(Slot<T, Arity>, C);

#[inline(always)]
pub fn called<Arity, T, C>(_: &T, companion: C) -> Called<T, C, Arity> {
    Called(slot(), companion)
}

/// The outcome for a name that is a variable which holds an `amp!` closure.
pub struct CapturedClosure<F, Arity>(Slot<F, Arity>);

copy_impls!([F, Arity] CapturedClosure<F, Arity>;);

#[diagnostic::do_not_recommend]
impl<F, Arity> AmpFunction for CapturedClosure<F, Arity> {}

impl<F, Arity> CapturedClosure<F, Arity> {
    pub fn named<M>(self, _: Slot<M>) -> Self {
        self
    }

    #[inline(always)]
    pub fn keep<L: AmpClosure<Native = F>>(
        self,
        closure: &L,
        _: impl Fn() -> Bits<L>,
    ) -> (Sent<L>, KeptClosure<F, Arity>) {
        copies(closure)
    }
}

/// Declares the stand-in for a missing companion, and the calls of a captured closure, at each arity.
macro_rules! arities {
    ($($arity:ident($($argument:ident)*))*) => {$(
        #[derive(Clone, Copy)]
        pub enum $arity {
            RestrictAmp,
        }

        // These accept anything, so that `callee` gives the only error.
        impl $arity {
            pub fn keep<T>(self, _: &T, _: impl Fn() -> Bits<T>) -> ((), Self) { any() }
            pub fn native<R, $($argument),*>(self, $(_: $argument),*) -> R { any() }
            #[inline(always)]
            pub fn named<M>(self, _: Slot<M>) -> Unmarked<Self> { Unmarked(slot()) }
        }

        impl Unmarked<$arity> {
            pub fn guard<R, $($argument),*>(self, $(_: $argument),*) -> R { any() }
            pub fn restrict_amp<R, $($argument),*>(self, $(_: $argument),*) -> Call<R, Captured> { any() }
        }

        impl<F> CapturedClosure<F, $arity> {
            pub fn guard<R, $($argument),*>(self, $(_: $argument),*) -> R
            where F: Fn($($argument),*) -> R { any() }

            pub fn restrict_amp<R, $($argument),*>(self, $(_: $argument),*) -> Call<R, Captured>
            where F: Fn($($argument),*) -> R { any() }
        }

        #[allow(non_snake_case)]
        impl<F> KeptClosure<F, $arity> {
            #[inline(always)]
            pub fn native<R, $($argument),*>(&self, $($argument: $argument),*) -> R
            where F: Fn($($argument),*) -> R { (self.0)($($argument),*) }
        }
    )*};
}

arities! {
    HostFunction0() HostFunction1(A) HostFunction2(A B) HostFunction3(A B C) HostFunction4(A B C D) HostFunction5(A B C D E) HostFunction6(A B C D E G)
    HostFunction7(A B C D E G H) HostFunction8(A B C D E G H I) HostFunction9(A B C D E G H I J) HostFunction10(A B C D E G H I J K)
    HostFunction11(A B C D E G H I J K L) HostFunction12(A B C D E G H I J K L M)
}

/// A type of std with no amp functions at all.
pub trait HostType {}

impl HostType for String {}
impl HostType for std::time::Instant {}
impl<T> HostType for Vec<T> {}
impl<T> HostType for Box<T> {}
impl<T> HostType for std::rc::Rc<T> {}
impl<T> HostType for std::sync::Arc<T> {}
impl<T> HostType for std::cell::Cell<T> {}
impl<T> HostType for std::cell::RefCell<T> {}
impl<K, V> HostType for std::collections::HashMap<K, V> {}

pub trait KeepFunction: AmpFunction {
    /// A closure that reads the name coerces to `fn` only if the name is the function, and not
    /// a host closure that hides it.
    #[inline(always)]
    fn keep<T>(self, _: &T, _: fn() -> Bits<T>) -> ((), Self) {
        ((), self)
    }
}

pub(crate) mod probes {
    pub use super::KeepFunction as _;
    use super::*;

    probe!(IsClosure::resolve_callee[L: AmpClosure, C, Arity] for &Called<L, C, Arity>
        => CapturedClosure<L::Native, Arity> = CapturedClosure(slot()));
    probe!(IsFunction::resolve_callee[T, C: Copy, Arity] for Called<T, C, Arity> as called => C = called.1);

    impl<C: AmpFunction> KeepFunction for C {}
}
