//! Autoref probes: branching on what rustc knows of a type, with no specialisation.
//!
//! Method lookup removes one `&` at a time from the receiver, and takes the first impl whose bounds hold. So a probe is
//! one method with an impl at each of several *levels*, and the level with the most `&`s is tried first:
//!
//! ```text
//! probe!(IsCopy::kind[T: Copy] for &Slot<T> => Fine = Fine);
//! probe!(IsOther::kind[T] for Slot<T> => Refused<T> = Refused(slot()));
//!
//! (&&slot_of(&value)).kind().check()      // what a macro emits
//! ```
//!
//! Each level may have its own type of *outcome*. Where one is a mistake, its method has a bound that nothing meets,
//! and that bound's `on_unimplemented` text is the error. Generated code imports each file's `probes` module.

use super::Slot;

/// Declares one level of a probe: a trait of one method, and its impl. `as name` lets the value use the receiver. The
/// trait is exported as `_`, so that it hides none of the user's names. A parameter that only the bounds determine,
/// such as a function's arguments, must be the trait's too, as in `IsCallable<Arguments>::kind`.
macro_rules! probe {
    ($name:ident$(<$extra:ident>)?::$method:ident[$($parameters:tt)*] for $receiver:ty $(as $this:ident)? => $outcome:ty = $value:expr) => {
        pub use $name::Level as _;

        #[allow(non_snake_case, missing_docs)]
        mod $name {
            use super::*;

            pub trait Level$(<$extra>)? {
                type Outcome;
                fn $method(&self) -> Self::Outcome;
            }

            impl<$($parameters)*> Level$(<$extra>)? for $receiver {
                type Outcome = $outcome;

                #[inline(always)]
                fn $method(&self) -> $outcome {
                    $(let $this = self;)?
                    $value
                }
            }
        }
    };
}
pub(crate) use probe;

/// The outcome of a check that has found nothing wrong.
pub struct Fine;

impl Fine {
    pub fn check(self) {}
}

/// A probe for constants: `Has::<T>::COPY` is the inherent one if its bound holds, and else that of [`Lacks`].
pub struct Has<T>(Slot<T>);

impl<T: Clone> Has<T> {
    pub const CLONE: bool = true;
}

impl<T: Copy> Has<T> {
    pub const COPY: bool = true;
}

pub trait Lacks {
    const CLONE: bool = false;
    const AMP_CLONE: bool = false;
    const COPY: bool = false;
    const DATA: bool = false;
    const LAYOUT: Option<&'static amp_syntax::Type> = None;
    const PARTS: bool = false;
    const ARRAYS: bool = false;
}

impl<T> Lacks for Has<T> {}

/// `Then` if the condition holds, and otherwise `Else`.
pub type If<const CONDITION: bool, Then, Else> = <Flag<CONDITION> as Select<Then, Else>>::Type;
pub struct Flag<const SET: bool>;

pub trait Select<Then: ?Sized, Else: ?Sized> {
    type Type: ?Sized;
}

impl<Then: ?Sized, Else: ?Sized> Select<Then, Else> for Flag<true> {
    type Type = Then;
}

impl<Then: ?Sized, Else: ?Sized> Select<Then, Else> for Flag<false> {
    type Type = Else;
}
