//! The methods of std's generic traits, called by name: `a.add(b)`, `a.eq(&b)` and `a.as_ref()`.
//!
//! Their mirrors can't simply be in scope, as that of `Clone` is. A trait of the user's may give `u32` an `add` too, and
//! a marker has no argument from which to infer `Rhs`. So a call that finds no other marker goes on from the last resort
//! (`facts/methods.rs`) to a [`Step`], which has a sibling wherever the type that it wraps has the trait.

use std::ops::Deref;

use amp_syntax::{Function, Reflector};

use super::access::{AsMutMirror, AsRefMirror};
use super::mirrors::*;
use super::order::PartialOrdMirror;
use crate::twin::{Call, Found, OfStdTrait, Reflect, Slot, any, describe, reflector, slot};

/// A receiver's type at one step of method lookup. It derefs as the lookup goes on: `T`, `&T`, and then `*T`.
pub struct Step<T: ?Sized>(Slot<T>);
/// The step at which a `T` is borrowed.
pub struct Borrowed<T: ?Sized>(Slot<T>);

macro_rules! steps {
    ($($from:ty => $to:ty;)*) => {$(
        impl<T: ?Sized> Deref for $from {
            type Target = $to;

            fn deref(&self) -> &$to {
                any()
            }
        }
    )*};
}

steps! {
    Step<T> => Borrowed<T>;
    Borrowed<&T> => Step<T>;
    Borrowed<&mut T> => Step<T>;
}

/// Has each operator's trait, so that a method call on it tells whether that trait is in scope. If not, the call reaches
/// [`OutOfScope`].
pub struct InScope;
pub struct OutOfScope;
/// Stands for that call where the trait is always in scope.
pub struct InPrelude;

impl Deref for InScope {
    type Target = OutOfScope;

    fn deref(&self) -> &OutOfScope {
        any()
    }
}

/// Gives the description `D` if the operator's impl is marked. As a bound on a `Step`'s impl, that would make lookup pass
/// by one that is host code.
#[diagnostic::on_unimplemented(
    message = "AMP0002: this operator of `{Self}` is not restrict(amp)",
    label = "host code",
    note = "mark the impl `#[restrict(cpu, amp)]`; for a generic number, use the bound `amp::Number`"
)]
pub trait AmpOperator<Wanted, D> {}

pub trait Never {}

// This never applies. It keeps rustc from inferring `D` from the others, and so from adding a second error.
#[diagnostic::do_not_recommend]
impl<T: Never, Wanted> AmpOperator<Wanted, ()> for T {}

/// The function, unless the host would reach an unmarked one of this name instead.
fn unless_hidden(is_hidden: bool, name: &'static str, function: Reflector) -> Function {
    if is_hidden { Function::HostOnly(name) } else { function() }
}

/// For each trait, `Spelt` writes its method as the operator. `Marker` is a supertrait of the mirror, and so is found
/// through a bound, as the method is.
#[allow(non_snake_case)]
pub mod spelt {
    use super::*;

    macro_rules! operators {
        ($($name:ident $mirror:ident $method:ident $sibling:ident $marker:ident $(($right:ident))? => $form:tt $symbol:tt;)*) => {
            $(pub mod $name {
                use super::*;

                operators!($form $name $mirror $method $sibling $marker $symbol $($right)?);

                impl<T> Marker for T {}

                impl OutOfScope {
                    pub fn $method(&self $(, _: $right)?) -> Self {
                        Self
                    }
                }
            })*

            pub mod siblings {
                $(pub use super::$name::ByName as _;)*
            }
        };
        (binary $name:ident $mirror:ident $method:ident $sibling:ident $marker:ident $symbol:tt $right:ident) => {
            #[library]
            pub trait Spelt<Rhs>: $mirror<Rhs> {
                fn apply(self, right: Rhs) -> Self::Output {
                    self $symbol right
                }
            }

            impl<L: $mirror<R>, R> Spelt<R> for L {}
            operators!(by_value $name $mirror $method $sibling $marker Rhs $right);
        };
        (unary $name:ident $mirror:ident $method:ident $sibling:ident $marker:ident $symbol:tt) => {
            #[library]
            pub trait Spelt: $mirror {
                fn apply(self) -> Self::Output {
                    $symbol self
                }
            }

            impl<L: $mirror> Spelt for L {}
            operators!(by_value $name $mirror $method $sibling $marker);
        };
        (by_value $name:ident $mirror:ident $method:ident $sibling:ident $marker:ident $($rhs:ident $right:ident)?) => {
            pub trait Marker: Sized {
                fn $marker(self) -> Found<Self> {
                    any()
                }
            }

            impl std::ops::$name for InScope {
                type Output = ();

                fn $method(self $(, _: $right)?) {}
            }

            pub trait ByName<'l $(, $rhs)?>: Sized {
                type Left: std::ops::$name$(<$rhs>)?;

                fn $sibling<D>(self $(, _: $rhs)?) -> Call<<Self::Left as std::ops::$name$(<$rhs>)?>::Output, D>
                where
                    Self::Left: AmpOperator<Applied<Self::Left $(, $rhs)?>, D>,
                {
                    any()
                }
            }

            pub struct Applied<L $(, $rhs)?>(Slot<L $(, $rhs)?>);

            #[diagnostic::do_not_recommend]
            impl<L: $mirror$(<$rhs>)? $(, $rhs)?> AmpOperator<Applied<L $(, $rhs)?>, Applied<L $(, $rhs)?>> for L {}

            impl<L: $mirror$(<$rhs>)? $(, $rhs)?> Reflect for Applied<L $(, $rhs)?> {
                fn reflect() -> Function {
                    let function = reflector(|| Spelt::_amp_apply(any::<L>() $(, any::<$rhs>())?));
                    unless_hidden(<L as $mirror$(<$rhs>)?>::IS_HIDDEN, stringify!($method), function)
                }
            }

            impl<L: std::ops::$name$(<$rhs>)? $(, $rhs)?> ByName<'static $(, $rhs)?> for Step<L> {
                type Left = L;
            }

