//! How a twin calls a function.
//!
//! Each marked function has a *sibling* with the same parameters, whose result type describes the function. The twin
//! calls that, so rustc resolves methods, traits and generics for us, and host code is whatever has no sibling:
//!
//! ```text
//! fn area(&self) -> f32                                       // the user's method
//! fn _amp_area(&self) -> Call<f32, impl Reflect>      // its sibling
//!
//! call(callee, &disc._amp_area())                     // the twin of `disc.area()`
//! function(callee)                                            // the fact, which leads to the tree of `area`
//! ```

use std::marker::PhantomData;
use std::ops::Deref;

use amp_syntax::{Definition, Fact, Function, Intrinsic, Reflector, TypeKey};

use super::{HidingChecked, Slot, any, closure_of, slot};

/// What a sibling returns. `R` is the function's result, `D` describes its body, `V` says whether an unmarked method
/// could hide it, and `S` is [`Anywhere`] or [`AmpOnly`].
pub struct Call<R, D, V = HidingChecked, S = Anywhere>(PhantomData<fn() -> (R, D)>, Slot<V, S>);

/// rustc takes `R` from where the call stands, as it must to type the arguments. So a result that is coerced there, as in
/// `let s: &[u8] = row(i)`, would be a mismatch. The `&` lets it reach that `R` by the impls of `Deref` below.
pub fn call<R, D, V, S>(_: Slot<D, (V, S)>, _: &Call<R, D, V, S>) -> R {
    any()
}

macro_rules! coercions {
    ($([$($parameters:tt)*] $from:ty => $to:ty;)*) => {$(
        impl<'a, $($parameters)*, D, V, S> Deref for Call<$from, D, V, S> {
            type Target = Call<$to, D, V, S>;

            fn deref(&self) -> &Self::Target {
                any()
            }
        }
    )*};
}

// A type has one next step, so each passes through `&mut`. rustc refuses a false one in the code as it was written.
coercions! {
    [T: ?Sized] &'a mut T => &'a T;
    [T, const N: usize] &'a [T; N] => &'a mut [T];
    [T: Coercible] &'a T => &'a mut T::Target;
}

/// A reference, or a type with a marked `Deref`. With that trait itself as the bound, rustc could not rule out arrays.
pub trait Coercible: Deref {}

impl<T: ?Sized> Coercible for &T {}
impl<T: ?Sized> Coercible for &mut T {}

/// Has rustc check a function's twin, whose result has the slot's type.
pub fn twin<R>(_: Slot<R>, _: impl FnOnce() -> R) {}

/// The value that a sibling ends with. `D` is the closure that gives the function's tree and facts.
pub fn describe<R, D: FnOnce() -> Function, V, S>(_: Slot<R>, _: D) -> Call<R, D, V, S> {
    any()
}

/// Makes a describer an `FnOnce`, as [`describe`] does. If it borrowed itself, rustc would check each of its lifetimes
/// against each of its slots.
#[inline(always)]
pub fn describer<D: FnOnce() -> Function>(closure: D) -> D {
    closure
}

/// What a sibling ends with if it has only called another, in dead code, where lifetimes don't constrain it.
pub fn described<R, D, V, S>(_: Slot<D, (V, S)>) -> Call<R, D, V, S> {
    any()
}

/// Returned on a path that is never taken, so that the slot has the sibling's result type before the body is checked.
pub fn expected_call<R, D, V, S>(_: Slot<R>) -> Call<R, D, V, S> {
    any()
}

/// Both the host and kernels may call the function.
pub enum Anywhere {}
/// Only kernels may call the function.
pub struct AmpOnly;

/// A type that stands for one instance of a function, and gives its tree and facts.
pub trait Reflect {
    const FAST_MATH: bool = false;
    const ALLOWS_RACES: bool = false;

    fn reflect() -> Function;

    fn fact() -> Fact {
        Fact::Callee(Self::reflect)
    }
}

impl<F: FnOnce() -> Function + Copy> Reflect for F {
    fn reflect() -> Function {
        closure_of::<F>()()
    }
}

pub fn written<SelfType: ?Sized, const N: usize>(definition: &'static Definition, facts: [Fact; N]) -> Function {
    Function::Written { definition, facts: facts.into(), receiver: TypeKey::of::<SelfType>() }
}

pub fn function<D: Reflect>(_: Slot<D, (HidingChecked, Anywhere)>) -> Fact {
    D::fact()
}

/// The function whose sibling the closure calls.
pub fn reflector<R, D: Reflect, V, S>(_: impl FnOnce() -> Call<R, D, V, S>) -> Reflector {
    D::reflect
}

/// What a marker returns: `_mkr_area` is there only to show that `area` has a sibling. `Taken` is what
/// `area` takes by value, and `Form` is how it takes `self`. See `facts/methods.rs`.
pub struct Found<Taken, Form = OfStdTrait>(Slot<Taken, Form>);
/// The `Form` of a method of one of std's traits, which needs no check for other methods of its name.
pub struct OfStdTrait;

impl<Taken, Form> Found<Taken, Form> {
    pub fn taking(self, _: Slot<Taken>) -> Self {
        self
    }

    pub fn noting<R: ?Sized>(self, _: Slot<R, Form>, _: &R) -> Self {
        self
    }

    // This borrows, so that the one of `PastWrapper` comes first.
    pub fn pass<'a, R: ?Sized>(&self, receiver: &'a R) -> &'a R {
        receiver
    }

    pub fn pass_by_name<R: ?Sized, S>(self, receiver: &R, _: S) -> &R {
        receiver
    }
}

/// Any `FnMut` that can be called with the tuple `A`.
pub trait Repeatable<A> {
    type Output;
}

/// Any closure or function that can be called with the tuple `A`.
pub trait Callable<A> {
    type Output;
}

/// Holds the sibling of a closure's `clone`, which the compiler makes.
pub trait ClosureClone<A>: Clone {
    fn _mkr_clone(&self) -> Found<()> {
        any()
    }

    fn _amp_clone(&self) -> Call<Self, impl Reflect> {
        describe(slot(), || {
            let is_reference = TypeKey::of::<Self>().depth > 0;
            Function::Intrinsic(if is_reference { Intrinsic::CloneReference } else { Intrinsic::CloneClosure })
        })
    }
}

macro_rules! each_arity {
    ($($first:ident $($rest:ident)*)?) => {
        impl<F: FnMut($($first, $($rest),*)?) -> R, R, $($first, $($rest),*)?> Repeatable<($($first, $($rest,)*)?)> for F {
            type Output = R;
        }
        impl<F: FnOnce($($first, $($rest),*)?) -> R, R, $($first, $($rest),*)?> Callable<($($first, $($rest,)*)?)> for F {
            type Output = R;
        }
        impl<F: Clone + FnOnce($($first, $($rest),*)?) -> R, R, $($first, $($rest),*)?> ClosureClone<($($first, $($rest,)*)?)> for F {}
        $(each_arity!($($rest)*);)?
    };
}

each_arity!(A B C D E G H I J K L M);
