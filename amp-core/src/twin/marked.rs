//! The traits that `#[restrict(amp)]` gives a struct or an enum, beside [`Data`](crate::data::Data).

use std::marker::PhantomData;

use amp_syntax::Shape;

use super::{Fine, If, Slot};

/// A struct or an enum marked `#[restrict(amp)]`.
#[diagnostic::on_unimplemented(
    message = "AMP0004: amp code can't make a `{Self}`: it is not a device type",
    label = "not a device type",
    note = "put `#[restrict(amp)]` on the struct or enum, above its derives"
)]
pub trait Marked {
    /// Whether its own `Clone` is amp, leaving its fields aside.
    type OwnClone: CloneOutcome;

    fn shape() -> Shape;

    /// The name of the variant that it holds, if it is an enum.
    fn restrict_amp_variant(&self) -> &'static str {
        ""
    }

    /// If this function is one of its constructors, the name of that variant. A struct's is empty.
    fn restrict_amp_made_by(_function: std::any::TypeId) -> Option<&'static str> {
        None
    }
}

/// Implements [`Marked`] and [`CloneChecked`] for a type that the attribute can't describe. Its `Clone` must be amp, or
/// one that a kernel never calls.
macro_rules! marked {
    ([$($parameters:tt)*] $ty:ty = $shape:expr $(, $method:item)?) => {
        #[diagnostic::do_not_recommend]
        impl<$($parameters)*> $crate::twin::Marked for $ty {
            type OwnClone = $crate::twin::Fine;

            fn shape() -> amp_syntax::Shape {
                $shape
            }

            $($method)?
        }

        impl<$($parameters)*> $crate::twin::CloneChecked for $ty {
            type Outcome = $crate::twin::Fine;
        }
    };
}
pub(crate) use marked;

/// A type at which the twin's method lookup ends: it has no `Deref`, or one that is amp. A method that is not found by
/// then is host code.
#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't call this function of `{Self}`: it is not restrict(amp)",
    label = "host code",
    note = "if it is yours, mark its type, its impl and its trait `#[restrict(cpu, amp)]`",
    note = "generic amp code can't call through the bound of an unmarked trait: name the type",
    note = "in a marked module, put `#[restrict(cpu)]` on a function that only the host calls"
)]
pub trait Leaf {}

#[diagnostic::do_not_recommend]
impl<T: Marked> Leaf for T {}
impl<T> Leaf for [T] {}
impl Leaf for str {}

/// A type whose fields have been searched for a `Clone` that is host code, which forbids capturing it by value.
pub trait CloneChecked {
    type Outcome: CloneOutcome;
}

/// [`Fine`], [`HostClone`] or [`Undecided`].
pub trait CloneOutcome {
    /// The worse of the two.
    type Or<Other: CloneOutcome>: CloneOutcome;
    /// `Undecided<T>`, unless this is worse.
    type OrUndecided<T>: CloneOutcome;
}

/// The `Clone` of `T` is not amp.
pub struct HostClone<T>(Slot<T>);
/// `T` is generic, so its `Clone` can be looked up only where it is captured.
pub struct Undecided<T>(Slot<T>);

impl CloneOutcome for Fine {
    type Or<Other: CloneOutcome> = Other;
    type OrUndecided<T> = Undecided<T>;
}

impl<U> CloneOutcome for Undecided<U> {
    type Or<Other: CloneOutcome> = Other::OrUndecided<U>;
    type OrUndecided<T> = Undecided<T>;
}

impl<U> CloneOutcome for HostClone<U> {
    type Or<Other: CloneOutcome> = Self;
    type OrUndecided<T> = Self;
}

pub type HostCloneIf<const FLAG: bool, T> = If<FLAG, HostClone<T>, Fine>;

macro_rules! clone_checked {
    ($([$($parameters:tt)*] $ty:ty => $outcome:ty;)*) => {$(
        impl<$($parameters)*> CloneChecked for $ty {
            type Outcome = $outcome;
        }
    )*};
}

clone_checked! {
    [T: AlwaysFine] T => Fine;
    [T: ?Sized] PhantomData<T> => Fine;
    [T] std::ops::RangeInclusive<T> => Fine;
    [T: CloneChecked, const N: usize] [T; N] => T::Outcome;
    [] () => Fine;
}

macro_rules! tuples {
    () => {
        impl Leaf for () {}
    };
    ($first:ident $($rest:ident)*) => {
        clone_checked! {
            [$first: CloneChecked, $($rest: CloneChecked),*] ($first, $($rest,)*)
                => <$first::Outcome as CloneOutcome>::Or<<($($rest,)*) as CloneChecked>::Outcome>;
        }
        impl<$first, $($rest),*> Leaf for ($first, $($rest,)*) {}
        tuples!($($rest)*);
    };
}

/// These share one impl of [`CloneChecked`], so that `Some(1)` can be checked before its number has a type.
pub trait AlwaysFine {}

impl<T: ?Sized> AlwaysFine for &T {}
impl<T: ?Sized> AlwaysFine for &mut T {}

macro_rules! scalars {
    ($($ty:ty)*) => {$(
        impl AlwaysFine for $ty {}
        impl Leaf for $ty {}
    )*};
}

scalars!(bool char i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f32 f64);
tuples!(A B C D E F G H I J K L);