            impl<'l, L: 'l $(, $rhs)?> ByName<'l $(, $rhs)?> for Borrowed<L>
            where
                &'l L: std::ops::$name$(<$rhs>)?,
            {
                type Left = &'l L;
            }
        };
        (update $name:ident $mirror:ident $method:ident $sibling:ident $marker:ident $symbol:tt $right:ident) => {
            #[library]
            pub trait Spelt<Rhs>: $mirror<Rhs> {
                fn apply(&mut self, right: Rhs) {
                    *self $symbol right
                }
            }

            impl<L: $mirror<R>, R> Spelt<R> for L {}

            pub trait Marker {
                fn $marker(&self) -> Found<()> {
                    any()
                }
            }

            impl std::ops::$name for InScope {
                fn $method(&mut self, _: InScope) {}
            }

            pub trait ByName<Rhs>: Sized {
                type Left: $mirror<Rhs>;

                fn $sibling(self, _: Rhs) -> Call<(), impl Reflect> {
                    describe(slot(), || {
                        let function = reflector(|| Spelt::_amp_apply(any::<&mut Self::Left>(), any::<Rhs>()));
                        unless_hidden(<Self::Left as $mirror<Rhs>>::IS_HIDDEN, stringify!($method), function)
                    })
                }
            }

            impl<L: $mirror<R>, R> ByName<R> for Step<L> {
                type Left = L;
            }
        };
    }

    operators! {
        Add AddMirror add _amp_add _mkr_add (InScope) => binary +;
        AddAssign AddAssignMirror add_assign _amp_add_assign _mkr_add_assign (InScope) => update +=;
        Sub SubMirror sub _amp_sub _mkr_sub (InScope) => binary -;
        SubAssign SubAssignMirror sub_assign _amp_sub_assign _mkr_sub_assign (InScope) => update -=;
        Mul MulMirror mul _amp_mul _mkr_mul (InScope) => binary *;
        MulAssign MulAssignMirror mul_assign _amp_mul_assign _mkr_mul_assign (InScope) => update *=;
        Div DivMirror div _amp_div _mkr_div (InScope) => binary /;
        DivAssign DivAssignMirror div_assign _amp_div_assign _mkr_div_assign (InScope) => update /=;
        Rem RemMirror rem _amp_rem _mkr_rem (InScope) => binary %;
        RemAssign RemAssignMirror rem_assign _amp_rem_assign _mkr_rem_assign (InScope) => update %=;
        BitAnd BitAndMirror bitand _amp_bitand _mkr_bitand (InScope) => binary &;
        BitAndAssign BitAndAssignMirror bitand_assign _amp_bitand_assign _mkr_bitand_assign (InScope) => update &=;
        BitOr BitOrMirror bitor _amp_bitor _mkr_bitor (InScope) => binary |;
        BitOrAssign BitOrAssignMirror bitor_assign _amp_bitor_assign _mkr_bitor_assign (InScope) => update |=;
        BitXor BitXorMirror bitxor _amp_bitxor _mkr_bitxor (InScope) => binary ^;
        BitXorAssign BitXorAssignMirror bitxor_assign _amp_bitxor_assign _mkr_bitxor_assign (InScope) => update ^=;
        Shl ShlMirror shl _amp_shl _mkr_shl (InScope) => binary <<;
        ShlAssign ShlAssignMirror shl_assign _amp_shl_assign _mkr_shl_assign (InScope) => update <<=;
        Shr ShrMirror shr _amp_shr _mkr_shr (InScope) => binary >>;
        ShrAssign ShrAssignMirror shr_assign _amp_shr_assign _mkr_shr_assign (InScope) => update >>=;
        Neg NegMirror neg _amp_neg _mkr_neg => unary -;
        Not NotMirror not _amp_not _mkr_not => unary !;
    }

    pub mod PartialEq {
        use super::*;

        #[library]
        pub trait Spelt<Rhs: ?Sized>: PartialEqMirror<Rhs> {
            fn equal(&self, other: &Rhs) -> bool {
                *self == *other
            }

            fn unequal(&self, other: &Rhs) -> bool {
                *self != *other
            }

            fn not_ne(&self, other: &Rhs) -> bool {
                !<Self as PartialEq<Rhs>>::ne(self, other)
            }
        }

        impl<L: PartialEqMirror<R> + ?Sized, R: ?Sized> Spelt<R> for L {}

        markers!(Marker [T: ?Sized]: _mkr_eq _mkr_ne);
    }
}

/// Declares a trait of markers for methods that borrow `self`, and implements it for each `T` with the bound.
macro_rules! markers {
    ($name:ident [$($bound:tt)*]: $($marker:ident)*) => {
        pub trait $name {
            $(fn $marker(&self) -> Found<()> {
                any()
            })*
        }

        impl<$($bound)*> $name for T {}
    };
}
pub(super) use markers;

/// What every twin imports.
pub mod siblings {
    pub use super::spelt::siblings::*;
    pub use super::{AsMutByName as _, AsRefByName as _, EqualityByName as _, OrderByName as _};
    pub use super::{OwnEquality as _, OwnOrder as _};
}

markers!(OrderMarker [T]: _mkr_partial_cmp _mkr_lt _mkr_le _mkr_gt _mkr_ge);
markers!(AsRefMarker [T: ?Sized]: _mkr_as_ref);
markers!(AsMutMarker [T: ?Sized]: _mkr_as_mut);
// A type that is compared with itself needs no last resort, which a `Deref` would pass by.
markers!(OwnOrder [T: PartialOrdMirror]: _mkr_partial_cmp _mkr_lt _mkr_le _mkr_gt _mkr_ge);

pub trait OwnEquality {
    fn _mkr_eq(&self) -> Step<Self> {
        any()
    }

    fn _mkr_ne(&self) -> Step<Self> {
        any()
    }
}

impl<T: PartialEqMirror + ?Sized> OwnEquality for T {}

/// As a marker's result, it has the methods of [`Found`].
impl<T: ?Sized> Step<T> {
    pub fn taking(self, _: Slot<()>) -> Self {
        self
    }

    pub fn noting<R: ?Sized>(self, _: Slot<R, OfStdTrait>, _: &R) -> Self {
        self
    }

    pub fn pass_by_name<'a, R: ?Sized>(self, _: &R, _: InPrelude) -> &'a Self {
        any()
    }
}

/// Declares a trait that passes calls on to a mirror of a trait in the prelude, from the receivers that are listed.
macro_rules! forwarders {
    ($($name:ident<$other:ident $(: ?$sized:ident)?> for $mirror:ident $(, unless $hidden:ident)? { $($method:ident: fn $sibling:ident($($argument:ty)?) -> $result:ty;)* })*) => {$(
        pub trait $name<$other $(: ?$sized)?> {
            type Left: $mirror<$other> $(+ ?$sized)?;

            fn is_hidden() -> bool {
                false $(|| <Self::Left as $mirror<$other>>::$hidden)?
            }

            $(fn $sibling<'a>(&self $(, _: $argument)?) -> Call<$result, impl Reflect>
            where
                Self::Left: 'a,
                $other: 'a,
            {
                describe(slot(), || {
                    let function = reflector(|| <Self::Left as $mirror<$other>>::$sibling(any() $(, any::<$argument>())?));
                    unless_hidden(Self::is_hidden(), stringify!($method), function)
                })
            })*
        }

        impl<L: $mirror<$other> $(+ ?$sized)?, $other $(: ?$sized)?> $name<$other> for Step<L> {
            type Left = L;
        }
    )*};
}

forwarders! {
    EqualityByName<R: ?Sized> for PartialEqMirror, unless IS_HIDDEN {
        eq: fn _amp_eq(&R) -> bool;
        ne: fn _amp_ne(&R) -> bool;
    }
    OrderByName<R> for PartialOrdMirror {
        partial_cmp: fn _amp_partial_cmp(&R) -> Option<std::cmp::Ordering>;
        lt: fn _amp_lt(&R) -> bool;
        le: fn _amp_le(&R) -> bool;
        gt: fn _amp_gt(&R) -> bool;
        ge: fn _amp_ge(&R) -> bool;
    }
    AsRefByName<R: ?Sized> for AsRefMirror { as_ref: fn _amp_as_ref() -> &'a R; }
    AsMutByName<R: ?Sized> for AsMutMirror { as_mut: fn _amp_as_mut() -> &'a mut R; }
}
